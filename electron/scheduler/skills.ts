// Which of a workspace's skills a run may load.
import type { AgentSetup } from '../agent/setup.ts';
import { runInSlices } from '../base/slices.ts';
import type { EntryApproval } from '../trust/activation.ts';
import { byId, type SkillRecord, stateOf, versionOf } from '../trust/task-skills.ts';
import type { Job } from './job.ts';
import type { ScheduleStore } from './schedule-store.ts';
import type { StoredSchedule } from './schedules.ts';

interface Task {
  schedule: StoredSchedule;
  approval: EntryApproval | undefined;
  grants: string[];
}

/**
 * The record is the approval's or, for a task that needs none, that of its grants. With neither there is none, since
 * such a task runs whatever the workspace says, with the reading tools alone.
 */
function recordHolder({ schedule, approval, grants }: Task, { services: { decisions }, schedules }: ScheduleStore) {
  if (schedule.layer !== 'workspace') return undefined;
  if (approval?.policy === 'prompt')
    return {
      read: () => decisions.skills(approval),
      write: (record: SkillRecord) => decisions.setSkills(approval, record),
      event: 'this task was approved',
      remedy: `Review it in Tasks, or with "dotdeck trust show task ${schedule.taskId}".`,
    };
  if (grants.length === 0) return undefined;
  return {
    read: () => schedules.skills(schedule.key),
    write: (record: SkillRecord) => schedules.setSkills(schedule.key, record),
    event: "this task's tools were granted",
    remedy: 'Look at it, then accept it in Tasks, or grant the tools again with "dotdeck tasks grant".',
  };
}

/** Those that its runs were refused, and that the user has not accepted since. */
export function refusedSkills(task: Task, ledger: ScheduleStore): string[] {
  return recordHolder(task, ledger)?.read().refused ?? [];
}

/** The plan with no description that the user has not seen, and the check that a run makes as it loads a skill. */
export function guardSkills(task: Task, plan: AgentSetup, ledger: ScheduleStore): Pick<Job, 'plan' | 'checkSkill'> {
  const holder = recordHolder(task, ledger);
  if (!holder) return { plan, checkSkill: async () => null };
  const record = holder.read();
  const recorded = byId(record);
  const skills = plan.skills.map((skill) =>
    skill.source.layer === 'workspace' && record.versions
      ? { ...skill, fields: { ...skill.fields, description: recorded.get(skill.id)?.description ?? '' } }
      : skill,
  );

  const checkSkill: Job['checkSkill'] = async (skill) => {
    if (skill.source.layer !== 'workspace') return null;
    const version = await runInSlices(versionOf(skill, task.schedule.scope));
    const state = stateOf(version, recorded.get(skill.id));
    if (state === 'approved') return null;
    ledger.services.store.write(() => {
      const latest = holder.read();
      const isAcceptedNow = stateOf(version, byId(latest).get(skill.id)) === 'approved';
      if (!isAcceptedNow) holder.write({ ...latest, refused: [...new Set([...(latest.refused ?? []), skill.id])] });
    });
    const how = state === 'unrecorded' ? 'was not recorded when' : 'has changed since';
    return `The skill "${skill.id}" ${how} ${holder.event}, so it was not loaded. ${holder.remedy}`;
  };
  return { plan: { ...plan, skills }, checkSkill };
}
