import { create } from 'zustand';
import type { Reply } from '../../shared/ipc.ts';
import type { Settings } from '../../shared/settings.ts';
import { request } from '../state/bridge.ts';
import { propose } from '../state/plans.ts';
import { changesOf, type Edits, withEdit } from './edits.ts';

interface Form {
  /** The form keeps the file as it was when the edits began. It is null until the file is read. */
  saved: Settings | null;
  edits: Edits;
  readError: string | null;
  saveError: { code: string; message: string } | null;
  saving: boolean;
}

const BLANK: Form = { saved: null, edits: {}, readError: null, saveError: null, saving: false };

/** Each workspace's form is kept outside the view, so that edits outlive a look at another view. */
const useForms = create<Record<string, Form>>(() => ({}));

export const useForm = (workspaceId: string) => useForms((forms) => forms[workspaceId] ?? BLANK);
const formOf = (workspaceId: string) => useForms.getState()[workspaceId] ?? BLANK;

function update(workspaceId: string, change: Partial<Form>) {
  useForms.setState({ [workspaceId]: { ...formOf(workspaceId), ...change } });
}

function isEdited(workspaceId: string): boolean {
  const { saved, edits } = formOf(workspaceId);
  return saved !== null && Object.keys(changesOf(saved.values, edits)).length > 0;
}

/** The form takes the file as it was just read, unless the user is editing. */
export function followFile(workspaceId: string, reply: Reply<Settings>): void {
  if (isEdited(workspaceId)) return;
  update(workspaceId, reply.ok ? { ...BLANK, saved: reply.value } : { readError: reply.message });
}

/** The form takes the file as it is now, and lays the user's changes over it. */
export async function reloadUnderEdits(workspaceId: string): Promise<void> {
  const reply = await request('settings.read', { workspaceId });
  if (!reply.ok) return update(workspaceId, { saveError: reply });
  const { saved, edits } = formOf(workspaceId);
  const changes = saved ? changesOf(saved.values, edits) : {};
  const kept = Object.fromEntries(Object.entries(edits).filter(([name]) => name in changes));
  update(workspaceId, { saved: reply.value, edits: kept, saveError: null });
}

export function edit(workspaceId: string, change: Edits): void {
  const { saved, edits } = formOf(workspaceId);
  if (saved) update(workspaceId, { edits: withEdit(saved.values, edits, change) });
}

export async function discard(workspaceId: string): Promise<void> {
  update(workspaceId, { edits: {}, saveError: null });
  followFile(workspaceId, await request('settings.read', { workspaceId }));
}

export async function save(workspaceId: string): Promise<void> {
  const { saved, edits, saving } = formOf(workspaceId);
  if (!saved || saving) return;
  update(workspaceId, { saving: true, saveError: null });
  const changes = changesOf(saved.values, edits);
  const plan = await request('settings.plan', { workspaceId, revision: saved.revision, changes });
  if (!plan.ok) return update(workspaceId, { saving: false, saveError: plan });
  if (!(await propose(workspaceId, Promise.resolve(plan)))) return update(workspaceId, { saving: false });
  const now = await request('settings.read', { workspaceId });
  if (!now.ok) return update(workspaceId, { saving: false, saveError: now });
  const latest = formOf(workspaceId).edits;
  update(workspaceId, { ...BLANK, saved: now.value, edits: latest === edits ? {} : latest });
}
