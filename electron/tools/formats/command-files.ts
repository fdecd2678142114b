// This table says in what kind of file each tool keeps a command, and how such a file is named and changed.
import path from 'node:path';
import { dump } from 'js-yaml';
import { stringify } from 'smol-toml';
import type { OtherToolId } from '../../../shared/other-tools.ts';
import { withFrontMatter } from '../../formats/front-matter.ts';
import { editFrontMatter, type FrontMatterChanges } from '../../formats/front-matter-edit.ts';
import { editJson } from '../../formats/json-edit.ts';
import { isPlainScalar } from '../../formats/plain-front-matter.ts';
import { setTopLevelKeys } from '../../formats/toml-edit.ts';
import { MAX_DESCRIPTION_LENGTH, MAX_NAME_LENGTH } from '../skill-rules.ts';
import {
  type CommandText,
  claudeDialect,
  type Dialect,
  geminiDialect,
  opencodeDialect,
  plainDialect,
} from './command-text.ts';
import { UntranslatableError } from './errors.ts';

export interface CommandFormat {
  dialect: Dialect;
  suffix: string;
  /** The tool has a place for these besides the text. */
  carries: readonly ('description' | 'argumentHint')[];
  /** A `name` in the front matter takes the place of the file's. */
  isNamedByKey?: boolean;
  /** The result is a new command's path in the tool's folder, without the suffix. The default has a folder for each colon. */
  stemOf?(name: string): string;
  /** A new file has these keys too. */
  keysFor?(name: string): FrontMatterChanges;
}

/** This key in a skill's `metadata` holds the name of the command that the skill stands for. */
export const COMMAND_MARK = 'dotdeck-command';
/** Codex lists a skill to the model unless this text is in its `agents/openai.yaml`. */
export const HIDING_POLICY = 'policy:\n  allow_implicit_invocation: false\n';

/** Cursor reads Codex's skills too, and takes only such names. */
export function skillNameOf(name: string): string {
  const slug = name
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .replace(/^-|-$/g, '');
  if (slug && slug.length <= MAX_NAME_LENGTH) return slug;
  throw new UntranslatableError('Codex takes it as a skill, whose name needs 1 to 64 of a-z, digits and hyphens.');
}

/** A skill must have a description, and not a long one. */
export const skillDescriptionOf = (name: string, description: string) =>
  [...description].slice(0, MAX_DESCRIPTION_LENGTH).join('').trim() || `Run the command ${name}.`;

export const COMMAND_FORMATS: Partial<Record<OtherToolId, CommandFormat>> = {
  'claude-code': {
    dialect: claudeDialect,
    suffix: '.md',
    carries: ['description', 'argumentHint'],
    stemOf(name) {
      if (/[<>"]/.test(name)) throw new UntranslatableError('Claude Code skips a command whose name holds <, > or ".');
      if (/(?:^|:)skill$/i.test(name))
        throw new UntranslatableError('Claude Code would take a file called skill.md for its whole folder. Rename it.');
      return path.join(...name.split(':'));
    },
  },
  cursor: { dialect: plainDialect, suffix: '.md', carries: [] },
  gemini: { dialect: geminiDialect, suffix: '.toml', carries: ['description'] },
  opencode: { dialect: opencodeDialect, suffix: '.md', carries: ['description'], isNamedByKey: true },
  vscode: {
    dialect: plainDialect,
    suffix: '.prompt.md',
    carries: ['description', 'argumentHint'],
    isNamedByKey: true,
    // VS Code reads no subfolder, and Windows allows no colon in a file's name.
    stemOf(name) {
      if (/^[\p{L}\d_.:-]+$/u.test(name)) return name.replaceAll(':', '.');
      throw new UntranslatableError("VS Code takes only letters, digits and _ - . : in a command's name.");
    },
    keysFor: (name) => (name.includes(':') ? { name } : {}),
  },
  codex: {
    dialect: plainDialect,
    suffix: '.md',
    carries: ['description'],
    stemOf: (name) => path.join(skillNameOf(name), 'SKILL'),
    keysFor: (name) => ({
      name: skillNameOf(name),
      'disable-model-invocation': true,
      metadata: { [COMMAND_MARK]: name },
    }),
  },
};

/** A prompt is for people to read too, so it keeps its lines where TOML allows that. */
function newToml({ description, body }: CommandText): string {
  const isLiteral = !/'''|[^\P{Cc}\n\t]/u.test(body);
  const head = description ? stringify({ description }).trimEnd() : '';
  return `${head}${head && '\n'}${isLiteral ? `prompt = '''\n${body}\n'''` : stringify({ prompt: body }).trimEnd()}\n`;
}

/** One key's YAML is made without reading the file again, which an edit would do for each. */
export function newCommandFile(format: CommandFormat, name: string, wanted: CommandText): string {
  if (format.suffix === '.toml') return newToml(wanted);
  const { description, argumentHint, body } = wanted;
  const keys = {
    ...format.keysFor?.(name),
    ...(description && { description }),
    ...(argumentHint && { 'argument-hint': argumentHint }),
  };
  if (Object.keys(keys).length === 0) return editFrontMatter('', {}, body);
  const asYaml = (key: string, value: unknown) =>
    isPlainScalar(value) || typeof value === 'boolean'
      ? `${key}: ${value}`
      : dump({ [key]: value }, { lineWidth: -1, quoteStyle: 'double', forceQuotes: `${value}`.includes('\n') }).slice(
          0,
          -1,
        );
  return withFrontMatter(keys, `\n${body}\n`, asYaml);
}

/** `old` is what the file says now. A key that agrees is left as it was written. */
export function editCommandFile(format: CommandFormat, text: string, wanted: CommandText, old: CommandText): string {
  const changed = format.carries.filter((key) => wanted[key] !== old[key]);
  const keys = Object.fromEntries(
    changed.map((key) => [key === 'argumentHint' ? 'argument-hint' : key, wanted[key] || undefined]),
  );
  if (format.suffix !== '.toml') return editFrontMatter(text, keys, wanted.body);
  const isOnlyOurs = text === newToml(old);
  return isOnlyOurs ? newToml(wanted) : setTopLevelKeys(text, { ...keys, prompt: wanted.body });
}

/** OpenCode's settings may hold a command at these keys. */
export function editInlineCommand(text: string, at: string[], { description, body }: CommandText): string {
  return editJson(text, [
    { at: [...at, 'template'], value: body },
    { at: [...at, 'description'], value: description || undefined },
  ]);
}

/** OpenCode fills these in anywhere in its settings. */
export const SETTINGS_VARIABLE = /\{(?:env|file):/;
