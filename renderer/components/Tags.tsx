import type { LoadState } from '../../shared/loading.ts';
import type { Layer, Severity } from '../../shared/vocabulary.ts';
import type { ShownStatus } from '../snapshot/entries.ts';
import { useShortPath } from '../state/app.ts';
import { type Badge, LOAD_BADGES, SEVERITY_BADGES, STATUS_BADGES } from './badges.ts';
import './Tags.css';

export function StatusBadge({ badge: { label, icon: Icon, tone } }: { badge: Badge }) {
  return (
    <span className="tag toned" data-tone={tone}>
      <Icon />
      <span className="tag-label">{label}</span>
    </span>
  );
}

export function EntryStatusBadge({ status }: { status: ShownStatus }) {
  return <StatusBadge badge={STATUS_BADGES[status]} />;
}

/** Only a state that needs attention has coloured words. */
export function LoadBadge({ state }: { state: LoadState }) {
  return (
    <span className="load-state" data-state={state}>
      <StatusBadge badge={LOAD_BADGES[state]} />
    </span>
  );
}

export const LAYER_LABELS: Record<Layer, string> = {
  explicit: 'config.toml',
  global: 'Global',
  workspace: 'Workspace',
};

export function LayerTag({ layer }: { layer: Layer }) {
  return (
    <span className="tag layer-tag" data-layer={layer}>
      {LAYER_LABELS[layer]}
    </span>
  );
}

export function SeverityIcon({ severity }: { severity: Severity }) {
  const { label, icon: Icon, tone } = SEVERITY_BADGES[severity];
  return <Icon className="toned" data-tone={tone} role="img" aria-label={label} />;
}

/** A long path loses its start, since the end tells files apart. */
export function PathLabel({ path, line }: { path: string; line?: number }) {
  const shorten = useShortPath();
  return (
    <span className="path truncate" title={path}>
      <bdi dir="ltr">{line ? `${shorten(path)}:${line}` : shorten(path)}</bdi>
    </span>
  );
}
