// A plan that installs, updates or removes skills from git says this of each, before anything is written.
import * as z from 'zod';
import { auditItemSchema, cautionSchema } from './audit.ts';
import { diagnosticSchema } from './diagnostics.ts';
import { hunkSchema } from './hunk.ts';
import { LOADING_TOOL_IDS } from './loading.ts';

/** The user and the source each changed this part of a file in their own way. */
export const skillConflictSchema = z.object({
  id: z.string(),
  /** The path is inside the skill. */
  path: z.string(),
  /** The sentence says what each side did. */
  reason: z.string(),
  /** The diff leads from the user's version to the source's. It is empty where either is not text. */
  hunks: z.array(hunkSchema),
  /** A conflict with no choice keeps its whole skill from being updated. */
  choice: z.enum(['keep', 'replace']).nullable(),
});
export type SkillConflict = z.infer<typeof skillConflictSchema>;

/** This tool sends the name and the description with every request, and the text once the skill is used. */
const tokensSchema = z.object({ tool: z.enum(LOADING_TOOL_IDS), always: z.number(), onDemand: z.number() });

/** Of a skill that is there already, only what the plan adds or changes is listed. */
export const skillFindingsSchema = z.object({
  /** Each path is inside the skill. */
  files: z.array(
    z.object({
      path: z.string(),
      change: z.enum(['added', 'changed', 'removed']),
      size: z.number(),
      isExecutable: z.boolean(),
      /** A file that is not text cannot be shown or checked. */
      isText: z.boolean(),
    }),
  ),
  tokens: z.object({ before: tokensSchema.nullable(), after: tokensSchema.nullable() }),
  /** A tool would run or obey these items of the audit. */
  runs: z.array(auditItemSchema),
  /** These were seen in the skill's text and scripts, which the model may run though no tool does so by itself. */
  cautions: z.array(cautionSchema),
  diagnostics: z.array(diagnosticSchema),
  /** Each sentence names a part that was not examined. */
  gaps: z.array(z.string()),
});
export type SkillFindings = z.infer<typeof skillFindingsSchema>;

export const skillReviewSchema = z.object({
  name: z.string(),
  /** The skill's folder is absolute. */
  path: z.string(),
  /** The folder's links are resolved here, as they are in the paths of the plan's files. */
  realPath: z.string(),
  /** With `pin` only the lock changes. A skill that is `refused`, or has a `conflict`, stays as it is. */
  action: z.enum(['add', 'update', 'restore', 'remove', 'pin', 'none', 'conflict', 'refused']),
  source: z.string(),
  ref: z.string().nullable(),
  commit: z.string().nullable(),
  previousCommit: z.string().nullable(),
  /** The sentences say why a skill stays as it is, which local edits stay, and where a skill has moved. */
  notes: z.array(z.string()),
  /** The skill stays as it is, but would not if the same request had `overwrite`. */
  canOverwrite: z.boolean().optional(),
  /** An update would bring the version that the user asked to add. It must name `ref`, unless that is null. */
  canUpdate: z.object({ ref: z.string().nullable() }).optional(),
  /** These files of the source are not installed. Each path is inside the skill. */
  leftOut: z.array(z.object({ path: z.string(), reason: z.string() })),
  conflicts: z.array(skillConflictSchema),
  /** This is null where the plan writes none of the skill's files. */
  findings: skillFindingsSchema.nullable(),
});
export type SkillReview = z.infer<typeof skillReviewSchema>;
