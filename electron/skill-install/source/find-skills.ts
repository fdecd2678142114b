// This file finds the skills that a source offers: the same as `skills add --list` does, with the same winner among
// those of one name.
import { DotdeckError } from '../../../shared/errors.ts';
import { unique } from '../../base/collections.ts';
import { MAX_FILE_BYTES, MAX_FOLDER_NAMES } from '../../base/limits.ts';
import { forEachInSlices, runInSlices } from '../../base/slices.ts';
import { readJson } from '../../formats/json.ts';
import { isMap } from '../../formats/values.ts';
import { PLUGIN_MANIFESTS, pluginSkillFolders, SKILL_FOLDERS, TOOL_SKILL_FOLDERS } from '../../tools/skill-sources.ts';
import { WORKSPACE_SKILL_LOCK } from '../../tools/skills-lock.ts';
import { shownSource } from './address.ts';
import { type SourceContext, stopIfCancelled } from './context.ts';
import { describeSkill } from './describe.ts';
import { sizeCounter } from './limits.ts';
import { isSafeName } from './names.ts';
import { type Entry, followTo, skillFileIn, type Tree, within } from './tree.ts';

export interface ListedSkill {
  name: string;
  description: string;
  /** The folder is named from the source's root, which is itself the empty text. */
  folder: string;
}

export interface SkillListing {
  skills: ListedSkill[];
  /** The notes name what was passed over, and why. */
  notes: string[];
}

/** The folder is named as it was reached, which may be through a link. */
type Candidate = { folder: string; file: Entry | undefined };
type Walk = { depth: number; entersSkills: boolean; skipped: string[] };

const NEVER_SOURCES = ['node_modules', '.git', '__pycache__'];
const SKIPPED = [...NEVER_SOURCES, 'dist', 'build'];
const NEAR: Walk = { depth: 1, entersSkills: false, skipped: SKIPPED };
const GROUPED: Walk = { ...NEAR, depth: 3 };
const DEEP: Walk = { depth: 5, entersSkills: true, skipped: SKIPPED };
const ANYWHERE: Walk = { depth: 32, entersSkills: true, skipped: NEVER_SOURCES };

const loosely = (name: string) => name.toLowerCase().replace(/[\s_]+/g, '-');
const lastName = (folder: string) => folder.slice(folder.lastIndexOf('/') + 1);

class Finder {
  readonly skills = new Map<string, ListedSkill>();
  readonly notes: string[] = [];
  readonly #context: SourceContext;
  readonly #tree: Tree;
  readonly #isNamed: (skill: ListedSkill) => boolean;
  readonly #seen = new Set<string>();
  readonly #files = new Set<Entry | undefined>();
  readonly #installed: Set<string>;
  readonly #count: (size: number) => void;
  #folders = 0;

  constructor(context: SourceContext, tree: Tree, lock: unknown, isNamed: (skill: ListedSkill) => boolean) {
    this.#context = context;
    this.#tree = tree;
    this.#isNamed = isNamed;
    this.#installed = new Set(isMap(lock) && isMap(lock.skills) ? Object.keys(lock.skills).map(loosely) : []);
    this.#count = sizeCounter({ ...context.limits, installFiles: MAX_FOLDER_NAMES });
  }

  async addAt(folder: string, real: Entry): Promise<void> {
    await this.#add(this.#candidateAt(folder, real));
  }

