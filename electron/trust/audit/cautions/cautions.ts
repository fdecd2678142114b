// This file points out what is worth a closer look in an item or in its scripts.
import path from 'node:path';
import type { Caution } from '../../../../shared/audit.ts';
import { CAUTION_TYPES } from '../../../../shared/audit-words.ts';
import { isInside } from '../../../fs/confinement.ts';
import type { FoundItem } from '../../../tools/audit/item.ts';
import { isText } from '../../../tools/load/values.ts';
import { locate } from '../../file-hashes.ts';
import { asMap, FoundScripts } from '../../found-scripts.ts';
import { Invocations, invocationsOf } from '../commands/invocations.ts';
import { type Fetched, fetchedBy, isFromElsewhere, isFromGit, isPinned, packagesWith } from '../commands/packages.ts';
import type { Code } from '../commands/programs.ts';
import type { CoveredScript, ScriptScope } from '../scripts/covered-scripts.ts';
import { credentialReadsIn, credentialReadsInSettings } from './credential-reads.ts';
import { downloadsRunIn } from './downloads.ts';

/** An item has at most this many cautions of one type. The last then says how many more there are. */
const MAX_OF_A_TYPE = 3;
const DEPENDENCY_KEYS = ['dependencies', 'devDependencies', 'optionalDependencies'];

/** A caution about this program holds only if the project does not depend on it. */
type Candidate = Caution & { unlessInstalled?: string };

interface Analysis {
  candidates: Candidate[];
  /** The commands change to these folders, as written. */
  folders: string[];
}

function aboutPackage({ written, kind, verb, prefersInstalled }: Fetched): Candidate {
  // A variable's value may have been filled in here, where no name marks it as a secret.
  const shown = written.replace(/(?<=:\/\/)[^/]*@|\?.*/g, '');
  const message = isFromGit(written)
    ? `${verb} code from ${shown} with no fixed commit.`
    : `${verb} the ${kind === 'image' ? 'image' : 'package'} ${shown} with no fixed version.`;
  return { type: 'unpinned-package', message, ...(prefersInstalled && { unlessInstalled: written }) };
}

