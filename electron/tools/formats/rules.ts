// Claude Code, Cursor and VS Code keep a rule in a file of its own. Their front matter is translated here.
import { isDeepStrictEqual } from 'node:util';
import type { FieldsOf } from '../../../shared/manifest.ts';
import type { OtherToolId } from '../../../shared/other-tools.ts';
import { GLOB_KEYS, matchesEveryFile } from '../../formats/globs.ts';
import { asFrontMatter, type FrontMatter } from '../load/editors/front-matter.ts';
import { expandBraces } from '../load/opencode/glob.ts';
import { UntranslatableError } from './errors.ts';

export type Rule = FieldsOf<'rule'>;

/** Each key has the text that follows its colon, or null to remove it. */
type WrittenKeys = Record<string, string | null>;

export interface RuleFormat {
  suffix: string;
  globKey: string;
  /** The tool has descriptions, and rules that the model or the user asks for. */
  hasOnRequest: boolean;
  /** The tool applies `*.ts` in every folder, where Dotdeck applies it in the top one. */
  matchesAtAnyDepth: boolean;
  /** With `/*.ts`, the tool keeps to the top folder all the same. */
  hasAnchor?: boolean;
  isAlways(keys: FrontMatter, globs: string[]): boolean;
  scopeKeys(rule: Rule): WrittenKeys;
}

