import { FileX, FolderOpen, Pencil } from 'lucide-react';
import { type ComponentProps, type ReactNode, Suspense } from 'react';
import type { Output } from '../../shared/ipc.ts';
import { openEditor } from '../state/editing.ts';
import { revealSource, type SourceReply } from '../state/source.ts';
import { Button } from './Button.tsx';
import { EmptyState, Loading } from './Feedback.tsx';
import { CodeView } from './lazy.ts';
import { PathLabel } from './Tags.tsx';
import './SourceView.css';

interface WithSourceProps {
  source: SourceReply | null;
  children: (file: Output<'source.read'>) => ReactNode;
}

/** The children are drawn once the file is read. If it cannot be read, the reason takes their place. */
export function WithSource({ source, children }: WithSourceProps) {
  if (!source) return <Loading />;
  if (source.ok) return <Suspense fallback={<Loading />}>{children(source.value)}</Suspense>;
  return (
    <EmptyState icon={FileX} title="No source to show">
      {source.message}
    </EmptyState>
  );
}

interface SourceViewProps extends Pick<ComponentProps<typeof CodeView>, 'line' | 'cut'> {
  source: SourceReply | null;
  path: string;
}

export function SourceView({ source, path, line, cut }: SourceViewProps) {
  return (
    <WithSource source={source}>
      {({ text }) => <CodeView key={path} text={text} fileName={path} line={line} cut={cut} label="Source" />}
    </WithSource>
  );
}

export function FileBar({ path, line, offersEdit = true }: { path: string; line?: number; offersEdit?: boolean }) {
  return (
    <div className="file-bar">
      <span className="grow">
        <PathLabel path={path} line={line} />
      </span>
      {offersEdit && (
        <Button variant="quiet" icon={Pencil} onClick={() => openEditor(path, line)}>
          Edit
        </Button>
      )}
      <Button variant="quiet" icon={FolderOpen} aria-label="Reveal in folder" onClick={() => revealSource(path)} />
    </div>
  );
}
