import {
  BookPlus,
  Bot,
  CalendarPlus,
  ClipboardCopy,
  Compass,
  Folder,
  FolderOpen,
  FolderSearch,
  GitBranch,
  Globe,
  History,
  KeyRound,
  type LucideIcon,
  Pause,
  Pencil,
  Play,
  RefreshCw,
  RotateCcw,
  ScrollText,
  ShieldCheck,
  SquarePen,
  Terminal,
  Wrench,
  X,
} from 'lucide-react';
import { labelOf } from '../../shared/agent-names.ts';
import { type ActionId, EXAMPLE_ID, VIEW_IDS, VIEW_NAMES } from '../../shared/commands.ts';
import { capitalize } from '../../shared/count.ts';
import { mayChangeMeaning } from '../../shared/fix-rules.ts';
import type { InspectionView } from '../../shared/inspection.ts';
import { KIND_IDS, KINDS } from '../../shared/kinds.ts';
import { LOADED_KINDS, TOOL_NAMES } from '../../shared/loading.ts';
import { isUnread } from '../../shared/tool-rows.ts';
import type { AppState, Snapshot } from '../../shared/workspace.ts';
import { STATUS_BADGES } from '../components/badges.ts';
import { KIND_ICONS } from '../components/kind-icons.ts';
import { LAYER_LABELS } from '../components/Tags.tsx';
import { approvalName, waitingIn } from '../snapshot/approvals.ts';
import { approvalEffectsOf, shownStatus } from '../snapshot/entries.ts';
import { placeOfVerdict, toolRowsOf, usersOf } from '../snapshot/tool-rows.ts';
import { activateWorkspace, chooseFolder, openExample, resetExample } from '../state/app.ts';
import { perform } from '../state/bridge.ts';
import { showMissingWorkspaces } from '../state/dialogs.ts';
import { editConfiguration, openCreate, openHistory } from '../state/editing.ts';
import { showAudit, showView } from '../state/navigation.ts';
import { proposeEdit } from '../state/plans.ts';
import { review } from '../state/review.ts';
import { shortenPath } from '../text/paths.ts';
import { ACTIONS, shortcutLabel } from './shortcuts.ts';
import { VIEWS } from './views.ts';

export interface PaletteCommand {
  key: string;
  label: string;
  hint?: string;
  icon: LucideIcon;
  run: () => void;
  /** A command that changes something at once says here what it does. The palette asks with it after a loose match. */
  question?: string;
}

function action(id: ActionId, label: string, icon: LucideIcon, question?: string): PaletteCommand {
  return { key: id, label, hint: shortcutLabel(id), icon, run: ACTIONS[id], question };
}

function pauseAll(paused: boolean): void {
  showView('tasks');
  void perform('tasks.pauseAll', { paused });
}

async function checkAllSkills(): Promise<void> {
  showView('layers');
  await (await import('../layers/skill-checks.tsx')).checkSkills();
}

function listActions({ open, activeId }: AppState): PaletteCommand[] {
  const isClosable = open.some(({ id, path }) => id === activeId && path);
  return [
    { key: 'choose', label: 'Open folder…', icon: FolderOpen, run: chooseFolder },
    { key: 'example', label: 'Open the example', icon: Compass, run: openExample },
    ...(activeId === EXAMPLE_ID
      ? [{ key: 'reset', label: 'Reset the example…', icon: RotateCcw, run: resetExample }]
      : []),
    {
      key: 'missing',
      label: 'Missing folders…',
      hint: 'Re-link or forget a moved workspace',
      icon: FolderSearch,
      run: showMissingWorkspaces,
    },
    action('new-chat', 'New chat', SquarePen),
    { key: 'schedule', label: 'New schedule…', icon: CalendarPlus, run: () => showView('tasks', { startsNew: true }) },
    {
      key: 'memory',
      label: 'Add to knowledge…',
      icon: BookPlus,
      run: () => showView('knowledge', { startsNew: true }),
    },
    {
      key: 'pause',
      label: 'Pause all tasks',
      icon: Pause,
      run: () => pauseAll(true),
      question: 'No task of any workspace starts until you resume them.',
    },
    {
      key: 'resume',
      label: 'Resume all tasks',
      icon: Play,
      run: () => pauseAll(false),
      question: 'The tasks of every workspace run again, and any that is due starts now.',
    },
    {
      key: 'transfer',
      label: 'Adopt, import or export…',
      hint: 'Sync',
      icon: VIEWS.sync.icon,
      run: () => showView('sync'),
    },
    action('install', 'Install the dotdeck command', Terminal, 'This links it into ~/.local/bin.'),
    action('copy-diagnostics', 'Copy diagnostics', ClipboardCopy, 'This replaces what is on the clipboard.'),
    { key: 'log', label: 'Show log file', icon: ScrollText, run: () => perform('app.showLog', undefined) },
    {
      key: 'runners',
      label: 'Choose the default runner',
      hint: 'Claude Code, Codex or another agent',
      icon: Bot,
      run: () => showView('settings'),
    },
    {
      key: 'variables',
      label: 'Variables and keys',
      icon: KeyRound,
      run: () => showView('settings', { section: 'variables' }),
    },
    ...(isClosable
      ? [action('close-workspace', 'Close workspace', X, 'Its MCP servers stop, and it moves to Recent.')]
      : []),
  ];
}

