// Another tool's switch is turned off or on here, and every other byte of its file stays.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'smol-toml';
import { DotdeckError } from '../../shared/errors.ts';
import { quote } from '../base/diagnostics.ts';
import { editJson, setJsonValue, sourceAt } from '../formats/json-edit.ts';
import { toPlainText, withLineEndingsOf } from '../formats/line-endings.ts';
import { outlineToml } from '../formats/toml.ts';
import { editToml, removeTomlTable, setTomlValue } from '../formats/toml-edit.ts';
import { POLICY_MARK } from '../tools/compatible-paths.ts';
import { valueAt } from '../tools/formats/keys.ts';
import { inFile, readEach } from '../tools/read/files.ts';
import {
  type ItemSetting,
  isItem,
  isSwitchedOff,
  type OffSwitch,
  readSwitchFile,
  type SwitchValue,
  switchNameOf,
  syntaxOf,
} from '../tools/switches/switch.ts';
import type { PlanBuilder } from './plan/plan-builder.ts';

/** An undefined value removes the key. */
interface Syntax {
  set(text: string, at: string[], value: SwitchValue | undefined): string;
  add?(text: string, setting: ItemSetting, list: unknown[] | undefined): string;
  drop?(text: string, setting: ItemSetting, list: unknown[]): string;
  /** The value at these keys is empty, and goes unless it holds a comment. */
  prune(text: string, at: string[]): string;
}

const indexesOf = (setting: ItemSetting, list: unknown[]) =>
  list.flatMap((each, index) => (isItem(setting, each) ? index : []));

const json: Syntax = {
  set: setJsonValue,
  add: (text, { at, item }, list) =>
    list ? setJsonValue(text, [...at, list.length], item) : setJsonValue(text, at, [item]),
  drop: (text, setting, list) =>
    editJson(
      text,
      indexesOf(setting, list).map((index) => ({ at: [...setting.at, index] })),
    ),
  prune: (text, at) => (/^[[{]\s*[\]}]$/.test(sourceAt(text, at)) ? setJsonValue(text, at, undefined) : text),
};

const toml: Syntax = {
  set: (text, at, value) => setTomlValue(text, at, value ?? null),
  add(text, { at, item }, list = []) {
    if (typeof item === 'string') return setTomlValue(text, at, [...list.map(String), item]);
    const table = `[[${at.join('.')}]]\n${stringify(item).trim()}\n`;
    const plain = toPlainText(text);
    return withLineEndingsOf(text, plain.trim() ? `${plain}${plain.endsWith('\n') ? '' : '\n'}\n${table}` : table);
  },
  drop(text, setting, list) {
    const { at, item } = setting;
    if (typeof item === 'string') return setTomlValue(text, at, list.filter((each) => each !== item).map(String));
    return indexesOf(setting, list).reduceRight((edited, index) => removeTomlTable(edited, [...at, index]), text);
  },
  prune(text, at) {
    const plain = text.replace(/^\ufeff/, '');
    const [start, end] = outlineToml(plain).find((each) => isDeepStrictEqual(each.at, at))?.node.range ?? [];
    return start === undefined || plain.slice(start, end).includes('#') ? text : editToml(text, [{ at }]);
  },
};

/** The only switch in YAML is a key in a block at the top, so its lines are enough to go by. */
const yaml: Syntax = {
  set(saved, [top, key], value) {
    const [text, mark] = [toPlainText(saved), ` ${POLICY_MARK}`];
    const block = new RegExp(`^${top}:[ \\t]*(?:#.*)?\\n(?:[ \\t].*\\n?|\\n)*`, 'm');
    const line = new RegExp(`^([ \\t]+${key}:[ \\t]*)\\S+(.*\\n?)`, 'm');
    const edit = (lines: string) => {
      if (line.test(lines))
        return lines.replace(line, (_, head: string, rest: string) => {
          const own = rest.replace(mark, '');
          return value === undefined ? '' : `${head}${value}${value === false ? mark : ''}${own}`;
        });
      return lines.replace('\n', `\n${/^[ \t]+(?=[^\s#])/m.exec(lines)?.[0] ?? '  '}${key}: ${value}${mark}\n`);
    };
    const ended = text && !text.endsWith('\n') ? `${text}\n` : text;
    return withLineEndingsOf(saved, block.test(ended) ? ended.replace(block, edit) : ended + edit(`${top}:\n`));
  },
  prune: (text, [top]) => text.replace(new RegExp(`(?<=^\\ufeff?)${top}:[ \\t]*\\r?\\n(?![ \\t])`, 'm'), ''),
};

