import { FileWarning, PowerOff } from 'lucide-react';
import type { ComponentProps } from 'react';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import type { Kind } from '../../shared/kinds.ts';
import { problemsOfKinds, unreadFiles } from '../snapshot/problems.ts';
import { useShortPath } from '../state/app.ts';
import { showView } from '../state/navigation.ts';
import { useSnapshot } from '../state/workspace.ts';
import { countOf } from '../text/format.ts';
import { BesideOthers } from './BesideOthers.tsx';
import { Button } from './Button.tsx';
import { EmptyState, Notice } from './Feedback.tsx';

interface OfKinds {
  kinds: readonly Kind[];
}

function useReport([problem, ...more]: Diagnostic[]) {
  const shorten = useShortPath();
  if (!problem) return null;
  const { source, severity, message } = problem;
  const others = more.length > 0 ? ` Problems lists ${countOf(more.length, 'other')} like it.` : '';
  return {
    severity,
    title: `${shorten(source.path)} has ${severity === 'error' ? 'an error' : 'a warning'} at line ${source.line}`,
    text: `${message.replace(source.path, shorten)}${others}`,
    action: <Button onClick={() => showView('problems', { problem })}>Show the problem</Button>,
  };
}

interface NoEntriesProps extends OfKinds, ComponentProps<typeof EmptyState> {
  /** Given this title, the state names what other tools have of these kinds, where they have any. */
  titleBesideOthers?: string;
}

/** A list that comes from files has this empty state, which claims that there is nothing only if they were all read. */
export function NoEntries({ kinds, titleBesideOthers, ...empty }: NoEntriesProps) {
  const snapshot = useSnapshot();
  const shorten = useShortPath();
  const report = useReport(snapshot ? problemsOfKinds(kinds, snapshot) : []);
  const off = snapshot?.summary?.roots.filter(({ layer, state }) => layer !== 'explicit' && state === 'off') ?? [];
  if (report) {
    return (
      <EmptyState icon={FileWarning} title={report.title} actions={report.action}>
        {report.text}
      </EmptyState>
    );
  }
  if (off.length === 0)
    return titleBesideOthers ? (
      <BesideOthers {...{ kinds, empty }} title={titleBesideOthers} />
    ) : (
      <EmptyState {...empty} />
    );
  return (
    <EmptyState
      icon={PowerOff}
      title="Nothing was found"
      actions={<Button onClick={() => showView('settings')}>Open Settings</Button>}
    >
      Switched off, and so not read: {off.map(({ path }) => shorten(path)).join(' and ')}.
    </EmptyState>
  );
}

/** The notice goes above a list that is not empty, and names a file whose entries the list lacks. */
export function UnreadNotice({ kinds }: OfKinds) {
  const snapshot = useSnapshot();
  const report = useReport(snapshot ? unreadFiles(kinds, snapshot) : []);
  return (
    report && (
      <Notice severity={report.severity} actions={report.action}>
        <strong>{report.title}.</strong> {report.text}
      </Notice>
    )
  );
}