function analyse(invocations: Invocations): Analysis {
  const downloads = downloadsRunIn(invocations).map(({ host, line, isUnpacked }): Candidate => {
    const from = host && !/[$%{]/.test(host) ? ` from ${host}` : '';
    const message = isUnpacked
      ? `Downloads an archive${from}, unpacks it and then runs a file from that folder.`
      : `Downloads code${from} and runs it.`;
    return { type: 'piped-download', message, line };
  });
  const packages = invocations.all.flatMap((invocation) =>
    fetchedBy(invocation).flatMap((fetched) =>
      isPinned(fetched) ? [] : { ...aboutPackage(fetched), line: invocation.line },
    ),
  );
  const reads = credentialReadsIn(invocations).map((each): Candidate => ({ type: 'credentials', ...each }));
  const folders = invocations.all.flatMap(({ name, args }) => (name === 'cd' ? args.slice(0, 1) : []));
  return { candidates: [...downloads, ...packages, ...reads], folders: [...new Set(folders)].slice(0, 16) };
}

/** The text is prose, or any other that no shell reads as a whole. */
export function downloadsQuotedIn(text: string): Caution[] {
  const quoted = text.match(/\b(?:(?:ba|z)?sh .{0,8}\()?(?:curl|wget) [^\n`]{0,300}/g) ?? [];
  return quoted.slice(0, 16).flatMap((line) => {
    const { candidates } = analyse(Invocations.ofCode(line.replace(/(\| *(?:sudo )?\w+).*/, '$1'), 'shell'));
    return line.includes('://') ? candidates.filter(({ type }) => type === 'piped-download') : [];
  });
}

function inSettings({ text, packages = [], commands = [], kind }: FoundItem): Candidate[] {
  const unpinned = packages.filter((written) => isFromElsewhere(written) && !isPinned({ written, kind: 'npm' }));
  const runsCommand = commands.some(({ run }) => run.length > 0);
  // A prompt or a variable is no command, but a model or a program may be led to run what it holds.
  const downloads = runsCommand ? [] : downloadsQuotedIn(text);
  const reads = kind === 'hidden-text' ? [] : credentialReadsInSettings(text, runsCommand);
  return [
    ...downloads.map(({ type, message }) => ({
      type,
      message: message.replace('Downloads', 'Has a command that downloads'),
    })),
    ...unpinned.map((written) => aboutPackage({ written, kind: 'npm', verb: 'Installs' })),
    ...reads.map((message): Candidate => ({ type: 'credentials', message })),
  ];
}

/** The first of each message stays. */
export function capped(cautions: readonly Caution[]): Caution[] {
  const distinct = [...Map.groupBy(cautions, ({ message }) => message).values()].flatMap((same) => same.slice(0, 1));
  return CAUTION_TYPES.flatMap((type) => {
    const all = distinct.filter((each) => each.type === type);
    const more = all.length - MAX_OF_A_TYPE;
    const remark = more === 1 ? ' There is one more like it.' : ` There are ${more} more like it.`;
    return all
      .slice(0, MAX_OF_A_TYPE)
      .map((each, at) => (more > 0 && at === MAX_OF_A_TYPE - 1 ? { ...each, message: each.message + remark } : each));
  });
}

/** One audit reads each script and each `package.json` once. */
export class Cautions {
  readonly #scope: ScriptScope;
  readonly #analyses = new Map<Code, Analysis>();
  readonly #dependencies = new Map<string, Set<string>>();

  constructor(scope: ScriptScope) {
    this.#scope = scope;
  }

  /** The messages may quote the item, so they are masked before they are shown. */
  of(item: FoundItem, scripts: readonly CoveredScript[]): Caution[] {
    const { kind, source, commands = [] } = item;
    // A rule that permits a command does not run it.
    const isRule = kind === 'allow-rule' || kind === 'allowed-tools' || kind === 'mode' || kind === 'unreadable';
    const starts = [source.folder, ...commands.flatMap(({ cwd }) => this.#folderAt(cwd, source.folder))];
    const own = isRule
      ? []
      : [...this.#confirmed(analyse(Invocations.ofCommands(commands)), starts), ...inSettings(item)];
    const inScripts = scripts.flatMap((script) => this.inScript(script, starts));
    return capped([...own.map(({ type, message }) => ({ type, message })), ...inScripts]);
  }

  /** The script may be started in any of these folders. The result is neither capped nor masked. */
  inScript(
    { name, code, realPath }: Pick<CoveredScript, 'name' | 'code' | 'realPath'>,
    starts: readonly string[],
  ): Caution[] {
    if (!code) return [];
    const analysis = this.#analyses.get(code) ?? analyse(invocationsOf(code));
    this.#analyses.set(code, analysis);
    const folder = path.dirname(realPath ?? path.join(this.#scope.root, name.split(': ')[0] ?? ''));
    return this.#confirmed(analysis, [...starts, folder]).map((caution) => ({ ...caution, script: name }));
  }

  /** A variable at the start of a folder is taken for the project's. */
  #folderAt(written: string | undefined, project: string): string[] {
    return written ? [path.resolve(project, written.replace(/^\$(\w+|\{[^{}]*\}|\(.*\))/, '.'))] : [];
  }

  #confirmed({ candidates, folders }: Analysis, starts: readonly string[]): Caution[] {
    const all = [...starts, ...folders.flatMap((folder) => this.#folderAt(folder, starts[0] ?? ''))];
    const known = candidates.some((each) => each.unlessInstalled) ? all.map((each) => this.#dependenciesAt(each)) : [];
    return candidates.flatMap(({ unlessInstalled: program, ...caution }) =>
      program && packagesWith(program).some((name) => known.some((names) => names.has(name))) ? [] : caution,
    );
  }

  /** A runner looks upwards from its folder, and also finds the programs of the package itself. */
  #dependenciesAt(folder: string): Set<string> {
    const { root, home, isGlobal } = this.#scope;
    if (!isInside(folder, root) || (isGlobal && folder === home) || folder.length > 1000) return new Set();
    const known = this.#dependencies.get(folder);
    if (known) return known;
    const file = path.join(folder, 'package.json');
    const own = locate(file) ? new FoundScripts(root).readJson(file) : new Map<string, unknown>();
    const names = new Set([
      ...[...DEPENDENCY_KEYS, 'bin'].flatMap((key) => [...asMap(own.get(key)).keys()]),
      ...(own.has('bin') ? [own.get('name')].filter(isText) : []),
      ...(folder === root ? [] : this.#dependenciesAt(path.dirname(folder))),
    ]);
    this.#dependencies.set(folder, names);
    return names;
  }
}
