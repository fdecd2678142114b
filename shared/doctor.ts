// The doctor's report names what the servers and hooks lack on this machine. It holds no variable's value.
import * as z from 'zod';
import { sourceSchema } from './diagnostics.ts';
import { OTHER_TOOL_IDS } from './other-tools.ts';

const toolsSchema = z.array(z.enum(['dotdeck', ...OTHER_TOOL_IDS]));

const placeSchema = sourceSchema.extend({
  /** A link belongs to no entry. */
  entry: z.object({ kind: z.enum(['mcp-server', 'hook', 'settings']), id: z.string() }).nullable(),
  /** The entry names what is missing in these words. For a link, they say where it leads. */
  written: z.string(),
  tools: toolsSchema,
});
export type MissingPlace = z.infer<typeof placeSchema>;

/** One cause is one item, at however many places it strikes. */
const missingSchema = z.object({
  kind: z.enum(['command', 'path', 'permission', 'interpreter', 'variable', 'link']),
  name: z.string(),
  message: z.string(),
  advice: z.string(),
  /** One of Dotdeck's own servers needs this variable, and would take a key that is saved in Settings. */
  canBeSaved: z.boolean(),
  tools: toolsSchema,
  places: z.array(placeSchema),
});
export type Missing = z.infer<typeof missingSchema>;

export const doctorSchema = z.object({
  missing: z.array(missingSchema),
  /** An entry that several tools share counts once. */
  examined: z.object({ tools: toolsSchema, servers: z.number(), hooks: z.number() }),
  /** Each sentence names something that may or may not be there. */
  notJudged: z.array(z.string()),
});
export type DoctorReport = z.infer<typeof doctorSchema>;
export type DoctorTool = DoctorReport['examined']['tools'][number];
