import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import { type Position, pointOutInvisible, ReadError, withLineInMessage } from '../base/diagnostics.ts';
import { MAX_NESTING } from '../base/limits.ts';
import { positionsIn } from './positions.ts';
import { type Field, startsWithPath, type Value } from './values.ts';

const OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };

const ADVICE: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  ColonExpected: 'a colon is missing after the key',
  CommaExpected: 'a comma is missing before this',
  EndOfFileExpected: 'text follows the end of the top-level value',
  InvalidCharacter: 'a string holds a raw tab or control character; write it as an escape',
  InvalidEscapeCharacter: 'a backslash in a string must be doubled',
  InvalidSymbol:
    'this character does not belong here; keys and text need straight double quotes, and spaces must be plain ones',
  PropertyNameExpected: 'a key in double quotes is expected',
  UnexpectedEndOfComment: 'a comment never closes',
  UnexpectedEndOfString: 'a closing quote is missing',
  ValueExpected: 'a value is missing',
};

/**
 * A member is a key of an object, or an item of a list. Unlike a parsed object, it keeps its place and its repeated
 * keys.
 */
export interface JsonMember extends Field {
  /** Only an object or a list has members of its own. */
  members(): JsonMember[];
}

function checkNesting(text: string, positionOf: (offset: number) => Position): void {
  let depth = 0;
  const enter = (offset: number) => {
    depth += 1;
    if (depth <= MAX_NESTING) return;
    throw new ReadError('limit_exceeded', 'This JSON is nested more than 64 deep. Flatten it.', positionOf(offset));
  };
  const leave = () => {
    depth -= 1;
  };
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave }, OPTIONS);
}

function parseCheckedTree(text: string, positionOf = positionsIn(text)): Node | undefined {
  checkNesting(text, positionOf);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, OPTIONS);
  if (errors[0]) {
    const advice = ADVICE[printParseErrorCode(errors[0].error)] ?? 'this value is malformed';
    const { offset, length } = errors[0];
    const cause = pointOutInvisible(text.slice(offset, offset + length));
    throw new ReadError('parse_error', `This file is not valid JSON: ${advice}.${cause}`, positionOf(offset));
  }
  return root;
}

/**
 * The JSON may have comments and trailing commas. An empty file gives undefined, and a broken one throws a `ReadError`.
 */
export function parseJson(text: string): JsonMember | undefined {
  const positionOf = positionsIn(text);
  const root = parseCheckedTree(text, positionOf);

  const childrenOf = (node: Node): { key: string; offset: number; node: Node }[] =>
    (node.children ?? []).map((child, index) => {
      const [name, value] = child.type === 'property' ? (child.children ?? []) : [];
      return { key: String(name ? name.value : index), offset: child.offset, node: value ?? child };
    });

  const toValue = (node: Node): Value => {
    if (node.type === 'array') return (node.children ?? []).map(toValue);
    if (node.type === 'object')
      return Object.fromEntries(childrenOf(node).map((child) => [child.key, toValue(child.node)]));
    if (node.type === 'null') return null;
    return node.type === 'string' ? String(node.value) : text.slice(node.offset, node.offset + node.length);
  };

  const toMember = ({ key, offset, node }: { key: string; offset: number; node: Node }): JsonMember => ({
    key,
    ...positionOf(offset),
    value: toValue(node),
    // The value is cloned because the parser's objects have no prototype.
    typed: structuredClone(getNodeValue(node)),
    members: () => childrenOf(node).map(toMember),
  });

  return root && toMember({ key: '', offset: root.offset, node: root });
}

/** The text is a file as it was saved. One with no value gives undefined, and a broken one throws a `DotdeckError`. */
export function readJsonTree(text: string): Node | undefined {
  // A space in place of the byte order mark keeps every offset.
  const source = text.replace(/^\ufeff/, ' ');
  const errors: ParseError[] = [];
  try {
    const root = parseTree(source, errors, OPTIONS);
    if (errors.length === 0) return root;
  } catch {
    // The text is nested too deep, which the checked parse below says.
  }
  // The checked parse is slower, so it is asked only for its wording of the fault.
  return withLineInMessage(() => parseCheckedTree(source));
}

/** The result is a plain value. The text is taken, and refused, as by `readJsonTree`. */
export function readJson(text: string): unknown {
  const root = readJsonTree(text);
  return root && structuredClone(getNodeValue(root));
}

/** The result names those keys of the object at a path whose values hold a comment. */
export function commentedKeys(text: string, at: readonly string[]): Set<string> {
  const found = new Set<string>();
  const open: (string | number)[][] = [];
  visit(text, {
    onObjectBegin: (_offset, _length, _line, _column, pathOf) => void open.push(pathOf()),
    onObjectEnd: () => open.pop(),
    onComment() {
      const path = open.at(-1) ?? [];
      if (path.length > at.length && startsWithPath(path, at)) found.add(String(path[at.length]));
    },
  });
  return found;
}
