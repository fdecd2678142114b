import type { Diagnostic } from './diagnostics.ts';
import type { DiagnosticCode } from './vocabulary.ts';

/** The fixes for these codes write out what is already in effect, or the one thing that can have been meant. */
const SAFE_FIXES: readonly DiagnosticCode[] = [
  'frontmatter_not_yaml',
  'skill_not_portable',
  'unsupported_transport',
  'literal_secret',
];
/**
 * Each of these keys is a label, or one without which nothing loads. Any other key that a rename brings into effect
 * changes how its entry behaves.
 */
const SAFE_KEYS = ['description', 'title', 'command', 'url', 'provider'];

/**
 * A fix may change the meaning when it rests on a guess at what the text means. Such a fix is never made along with
 * others.
 */
export function mayChangeMeaning({ code, severity, replace }: Diagnostic): boolean {
  if (code === 'unknown_field') return !SAFE_KEYS.includes(replace?.to ?? '');
  // A file that gets a warning for its name is not read today.
  if (code === 'skill_file_name') return severity !== 'info';
  return !SAFE_FIXES.includes(code);
}
