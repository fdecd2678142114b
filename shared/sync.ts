import * as z from 'zod';
import { writableLayerSchema } from './editing.ts';
import { OTHER_TOOL_IDS } from './other-tools.ts';

/** A plan takes the kinds in this order. */
export const SYNCED_KINDS = ['instructions', 'rule', 'skill', 'command', 'mcp-server', 'agent', 'hook'] as const;
export type SyncedKind = (typeof SYNCED_KINDS)[number];

const otherToolSchema = z.enum(OTHER_TOOL_IDS);
const kindSchema = z.enum(SYNCED_KINDS);
const itemSchema = z.object({ kind: kindSchema, id: z.string() });

/** A cell tells the state of one entry in one tool. */
const cellSchema = z.object({
  /**
   * `native` means that the tool reads Dotdeck's own file. A `withheld` entry is disabled or not approved, so it is not
   * exported. `unreadable` means that the tool's file does not parse. `not-loaded` means that the tool has the same, and
   * that something which no export changes keeps it from the model.
   */
  state: z.enum(['native', 'in-sync', 'not-loaded', 'drifted', 'missing', 'inexpressible', 'withheld', 'unreadable']),
  /** One sentence gives the reason for the state. */
  detail: z.string(),
  /** The path is that of the tool's file. */
  path: z.string().nullable(),
  /** These keys do not carry over. */
  dropped: z.array(z.string()),
  /** An export would replace something that Dotdeck did not write, so the user must confirm it. */
  needsConfirmation: z.boolean(),
  /** The tool loads it only once the user has trusted the folder, or approved the item, there. The text says which. */
  waitsFor: z.string().optional(),
  /** An export would remove the tool's copy. */
  isRemoval: z.boolean().optional(),
});
export type Cell = z.infer<typeof cellSchema>;

export const matrixSchema = z.object({
  tools: z.array(
    z.object({
      id: otherToolSchema,
      /** The tool has some file in this scope. */
      isPresent: z.boolean(),
      canExport: z.boolean(),
      /** Each message names one of the tool's files that cannot be read, and says why. */
      problems: z.array(z.string()),
    }),
  ),
  rows: z.array(
    itemSchema.extend({ spelling: z.string(), key: z.string(), cells: z.record(otherToolSchema, cellSchema) }),
  ),
  /** A tool has each of these, and the `.agents` folder lacks it or has it in another form. */
  importable: z.array(
    itemSchema.extend({
      tool: otherToolSchema,
      spelling: z.string(),
      path: z.string(),
      state: z.enum(['addition', 'conflict', 'impossible']),
      /** The detail says what the entry is or, if it cannot be imported, precisely why. */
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
    /** Null imports every addition. A conflict is kept unless its item says otherwise. */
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
    /** Null exports all. Linking one skill is an export of that item. */
    items: z.array(itemSchema).nullable(),
    /** The user has confirmed replacing what Dotdeck did not write. */
    overwrite: z.boolean(),
  }),
]);
export type Transfer = z.infer<typeof transferSchema>;
