import { parse, TomlError } from 'smol-toml';
import { type AST, getStaticTOMLValue, parseTOML } from 'toml-eslint-parser';
import { ReadError, withLineInMessage } from '../base/diagnostics.ts';
import { type KeyPath, startsWithPath } from './values.ts';

export type Container = AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLInlineTable;

/** An item is a table or a key in a TOML text, with its full path. */
export type OutlineItem =
  | { at: KeyPath; type: 'table'; node: Container }
  | { at: KeyPath; type: 'pair'; node: AST.TOMLKeyValue; parent: Container };

/** A text that is not TOML throws a `ReadError`. */
export function parseToml(text: string): unknown {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // Past its first line the parser's message quotes the file, which may hold a key.
    const cause = error.message.split('\n', 1)[0]?.replace('Invalid TOML document: ', '');
    const { line, column } = error;
    throw new ReadError('parse_error', `This file is not valid TOML: ${cause}.`, { line, column });
  }
}

/** The text is a file as it was saved. A broken one throws a `DotdeckError` that names the line. */
export function readToml(text: string): unknown {
  return withLineInMessage(() => structuredClone(parseToml(text.replace(/^\ufeff/, ''))));
}

/** An outline says where everything stands in a TOML text, which the parser that reads the values does not tell. */
export function outlineToml(text: string): OutlineItem[] {
  const items: OutlineItem[] = [];
  const addValue = (node: AST.TOMLContentNode, at: KeyPath) => {
    if (node.type === 'TOMLInlineTable') addTable(node, at);
    if (node.type === 'TOMLArray') for (const [index, item] of node.elements.entries()) addValue(item, [...at, index]);
  };
  const addTable = (parent: Container, at: KeyPath) => {
    items.push({ at, type: 'table', node: parent });
    for (const node of parent.body) {
      if (node.type === 'TOMLTable') {
        addTable(node, node.resolvedKey);
        continue;
      }
      const keyPath = [...at, ...getStaticTOMLValue(node.key)];
      items.push({ at: keyPath, type: 'pair', node, parent });
      addValue(node.value, keyPath);
    }
  };
  addTable(parseTOML(text, { tomlVersion: '1.1' }).body[0], []);
  return items;
}

/** A key that is not written gets the position of the nearest table that would hold it. */
export function locateKey(outline: readonly OutlineItem[], at: KeyPath): { line: number; column: number } {
  const item = outline.find((each) => startsWithPath(each.at, at));
  const node = item?.node ?? listItemAt(outline, at);
  if (!node) return locateKey(outline, at.slice(0, -1));
  return { line: node.loc.start.line, column: node.loc.start.column + 1 };
}

function listItemAt(outline: readonly OutlineItem[], at: KeyPath): AST.TOMLContentNode | undefined {
  const index = at.at(-1);
  const list = outline.find((each) => each.at.length === at.length - 1 && startsWithPath(at, each.at));
  const value = list?.type === 'pair' ? list.node.value : undefined;
  return typeof index === 'number' && value?.type === 'TOMLArray' ? value.elements[index] : undefined;
}

/** A table's name stands in each of its headers, and in each dotted key that starts above it. */
export function isWrittenOnce(outline: readonly OutlineItem[], at: KeyPath): boolean {
  const spells = (item: OutlineItem) =>
    item.type === 'pair' ? item.at.length - item.node.key.keys.length < at.length : item.node.type === 'TOMLTable';
  return outline.filter((item) => startsWithPath(item.at, at) && spells(item)).length === 1;
}
