// This file checks the content of every agent file, and of each skill's other pages. A real file is checked once,
// however many tools and links lead to it.
import path from 'node:path';
import type { Kind } from '../../../shared/kinds.ts';
import type { LoadedKind } from '../../../shared/loading.ts';
import { diagnostic } from '../../base/diagnostics.ts';
import { DEPENDENCY_FOLDERS, MAX_TREE_DEPTH } from '../../base/limits.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { isInside } from '../../fs/confinement.ts';
import { gitIgnoreTest } from '../../fs/git-ignore.ts';
import { repositoryFilesOf } from '../../fs/repository-files.ts';
import { HIDDEN_TEXT_FIX } from '../../protocol/checks/hidden-text.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import { isInstructionsName, isSampleFolderName, isToolFolderName } from '../../tools/load/agent-names.ts';
import { Files } from '../../tools/load/files.ts';
import { relativeName } from '../../tools/load/folders.ts';
import type { AgentFile, ToolFix } from '../../tools/load/loader.ts';
import { isPrivateFile } from '../../tools/sensitive-files.ts';
import type { Inspection } from '../inspect-tools.ts';
import { type InspectOptions, startOf } from '../options.ts';
import { personalFileTest } from '../personal-files.ts';
import type { ToolProblem } from '../problems.ts';
import { brokenLinksOf, type SkillPages } from './broken-links.ts';
import { NOTHING, NotingDisk, type Reading, readingOf } from './noting-disk.ts';
import type { ContentFault } from './text-faults.ts';

export interface Content {
  problems: ToolProblem[];
  /** The skills' own folders were read through these files, so that they are not among those that are watched. */
  resources: Files;
  /** The answer may be another once one of these real files has changed. */
  restsOn: string[];
}

/** With no inspection, the entries of the resolution are all the agent files that there are. */
export type ContentSource = Pick<Inspection, 'files' | 'agentFiles'> & {
  examined: Pick<Inspection['examined'], 'root' | 'home'>;
  tools?: Inspection['tools'];
};

export interface ContentOptions {
  /** Its entries are checked too, and what it has reported is not reported again. */
  resolution?: Resolution;
  earlier?: Content;
  /** Only the problems of this real file are wanted. */
  only?: string;
}

const KINDS: ReadonlySet<Kind | LoadedKind> = new Set([
  'instructions',
  'repo-instructions',
  'system-prompt',
  'rule',
  'command',
  'agent',
  'skill',
]);
const PAGE = /\.(?:md|markdown)$/i;
const SKILL_FILE = /[/\\]skill\.md$/i;
const OTHER_TEXT = /(?<![/\\]config)\.(?:mdc|toml|txt)$/i;
/** A skill's templates reach the model, so of the samples in a skill only its tests' are passed over. */
const isNoResource = (name: string) =>
  name.startsWith('.') || DEPENDENCY_FOLDERS.includes(name) || /^_*fixtures_*$/.test(name);

const readPage = (saved: string) => readingOf(toPlainText(saved), true);
const readOther = (saved: string) => readingOf(toPlainText(saved), false);

export function uninspected(options: InspectOptions): ContentSource {
  const { start, root, repository, trustedRoots } = startOf(options);
  const { within, isAlone, hides, overlay } = options;
  const files = new Files({ repository, trustedRoots, within, isAlone, hides, overlay });
  return { files, agentFiles: [], examined: { root, home: start.home } };
}

/** A tool keeps the skills that it ships in a hidden folder among the user's, and replaces them with each update. */
function isSomebodyElses({ path: file, folder, place }: AgentFile, repository: string | null): boolean {
  const holder = path.join(folder, place);
  if (repository === null || !isInside(file, repository)) return /^\.[^/]+\//.test(relativeName(file, holder));
  const names = relativeName(holder, repository).split('/');
  const end = names.findIndex(isToolFolderName);
  return names.slice(0, end === -1 ? undefined : end).some(isSampleFolderName);
}

