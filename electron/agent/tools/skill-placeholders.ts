// The placeholders of Claude Code's skills: https://code.claude.com/docs/en/skills
import type { Model } from '../../../shared/manifest.ts';
import type { RankedOf } from '../../protocol/entry.ts';
import { fold } from '../../protocol/formats/field.ts';

/** What a skill can ask about the run that loads it. */
export interface SkillContext {
  /** The folder that the agent works in. */
  folder: string;
  sessionId?: string;
  model?: Pick<Model, 'parameters'> | null;
}

/** A quote counts only at the start of a word or after `=`, so that an apostrophe is text. */
const WORD_PART = /(?<![^\s=])(?:"((?:\\"|[^"])*)"|'([^']*)'|“([^“”]*)”)|\\([ "'])|(\s+)|[^\s\\=]+|[\\=]/g;
const PLACEHOLDER = /(\\{0,2})\$(?:\{(CLAUDE_\w+)\}|ARGUMENTS\[(\d+)\]|(\d+)(?!\w)|([\p{L}_][\p{L}\p{N}_-]*))/gu;

/** Splits as a shell would, but expands nothing, and keeps the backslashes of a Windows path. */
function splitWords(text: string): string[] {
  const words = text ? [''] : [];
  for (const [part, double, single, curly, escaped, space] of text.matchAll(WORD_PART)) {
    if (space) words.push('');
    else words.push(`${words.pop()}${double?.replaceAll('\\"', '"') ?? single ?? curly ?? escaped ?? part}`);
  }
  return words;
}

const valueAt = (table: Record<string, unknown> | undefined, key: string) =>
  Object.entries(table ?? {}).find(([written]) => fold(written) === key)?.[1];

/** The front matter's `arguments`: a list, or names with spaces between them. */
function namesOf({ extra }: RankedOf<'skill'>): string[] {
  const declared = valueAt(extra, 'arguments');
  if (typeof declared === 'string') return declared.match(/[^\s,]+/g) ?? [];
  return Array.isArray(declared) ? declared.map((name) => (typeof name === 'string' ? name : '')) : [];
}

/** Fills in a skill's body in one pass, so that what is put in stays text. Arguments that found no place follow it. */
export function fillPlaceholders(
  body: string,
  typed: string,
  skill: RankedOf<'skill'>,
  skillFolder: string,
  { folder, sessionId, model }: SkillContext,
): string {
  const given = typed.trim();
  const words = splitWords(given);
  const named = new Map([...namesOf(skill).map((name, at) => [name, words[at] ?? ''] as const), ['ARGUMENTS', given]]);
  const variables: Record<string, unknown> = {
    CLAUDE_SKILL_DIR: skillFolder,
    CLAUDE_PROJECT_DIR: folder,
    CLAUDE_SESSION_ID: sessionId,
    CLAUDE_EFFORT: valueAt(model?.parameters, 'reasoningeffort'),
  };
  let isPlaced = false;
  const filled = body.replace(
    PLACEHOLDER,
    (whole, backslashes: string, variable?: string, index?: string, digits?: string, word?: string) => {
      if (variable) return variables[variable] === undefined ? whole : `${backslashes}${variables[variable]}`;
      // The name may end before the word does, as in `$issue-fix`, or in a script that has no spaces.
      const name = word && [word, word.split('-', 1)[0], /^\w+/.exec(word)?.[0]].find((it) => it && named.has(it));
      if (word && !name) return whole;
      if (backslashes === '\\') return whole.slice(1);
      const value = name ? `${named.get(name)}${word.slice(name.length)}` : words[Number(index ?? digits)];
      isPlaced ||= value !== undefined;
      return value === undefined ? whole : backslashes + value;
    },
  );
  return given && !isPlaced ? `${filled}\n\nArguments: ${given}` : filled;
}
