// The details of Dotdeck's own entry, and of a row of what tools load, have these parts in common.
import { type ComponentProps, type ReactNode, useMemo } from 'react';
import type { Entry } from '../../shared/manifest.ts';
import { unknownTools } from '../../shared/tool-limits.ts';
import { Notice } from '../components/Feedback.tsx';
import { FileBar, SourceView } from '../components/SourceView.tsx';
import { agentConfigOf } from '../snapshot/entries.ts';
import { useSource } from '../state/source.ts';
import { countOf } from '../text/format.ts';
import { useTokenCounts } from '../tokens/useTokenCounts.ts';
import { Comparison } from './Comparison.tsx';

/** A file may hold a literal secret, so it is read only while this tab is shown. */
export function SourceTab(props: Omit<ComponentProps<typeof SourceView>, 'source'>) {
  return <SourceView source={useSource(props.path)} {...props} />;
}

export function TokenCount({ text, isSkill }: { text: string; isSkill: boolean }) {
  const [tokens] = useTokenCounts(useMemo(() => (text ? [text] : []), [text])) ?? [];
  if (tokens === undefined) return null;
  return (
    <span className="number token-count" title={isSkill ? 'Estimated, when the skill is loaded' : 'Estimated'}>
      ~{countOf(tokens, 'token')}
    </span>
  );
}

/** An agent's list of tools may name some that do not exist. */
export function UnknownTools({ entry, entries }: { entry: Entry; entries: readonly Entry[] }) {
  const tools = entry.kind === 'agent' ? entry.fields.tools : null;
  const serverIds = tools ? entries.flatMap(({ kind, id }) => (kind === 'mcp-server' ? id : [])) : [];
  const unknown = unknownTools(tools ?? [], serverIds);
  if (unknown.length === 0) return null;
  return (
    <Notice severity="warning">
      <strong>Unknown tools:</strong> <code>{unknown.join(', ')}</code>. Name a built-in tool, or a server's as{' '}
      <code>server.tool</code>.
    </Notice>
  );
}

/** An agent with a folder of its own may have a second file. */
export function AgentConfigBar({ entry }: { entry: Entry }) {
  const configFile = agentConfigOf(entry);
  const hasConfigFile = useSource(configFile)?.ok;
  return configFile && hasConfigFile && <FileBar path={configFile} />;
}

/** An entry is compared with what replaces it, or else with what it replaces. */
export function comparisonOf(entry: Entry, candidates: readonly Entry[]): ReactNode {
  const winner = candidates.find(({ key }) => key === entry.shadowedBy);
  const loser = candidates.findLast(({ shadowedBy }) => shadowedBy === entry.key);
  const other = winner ?? loser ?? candidates.find((candidate) => candidate !== entry);
  return other ? <Comparison from={winner ? entry : other} to={winner ? other : entry} /> : null;
}
