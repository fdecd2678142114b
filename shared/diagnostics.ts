import * as z from 'zod';
import { LOADING_TOOL_IDS } from './loading.ts';
import { DIAGNOSTIC_CODES, type DiagnosticCode, LAYERS, SEVERITIES } from './vocabulary.ts';

export const sourceSchema = z.object({
  layer: z.enum(LAYERS),
  /** The path is absolute, and its links are not resolved. */
  path: z.string(),
  line: z.number().optional(),
  column: z.number().optional(),
});
export type Source = z.infer<typeof sourceSchema>;

export const diagnosticSchema = z.object({
  severity: z.enum(SEVERITIES),
  /** A warning that costs nothing here keeps its severity for programs, and people are shown it as a note. */
  isMinor: z.boolean().optional(),
  code: z.enum(Object.keys(DIAGNOSTIC_CODES) as DiagnosticCode[]),
  message: z.string(),
  source: sourceSchema.required(),
  related: z.array(sourceSchema),
  /** The problem is one that these other tools have. Dotdeck's own problems have no such list. */
  tools: z.array(z.enum(LOADING_TOOL_IDS)).optional(),
  /** For `path_escape`, this folder would admit the link if it were a trusted root. */
  trustRoot: z.string().optional(),
  /** The text says what a quick fix would do, such as "Quote the value". It is absent when there is none. */
  fix: z.string().optional(),
  /** A fix that swaps one word replaces the first `from` at or after the position. */
  replace: z.object({ from: z.string(), to: z.string() }).optional(),
  /** The workspace's `dotdeck.toml` accepts this finding, for this reason. */
  accepted: z.string().optional(),
});
export type Diagnostic = z.infer<typeof diagnosticSchema>;
