import type { Input } from '../../shared/ipc.ts';
import type { SkillRequest } from '../../shared/skill-install.ts';
import { useApp } from './app.ts';
import { perform, request } from './bridge.ts';
import { propose } from './plans.ts';

export const closeFetch = (fetchId: string) => perform('skills.close', { fetchId });

export function proposeFetched(asked: Input<'skills.plan'>): Promise<boolean> {
  return propose(asked.workspaceId, request('skills.plan', asked), asked);
}

/** The sources are kept for as long as the plan is shown, and closing its dialog cancels a fetch. */
export async function proposeSkills(skills: SkillRequest, workspaceId = useApp.getState().activeId): Promise<void> {
  const fetchId = crypto.randomUUID();
  await proposeFetched({ workspaceId, fetchId, request: skills });
  await closeFetch(fetchId);
}
