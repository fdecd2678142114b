import type { Diagnostic } from './diagnostics.ts';
import type { DiagnosticCode } from './vocabulary.ts';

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
