import { useState } from 'react';
import type { Source } from '../../shared/diagnostics.ts';
import { showView } from '../state/navigation.ts';
import { useSource } from '../state/source.ts';
import { useSnapshot } from '../state/workspace.ts';
import { Sheet } from './Sheet.tsx';
import { FileBar, SourceView } from './SourceView.tsx';
import { LayerTag, PathLabel } from './Tags.tsx';
import './SourceLink.css';

export function SourceSheet({ path, line, onClose }: { path: string; line?: number; onClose: () => void }) {
  return (
    <Sheet title="Source" onClose={onClose}>
      <SourceView source={useSource(path, { isFrozen: true })} path={path} line={line} />
      <FileBar path={path} line={line} />
    </Sheet>
  );
}

/** The link names a file and its layer. It opens the entry in Layers or, where there is none, the file's text. */
export function SourceLink({ source }: { source: Source }) {
  const snapshot = useSnapshot();
  const [isShown, setShown] = useState(false);

  function open() {
    const inFile = snapshot?.entries.filter((entry) => entry.source.path === source.path) ?? [];
    const entry = /\.mdc?$/i.test(source.path) ? inFile[0] : inFile.find((each) => each.source.line === source.line);
    if (entry) showView('layers', { entryKey: entry.key });
    else setShown(true);
  }

  return (
    <>
      <button type="button" className="source-link" onClick={open}>
        <PathLabel path={source.path} />
        <LayerTag layer={source.layer} />
      </button>
      {isShown && <SourceSheet path={source.path} line={source.line} onClose={() => setShown(false)} />}
    </>
  );
}
