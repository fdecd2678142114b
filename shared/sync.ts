import * as z from 'zod';
import { writableLayerSchema } from './editing.ts';
import { OTHER_TOOL_IDS } from './other-tools.ts';

const otherToolSchema = z.enum(OTHER_TOOL_IDS);
const kindSchema = z.enum(['instructions', 'mcp-server', 'skill', 'agent']);
const itemSchema = z.object({ kind: kindSchema, id: z.string() });

/** How one entry stands in one tool. */
export const cellSchema = z.object({
  /**
   * `native`: the tool reads Dotdeck's own file. `withheld`: it is disabled or not approved, so it is not exported.
   * `unreadable`: the tool's file does not parse.
   */
  state: z.enum(['native', 'in-sync', 'drifted', 'missing', 'inexpressible', 'withheld', 'unreadable']),
  /** One sentence on why. */
  detail: z.string(),
  /** The tool's file. */
  path: z.string().nullable(),
  /** The keys that do not carry over. */
  dropped: z.array(z.string()),
  /** An export would replace something that Dotdeck did not write, so the user must confirm it. */
  needsConfirmation: z.boolean(),
  /** An export would remove the tool's copy. */
  isRemoval: z.boolean().optional(),
});
export type Cell = z.infer<typeof cellSchema>;

export const matrixSchema = z.object({
  tools: z.array(
    z.object({
      id: otherToolSchema,
      /** It has some file in this scope. */
      isPresent: z.boolean(),
      canExport: z.boolean(),
      /** Its files that cannot be read, each with why. */
      problems: z.array(z.string()),
    }),
  ),
  rows: z.array(
    itemSchema.extend({ spelling: z.string(), key: z.string(), cells: z.record(otherToolSchema, cellSchema) }),
  ),
  /** What a tool has and the `.agents` folder lacks, or has in another form. */
  importable: z.array(
    itemSchema.extend({
      tool: otherToolSchema,
      spelling: z.string(),
      path: z.string(),
      state: z.enum(['addition', 'conflict', 'impossible']),
      /** What it is or, if impossible, precisely why. */
      detail: z.string(),
      dropped: z.array(z.string()),
    }),
  ),
});
export type Matrix = z.infer<typeof matrixSchema>;

/** `scope` is `global` for the user's own files. */
export const transferSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('import'),
    scope: writableLayerSchema,
    tool: otherToolSchema,
    /** Null for every addition. A conflict is kept unless its item says otherwise. */
    items: z
      .array(
        itemSchema.extend({
          onConflict: z.enum(['keep', 'replace', 'rename']).optional(),
          renameTo: z.string().optional(),
        }),
      )
      .nullable(),
  }),
  z.object({
    type: z.literal('export'),
    scope: writableLayerSchema,
    tools: z.array(otherToolSchema).min(1),
    /** Null for all. Linking one skill is an export of that item. */
    items: z.array(itemSchema).nullable(),
    /** The user has confirmed replacing what Dotdeck did not write. */
    overwrite: z.boolean(),
  }),
]);
export type Transfer = z.infer<typeof transferSchema>;

/** Whether one tool will load one skill. */
export const skillReachSchema = z.object({
  tool: otherToolSchema,
  loads: z.boolean(),
  /** Such as "not linked". */
  detail: z.string(),
  /** An export of this skill to this tool would make it load. */
  canLink: z.boolean(),
});
export type SkillReach = z.infer<typeof skillReachSchema>;