/** A workspace that is one package of a repository has the agent files above it, and not those beside it. */
function liesBeside(file: string, repository: string | null, workspace?: string | null): boolean {
  if (!workspace || repository === null || !isInside(file, repository) || isInside(file, workspace)) return false;
  const names = relativeName(file, repository).split('/');
  return !isInside(workspace, path.join(repository, ...names.slice(0, names.findIndex(isToolFolderName))));
}

/** A repository can import any file of the user's, and a link can give a credentials file an agent file's name. */
function mayOpen(file: string, realPath: string): boolean {
  if (file === realPath && PAGE.test(file)) return true;
  const isText = PAGE.test(file) || OTHER_TEXT.test(file) || isInstructionsName(file);
  return isText && !isPrivateFile(realPath) && !realPath.split(path.sep).includes('.git');
}

/** A manual may hold a translation of a skill's own file, and none of its others. */
const isWhole = ({ path: file, place }: AgentFile) =>
  SKILL_FILE.test(file) && !/(?:^|\/)(?:docs?|i18n|locales|translations)\//.test(place);

interface Subject {
  path: string;
  realPath: string;
  isSkill: boolean;
}

function* subjectsOf(source: ContentSource, repository: string | null, resolution?: Resolution): Generator<Subject> {
  const { files, agentFiles, tools = {} } = source;
  for (const { kind, source: at, realPath, revision } of resolution?.scan.entries ?? [])
    if (KINDS.has(kind) && revision && PAGE.test(at.path)) yield { path: at.path, realPath, isSkill: kind === 'skill' };
  const unopened = new Set<string>();
  for (const { entries } of Object.values<Inspection['tools']['codex']>(tools))
    for (const { path: file, isUnopened, importedBy } of entries)
      if (isUnopened || (importedBy && files.leadsOutside(file, importedBy))) unopened.add(file);
  for (const each of agentFiles) {
    const { kind, path: file } = each;
    if (!KINDS.has(kind) || unopened.has(file) || !files.isFile(file) || files.leadsOutside(file)) continue;
    if (liesBeside(file, repository, resolution?.config.workspace)) continue;
    if (mayOpen(file, files.realPath(file)) && !isSomebodyElses(each, repository))
      yield { path: file, realPath: files.realPath(file), isSkill: kind === 'skill' && isWhole(each) };
  }
}

/** The test says whether a real path is kept out of the repository, and so reaches nobody else. */
function unsharedTest(repository: string | null, home: string | null): (file: string, isFolder?: boolean) => boolean {
  if (repository === null) return () => true;
  const [{ isTracked }, isPersonal] = [repositoryFilesOf(repository), personalFileTest(repository)];
  let isIgnored: ReturnType<typeof gitIgnoreTest> | undefined;
  return (file, isFolder) => {
    isIgnored ??= gitIgnoreTest(repository, home);
    return !isInside(file, repository) || isPersonal(file) || (isIgnored(file, isFolder) && !isTracked(file));
  };
}

