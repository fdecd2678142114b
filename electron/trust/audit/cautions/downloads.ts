// This file finds the downloads that a command or a script hands to a shell or an interpreter.
import path from 'node:path';
import { positionsIn } from '../../../formats/positions.ts';
import type { Invocation, Invocations } from '../commands/invocations.ts';
import { type Call, callOf, oneOf, PRINTS_FILE } from '../commands/programs.ts';
import { parseShell } from '../commands/shell-syntax.ts';

/** One that stands in a word has the line of that word's command. */
type Download = Call & { line?: number };

const DOWNLOADER = oneOf('curl wget iwr irm invoke-webrequest invoke-restmethod fetch https? xh aria2c');
const ADDRESS = /\b(?:https?|ftp):\/\/[^\s"'`)]+/i;
/** The call's argument is the download itself, as in `eval(await (await fetch(url)).text())`. */
const RUN_IN_CODE =
  /(?<![\w.])(?:eval|exec|Function)\([\w\s.(]{0,80}\b(?:fetch|urlopen|requests\.get|httpx\.get)\(.{0,300}|\bfetch\(.{0,300}\.then\(eval\)|\bimport\(["'`]https?:.{0,300}/g;

export const isDownload = ({ name, program, args }: Call) =>
  (DOWNLOADER.test(name) && args.length > 0) || /^\.download(string|file)$/i.test(program);

/** The result is the host that one of the words names. */
export function hostIn(words: readonly string[]): string | undefined {
  const address = words.map((word) => ADDRESS.exec(word)?.[0]).find(Boolean);
  return /\/\/(?:[^/]*@)?(\[[^\]]*\]|[^/:?#]*)/.exec(address ?? '')?.[1];
}

/** The word starts with a substitution, as `$(curl …)` and `<(curl …)` do. */
function downloadIn(word = ''): Call | undefined {
  if (!/^\s*(`|[$<]\()/.test(word)) return undefined;
  return parseShell(word)
    .commands[0]?.inner.map(({ words }) => callOf(words))
    .find(isDownload);
}

function savedBy({ name, args, outputs, pipedTo }: Invocation): string[] {
  const option = name === 'wget' ? /^(-[a-zA-Z]*O|--output-document)$/ : /^(-[a-zA-Z]*o|--output|-OutFile)$/;
  const named = args.flatMap((word, at) =>
    option.test(args[at - 1] ?? '') ? word : (/^--output(?:-document)?=(.+)/.exec(word)?.[1] ?? []),
  );
  const keepsName =
    name === 'wget' ? named.length === 0 : args.some((word) => /^(-[a-zA-Z]*O|--remote-name)/.test(word));
  const remote = keepsName
    ? args.flatMap((word) => ADDRESS.exec(word)?.[0].split('?')[0]?.split('/').at(-1) ?? [])
    : [];
  const files = [...named, ...remote, ...outputs, ...(pipedTo?.name === 'tee' ? pipedTo.args : [])];
  return files.filter((file) => !/^(-|\/dev\/|$)/.test(file));
}

/** The result gives each download that is run, with its line and, where the text names it, its host. */
export function downloadsRunIn({ all, sources }: Invocations): { host: string | undefined; line: number }[] {
  const found: ReturnType<typeof downloadsRunIn> = [];
  const saved = new Map<string, Call>();
  const savedAs = (file?: string) => (file ? saved.get(path.posix.normalize(file)) : undefined);
  const fedBy = (invocation: Invocation | undefined, depth = 0): Call | undefined => {
    if (!invocation || depth > 16) return undefined;
    const words = /^(echo|printf)$/.test(invocation.name) || PRINTS_FILE.test(invocation.name) ? invocation.args : [];
    const fed = [invocation.input, invocation.body, ...words].map((word) => downloadIn(word) ?? savedAs(word));
    return isDownload(invocation) ? invocation : (fed.find(Boolean) ?? fedBy(invocation.pipedFrom, depth + 1));
  };
  for (const [index, invocation] of all.entries()) {
    const { runs, program, name, line } = invocation;
    if (isDownload(invocation))
      for (const file of savedBy(invocation)) saved.set(path.posix.normalize(file), invocation);
    const given = runs && ('file' in runs ? runs.file : 'code' in runs ? runs.code : undefined);
    // PowerShell puts the download in brackets, which part it from `iex` and from its address.
    const bracketed = /^(iex|invoke-expression)$/.test(name) ? all.slice(index + 1, index + 4) : [];
    const near = bracketed.filter((each) => each.line === line && !invocation.pipedFrom);
    const isAddress = runs && 'file' in runs && /^(deno|bun)$/.test(name) && /^https?:/.test(runs.file);
    const download: Download | undefined =
      (runs && 'isInput' in runs ? (fedBy(invocation) ?? near.find(isDownload)) : undefined) ??
      [given, program].map((word) => downloadIn(word) ?? savedAs(word)).find(Boolean) ??
      (isAddress || (name === 'uv' && invocation.args[0] === 'run' && ADDRESS.test(invocation.args[1] ?? ''))
        ? invocation
        : undefined);
    if (!download) continue;
    const host = hostIn([...download.args, ...near.map((each) => each.program)]);
    found.push({ host, line: download.line ?? line });
  }
  for (const { text, line } of sources) {
    const positionOf = positionsIn(text, line);
    for (const { 0: call, index } of text.matchAll(RUN_IN_CODE))
      found.push({ host: hostIn([call]), line: positionOf(index).line });
  }
  return found;
}
