import * as z from 'zod';
import { approvalRefSchema } from './approvals.ts';
import { AUDITED_TOOL_IDS } from './audit-words.ts';
import { tokenChangeSchema } from './context.ts';
import { diagnosticSchema } from './diagnostics.ts';
import { hunkSchema } from './hunk.ts';
import { toolStartSchema } from './inspection.ts';
import { KIND_IDS } from './kinds.ts';
import { LOADED_KIND_IDS, LOADING_TOOL_IDS } from './loading.ts';
import { OTHER_TOOL_IDS } from './other-tools.ts';
import { PROVIDER_IDS } from './providers.ts';
import { skillReviewSchema } from './skill-review.ts';

/** All or part of an entry cannot go to this tool, or come from it. */
export const notCarriedSchema = z.object({
  tool: z.enum(OTHER_TOOL_IDS),
  kind: z.enum(KIND_IDS),
  id: z.string(),
  reason: z.string(),
  /** The entry itself is carried, and only some of its keys are not. */
  isPartial: z.boolean(),
});
export type NotCarried = z.infer<typeof notCarriedSchema>;

/** A plan is a write that has been prepared, and has not happened. */
export const planSchema = z.object({
  id: z.string(),
  title: z.string(),
  /** The list is empty when there is nothing to change. */
  files: z.array(
    z.object({
      path: z.string(),
      action: z.enum(['create', 'change', 'delete', 'link', 'unlink', 'rename']),
      /** A renamed file had this name, in the same folder. */
      oldName: z.string().optional(),
      /** A new link leads to this path. */
      target: z.string().optional(),
      /** There are no hunks where no text changes, or where the text is not shown. */
      hunks: z.array(hunkSchema),
    }),
  ),
  /** Each sentence tells one change to the effective result. */
  effects: z.array(z.string()),
  /** The notes say what the plan leaves out or cannot carry over, and why. */
  notes: z.array(z.string()),
  /** The user must set these variables, because a literal secret became a reference. */
  variables: z.array(z.string()),
  /** The plan would create this `.agents` folder, which needs a yes of its own. */
  createsFolder: z.string().nullable(),
  /** The plan would carry these workspace items into the global layer. Each must be approved in its dialog first. */
  needsApproval: z.array(approvalRefSchema),
  /** An import or an export lists what it cannot carry, which its notes tell too. */
  notCarried: z.array(notCarriedSchema).optional(),
  /** It also has each tool's tokens in every request, as `dotdeck context` estimates them before and after. */
  tokens: z.array(tokenChangeSchema).optional(),
  /** Each diff leads from a file of `.agents` to what a tool has instead. The plan leaves both as they are. */
  conflicts: z
    .array(z.object({ tool: z.enum(OTHER_TOOL_IDS), path: z.string(), hunks: z.array(hunkSchema) }))
    .optional(),
  /** These entries reach no further tool until the user approves them. */
  unapproved: z.array(z.object({ kind: z.enum(KIND_IDS), id: z.string() })).optional(),
  /** Some copy differs from its entry, and stays because it is not Dotdeck's to replace. */
  leavesCopies: z.boolean().optional(),
  /** A plan for skills from git says what becomes of each, and what is found in it. */
  skills: z.array(skillReviewSchema).optional(),
  /** An undo names the journal record that it undoes. */
  undoes: z.string().optional(),
  /** An undo lists the files that were edited after the change. Each stays as it is, unless it is also in `files`. */
  edited: z.array(z.string()).optional(),
  /** An undo is partial when some of the change stays. */
  isPartial: z.boolean().optional(),
});
export type PlanView = z.infer<typeof planSchema>;
export type PlannedFile = PlanView['files'][number];

export type { JournalRecord } from './journal.ts';

/** The result is the title of the plan that takes back the one with this title. */
export function reverseTitle(title: string): string {
  return title.startsWith('Undo: ') ? title.replace('Undo', 'Redo') : title.replace(/^(?:Redo: )?/, 'Undo: ');
}

export const writableLayerSchema = z.enum(['global', 'workspace']);
export type WritableLayer = z.infer<typeof writableLayerSchema>;

/** An edit is a change that a user can ask for. Entries are named by key. */
export const editSchema = z.discriminatedUnion('type', [
  /** `text` has `\n` line endings; the file keeps its own. `revision` is the one that `edit.open` gave. */
  z.object({ type: z.literal('text'), path: z.string(), revision: z.string(), text: z.string() }),
  /** `values` has the names of the kind's form in shared/kinds.ts. */
  z.object({
    type: z.literal('create'),
    kind: z.enum(KIND_IDS),
    layer: writableLayerSchema,
    values: z.record(z.string(), z.string()),
  }),
  z.object({ type: z.literal('setEnabled'), keys: z.array(z.string()).min(1), enabled: z.boolean() }),
  z.object({ type: z.literal('delete'), keys: z.array(z.string()).min(1) }),
  /** An override copies a global entry into the workspace. */
  z.object({ type: z.literal('override'), key: z.string() }),
  z.object({ type: z.literal('moveToGlobal'), key: z.string() }),
  /** Switching off shadows a lower layer's entry with a disabled one in the workspace. */
  z.object({ type: z.literal('switchOff'), key: z.string() }),
  /** The `fix` of each diagnostic is made. */
  z.object({ type: z.literal('fix'), diagnostics: z.array(diagnosticSchema).min(1) }),
  /** The findings are accepted in the workspace's `dotdeck.toml`. With a null reason, they no longer are. */
  z.object({ type: z.literal('accept'), diagnostics: z.array(diagnosticSchema).min(1), reason: z.string().nullable() }),
  /** The `fix` of this entry of `tools.inspect` is made. */
  toolStartSchema.extend({
    type: z.literal('toolFix'),
    tool: z.enum(LOADING_TOOL_IDS),
    kind: z.enum(LOADED_KIND_IDS),
    id: z.string(),
    path: z.string(),
  }),
  /** This item of `audit.report` is switched off in one tool, by the `offSwitch` of that tool's gate. */
  z.object({ type: z.literal('auditSwitchOff'), fingerprint: z.string(), tool: z.enum(AUDITED_TOOL_IDS) }),
  /** `discardEditsIn` lists those of the plan's `edited` files that are put back all the same. */
  z.object({ type: z.literal('undo'), journalId: z.string(), discardEditsIn: z.array(z.string()).optional() }),
  z.object({ type: z.literal('turnProtocolOn') }),
  /** The provider must be one of the summary's `providerOffers`. */
  z.object({ type: z.literal('useProvider'), provider: z.enum(PROVIDER_IDS) }),
  /** The runner becomes the default. */
  z.object({ type: z.literal('useRunner'), runnerId: z.string() }),
  /** A `path_escape` problem's `trustRoot` is added to this workspace's trusted roots. */
  z.object({ type: z.literal('trustRoot'), trustRoot: z.string() }),
]);
export type Edit = z.infer<typeof editSchema>;