/** The search yields between files, so that its caller can stay responsive. */
export function* findContentProblems(
  source: ContentSource,
  { resolution, earlier, only }: ContentOptions = {},
): Generator<void, Content> {
  const { files, examined } = source;
  const repository = isInside(examined.home, examined.root) ? null : examined.root;
  const isInRepository = (file: string) => repository !== null && isInside(file, repository);
  const isUnshared = unsharedTest(repository, files.isAlone ? null : examined.home);
  const noted = resolution?.scan.disk instanceof NotingDisk ? resolution.scan.disk : undefined;
  const resources = files.apart(earlier?.resources);
  const reportedHidden = new Set(
    resolution?.diagnostics.flatMap(({ code, source: at }) =>
      code === 'invisible_text' ? files.realPath(at.path) : [],
    ),
  );
  const problems: ToolProblem[] = [];
  const linked: string[] = [];
  const checked = new Set<string>();
  const skills = new Set<string>();

  function report(file: string, realPath: string, { code, message, line, column }: ContentFault): void {
    if (only !== undefined && realPath !== only) return;
    if (code === 'literal_secret' ? isUnshared(realPath) : code === 'invisible_text' && reportedHidden.has(realPath))
      return;
    // A review shows the real file, and not a link to it.
    const at = isInRepository(realPath) ? realPath : file;
    const layer = isInRepository(at) ? 'workspace' : 'global';
    const found = diagnostic('warning', code, message, { layer, path: at, line, column });
    const fix: ToolFix | undefined =
      code === 'invisible_text' ? { type: 'removeHiddenText', title: HIDDEN_TEXT_FIX, path: at } : undefined;
    problems.push({ diagnostic: fix ? { ...found, fix: fix.title } : found, fix, isFixGlobal: layer === 'global' });
    // A name that the inspection's files were asked for is watched, so the problem goes when it is mended.
    files.typeOf(at);
  }

  function check(file: string, realPath: string, reader: Files, isOfSkill: boolean): Reading {
    const reading =
      noted?.readings.get(realPath) ?? reader.parse(file, isOfSkill ? readPage : readOther).value ?? NOTHING;
    if (!checked.has(realPath)) for (const fault of reading.faults) report(file, realPath, fault);
    checked.add(realPath);
    return reading;
  }

  function* checkSkill(file: string, realPath: string, reader: Files): Generator<void> {
    if (skills.has(realPath)) return;
    skills.add(realPath);
    const { mentions } = check(file, realPath, reader, true);
    if (mentions.length === 0 && noted?.lone.has(path.dirname(realPath))) return;
    const folder = SKILL_FILE.test(realPath) ? path.dirname(realPath) : reader.realPath(path.dirname(file));
    const pages: SkillPages['pages'] = [{ path: path.join(folder, path.basename(file)), mentions }];
    const isLeftOut = (at: string, isFolder?: boolean) => isUnshared(at, isFolder) && !isUnshared(folder, true);
    const queue = new Map([[folder, { at: folder, depth: 0 }]]);
    for (const { at, depth } of queue.values()) {
      const lister = depth === 0 ? reader : resources;
      const names = lister.list(at);
      if (depth > 0 && names.includes('SKILL.md')) {
        const inner = path.join(at, 'SKILL.md');
        const isOpen =
          resources.isFile(inner) && !resources.leadsOutside(inner) && mayOpen(inner, resources.realPath(inner));
        if (isOpen) yield* checkSkill(inner, resources.realPath(inner), resources);
        continue;
      }
      for (const name of names) {
        const child = at + path.sep + name;
        const [type, real] = [lister.typeOf(child), lister.realPath(child)];
        if (real === realPath || isNoResource(name)) continue;
        // A link may lead to a page that several skills share, but not to all the rest of the disk.
        const mayEnter = type === 'folder' && depth < MAX_TREE_DEPTH && !isInside(folder, real) && !queue.has(real);
        if (mayEnter && !isLeftOut(real, true)) queue.set(real, { at: child, depth: depth + 1 });
        if (type !== 'file' || !PAGE.test(name) || !mayOpen(child, real)) continue;
        const reading = check(child, real, resources, true);
        // The links of a shared page start where it really lies.
        if (real === child) pages.push({ path: child, mentions: reading.mentions });
        yield;
      }
      yield;
    }
    const skill = { folder, project: repository, pages };
    for (const link of brokenLinksOf(skill, resources, (found) => linked.push(found))) {
      // A file that Git ignores is one that each machine makes for itself.
      if (isLeftOut(link.missing)) continue;
      // Asking for the name gets it watched. If it came since its folder was listed, no change would end the finding.
      if (files.exists(link.missing) && !link.isMisspelt) continue;
      report(link.page, resources.realPath(link.page), link);
    }
  }

  for (const { path: file, realPath, isSkill } of subjectsOf(source, repository, resolution)) {
    if (only !== undefined && !isInside(only, isSkill ? path.dirname(realPath) : realPath)) continue;
    if (isSkill) yield* checkSkill(file, realPath, files);
    else check(file, realPath, files, false);
    yield;
  }
  return { problems, resources, restsOn: [...resources.opened(), ...linked] };
}
