import { createHash } from 'node:crypto';
import path from 'node:path';
import { editFrontMatter } from '../../formats/front-matter-edit.ts';
import { normalizeId } from '../../formats/names.ts';
import { isInside } from '../../fs/confinement.ts';
import { folderLinkTarget } from '../../fs/platform-links.ts';
import { readText } from '../../fs/read.ts';
import { UntranslatableError } from '../../tools/formats/errors.ts';
import { inFile, readEach, readMarkdown } from '../../tools/read/files.ts';
import { listSkills, readSkill } from '../../tools/read/skills.ts';
import { type SkillFacts, whySkillIsRejected } from '../../tools/skill-rules.ts';
import type { CodingTool } from '../../tools/tool.ts';
import type { SyncContext } from '../context.ts';
import { editText, inAgentsFolder } from '../edits.ts';
import type { SyncedEntry } from '../entries.ts';
import type { Copy, ExportTarget, Importable, KindSyncer } from './kind-syncer.ts';

type Entry = SyncedEntry<'skill'>;

/** The digest is equal for two folders that hold the same, apart from what a copy leaves out. */
function digestOf({ builder }: SyncContext, folder: string): string {
  const hash = createHash('sha256');
  for (const { name, state } of builder.contentsOf(folder).taken) {
    hash.update(`\0${name}\0${state.type}\0`);
    if (state.type === 'file') hash.update(state.hash);
    if (state.type === 'link') hash.update(state.target);
  }
  return hash.digest('hex');
}

// Every tool asks where each skill lies and what it declares, so each answer is worked out once.
const realFolders = new WeakMap<Entry, string>();
const knownFacts = new WeakMap<Entry['fields'], SkillFacts>();

function factsOf({ source, realPath, fields }: Entry): SkillFacts {
  const known = knownFacts.get(fields);
  if (known) return known;
  const { keys, isYaml } = inFile(source.path, () => readMarkdown(readText(realPath).text));
  const facts = { ...fields, isYaml, hasName: Boolean(keys.name), folder: path.basename(path.dirname(source.path)) };
  knownFacts.set(fields, facts);
  return facts;
}

export function skillSyncer(context: SyncContext, tool: CodingTool): KindSyncer<Entry> {
  const { builder } = context;
  const [own] = tool.paths.skills ?? [];
  const listing = listSkills(tool, { list: (folder) => builder.list(folder) });
  const folders = listing.found.map(({ folder, names }) => ({
    folder,
    real: builder.realPath(folder),
    names: new Set(names),
  }));
  /** Only a link can be Dotdeck's work. */
  const fingerprintAt = (at: string) => {
    const state = builder.state(at);
    return state.type === 'link' ? `link:${state.target}` : state.type;
  };
  const leadsTo = (at: string) => readEach([at], () => [builder.realPath(at)]).found[0];
  const agentsFolder = leadsTo(context.folder) ?? context.folder;

  function targetOf(entry: Entry): ExportTarget {
    if (!own) throw new UntranslatableError('It reads no skills from files.');
    const rejection = whySkillIsRejected(tool.skillRules ?? [], path.basename(entry.source.path), () => factsOf(entry));
    if (rejection) throw new UntranslatableError(rejection);
    const source = realFolders.get(entry) ?? builder.realPath(path.dirname(entry.source.path));
    realFolders.set(entry, source);
    const name = path.basename(path.dirname(entry.source.path));
    const paths = folders.filter(({ names }) => names.has(name)).map(({ real }) => path.join(real, name));
    const reaching = paths.filter((at) => at === source || leadsTo(at) === source);
    const isNative = reaching.some((at) => at === source || at === path.dirname(entry.source.path));
    const failure = listing.failures.get(own);
    if (failure && reaching.length === 0) throw failure;

    const link = path.join(own, name);
    const isTaken = folders.some(({ folder, names }) => folder === own && names.has(name));
    const write = () => {
      if (isTaken) builder.remove(link);
      builder.link(link, folderLinkTarget(builder.realPath(own), source));
      return fingerprintAt(link);
    };
    const target = { path: link, dropped: [], fingerprint: isTaken ? fingerprintAt(link) : undefined, write };
    if (isNative) return { ...target, path: entry.source.path, match: 'native' };
    if (reaching[0]) return { ...target, path: isTaken ? link : reaching[0], match: 'same', detail: 'Linked.' };
    if (!isTaken) return { ...target, match: 'absent', detail: 'Not linked.' };
    if (leadsTo(link) && digestOf(context, link) === digestOf(context, source))
      return { ...target, match: 'same', detail: 'It has a copy with the same files.' };
    const location = { kind: entry.kind, id: entry.id, path: link };
    const isEdited = context.records.has(location) && !context.records.matches(location, fingerprintAt(link));
    const detail = isEdited
      ? `Edited in ${tool.name} since the last export.`
      : 'It has different files under this name.';
    return { ...target, match: 'different', detail };
  }

  function importableOf(folder: string): Importable<Entry> | undefined {
    const real = builder.realPath(folder);
    if (isInside(real, agentsFolder) || builder.state(real).type !== 'folder') return undefined;
    const skill = readSkill(folder, context.files);
    if (!skill) throw new UntranslatableError('Its folder has no SKILL.md.');
    const { file, keys } = skill;
    if (typeof keys.description !== 'string') throw new UntranslatableError('It has no "description".');
    return {
      summary: keys.description,
      dropped: [],
      isSameAs: (entry) => digestOf(context, path.dirname(entry.source.path)) === digestOf(context, folder),
      assertCopyable: () => void builder.contentsOf(folder),
      write(name, replaced) {
        const target = replaced
          ? path.dirname(replaced.source.path)
          : path.join(inAgentsFolder(context, 'skills'), name);
        if (replaced) builder.removeAllButSecrets(target);
        builder.copy(folder, target, { merges: Boolean(replaced) });
        if (name === path.basename(folder)) return;
        editText(context, path.join(target, path.basename(file)), (text) =>
          editFrontMatter(text, { name, id: undefined }),
        );
      },
    };
  }

  const copies = folders
    .filter(({ folder }) => folder === own)
    .flatMap(({ folder, names }) =>
      [...names].filter((name) => !name.startsWith('.')).map((name) => path.join(folder, name)),
    )
    .map(
      (folder): Copy<Entry> => ({
        id: normalizeId(path.basename(folder)),
        spelling: path.basename(folder),
        path: folder,
        fingerprint: () => readEach([folder], () => [fingerprintAt(folder)]).found[0] ?? '',
        remove: () => builder.remove(folder),
        toImportable: () => importableOf(folder),
      }),
    );
  return { copies, problems: listing.problems, targetOf };
}
