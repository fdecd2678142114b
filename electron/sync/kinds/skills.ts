import { createHash } from 'node:crypto';
import path from 'node:path';
import { editFrontMatter } from '../../formats/front-matter-edit.ts';
import { normalizeId } from '../../formats/names.ts';
import { isInside } from '../../fs/confinement.ts';
import { folderLinkTarget } from '../../fs/links.ts';
import { Untranslatable } from '../adapter.ts';
import type { CodingTool, SyncContext, SyncedEntry } from '../context.ts';
import { readMarkdown } from '../markdown.ts';
import { ownFile } from '../own-servers.ts';
import { whyRejected } from '../skill-rules.ts';
import { type Copy, editText, inFile, type KindSyncer, type Offer, readEach, type Target } from './kind-syncer.ts';

type Entry = SyncedEntry<'skill'>;

/** Equal for two folders that hold the same, apart from what a copy leaves out. */
function digestOf({ draft }: SyncContext, folder: string): string {
  const hash = createHash('sha256');
  for (const { name, state } of draft.contentsOf(folder).taken) {
    hash.update(`\0${name}\0${state.type}\0`);
    if (state.type === 'file') hash.update(state.hash);
    if (state.type === 'link') hash.update(state.target);
  }
  return hash.digest('hex');
}

// Every tool asks where each skill lies.
const realFolders = new WeakMap<Entry, string>();

/** With `only`, it knows of that one name, and lists no folder. */
export function skillShelf(site: SyncContext, tool: CodingTool, only?: string): KindSyncer<Entry> {
  const { draft } = site;
  const [own] = tool.places.skills ?? [];
  const namesIn = (folder: string) =>
    only ? [only].filter((name) => draft.state(path.join(folder, name)).type !== 'absent') : draft.list(folder);
  const folders = readEach(tool.places.skills ?? [], (folder) => [
    { folder, real: draft.realPath(folder), names: new Set(namesIn(folder)) },
  ]);
  /** Only a link can be Dotdeck's work. */
  const fingerprintAt = (at: string) => {
    const state = draft.state(at);
    return state.type === 'link' ? `link:${state.target}` : state.type;
  };
  const leadsTo = (at: string) => readEach([at], () => [draft.realPath(at)]).found[0];
  const agentsFolder = leadsTo(site.folder) ?? site.folder;

  function targetOf(entry: Entry): Target {
    if (!own) throw new Untranslatable('It reads no skills from files.');
    const rejection = whyRejected(entry, tool.skillRules);
    if (rejection) throw new Untranslatable(rejection);
    const source = realFolders.get(entry) ?? draft.realPath(path.dirname(entry.source.path));
    realFolders.set(entry, source);
    const name = path.basename(path.dirname(entry.source.path));
    const places = folders.found.filter(({ names }) => names.has(name)).map(({ real }) => path.join(real, name));
    const reaching = places.filter((at) => at === source || leadsTo(at) === source);
    const isNative = reaching.some((at) => at === source || at === path.dirname(entry.source.path));
    const failure = folders.failures.get(own);
    if (failure && reaching.length === 0) throw failure;

    const link = path.join(own, name);
    const isTaken = folders.found.some(({ folder, names }) => folder === own && names.has(name));
    const write = () => {
      if (isTaken) draft.remove(link);
      draft.link(link, folderLinkTarget(draft.realPath(own), source));
      return fingerprintAt(link);
    };
    const target = { path: link, dropped: [], found: isTaken ? fingerprintAt(link) : undefined, write };
    if (isNative) return { ...target, path: entry.source.path, match: 'native' };
    if (reaching[0]) return { ...target, path: isTaken ? link : reaching[0], match: 'same', detail: 'Linked.' };
    if (!isTaken) return { ...target, match: 'absent', detail: 'Not linked.' };
    return leadsTo(link) && digestOf(site, link) === digestOf(site, source)
      ? { ...target, match: 'same', detail: 'It has a copy with the same files.' }
      : { ...target, match: 'different', detail: 'Something else has its name there.' };
  }

  function offerOf(folder: string): Offer<Entry> | undefined {
    const real = draft.realPath(folder);
    if (isInside(real, agentsFolder) || draft.state(real).type !== 'folder') return undefined;
    const fileName = draft.list(real).find((name) => name.toLowerCase() === 'skill.md');
    if (!fileName) throw new Untranslatable('Its folder has no SKILL.md.');
    const file = path.join(folder, fileName);
    const { keys } = inFile(file, () => readMarkdown(draft.readText(file) ?? ''));
    if (typeof keys.description !== 'string') throw new Untranslatable('It has no "description".');
    return {
      summary: keys.description,
      dropped: [],
      isSameAs: (entry) => digestOf(site, path.dirname(entry.source.path)) === digestOf(site, folder),
      assertWhole: () => void draft.contentsOf(folder),
      write(name, replaced) {
        const target = replaced ? path.dirname(replaced.source.path) : path.join(ownFile(site, 'skills'), name);
        if (replaced) draft.removeAllButSecrets(target);
        draft.copy(folder, target, { merges: Boolean(replaced) });
        if (name === path.basename(folder)) return;
        editText(site, path.join(target, fileName), (text) => editFrontMatter(text, { name, id: undefined }));
      },
    };
  }

  const copies = folders.found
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
        remove: () => draft.remove(folder),
        offer: () => offerOf(folder),
      }),
    );
  return { copies, problems: folders.problems, targetOf };
}