  async addBelow(places: [folder: string, walk: Walk][]): Promise<void> {
    const found: Candidate[] = [];
    for (const [folder, walk] of places) {
      const real = followTo('folder', this.#tree, folder);
      if (real) await runInSlices(this.#walk(folder, real, walk, found));
    }
    await this.#add(found);
  }

  #candidateAt(folder: string, real: Entry): Candidate[] {
    const type = this.#tree.at(within(real.path, 'SKILL.md'))?.type;
    return type === 'file' || type === 'link' ? [{ folder, file: skillFileIn(this.#tree, real.path) }] : [];
  }

  *#walk(folder: string, real: Entry, walk: Walk, found: Candidate[]): Generator<void> {
    stopIfCancelled(this.#context);
    if (++this.#folders > MAX_FOLDER_NAMES * 4)
      throw new DotdeckError('limit_exceeded', 'The source has too many folders to look through. Name one of them.');
    for (const child of this.#childrenOf(real)) {
      const at = within(folder, child.name);
      if (child.type === 'submodule' && walk === GROUPED) this.#note(at, 'it is a submodule, which is not fetched.');
      if (child.type !== 'folder' || !isSafeName(child.name)) continue;
      const isSkipped = walk.skipped.includes(child.name);
      const here = isSkipped && walk.entersSkills ? [] : this.#candidateAt(at, child);
      found.push(...here);
      yield;
      if (walk.depth === 1 || isSkipped || (here.length > 0 && !walk.entersSkills)) continue;
      yield* this.#walk(at, child, { ...walk, depth: walk.depth - 1 }, found);
    }
  }

  #childrenOf(folder: Entry): Entry[] {
    try {
      return this.#tree.childrenOf(folder.path).toSorted((one, other) => (one.name < other.name ? -1 : 1));
    } catch {
      this.#note(folder.path, 'it cannot be read.');
      return [];
    }
  }

  async #add(found: Candidate[]): Promise<void> {
    const fresh = found.filter(({ folder }) => !this.#seen.has(folder) && this.#seen.add(folder));
    const readable = fresh.flatMap(({ folder, file }) => {
      if (file && file.size <= MAX_FILE_BYTES) return [{ folder, file }];
      const fault = file ? 'it is larger than 2 MiB.' : 'it is a link to no file inside the skill.';
      this.#note(within(folder, 'SKILL.md'), fault);
      return [];
    });
    for (const { file } of readable) this.#count(file.size);
    const contents = await this.#tree.read(readable.map(({ file }) => file));
    await forEachInSlices(contents.entries(), ([index, bytes]) => {
      const { folder = '', file } = readable[index] ?? {};
      const fault = this.#take(folder, bytes);
      // A link can show the same skill a second time, which is worth no note.
      const isRepeat = this.#files.has(file);
      this.#files.add(file);
      if (fault && !isRepeat) this.#note(within(folder, 'SKILL.md'), fault);
    });
  }

  /** The result says why the skill was not taken. */
  #take(folder: string, bytes: Buffer): string | undefined {
    const said = describeSkill(bytes);
    if (typeof said === 'string') return said;
    const skill = { name: said.name, description: said.description, folder };
    const isInstalled =
      TOOL_SKILL_FOLDERS.some((each) => `${folder}/`.startsWith(`${each}/`)) &&
      [skill.name, lastName(folder)].some((name) => this.#installed.has(loosely(name)));
    if (isInstalled) return 'the source has itself installed it from elsewhere.';
    const winner = this.skills.get(skill.name);
    if (winner) return `${within(winner.folder, 'SKILL.md')} has the same name.`;
    if (!this.#isNamed(skill)) {
      if (said.isInternal) return 'it is marked as internal. Name it to install it.';
      if (!said.isStrictYaml) return 'its front matter is not valid YAML. Name it to install it all the same.';
    }
    this.skills.set(skill.name, skill);
    return undefined;
  }

  #note(file: string, fault: string): void {
    this.notes.push(shownSource(`${file || '.'} was passed over: ${fault}`));
  }
}

/** Each value is undefined where its file is missing or cannot be read. */
async function readSettings(tree: Tree, names: string[], notes: string[]): Promise<unknown[]> {
  const files = names.map((name) => followTo('file', tree, name));
  const present = files.filter((file): file is Entry => file !== undefined && file.size <= MAX_FILE_BYTES);
  const contents = await tree.read(present);
  return files.map((file) => {
    if (!file) return undefined;
    try {
      return readJson(String(contents[present.indexOf(file)] ?? '?'));
    } catch {
      notes.push(shownSource(`${file.path} was passed over: it is not JSON, or is larger than 2 MiB.`));
      return undefined;
    }
  });
}

/** With `names`, the list has only those that were found, which may be anywhere below `subpath`. */
export async function findSkills(
  context: SourceContext,
  tree: Tree,
  subpath: string,
  names?: readonly string[],
): Promise<SkillListing> {
  const top = followTo('folder', tree, subpath);
  if (!top) return { skills: [], notes: [`The source has no folder ${shownSource(subpath)}.`] };
  const below = (name: string) => within(subpath, name);
  const notes: string[] = [];
  const [lock, marketplace, plugin] = await readSettings(
    tree,
    [WORKSPACE_SKILL_LOCK, ...PLUGIN_MANIFESTS.map(below)],
    notes,
  );
  const wanted = names?.map(loosely);
  const namesOf = ({ name, folder }: ListedSkill) => [loosely(name), loosely(lastName(folder))];
  const finder = new Finder(context, tree, lock, (skill) => namesOf(skill).some((name) => !!wanted?.includes(name)));
  const found = () => [...finder.skills.values()];

  await finder.addAt(subpath, top);
  if (finder.skills.size === 0) {
    const ofPlugins = unique(pluginSkillFolders(marketplace, plugin)).filter((each) => !/^\.\.(?:\/|$)/.test(each));
    await finder.addBelow([
      [subpath, NEAR],
      ...SKILL_FOLDERS.map((name): [string, Walk] => [below(name), GROUPED]),
      ...ofPlugins.map((name): [string, Walk] => [below(name === '.' ? '' : name), NEAR]),
    ]);
  }
  if (finder.skills.size === 0) await finder.addBelow([[subpath, DEEP]]);
  if (!wanted) return { skills: found(), notes: unique([...notes, ...finder.notes]) };

  const byName = (name: string) => found().find((skill) => namesOf(skill)[0] === name);
  if (!wanted.every(byName)) await finder.addBelow([[subpath, ANYWHERE]]);
  const chosen = wanted.map((name) => byName(name) ?? found().find((skill) => namesOf(skill)[1] === name));
  // What was passed over matters here only where it may be the skill that was asked for.
  const said = chosen.includes(undefined) ? unique([...notes, ...finder.notes]) : [];
  return { skills: found().filter((skill) => chosen.includes(skill)), notes: said };
}
