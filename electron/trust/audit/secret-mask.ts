// This file masks the secrets in an item's texts. The author of a text chooses what looks like a secret there, so the
// mask leaves whatever runs: a command after a secret's name, and the name of a program, script, package or host.
import { isMap } from '../../formats/values.ts';
import { isLongHex, looksRandom } from '../../secrets/randomness.ts';
import { findSecretsInFile, isDistinctive, secretsInSettings } from '../../secrets/scanner.ts';
import { maskSpans, mergeSpans, type Span } from '../../secrets/spans.ts';
import { StringSet } from '../../secrets/string-set.ts';
import { findShapes } from '../../secrets/token-shapes.ts';
import type { FoundItem } from '../../tools/audit/item.ts';
import { hostIn, isDownload } from './cautions/downloads.ts';
import { Invocations, invocationsOf } from './commands/invocations.ts';
import { fetchedBy } from './commands/packages.ts';
import { echoedBy, type Language, operandsOf, upstreamOf } from './commands/programs.ts';
import type { CoveredScript } from './scripts/covered-scripts.ts';

const PIECE = /[^\s;&|<>()`"']+/g;
const HOLDS_COMMAND = /(`|[$<]\()\S{0,200}\s|\w\(["'`]|\w\.\w{1,40}\(|\s(\||&&)|(\||&&|;)\s+\S+\s|-----BEGIN /;
/** What follows a secret on its line is searched again, this many times over. */
const MAX_DEPTH = 8;

/** Text that is taken for a program by mistake, as in PowerShell, may be a token. */
const mayBeToken = (word: string) =>
  !/^\/+(usr|bin)\//.test(word) && (looksRandom(word) || isLongHex(word) || findShapes(word).length > 0);

function isInQuotes(text: string, at: number): boolean {
  const before =
    text
      .slice(Math.max(0, at - 500), at)
      .split('\n')
      .at(-1) ?? '';
  return ['"', "'", '`'].some((quote) => before.split(quote).length % 2 === 0);
}

/** In source code a bare word after `token =` is mostly a name. One with a digit is taken for that only if it recurs. */
function nameTestFor(code: string): (span: Span) => boolean {
  let uses: Map<string, string[]> | undefined;
  return ({ start, end }) => {
    const value = code.slice(start, end);
    if (isInQuotes(code, start) || mayBeToken(value)) return false;
    const [word = ''] = /\w+/.exec(value) ?? [];
    if (!/^[A-Za-z_]\w*\d/.test(word)) return true;
    uses ??= Map.groupBy(code.match(/\w+/g) ?? [], (each) => each);
    return (uses.get(word)?.length ?? 0) > 1 || /[.(]/.test(value);
  };
}

function namesRunBy({ all }: Invocations): string[] {
  return all.flatMap((invocation) => {
    const { program, runs, args, isAssigned } = invocation;
    const started = [isAssigned ? '' : program, runs && 'file' in runs ? runs.file : ''];
    // A text that is decoded on its way to a shell is a program, however random it looks.
    const piped = runs && 'isInput' in runs ? upstreamOf(invocation).slice(1).map(echoedBy) : [];
    const packages = fetchedBy(invocation).map(({ written }) => written);
    const bareHosts = operandsOf(isDownload(invocation) ? args : []).flatMap(
      (word) => /^[\w.-]+\.[a-z]+(?=\/|$)/.exec(word) ?? [],
    );
    return [
      ...started.filter((word) => /^[\w./\\~-]+$/.test(word) && !mayBeToken(word)),
      ...piped.filter((text) => text !== '' && findShapes(text).length === 0),
      ...packages.filter((written) => !written.includes('://')),
      ...bareHosts.filter((word) => !mayBeToken(word)),
      ...args.flatMap((word) => hostIn([word]) ?? []),
    ];
  });
}

const secretsInVariables = ({ commands = [] }: FoundItem) =>
  commands.flatMap(({ env = {} }) => secretsInSettings({ env }));

/** The item's settings and variables name these values as secrets. */
export const secretsOfItem = (item: FoundItem) => [
  ...(isMap(item.definition) ? secretsInSettings(item.definition) : []),
  ...secretsInVariables(item),
];

export class SecretMask {
  readonly #item: FoundItem;
  readonly #scripts: readonly CoveredScript[];
  /** The item's settings name these as secrets. */
  readonly #secrets: string[];
  readonly #others: readonly string[];
  /** No shell reads these values, so any character in them is part of the secret. */
  readonly #values: Set<string>;
  #running?: { names: Set<string>; distinctive: StringSet };

  /** `others` are secrets that are known from elsewhere. They too are masked only where they do not run. */
  constructor(item: FoundItem, scripts: readonly CoveredScript[], others: readonly string[] = []) {
    this.#others = others;
    this.#item = item;
    this.#scripts = scripts;
    const settings = isMap(item.definition) ? item.definition : {};
    const { command: _line, ...data } = settings;
    this.#values = new Set([...secretsInSettings(data), ...secretsInVariables(item)]);
    this.#secrets = secretsOfItem(item);
  }

  /** Lines stay lines. A script's text comes with its language. */
  text(text: string, language: Language = 'shell'): string {
    const isSource = language !== 'shell';
    const isName = nameTestFor(text);
    const found = findSecretsInFile(text).filter((span) => !isSource || !isName(span));
    // A quoted word in source code may be a module's name too, so its other uses stay.
    const hasCopies = (value: string) => isDistinctive(value) && (!isSource || /\d/.test(value) || mayBeToken(value));
    const others = this.#others.filter((secret) => text.includes(secret));
    const secrets = [...this.#secrets, ...others, ...found.flatMap(({ values }) => values)].filter(hasCopies);
    const spans = [...found, ...new StringSet(secrets).findIn(text)].flatMap((span) => this.#narrowed(text, span, 0));
    // A secret that was cut out of a longer stretch may have copies too.
    const cut = spans.map(({ start, end }) => text.slice(start, end)).filter(hasCopies);
    return maskSpans(
      text,
      mergeSpans([...spans, ...new StringSet(cut).findIn(text).filter((span) => !this.#isRun(text, span))]),
    );
  }

  /** Most texts hold no secret, so what the item runs is worked out only when one does. */
  #isRun(text: string, { start, end }: Span): boolean {
    if (!this.#running) {
      const { commands = [], packages = [] } = this.#item;
      const invocations = [
        Invocations.ofCommands(commands),
        ...this.#scripts.flatMap(({ code }) => (code ? invocationsOf(code) : [])),
      ];
      const files = this.#scripts.flatMap(({ name }) => [name, name.split('/').at(-1) ?? '']);
      const names = [...invocations.flatMap(namesRunBy), ...files, ...packages.filter((each) => !each.includes('://'))];
      this.#running = { names: new Set(names), distinctive: new StringSet(names.filter(isDistinctive)) };
    }
    const { names, distinctive } = this.#running;
    const from = Math.max(0, start - 200);
    return (
      (text.slice(start, end).match(PIECE) ?? []).some((piece) => names.has(piece)) ||
      distinctive.findIn(text.slice(from, end + 200)).some((near) => from + near.start < end && from + near.end > start)
    );
  }

  /** Of a stretch that holds code, only the value at its start is masked, and the secrets further on in it. */
  #narrowed(text: string, span: Span, depth: number): Span[] {
    const { start, end, name } = span;
    const value = text.slice(start, end);
    const isQuoted = /^(""|''|"\\)$/.test(`${text[start - 1]}${text[end]}`);
    const isInAddress = text[end] === '@' && !/\s/.test(value);
    const isHeader =
      /["'][\w-]+: *$/.test(text.slice(Math.max(0, start - 80), start)) && /["'\\]/.test(text[end] ?? '');
    const isData = isQuoted || isHeader || isInAddress || this.#values.has(value) || !/[\s;&|<>(`]/.test(value);
    if (isData && !HOLDS_COMMAND.test(value) && !this.#isRun(text, span)) return [span];

    const first = /^(?:\\[ ;&|<>()]|(?!\$[({])[^\s;&|<>()`"'])*/.exec(value)?.[0] ?? '';
    const own = { start, end: start + first.length, name };
    const isSecret = /\w/.test(first) && !first.startsWith('-----') && text[own.end] !== '(' && !this.#isRun(text, own);
    const restStart = own.end + Number(first === '');
    const rest = text.slice(restStart, end);
    const inRest = depth < MAX_DEPTH ? mergeSpans(findSecretsInFile(rest)) : [];
    const shapes = findShapes(value).map((each) => ({ ...each, start: start + each.start, end: start + each.end }));
    return [
      ...(isSecret ? [own] : []),
      ...shapes.filter((each) => !this.#isRun(text, each)),
      ...inRest.flatMap((each) =>
        this.#narrowed(text, { ...each, start: restStart + each.start, end: restStart + each.end }, depth + 1),
      ),
    ];
  }
}