function listEdits(snapshot: Snapshot | null): PaletteCommand[] {
  const diagnostics = snapshot?.diagnostics.filter((problem) => problem.fix && !mayChangeMeaning(problem)) ?? [];
  const fixAll = {
    key: 'fix',
    label: 'Fix all problems…',
    icon: Wrench,
    run: () => proposeEdit({ type: 'fix', diagnostics }),
  };
  return [
    { key: 'history', label: 'History of changes', hint: 'Undo', icon: History, run: openHistory },
    { key: 'configuration', label: 'Edit the configuration file', icon: Pencil, run: editConfiguration },
    ...(diagnostics.length > 0 ? [fixAll] : []),
    ...KIND_IDS.map((kind) => ({
      key: kind,
      label: `New ${KINDS[kind].noun}…`,
      hint: 'Create',
      icon: KIND_ICONS[kind],
      run: () => openCreate(kind),
    })),
    { ...action('skill-from-git', 'New skill from git…', GitBranch), hint: 'Create' },
    {
      key: 'skill-updates',
      label: 'Check skills for updates',
      icon: RefreshCw,
      run: checkAllSkills,
      question: 'This asks the source of each skill from git. It changes no skill.',
    },
  ];
}

function listReviews(snapshot: Snapshot | null): PaletteCommand[] {
  const waiting = waitingIn(snapshot?.summary);
  const all = { key: 'all', label: 'Review all…', icon: ShieldCheck, run: () => review(waiting) };
  const each = waiting.map((item) => ({
    ...all,
    key: item.key,
    label: `Review ${approvalName(item)}…`,
    run: () => review([item]),
  }));
  return waiting.length > 1 ? [all, ...each] : each;
}

/** Of the entries with one name, the one in use comes first. */
function listEntries(snapshot: Snapshot | null): PaletteCommand[] {
  if (!snapshot?.summary) return [];
  const effects = approvalEffectsOf(snapshot.summary);
  return snapshot.entries
    .map((entry) => ({ entry, status: shownStatus(entry, effects) }))
    .sort((a, b) => Number(b.status === 'effective') - Number(a.status === 'effective'))
    .map(({ entry, entry: { key, kind, source }, status }) => ({
      key,
      label: labelOf(entry),
      hint: `${capitalize(KINDS[kind].noun)} · ${LAYER_LABELS[source.layer]}${status === 'effective' ? '' : ` · ${STATUS_BADGES[status].label}`}`,
      icon: KIND_ICONS[kind],
      run: () => showView('layers', { entryKey: key }),
    }));
}

/** Dotdeck's own entries are listed already, so these are the rows in which it has none. Unread ones come last. */
function listToolEntries(inspection: InspectionView | undefined): PaletteCommand[] {
  const { read = [], unread = [] } = Object.groupBy(inspection ? toolRowsOf(inspection) : [], (row) =>
    isUnread(row) ? 'unread' : 'read',
  );
  return [...read, ...unread].flatMap(({ key, kind, name, layer, verdicts }) => {
    const first = verdicts.find(({ entry }) => entry.state !== 'ignored') ?? verdicts[0];
    if (!first || verdicts.some(({ tool, entry }) => tool === 'dotdeck' && entry.state !== 'ignored')) return [];
    const users = usersOf(verdicts).map((tool) => TOOL_NAMES[tool]);
    return {
      key,
      label: name,
      hint: `${capitalize(LOADED_KINDS[kind].noun)} · ${LAYER_LABELS[layer]} · ${users.join(', ') || 'Not used'}`,
      icon: KIND_ICONS[kind],
      run: () => showView('layers', { loaded: { viewAs: 'all', place: placeOfVerdict(first) } }),
    };
  });
}

/** The result holds everything that the palette can reach, by heading. */
export function listCommands(
  app: AppState,
  snapshot: Snapshot | null,
  inspection: InspectionView | undefined,
): Record<string, PaletteCommand[]> {
  return {
    Views: VIEW_IDS.map((id) => ({
      key: id,
      label: VIEW_NAMES[id],
      hint: shortcutLabel(id),
      icon: VIEWS[id].icon,
      run: () => showView(id),
    })),
    Actions: listActions(app),
    Approvals: [
      ...listReviews(snapshot),
      { key: 'audit', label: 'Audit what other tools run', icon: Terminal, run: showAudit },
    ],
    Workspaces: [...app.open, ...app.scheduled, ...app.recent].map((workspace) => ({
      key: workspace.id,
      label: workspace.name,
      hint: workspace.path ? shortenPath(workspace.path, app.userHome, null) : undefined,
      icon: !app.open.includes(workspace) ? History : workspace.path ? Folder : Globe,
      run: () => activateWorkspace(workspace.id),
    })),
    Entries: [...listEntries(snapshot), ...listToolEntries(inspection)],
    Edit: listEdits(snapshot),
  };
}
