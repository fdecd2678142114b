import * as z from 'zod';
import { approvalRefSchema } from './approvals.ts';
import { usageSchema } from './chat.ts';
import { scheduleSchema } from './manifest.ts';

export const taskRunSchema = z.object({
  id: z.number(),
  taskKey: z.string(),
  taskId: z.string(),
  taskName: z.string(),
  trigger: z.enum(['schedule', 'startup', 'manual']),
  /**
   * `needs-attention`: it ended, but was cut off, refused something or lacked something. `interrupted`: a crash, a quit or sleep cut it short.
   * `stopped`: the user stopped it or withdrew its approval. Only `failed` counts towards a pause.
   */
  status: z.enum(['running', 'succeeded', 'needs-attention', 'failed', 'offline', 'interrupted', 'stopped']),
  /** Milliseconds since 1970. */
  dueAt: z.number(),
  startedAt: z.number(),
  finishedAt: z.number().nullable(),
  /** The start of its answer, or what went wrong. */
  message: z.string(),
  usage: usageSchema,
  /** The grants that would have covered its refused calls. */
  missingGrants: z.array(z.string()),
});
export type TaskRun = z.infer<typeof taskRunSchema>;

/** What is run, and when. `schedule` wins over `intervalMinutes`. */
export const taskDefinitionSchema = z.object({
  name: z.string(),
  prompt: z.string(),
  intervalMinutes: z.number().nullable(),
  schedule: scheduleSchema.nullable(),
  /** Of `schedule`. Absent for the machine's own. */
  timezone: z.string().optional(),
  runOnStartup: z.boolean(),
  profileId: z.string().nullable(),
  timeoutMinutes: z.number(),
});
export type TaskDefinition = z.infer<typeof taskDefinitionSchema>;

export const taskSchema = taskDefinitionSchema.extend({
  /** Unique among all workspaces. */
  key: z.string(),
  id: z.string(),
  /** `user`: made in the app, and kept only in the database. */
  origin: z.enum(['protocol', 'user']),
  layer: z.enum(['global', 'workspace']),
  /** A real path; null for a global task. */
  workspace: z.string().nullable(),
  /** Its file, while it has one. */
  path: z.string().nullable(),
  /** `pending`: it has never been approved, so it has no schedule yet. */
  state: z.enum(['scheduled', 'paused', 'pending']),
  /** Why it is not scheduled or, if it is, why this process cannot run it. */
  reason: z.string().nullable(),
  /** Something more that the user may not expect. */
  note: z.string().nullable(),
  needsAttention: z.boolean(),
  /** Why it is held, if `resume` would let it go on. */
  heldBy: z.enum(['user', 'failures', 'configuration']).nullable(),
  /** What `tasks.control` can do with it now. */
  actions: z.array(z.enum(['run', 'stop', 'pause', 'resume', 'accept', 'remove'])),
  nextRunAt: z.number().nullable(),
  /** The tools that it may use unattended, beside the free ones; null while they cannot be set. */
  grants: z.array(z.string()).nullable(),
  /** The workspace's skills that its runs were refused, until the user accepts them as they are now. */
  refusedSkills: z.array(z.string()),
  /** For a task that needs approval: the item to review or to revoke. */
  approval: approvalRefSchema.extend({ state: z.enum(['pending', 'approved', 'changed', 'denied']) }).nullable(),
  /** Latest first, ten at most. */
  recent: z.array(taskRunSchema.pick({ id: true, status: true, startedAt: true })),
});
export type Task = z.infer<typeof taskSchema>;
export type TaskAction = Task['actions'][number];

export const taskListSchema = z.object({ allPaused: z.boolean(), tasks: z.array(taskSchema) });
