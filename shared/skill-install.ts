// These schemas describe skills from git: what a source offers, what is installed, and what can be asked for. In every
// text the secrets are masked.
import * as z from 'zod';
import { writableLayerSchema } from './editing.ts';
import { updateCheckSchema } from './skill-check.ts';

export type { UpdateCheck } from './skill-check.ts';

/** The source is `owner/repo`, a git URL, a link to a folder on GitHub, or a local path. */
export const skillSourceSchema = z.object({
  source: z.string().trim().min(1),
  ref: z.string().trim().min(1).optional(),
});

/** In a conflict, `keep` takes the user's lines or file, and `replace` the source's. */
export const SKILL_CONFLICT_CHOICES = ['keep', 'replace'] as const;
const choiceSchema = z.enum(SKILL_CONFLICT_CHOICES);
export type SkillConflictChoice = z.infer<typeof choiceSchema>;

/** Without `names`, a request is for every skill of the source, or of the lock. */
const ofSkills = z.object({ layer: writableLayerSchema, names: z.array(z.string()).min(1).optional() });

/** This commit is taken in place of the ref's latest, so that what is written is what was read. The ref is still followed. */
const commit = z.string().optional();

export const skillRequestSchema = z.discriminatedUnion('type', [
  /** `overwrite` replaces a folder of the same name that is there already. */
  ofSkills.extend({ type: z.literal('add'), ...skillSourceSchema.shape, commit, overwrite: z.boolean().optional() }),
  ofSkills.extend({
    type: z.literal('update'),
    /** The skills follow this branch, tag or commit from now on. */
    ref: skillSourceSchema.shape.ref,
    commit,
    /** The choices are listed by conflict ID. `onConflict` settles the rest. */
    choices: z.record(z.string(), choiceSchema).optional(),
    onConflict: choiceSchema.optional(),
  }),
  /** `overwrite` also discards local edits. */
  ofSkills.extend({ type: z.literal('install'), overwrite: z.boolean().optional() }),
  ofSkills.extend({ type: z.literal('remove') }).required(),
]);
export type SkillRequest = z.infer<typeof skillRequestSchema>;

export const offeredSkillsSchema = z.object({
  /** A local folder that differs from its last commit, or is in no repository, has none. */
  commit: z.string().nullable(),
  skills: z.array(
    z.object({
      name: z.string(),
      description: z.string(),
      /** The folder is named from the source's root. */
      folder: z.string(),
      /** The layer has this very skill, another of its name, or neither. */
      state: z.enum(['installed', 'name-taken', 'new']),
    }),
  ),
  /** The notes name what was passed over, and why. */
  notes: z.array(z.string()),
});
export type OfferedSkills = z.infer<typeof offeredSkillsSchema>;

export const installedSkillSchema = z.object({
  name: z.string(),
  layer: writableLayerSchema,
  /** The skill's folder is absolute, and need not exist. */
  path: z.string(),
  source: z.string(),
  sourceType: z.string(),
  /** This is null where the skill follows the source's default branch. */
  ref: z.string().nullable(),
  /** An entry that another program wrote has no commit, and nor has one from a folder that is not in git. */
  commit: z.string().nullable(),
  /** Dotdeck fetches this type of source. It shows the others, and leaves them alone. */
  isManaged: z.boolean(),
  /**
   * A skill is `behind` while it holds another version than the lock names. It is `unknown` where the lock's hash
   * cannot tell whether it was edited.
   */
  state: z.enum(['unchanged', 'edited', 'behind', 'missing', 'unknown']),
  /** The sentence says why the state is unknown, or why the skill is not managed. */
  reason: z.string().optional(),
  /** The list is null where this machine lacks the files as they were installed. Each path is inside the skill. */
  edits: z.array(z.object({ path: z.string(), change: z.enum(['added', 'changed', 'removed']) })).nullable(),
  /** This is null until the user has looked for updates to this version. */
  update: updateCheckSchema.nullable(),
});
export type InstalledSkill = z.infer<typeof installedSkillSchema>;
