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
 * others. Nor is a fix that only another tool's problem has, whose codes are never among the safe ones.
 */
export function mayChangeMeaning({ code, source, replace }: Diagnostic): boolean {
  if (code === 'unknown_field') return !SAFE_KEYS.includes(replace?.to ?? '');
  // Dotdeck reads a skill's file in any letter case already, and under no other name.
  if (code === 'skill_file_name') return !/[/\\]skill\.md$/i.test(source.path);
  return !SAFE_FIXES.includes(code);
}