const isEmpty = (value: unknown) => value === null || (typeof value === 'object' && Object.keys(value).length === 0);

function turnedOff(saved: string, off: OffSwitch, syntax: Syntax): string {
  const read = (text: string, at: string[]) => valueAt(readSwitchFile(off.file, text), at);
  if ('item' in off) {
    const list = read(saved, off.at) ?? undefined;
    if (list === undefined || Array.isArray(list)) return syntax.add?.(saved, off, list) ?? saved;
    throw new DotdeckError('invalid_value', `${quote(switchNameOf(off))} must be a list.`);
  }
  const above = off.spreadsWords ? off.at.slice(1).map((_, index) => off.at.slice(0, index + 1)) : [];
  const spread = above.reduce((text, at) => {
    const word = read(text, at);
    return typeof word === 'string' ? setJsonValue(text, at, { '*': word }) : text;
  }, saved);
  return syntax.set(spread, off.at, off.value);
}

/** Whatever would have been made for this switch goes with it, once it holds nothing else. */
function turnedOn(saved: string, off: OffSwitch, syntax: Syntax, value: SwitchValue | undefined): string {
  const read = (text: string, at: string[]) => valueAt(readSwitchFile(off.file, text), at);
  const list = read(saved, off.at);
  const edited =
    'item' in off && Array.isArray(list)
      ? (syntax.drop?.(saved, off, list) ?? saved)
      : syntax.set(saved, off.at, value);
  return off.at.reduceRight((text, _, index) => {
    const at = off.at.slice(0, index + 1);
    return isEmpty(read(text, at)) ? syntax.prune(text, at) : text;
  }, edited);
}

/** A file that cannot be read throws. */
export function isOffIn(builder: PlanBuilder, off: OffSwitch): boolean {
  return inFile(off.file, () => isSwitchedOff(off, readSwitchFile(off.file, builder.readText(off.file))));
}

/** Turning the switch off would replace this value, which `setSwitch` can put back. */
export function earlierValueOf(builder: PlanBuilder, off: OffSwitch): SwitchValue | undefined {
  const value = valueAt(readSwitchFile(off.file, builder.readText(off.file)), off.at);
  return typeof value === 'string' || typeof value === 'boolean' ? value : undefined;
}

/**
 * Turned on, a key gets `earlier` back, or else its `onValue`. With null it goes. A text that does not parse, or has
 * something else in the switch's place, throws.
 */
export function switchedText(saved: string, off: OffSwitch, isOff: boolean, earlier?: SwitchValue | null): string {
  const { file } = off;
  if (isSwitchedOff(off, readSwitchFile(file, saved)) === isOff) return saved;
  const syntax = { json, toml, yaml }[syntaxOf(file)];
  const onValue = earlier === undefined && 'value' in off ? off.onValue : (earlier ?? undefined);
  const edited = isOff ? turnedOff(saved, off, syntax) : turnedOn(saved, off, syntax, onValue);
  const [data] = readEach([file], () => [readSwitchFile(file, edited) ?? {}]).found;
  const name = quote(switchNameOf(off));
  if (!data || isSwitchedOff(off, data) !== isOff)
    throw new DotdeckError('refused', `${name} is written in a form that Dotdeck cannot edit.`);
  if (isOff && off.holdsIn?.(data) === false) throw new DotdeckError('refused', `A later rule would override ${name}.`);
  return edited;
}

/** The result is false if the switch was that way already. A file for which `switchedText` throws stays as it is. */
export function setSwitch(builder: PlanBuilder, off: OffSwitch, isOff: boolean, earlier?: SwitchValue | null): boolean {
  const { file } = off;
  const saved = builder.readText(file) ?? '';
  const text = inFile(file, () => switchedText(saved, off, isOff, earlier));
  if (text === saved) return false;
  if (!/^\s*(?:\{\s*\}\s*)?$/.test(text) || builder.isLink(file)) builder.writeText(file, text);
  else {
    const folder = path.dirname(file);
    builder.remove(file);
    if (!off.keepsFolder && !builder.isLink(folder) && builder.list(folder).length === 0) builder.remove(folder);
  }
  return true;
}
