// These parsers read a skill's SKILL.md and its agents/openai.yaml as Codex does.
import { readPlainFrontMatter } from '../../../formats/plain-front-matter.ts';
import { isMap } from '../../../formats/values.ts';
import { hasByteOrderMark, refusal } from '../documents.ts';
import { attempt } from '../files.ts';
import { plainText, unlessNull, YamlDocument } from './yaml.ts';

const MAX_NAME = 64;

export interface SkillFile {
  /** An empty name gives way to the folder's. */
  name: string;
  description: string;
  /** Other tools would hide the skill for this key. */
  hidingKey?: { key: string; line: number };
}

interface SkillPolicy {
  isListed: boolean;
  isForCodex: boolean;
}

const HIDING_KEY = /^(?:(disable-model-invocation): +["']?true|(enabled): +["']?false)\b/i;
const isFence = (line: string) => /^\p{White_Space}*---\p{White_Space}*$/u.test(line);
export const oneLine = (text = '') => text.replace(/\p{White_Space}+/gu, ' ').replace(/^ | $/g, '');

function frontMatterLines(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (hasByteOrderMark(text)) throw refusal('It starts with a byte order mark, so Codex sees no front matter.');
  if (/^---\r(?!\n)/.test(text)) throw refusal('Its lines end in a carriage return alone. Save it with LF or CRLF.');
  if (!isFence(lines[0] ?? '')) throw refusal('It must start with front matter between two --- lines.');
  const end = lines.findIndex((line, index) => index > 0 && isFence(line));
  if (end === -1) throw refusal('Its front matter has no closing --- line.');
  return lines.slice(1, end);
}

/** When the YAML fails, Codex tries again with quotes round each value that holds ": " or opens a bracket in vain. */
function withQuotes(lines: readonly string[]): string[] {
  let blockIndent = Number.POSITIVE_INFINITY;
  return lines.map((line) => {
    const indent = line.search(/[^ ]|$/);
    if (indent > blockIndent || line.trim() === '') return line;
    const [, key = '', rest = ''] = /^([^:]*:\s+)(.*)$/s.exec(line) ?? [];
    const value = (rest.split(/(?:^|\s)#/, 1)[0] ?? '').trimEnd();
    blockIndent = /^[|>]/.test(value) ? indent : Number.POSITIVE_INFINITY;
    if (/^\s*:/.test(key) || !/^[^|>'"]/.test(value)) return line;
    const needsQuotes =
      /:\s/.test(value) || (/^[[{@`]/.test(value) && attempt(() => new YamlDocument([value])).failure);
    return needsQuotes ? `${key}'${value.replaceAll("'", "''")}'` : line;
  });
}

function readKeys(lines: readonly string[]): Partial<SkillFile> {
  const yaml = new YamlDocument(lines, 2);
  const whole = 'Its front matter';
  yaml.text(yaml.field(yaml.root, 'metadata', whole), 'short-description', 'Its "metadata"');
  return { name: yaml.text(yaml.root, 'name', whole), description: yaml.text(yaml.root, 'description', whole) };
}

function readAnyForm(text: string): Partial<SkillFile> {
  const lines = frontMatterLines(text);
  const keys = attempt(() => readKeys(lines)).value ?? readKeys(withQuotes(lines));
  const at = lines.findIndex((line) => HIDING_KEY.test(line));
  return { ...keys, hidingKey: at === -1 ? undefined : { key: lines[at]?.split(':')[0] ?? '', line: at + 2 } };
}

function readPlainForm(text: string): Partial<SkillFile> | undefined {
  const plain = readPlainFrontMatter(text);
  // An indented --- ends the front matter for Codex, even within a text of several lines.
  if (!plain || text.lastIndexOf(' ---', plain.bodyStart) !== -1) return undefined;
  const [name = '', description = '', metadata = {}] = ['name', 'description', 'metadata'].map(
    (wanted) => plain.fields.find(({ key }) => key === wanted)?.value,
  );
  if (typeof name !== 'string' || typeof description !== 'string' || !isMap(metadata)) return undefined;
  if (isMap(metadata['short-description'])) return undefined;
  const hiding = plain.fields.find(
    ({ key, value }) => typeof value === 'string' && HIDING_KEY.test(`${key}: ${value}`),
  );
  return { name, description, hidingKey: hiding && { key: hiding.key, line: hiding.line } };
}

export function asSkillFile(text: string): SkillFile {
  const keys = readPlainForm(text) ?? readAnyForm(text);
  const description = oneLine(keys.description);
  if (!description) throw refusal('Its front matter needs a "description".');
  return { ...keys, name: oneLine(keys.name), description };
}

export function whyNameIsRefused(name: string): string | undefined {
  return name.length > MAX_NAME && [...name].length > MAX_NAME
    ? `Its name is longer than ${MAX_NAME} characters.`
    : undefined;
}

const INTERFACE_KEYS = [
  'display_name',
  'short_description',
  'icon_small',
  'icon_large',
  'brand_color',
  'default_prompt',
];

/** A fault in any part of the file makes Codex pass over all of it. */
export function asSkillPolicy(text: string): SkillPolicy {
  const lines = text.split(/\r?\n/);
  // Codex's parser counts a byte order mark as indentation, and so drops the keys after the first.
  const second = lines.findIndex((line, index) => index > 0 && /^\w/.test(line));
  const yaml = new YamlDocument(/^\ufeff\w/.test(text) && second !== -1 ? [] : lines);
  const [looks, needs, policy] = ['interface', 'dependencies', 'policy'].map((key) =>
    unlessNull(yaml.field(yaml.root, key, 'It')),
  );
  for (const key of INTERFACE_KEYS) yaml.text(looks, key, 'Its "interface"');
  const listIn = (map: typeof policy, key: string) => {
    const node = yaml.field(map, key, `The parent of "${key}"`);
    if (node?.kind === 'sequence') return node.items;
    if (node && plainText(node) !== '') throw refusal(`Its "${key}" must be a list.`);
    return [];
  };
  for (const tool of listIn(needs, 'tools')) yaml.text(tool, 'value', 'Each of its "tools"');
  const products = listIn(policy, 'products').map((node) => (node.kind === 'scalar' ? node.value : ''));
  if (!products.every((product) => /^(codex|chatgpt|atlas|CODEX|CHATGPT|ATLAS)$/.test(product)))
    throw refusal('Its "products" may hold only codex, chatgpt and atlas.');
  const allows = unlessNull(yaml.field(policy, 'allow_implicit_invocation', 'Its "policy"'));
  const answer = allows ? (plainText(allows) ?? '') : 'true';
  if (!/^(true|True|TRUE|false|False|FALSE)$/.test(answer))
    throw refusal('Its "allow_implicit_invocation" must be true or false, without quotes.');
  return {
    isListed: answer.toLowerCase() === 'true',
    isForCodex: products.length === 0 || products.some((product) => product.toLowerCase() === 'codex'),
  };
}
