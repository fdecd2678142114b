import { create } from 'zustand';
import { capitalize } from '../../shared/count.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import type { InstalledSkill } from '../../shared/skill-install.ts';
import { hasUpdate, UPDATE_STATES } from '../../shared/skill-text.ts';
import { Button } from '../components/Button.tsx';
import { useApp } from '../state/app.ts';
import { request, succeeded } from '../state/bridge.ts';
import { closeFetch, proposeSkills } from '../state/skills.ts';
import { showError, showSuccess } from '../state/toasts.ts';
import { countOf, formatList } from '../text/format.ts';

const MAX_NAMES = 3;

/** The store names the fetch of the check for updates that is under way. */
export const useSkillCheck = create<string | null>(() => null);

export const namesOf = (skills: readonly InstalledSkill[]) => skills.map(({ name }) => name);
export const listNames = (skills: readonly InstalledSkill[]) => revealInvisible(formatList(namesOf(skills), MAX_NAMES));

/** A plan is for one layer, so each layer with updates has a button. */
function announce(checked: readonly InstalledSkill[], workspaceId: string): void {
  const failed = checked.filter(({ update }) => update?.state === 'failed');
  for (const [reason = '', skills] of Map.groupBy(failed, ({ update }) => update?.reason))
    showError(`${listNames(skills)} ${UPDATE_STATES.failed}. ${revealInvisible(reason)}`);
  const [outdated, deleted] = [checked.filter(hasUpdate), checked.filter(({ update }) => update?.state === 'deleted')];
  const current = checked.filter(({ update }) => update?.state === 'current').length;
  const sentences = [
    outdated.length > 0 && `${countOf(outdated.length, 'skill')} ${outdated.length === 1 ? 'has' : 'have'} an update.`,
    deleted.length > 0 && `${capitalize(UPDATE_STATES.deleted)}: ${listNames(deleted)}.`,
    current > 0 &&
      outdated.length === 0 &&
      `${countOf(current, 'skill')} ${current === 1 ? 'is' : 'are'} ${UPDATE_STATES.current}.`,
  ].filter(Boolean);
  const layers = [...Map.groupBy(outdated, ({ layer }) => layer)];
  const actions = layers.map(([layer, skills]) => (
    <Button key={layer} onClick={() => proposeSkills({ type: 'update', layer, names: namesOf(skills) }, workspaceId)}>
      {layers.length > 1 ? `Update ${layer}…` : 'Update…'}
    </Button>
  ));
  if (sentences.length > 0) showSuccess({ message: sentences.join(' '), actions: actions.length > 0 && actions });
}

async function managedSkills(workspaceId: string): Promise<InstalledSkill[]> {
  const reply = await request('skills.list', { workspaceId });
  if (!succeeded(reply)) return [];
  const skills = reply.value.skills.filter(({ isManaged }) => isManaged);
  if (skills.length + reply.value.failures.length === 0)
    showSuccess({ message: 'No lock here names a skill from git.' });
  return skills;
}

/** One skill's answer shows in its details. With no skill, all are checked, and a toast sums up the answers. */
export async function checkSkills(only?: InstalledSkill): Promise<void> {
  if (useSkillCheck.getState()) return;
  const [workspaceId, fetchId] = [useApp.getState().activeId, crypto.randomUUID()];
  const isCancelled = () => useSkillCheck.getState() !== fetchId;
  useSkillCheck.setState(fetchId, true);
  const checked: InstalledSkill[] = [];
  for (const [layer, skills] of Map.groupBy(only ? [only] : await managedSkills(workspaceId), (each) => each.layer)) {
    if (isCancelled()) return;
    const reply = await request('skills.check', { workspaceId, fetchId, layer, names: namesOf(skills) });
    if (!isCancelled() && succeeded(reply)) checked.push(...reply.value);
  }
  if (isCancelled()) return;
  endCheck();
  if (!only) announce(checked, workspaceId);
}

export function endCheck(): void {
  const fetchId = useSkillCheck.getState();
  useSkillCheck.setState(null, true);
  if (fetchId) void closeFetch(fetchId);
}

// In another workspace a check would pass for that one's, and keep its own from starting.
useApp.subscribe((app, before) => app.activeId !== before.activeId && endCheck());
