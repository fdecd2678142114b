// This file finds the downloads that a command or a script runs, at once or after it has saved or unpacked them.
import path from 'node:path';
import { positionsIn } from '../../../formats/positions.ts';
import { parseShell } from '../../../formats/shell-syntax.ts';
import type { Invocation, Invocations } from '../commands/invocations.ts';
import { type Call, callOf, oneOf, operandsOf, PRINTS_FILE, upstreamOf } from '../commands/programs.ts';

/** A download that stands within a word has no line of its own. */
type Download = Call & { line?: number; isUnpacked?: boolean };

export interface RunDownload {
  /** The text may not name the host. */
  host: string | undefined;
  line: number;
  /** What runs lies where an archive was unpacked, and so may or may not come from it. */
  isUnpacked?: boolean;
}

const MAX_FOLDER_DEPTH = 16;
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

function savedBy({ name, args }: Call): string[] {
  const option = name === 'wget' ? /^(-[a-zA-Z]*O|--output-document)$/ : /^(-[a-zA-Z]*o|--output|-OutFile)$/;
  const named = args.flatMap((word, at) =>
    option.test(args[at - 1] ?? '') ? word : (/^--output(?:-document)?=(.+)/.exec(word)?.[1] ?? []),
  );
  const keepsName =
    name === 'wget' ? named.length === 0 : args.some((word) => /^(-[a-zA-Z]*O|--remote-name)/.test(word));
  const remote = keepsName
    ? args.flatMap((word) => ADDRESS.exec(word)?.[0].split('?')[0]?.split('/').at(-1) ?? [])
    : [];
  return [...named, ...remote];
}

const valueAfter = (args: readonly string[], option: RegExp) =>
  args
    .flatMap((word) => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word)
    .find((_word, at, words) => option.test(words[at - 1] ?? ''));

/** The result is the folder into which the command unpacks an archive, if it does. */
function unpacksInto({ name, args }: Call): string | undefined {
  if (/^(unzip|expand-archive)$/.test(name)) return valueAfter(args, /^(-d|-DestinationPath)$/i) ?? '.';
  const extracts = args.some((word, at) =>
    (at === 0 ? /^(-?[a-zA-Z]*x|--extract)/ : /^(-[a-zA-Z]*x|--extract)/).test(word),
  );
  return /^(bsd|g)?tar$/.test(name) && extracts ? (valueAfter(args, /^(-C|--directory)$/) ?? '.') : undefined;
}

const normalised = (file: string) => path.posix.normalize(file.replaceAll('\\', '/')).replace(/(?<=.)\/$/, '');

/** These are the files and folders that the commands so far have filled from a download. */
class Downloaded {
  readonly #files = new Map<string, Download>();
  readonly #folders = new Map<string, Download>();

  /** The word is a substitution that downloads, or names a downloaded file. */
  in(word: string | undefined): Download | undefined {
    return word ? (downloadIn(word) ?? this.#files.get(normalised(word))) : undefined;
  }

  /** A path that starts at a variable, the home or the top is not taken to lie in the present folder. */
  around(file: string): Download | undefined {
    const parts = normalised(file).split('/', MAX_FOLDER_DEPTH);
    const folders = parts.map((_part, at) => parts.slice(0, at + 1).join('/'));
    if (!/^([/~$%`]|\.\.|[a-z]:)/i.test(file)) folders.push('.');
    return folders.map((folder) => this.#folders.get(folder)).find(Boolean);
  }

  /** The result is the download that reaches the command through its input. */
  feeding(invocation: Invocation): Download | undefined {
    for (const each of [invocation, ...upstreamOf(invocation)]) {
      if (isDownload(each)) return each;
      const words = /^(echo|printf)$/.test(each.name) || PRINTS_FILE.test(each.name) ? each.args : [];
      const download = [each.input, each.body, ...words].map((word) => this.in(word)).find(Boolean);
      if (download) return download;
    }
    return undefined;
  }

  note(invocation: Invocation): void {
    const { name, args, outputs } = invocation;
    const operands = operandsOf(args);
    const save = (files: readonly string[], download: Download | undefined) => {
      for (const file of files)
        if (download && !/^(-|\/dev\/|$)/.test(file)) this.#files.set(normalised(file), download);
    };
    if (isDownload(invocation)) save(savedBy(invocation), invocation);
    const written = [...outputs, ...(name === 'tee' ? args : [])];
    if (written.length > 0) save(written, this.feeding(invocation));
    if (/^(mv|cp|install)$/.test(name)) {
      const [source = '', target = ''] = operands.slice(-2);
      save([target, `${target}/${path.posix.basename(source)}`], this.in(source));
    }
    if (/^(gunzip|unxz|bunzip2|gzip|xz)$/.test(name))
      for (const file of operands) save([file.replace(/\.(gz|xz|bz2)$/, '')], this.in(file));
    const folder = unpacksInto(invocation);
    const archive = folder && (this.feeding(invocation) ?? operands.map((word) => this.in(word)).find(Boolean));
    if (archive) this.#folders.set(normalised(folder), { ...archive, isUnpacked: true });
    const address = name === 'git' && args[0] === 'clone' ? operands.findIndex((word) => ADDRESS.test(word)) : -1;
    if (address !== -1) {
      const clone = operands[address + 1] ?? path.posix.basename(operands[address] ?? '', '.git');
      this.#folders.set(normalised(clone), invocation);
    }
    if (name === 'cd' || name === 'pushd') {
      const entered = this.around(operands[0] ?? '~');
      if (entered) this.#folders.set('.', entered);
      else this.#folders.delete('.');
    }
  }
}

/** `following` has the commands after this one on its line. */
function runBy(invocation: Invocation, following: Invocation[], downloaded: Downloaded): Download | undefined {
  const { runs, program, name, args } = invocation;
  const file = runs && 'file' in runs ? runs.file : undefined;
  const code = runs && 'code' in runs ? runs.code : undefined;
  if (/^(deno|bun)$/.test(name) && /^https?:/.test(file ?? '')) return invocation;
  if (name === 'uv' && args[0] === 'run' && ADDRESS.test(args[1] ?? '')) return invocation;
  const fed = runs && 'isInput' in runs ? (downloaded.feeding(invocation) ?? following.find(isDownload)) : undefined;
  const started = file ?? (/[/\\]/.test(program) ? program : undefined);
  return (
    fed ?? downloaded.in(file ?? code) ?? downloaded.in(program) ?? (started ? downloaded.around(started) : undefined)
  );
}

export function downloadsRunIn({ all, sources }: Invocations): RunDownload[] {
  const found: RunDownload[] = [];
  const downloaded = new Downloaded();
  for (const [index, invocation] of all.entries()) {
    const { name, line, pipedFrom } = invocation;
    // PowerShell puts the download in brackets, which part it from `iex` and from its address.
    const bracketed = /^(iex|invoke-expression)$/.test(name) && !pipedFrom ? all.slice(index + 1, index + 4) : [];
    const following = bracketed.filter((each) => each.line === line);
    const download = runBy(invocation, following, downloaded);
    downloaded.note(invocation);
    if (!download) continue;
    const host = hostIn([...download.args, ...following.map((each) => each.program)]);
    found.push({ host, line: download.line ?? line, isUnpacked: download.isUnpacked });
  }
  for (const { text, line } of sources) {
    const positionOf = positionsIn(text, line);
    for (const { 0: call, index } of text.matchAll(RUN_IN_CODE))
      found.push({ host: hostIn([call]), line: positionOf(index).line });
  }
  return found;
}
