import * as z from 'zod';
import { sourceSchema } from './diagnostics.ts';
import { APPROVAL_KINDS } from './kinds.ts';
import { scheduleSchema } from './manifest.ts';

/** Names an item, and the version of it that the user was shown. */
export const approvalRefSchema = z.object({
  kind: z.enum(APPROVAL_KINDS),
  id: z.string(),
  fingerprint: z.string(),
  /** For a task that was shown: the version of its skills, time zone and limits, which its fingerprint leaves out. */
  details: z.string().optional(),
});
export type ApprovalRef = z.infer<typeof approvalRefSchema>;

/** Something that runs, or receives prompts, only once the user has approved it. */
export const approvalItemSchema = approvalRefSchema.extend({
  /** `changed`: an earlier version was approved. */
  state: z.enum(['pending', 'approved', 'changed', 'denied']),
  /** The task policy denies it, so no decision counts. */
  deniedByPolicy: z.boolean(),
  /** The entry's key. */
  key: z.string(),
  source: sourceSchema,
});
export type ApprovalItem = z.infer<typeof approvalItemSchema>;

/** All that the user is told before deciding. Its texts are as written, so show them through `revealInvisible`. */
export const disclosureSchema = approvalItemSchema.extend({
  /** The real path that the approval holds for. */
  scope: z.string(),
  /** One sentence on what approving lets happen. */
  effect: z.string(),
  /** One line of at most 280 characters: the start of a task's prompt, or a server's or a preset's masked settings. */
  summary: z.string(),
  /** A task's settings; absent for other kinds. `intervalMinutes` is null when it has a `schedule`. */
  intervalMinutes: z.number().nullable().optional(),
  schedule: scheduleSchema.nullable().optional(),
  timezone: z.string().nullable().optional(),
  runOnStartup: z.boolean().optional(),
  profileId: z.string().nullable().optional(),
  timeoutMinutes: z.number().optional(),
  /** What the approval covers. A `prose` fact is long text: show its first 280 characters, and offer the rest. */
  facts: z.array(z.object({ label: z.string(), text: z.string(), prose: z.boolean() })),
  /** Against the last approval, whose literal secrets were stored masked. Null: the fact was added, or removed. */
  changes: z.array(z.object({ label: z.string(), before: z.string().nullable(), after: z.string().nullable() })),
  /** For a workspace's task: the workspace's skills, each against the version in the last approval. */
  skills: z.array(
    z.object({
      id: z.string(),
      source: sourceSchema,
      state: z.enum(['approved', 'unrecorded', 'text-changed', 'files-changed', 'both-changed']),
    }),
  ),
  /** The variables whose values it will receive. */
  variables: z.array(z.object({ name: z.string(), isSet: z.boolean() })),
  /** Consequences that the facts do not show, such as what it replaces. */
  notes: z.array(z.string()),
  /** For a task: the tools that its last approval let it use unattended, beside the free ones. */
  grants: z.array(z.string()).nullable(),
});
export type Disclosure = z.infer<typeof disclosureSchema>;

export const auditRecordSchema = z.object({
  /** Milliseconds since 1970. */
  at: z.number(),
  action: z.enum(['approve', 'deny', 'revoke', 'grant']),
  scope: z.string(),
  kind: z.enum(APPROVAL_KINDS),
  id: z.string(),
  fingerprint: z.string().nullable(),
  grants: z.array(z.string()),
  via: z.enum(['app', 'command line', 'library']),
});
export type AuditRecord = z.infer<typeof auditRecordSchema>;

/** True approves, false denies until the item changes, and nothing leaves it pending. `grants` approves a task with tools. */
export type ApprovalAnswer = boolean | { grants: string[] } | undefined;
export type OnApproval = (request: Disclosure) => ApprovalAnswer | Promise<ApprovalAnswer>;
