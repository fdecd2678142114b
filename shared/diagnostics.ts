import * as z from 'zod';
import { DIAGNOSTIC_CODES, type DiagnosticCode, LAYERS, SEVERITIES } from './vocabulary.ts';

export const sourceSchema = z.object({
  layer: z.enum(LAYERS),
  /** Absolute, as found: links are not resolved. */
  path: z.string(),
  line: z.number().optional(),
  column: z.number().optional(),
});
export type Source = z.infer<typeof sourceSchema>;

export const diagnosticSchema = z.object({
  severity: z.enum(SEVERITIES),
  code: z.enum(Object.keys(DIAGNOSTIC_CODES) as DiagnosticCode[]),
  message: z.string(),
  source: sourceSchema.required(),
  related: z.array(sourceSchema),
  /** For `path_escape`: the folder that would admit the link as a trusted root. */
  trustRoot: z.string().optional(),
  /** What a quick fix would do, such as "Quote the value". Absent when there is none. */
  fix: z.string().optional(),
  /** For a fix that swaps one word: the first `from` at or after the position. */
  replace: z.object({ from: z.string(), to: z.string() }).optional(),
});
export type Diagnostic = z.infer<typeof diagnosticSchema>;

/** Their fixes write out what is already in effect, or the one thing that can have been meant. */
const PLAIN_FIXES: readonly DiagnosticCode[] = [
  'frontmatter_not_yaml',
  'skill_not_portable',
  'unsupported_transport',
  'literal_secret',
];
/** A label, or a key without which nothing loads. Any other key that a rename wakes changes how its entry behaves. */
const PLAIN_KEYS = ['description', 'title', 'command', 'url', 'provider'];

/** Whether a problem's fix rests on a guess at what the text means. Such a fix is never made along with others. */
export function mayChangeMeaning({ code, severity, replace }: Diagnostic): boolean {
  if (code === 'unknown_field') return !PLAIN_KEYS.includes(replace?.to ?? '');
  // With a warning, the file is not read today.
  if (code === 'skill_file_name') return severity !== 'info';
  return !PLAIN_FIXES.includes(code);
}
