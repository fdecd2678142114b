// A tool's other settings are rows of a table, which these functions turn into items.
import type { AuditKind } from '../../../shared/audit-words.ts';
import { compact } from '../formats/keys.ts';
import { isText, pairsAt } from '../load/values.ts';
import { AT_START, type Command, type Description, type Gate, type Source, type Timing } from './item.ts';
import type { Document, Search } from './search.ts';
import { commandOf, commandText, keyLines } from './texts.ts';

export interface Row {
  /** A dotted text is a path of keys. `*` stands for every key or index at its level. */
  at: string | readonly string[];
  kind: AuditKind;
  what: string;
  timing: Timing;
  gate: Gate;
  /** A value that only tightens, or is the default, is no item. An empty or false one is none, unless this says so. */
  isItem?(value: unknown): boolean;
  /** The result replaces what the kind would give, such as the text or the commands. */
  describe?(value: unknown, at: readonly string[]): Partial<Description>;
}

function valuesAt(value: unknown, pattern: readonly string[], at: string[] = []): [string[], unknown][] {
  const [key, ...rest] = pattern;
  if (key === undefined) return [[at, value]];
  const children = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return children.flatMap(([name, child]) => (key === '*' || key === name ? valuesAt(child, rest, [...at, name]) : []));
}

const isSet = (value: unknown) => value !== false && 'value' in compact({ value });

/** A rule such as `Bash(./deploy.sh:*)` lets a script of the repository run, so that script is covered too. */
export function commandsInRules(rules: unknown): Command[] {
  const texts = [rules].flat().filter(isText);
  const commands = texts.flatMap((text) => [
    ...text.matchAll(/\b(?:Bash|PowerShell|[Ss]hell|run_shell_command)\(([^()]*)\)/g),
  ]);
  return commands.flatMap(([, command = '']) =>
    command.includes('/') ? { run: command.replace(/[: ]?\*+$/, '') } : [],
  );
}

function describe(kind: AuditKind, value: unknown, name: string): Pick<Description, 'text' | 'commands'> {
  const command = kind === 'settings-command' ? commandOf(value) : undefined;
  if (command) return { text: commandText(command), commands: [command] };
  if (kind !== 'allow-rule' && kind !== 'allowed-tools') return { text: keyLines(value, name).join('\n') };
  const rules = [value].flat();
  return {
    text: rules.every(isText) ? rules.join('\n') : keyLines(value, name).join('\n'),
    commands: commandsInRules(value),
  };
}

export function addSettings(search: Search, document: Document | undefined, rows: readonly Row[]): void {
  if (!document) return;
  for (const { at: pattern, isItem = isSet, describe: adjust, ...common } of rows) {
    for (const [at, value] of valuesAt(document.data, isText(pattern) ? pattern.split('.') : pattern)) {
      if (!isItem(value)) continue;
      // An index is left out, so that an item keeps its name when another is put before it.
      const name = at.filter((key) => !/^\d+$/.test(key)).join('.');
      const own = { name, line: document.lineOf(...at), definition: value, ...describe(common.kind, value, name) };
      search.add(document, { ...common, ...own, ...adjust?.(value, at) });
    }
  }
}

const ENDPOINT_NAME = /(_URL|_URI|_ENDPOINT|_HOST|_PROXY|_API_BASE|_REGISTRY)$/i;

export interface Variable {
  name: string;
  value: unknown;
  line: number;
}

/** Any variable can change what a program does, as `NODE_OPTIONS` and `BASH_ENV` do, so each is an item. */
export function addVariable(
  search: Search,
  source: Source,
  { name, value, line }: Variable,
  gate: Gate,
  more: Partial<Description> = {},
): void {
  const isEndpoint = ENDPOINT_NAME.test(name);
  const text = isText(value) ? value : JSON.stringify(value);
  search.add(source, {
    kind: isEndpoint ? 'endpoint' : 'variable',
    name,
    line,
    what: isEndpoint ? 'Sets an address' : 'Sets a variable',
    text: `${name}=${text}`,
    // A secret is often known only by its name, and the definition is stored and shown in a diff.
    definition: { [name]: value },
    commands: [{ run: [], env: { [name]: text } }],
    timing: AT_START,
    gate,
    ...more,
  });
}

/** The map of variables stands at `at`. */
export function addVariables(search: Search, document: Document | undefined, at: readonly string[], gate: Gate): void {
  if (!document) return;
  for (const [name, value] of pairsAt(document.data, at))
    addVariable(search, document, { name, value, line: document.lineOf(...at, name) }, gate);
}