/** Dotdeck and VS Code take the usual globs for every file to mean "always". This one keeps a rule scoped. */
const ANY_FILE = '**/?*';
const FRONT_MATTER = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;
const KEY = /^["']?([\w-]+)["']?[ \t]*:(.*)/;

/** Claude Code ends the front matter at any three dashes, even in quotes. */
const quoted = (text: string) => JSON.stringify(text).replaceAll('---', '--\\u002d');
const isPlainText = (text: string) => /^\p{L}[\p{L}\p{N} .,'()/-]*$/u.test(text) && /\s/.test(text);

export const RULE_FORMATS: Partial<Record<OtherToolId, RuleFormat>> = {
  'claude-code': {
    suffix: '.md',
    globKey: 'paths',
    hasOnRequest: false,
    matchesAtAnyDepth: true,
    hasAnchor: true,
    isAlways: (keys, globs) =>
      keys.patterns('paths').length > 0
        ? globs.every((glob) => /^\*\*(?:\/\*\*)?$/.test(glob))
        : keys.isTrue('alwaysApply') || globs.every(matchesEveryFile),
    scopeKeys: ({ globs }) => ({
      paths: globs.map((glob) => `\n  - ${quoted(isAtTop(glob) ? glob.replace(/^!?/, '$&/') : glob)}`).join('') || null,
    }),
  },
  cursor: {
    suffix: '.mdc',
    globKey: 'globs',
    hasOnRequest: true,
    matchesAtAnyDepth: false,
    isAlways: (keys) => keys.isTrue('alwaysApply'),
    // Cursor would take quotes for a part of the globs.
    scopeKeys: ({ trigger, globs }) => ({
      globs: globs.length > 0 ? ` ${globs.join(',')}` : null,
      alwaysApply: ` ${trigger === 'always_on'}`,
    }),
  },
  vscode: {
    suffix: '.instructions.md',
    globKey: 'applyTo',
    hasOnRequest: true,
    matchesAtAnyDepth: true,
    isAlways: (_, globs) => globs.some((glob) => ['**', '**/*', '*'].includes(glob)),
    scopeKeys: ({ trigger, globs }) => ({
      applyTo: trigger === 'always_on' ? ' "**"' : trigger === 'glob' ? ` ${quoted(globs.join(','))}` : null,
    }),
  },
};

const isAtTop = (glob: string) => !glob.includes('/');

const atAnyDepth = (glob: string) => (glob.slice(0, -1).includes('/') ? glob : glob.replace(/^!?/, '$&**/'));

function tidyGlob(glob: string): string {
  const tidy = glob.replace(/^(!?)\.?\//, '$1').replace(/\/$/, '/**');
  return matchesEveryFile(tidy) ? ANY_FILE : tidy;
}

/** Each tool parts its globs at commas in its own way, so no braces are left. */
function withoutBraces(globs: readonly string[]): string[] {
  const expanded = globs.flatMap((glob) => {
    const choices = expandBraces(glob);
    if (choices.length === 0) throw new UntranslatableError('One of its globs is too long, or has too many choices.');
    return choices;
  });
  return [...new Set(expanded)];
}

/** A formatter may change the spaces at the end of a line, and the number of blank lines. */
export const withoutSpacing = (text: string) =>
  (/[^\S\n]\n/.test(text)
    ? text
        .split('\n')
        .map((line) => line.trimEnd())
        .join('\n')
    : text
  )
    .replace(/\n{3,}/g, '\n\n')
    .trim();

/** Two rules that mean the same have equal results. The order of globs matters only beside an exception. */
export function meaningOf({ trigger, description, globs, body }: Rule): Rule {
  const all = [...new Set(withoutBraces(globs).map(tidyGlob))];
  return {
    trigger,
    description: description.replace(/\s+/g, ' ').trim(),
    globs: all.some((glob) => glob.startsWith('!')) ? all : all.sort(),
    body: withoutSpacing(body),
  };
}

export const hasSameScope = (a: Rule, b: Rule) =>
  a.trigger === b.trigger &&
  isDeepStrictEqual(meaningOf({ ...a, body: '' }).globs, meaningOf({ ...b, body: '' }).globs);

/** The result is as much of a rule as the tool can hold. With `isWidened`, it does without the tool's anchor. */
export function ruleFor(format: RuleFormat, rule: Rule, isWidened = false): { rule: Rule; dropped: string[] } {
  const exact = withoutBraces(rule.globs).map(tidyGlob);
  const widens = format.matchesAtAnyDepth && (isWidened || !format.hasAnchor);
  // A description is what tells a rule that the model chooses from one that the user does.
  const description = format.hasOnRequest && rule.trigger !== 'manual' ? rule.description : '';
  const trigger = rule.trigger === 'model_decision' && !description ? 'manual' : rule.trigger;
  const globs = widens ? exact.map((glob) => tidyGlob(atAnyDepth(glob))) : exact;
  const dropped = [
    // Only the model's choice goes by a description. For any other rule it is a label, and no loss.
    ...(rule.trigger === 'model_decision' && rule.description && !description ? ['description'] : []),
    ...(trigger === rule.trigger ? [] : ['trigger']),
    ...(widens ? exact.filter(isAtTop).map((glob) => `the limit of ${glob} to the top folder`) : []),
    ...(format.hasAnchor ? [] : exact.filter((glob) => glob.startsWith('!')).map((glob) => `the exception ${glob}`)),
  ];
  return { rule: { trigger, description, globs: [...new Set(globs)], body: rule.body }, dropped };
}

function splitRuleFile(text: string): { lines: string[]; body: string } {
  const [whole, block = ''] = FRONT_MATTER.exec(text) ?? [];
  if (whole === undefined && /^---[ \t]*\n[\w-]+:/.test(text))
    throw new UntranslatableError('Its front matter never closes. Add a line of "---" after it.');
  return { lines: block.split('\n').slice(0, -1), body: text.slice(whole?.length) };
}

/**
 * The text has plain line endings. Globs under another tool's key count where the tool's own has none, since a rule
 * that was meant for some files must not spread to all.
 */
export function readRule(format: RuleFormat, text: string): { rule: Rule; otherKeys: string[] } {
  const { lines, body } = splitRuleFile(text);
  const keys = asFrontMatter(['---', ...lines, '---', ''].join('\n'));
  const written =
    [format.globKey, ...GLOB_KEYS].map((key) => keys.patterns(key)).find(({ length }) => length > 0) ?? [];
  const description = keys.text('description') ?? '';
  const onRequest = description ? 'model_decision' : 'manual';
  const trigger = format.isAlways(keys, written) ? 'always_on' : written.length > 0 ? 'glob' : onRequest;
  const readGlob = (glob: string) =>
    tidyGlob(format.matchesAtAnyDepth ? atAnyDepth(format.hasAnchor ? glob : tidyGlob(glob)) : glob);
  // The choices of one glob may start at different depths.
  const parted = written.flatMap((glob) => (/\{[^}]*\//.test(glob.slice(0, 4096)) ? withoutBraces([glob]) : glob));
  const globs = trigger === 'glob' ? parted.map(readGlob) : [];
  const known = ['description', 'alwaysApply', ...GLOB_KEYS];
  const otherKeys = lines.flatMap((line) => {
    const key = line.startsWith('#') ? 'a comment' : KEY.exec(line)?.[1];
    return key && !known.includes(key) ? key : [];
  });
  return { rule: { trigger, description, globs, body: body.trim() }, otherKeys: [...new Set(otherKeys)] };
}

/** This front matter is seldom YAML, so a key is replaced with the lines that are indented below it. */
function withKeys(lines: string[], keys: WrittenKeys): string[] {
  const left = new Map(Object.entries(keys));
  const linesOf = (key: string, value = left.get(key)) => (left.delete(key) && value ? [`${key}:${value}`] : []);
  let isReplaced = false;
  const kept = lines.flatMap((line) => {
    const key = KEY.exec(line)?.[1];
    if (key === undefined) return isReplaced && !line.startsWith('#') ? [] : line;
    isReplaced = Object.hasOwn(keys, key);
    return isReplaced ? linesOf(key) : line;
  });
  return [...kept, ...[...left.keys()].flatMap((key) => linesOf(key))];
}

/** Only what differs is written. An empty text gives a new file. */
export function writeRule(format: RuleFormat, text: string, rule: Rule): string {
  const old = splitRuleFile(text);
  const [before, after] = [meaningOf(readRule(format, text).rule), meaningOf(rule)];
  const { description } = after;
  const otherScopes = Object.fromEntries([...GLOB_KEYS, 'alwaysApply'].map((key) => [key, null]));
  const lines = withKeys(old.lines, {
    ...(before.description !== description && {
      description: description && ` ${isPlainText(description) ? description : quoted(description)}`,
    }),
    ...(!(text && hasSameScope(before, after)) && { ...otherScopes, ...format.scopeKeys(rule) }),
  });
  // A text that opens with a line of dashes would be taken for front matter.
  const head = lines.length > 0 || rule.body.startsWith('---') ? ['---', ...lines, '---', ''].join('\n') : '';
  const body = before.body === after.body ? old.body : `${head && '\n'}${rule.body}\n`;
  if (!isDeepStrictEqual(meaningOf(readRule(format, head + body).rule), after))
    throw new UntranslatableError(`Its globs would mean something else in "${format.globKey}".`);
  return head + body;
}
