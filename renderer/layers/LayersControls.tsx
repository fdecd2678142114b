import { useId } from 'react';
import type { InspectionView } from '../../shared/inspection.ts';
import { KIND_IDS, KINDS, type Kind } from '../../shared/kinds.ts';
import {
  LOAD_STATE_LABELS,
  LOAD_STATES,
  LOADED_KIND_IDS,
  LOADED_KINDS,
  LOADING_TOOL_IDS,
  TOOL_NAMES,
} from '../../shared/loading.ts';
import type { Workspace } from '../../shared/workspace.ts';
import { STATUS_BADGES } from '../components/badges.ts';
import { type Option, Select } from '../components/Inputs.tsx';
import type { ShownStatus } from '../snapshot/entries.ts';
import type { ViewAs } from '../state/inspection.ts';
import type { Filters } from './rows.ts';
import type { ToolFilters } from './tool-filters.ts';

const KIND_OPTIONS: Option<Filters['kind']>[] = [
  { value: '', label: 'All kinds' },
  { value: 'all-instructions', label: 'All instructions' },
  ...KIND_IDS.map((value) => ({ value, label: KINDS[value].heading })),
];
const STATUS_OPTIONS: Option<Filters['status']>[] = [
  { value: '', label: 'Any status' },
  { value: 'never-used', label: 'Never used' },
  ...Object.entries(STATUS_BADGES).map(([value, { label }]) => ({ value: value as ShownStatus, label })),
];
const LOADED_KIND_OPTIONS: Option<ToolFilters['kind']>[] = [
  { value: '', label: 'All kinds' },
  ...LOADED_KIND_IDS.map((value) => ({ value, label: LOADED_KINDS[value].heading })),
];
const STATE_OPTIONS: Option<ToolFilters['state']>[] = [
  { value: '', label: 'Any state' },
  { value: 'differs', label: 'Tools differ' },
  { value: 'never-used', label: 'Never used' },
  { value: 'in-use', label: 'In use' },
  ...LOAD_STATES.map((value) => ({ value, label: LOAD_STATE_LABELS[value] })),
];

interface ChoiceProps<Value> {
  inspection: InspectionView | undefined;
  value: Value;
  onChange: (value: Value) => void;
}

function Choice<Value extends string>({
  label,
  ...select
}: Omit<ChoiceProps<Value>, 'inspection'> & { label: string; options: readonly Option<Value>[] }) {
  const id = useId();
  return (
    <span className="layers-choice inline">
      <label htmlFor={id}>{label}</label>
      <Select id={id} {...select} />
    </span>
  );
}

export function ViewAsSelect({ inspection, ...select }: ChoiceProps<ViewAs>) {
  const absent = inspection?.tools.flatMap(({ tool, isPresent }) => (isPresent ? [] : tool)) ?? [];
  const options: Option<ViewAs>[] = [
    { value: 'all', label: 'All tools' },
    ...LOADING_TOOL_IDS.map((value) => ({
      value,
      label: TOOL_NAMES[value],
      group: absent.includes(value) ? 'Not found here' : undefined,
    })),
    { value: 'dotdeck', label: TOOL_NAMES.dotdeck },
  ];
  return <Choice label="View as" options={options} {...select} />;
}

/** The value is undefined for the workspace's own folder. Folders are named from the repository's root. */
export function StartIn({
  workspace: { path },
  inspection,
  value,
  onChange,
}: ChoiceProps<string | undefined> & { workspace: Workspace }) {
  if (!path) return null;
  const root = inspection?.examined.root ?? path;
  const folders = new Set([...(inspection?.startFolders ?? []), path, value ?? path]);
  const nameOf = (folder: string) => (folder.startsWith(root) ? folder.slice(root.length + 1) || '/' : folder);
  return (
    <Choice
      label="Start in"
      options={[...folders].map((folder) => ({ value: folder, label: nameOf(folder) }))}
      value={value ?? path}
      onChange={(folder) => onChange(folder === path ? undefined : folder)}
    />
  );
}

export function DotdeckFilters({ filters, onChange }: { filters: Filters; onChange: (filters: Filters) => void }) {
  const { kind, status } = filters;
  return (
    <>
      <Select
        aria-label="Kind"
        options={KIND_OPTIONS}
        value={kind}
        onChange={(kind) => onChange({ ...filters, kind })}
      />
      <Select
        aria-label="Status"
        options={STATUS_OPTIONS}
        value={status}
        onChange={(status) => onChange({ ...filters, status })}
      />
    </>
  );
}

export function ToolFilterControls({
  filters,
  onChange,
}: {
  filters: ToolFilters;
  onChange: (filters: ToolFilters) => void;
}) {
  const { kind, state } = filters;
  return (
    <>
      <Select
        aria-label="Kind"
        options={LOADED_KIND_OPTIONS}
        value={kind}
        onChange={(kind) => onChange({ ...filters, kind })}
      />
      <Select
        aria-label="State"
        options={STATE_OPTIONS}
        value={state}
        onChange={(state) => onChange({ ...filters, state })}
      />
    </>
  );
}

/** Dotdeck can create only the kinds that it reads itself. */
export function creatableKind(kind: (Filters | ToolFilters)['kind']): Kind | undefined {
  return KIND_IDS.find((own) => own === kind);
}
