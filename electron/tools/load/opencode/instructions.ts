// This file lists the instructions that OpenCode sends: the user's, the project's, and those that its settings name.
import path from 'node:path';
import { quote } from '../../../base/diagnostics.ts';
import { isInside } from '../../../fs/confinement.ts';
import { expandHome } from '../../../fs/paths.ts';
import { listAt } from '../../formats/keys.ts';
import { isSharedFolder } from '../agent-names.ts';
import type { EntryName } from '../entries.ts';
import { shownValue } from '../values.ts';
import { addToInstructions, type Config, configsWithList } from './config.ts';
import type { Context } from './context.ts';
import { glob, type Search } from './glob.ts';

const isAddress = (text: string) => /^https?:\/\//.test(text);

/** A relative pattern is tried in each folder on the way up. An absolute one has wildcards only in its last part. */
function searchFor({ files, start, places }: Context, written: string, namedIn: string | undefined): Search {
  const search: Search = { namedIn, found: new Set(), unsearched: new Set() };
  const pattern = expandHome(written, start.home);
  if (path.isAbsolute(pattern)) {
    glob(files, path.resolve(path.dirname(pattern)), path.basename(pattern), false, search);
    return search;
  }
  for (const folder of places.isSet('OPENCODE_DISABLE_PROJECT_CONFIG') ? [places.user] : places.upwards) {
    // Outside Git this would be a search of the whole disk.
    const isTooWide = /^(\.\/)?\*\*/.test(pattern) && (isInside(start.home, folder) || !start.gitRoot);
    if (isTooWide && (folder !== start.cwd || isInside(start.home, folder))) search.unsearched.add(folder);
    else glob(files, folder, pattern, true, search);
  }
  return search;
}

/** The user's own relative pattern is meant for whichever project has such a file, and a local file is optional. */
function mustMatch({ start, places }: Context, { folder }: Config, pattern: string): boolean {
  if (pattern.includes('.local.')) return false;
  if (path.isAbsolute(expandHome(pattern, start.home))) return true;
  const isOfProject = places.upwards.some((each) => each === folder || path.join(each, '.opencode') === folder);
  return isOfProject && folder !== path.join(start.home, '.opencode');
}

/** A pattern that matches nothing is a finding, unless Dotdeck left a part of the search out. Then it says that. */
function reportGaps(context: Context, config: Config, pattern: string, index: number, search: Search): void {
  const { files, start, list, shown } = context;
  const [named, place] = [quote(shownValue(config.hide(pattern))), config.locate('instructions', `${index}`)];
  const isAbove = (folder: string) => !start.gitRoot && folder !== start.cwd && isInside(start.cwd, folder);
  const gaps = [...search.unsearched].filter((folder) => !isAbove(folder));
  const outside = gaps.filter((folder) => files.leadsOutside(folder, config.file));
  const unopened = { kind: 'instructions', state: 'loaded', isUnopened: true } as const;
  for (const folder of outside) {
    const reason = `"instructions" in ${config.name} names files in this folder. It is outside the repository, so Dotdeck did not open it.`;
    list.add({ ...unopened, id: shown(folder), path: folder, reason, importedBy: config.file });
  }
  if (gaps.length > outside.length) {
    const reason = `OpenCode sends the files that match ${named}. The search would take too long, so Dotdeck did not finish it.`;
    list.add({ ...unopened, id: shownValue(config.hide(pattern)), ...place, reason });
  }
  if (search.found.size > 0 || gaps.length > 0 || !config.file || !mustMatch(context, config, pattern)) return;
  if (files.isUnknown(path.resolve(start.cwd, expandHome(pattern, start.home)))) return;
  const message = `${named} in "instructions" matches no file, so OpenCode sends nothing for it.`;
  list.find({ code: 'broken_import', message, ...place });
}

export function loadInstructions(context: Context, configs: readonly Config[]): void {
  const { files, start, places, list, shown } = context;
  const readsClaude = !places.isSet('OPENCODE_DISABLE_CLAUDE_CODE', 'OPENCODE_DISABLE_CLAUDE_CODE_PROMPT');
  const names = ['AGENTS.md', ...(readsClaude ? ['CLAUDE.md'] : []), 'CONTEXT.md'];
  const listed = new Set<string>();
  const nameOf = (file: string): EntryName => ({ kind: 'instructions', id: shown(file), path: file });
  const hidden: { file: string; by: string; reason: string; isFixable?: boolean }[] = [];

  function add(file: string, state: 'loaded' | 'on-demand', reason: string, importedBy?: string): void {
    if (listed.has(file)) return;
    listed.add(file);
    const entry = { ...nameOf(file), state, reason, ...(importedBy && { importedBy }) };
    const { value: text, failure } = files.read(file, importedBy);
    if (failure) list.addUnread(entry, failure);
    else if (/^\ufeff?$/.test(text))
      list.add({ ...entry, state: 'ignored', reason: 'This file is empty, so OpenCode sends nothing of it.' });
    else list.add(entry);
  }

  const usualFile = path.join(places.usual, 'AGENTS.md');
  const userFiles = [path.join(places.user, 'AGENTS.md'), path.join(start.home, '.claude', 'CLAUDE.md')];
  const [own, fallback] = userFiles.slice(0, readsClaude ? 2 : 1).filter((file) => files.exists(file));
  if (own) add(own, 'loaded', 'OpenCode sends your own instructions first, in every folder.');
  if (own && fallback)
    hidden.push({ file: fallback, by: own, reason: `OpenCode reads this file only while there is no ${shown(own)}.` });

  const onPath = (places.isSet('OPENCODE_DISABLE_PROJECT_CONFIG') ? [] : names)
    .map((name) => places.upwards.map((folder) => path.join(folder, name)).filter((file) => files.exists(file)))
    .filter((found) => found.length > 0);
  const [winners = [], ...losers] = onPath;
  const reach = `from the start folder up${start.gitRoot ? " to the repository's root" : 'wards'}`;
  for (const file of winners) {
    const name = path.basename(file);
    const because = name === 'AGENTS.md' ? '' : ', since there is no AGENTS.md on that path';
    add(file, 'loaded', `OpenCode sends every ${name} ${reach}${because}.`);
  }
  for (const file of losers.flat()) {
    const by = winners.find((each) => path.dirname(each) === path.dirname(file)) ?? winners[0] ?? file;
    const reason = `${shown(by)} hides this file: OpenCode reads ${path.basename(file)} only while there is no ${path.basename(by)} ${reach}.`;
    hidden.push({ file, by, reason, isFixable: true });
  }

  const addresses: EntryName[] = [];
  const tried = new Set<string>();
  for (const config of configsWithList(configs, 'instructions')) {
    for (const [index, pattern] of (listAt(config.data, ['instructions']) ?? []).entries()) {
      if (tried.has(pattern)) continue;
      tried.add(pattern);
      if (isAddress(pattern)) {
        addresses.push({
          kind: 'instructions',
          id: shownValue(config.hide(pattern)),
          ...config.locate('instructions', `${index}`),
        });
        continue;
      }
      const search = searchFor(context, pattern, config.file);
      const reason = `"instructions" in ${config.name} names this file.`;
      for (const file of search.found) add(file, 'loaded', reason, config.file);
      reportGaps(context, config, pattern, index, search);
    }
  }
  for (const entry of addresses) {
    const reason =
      'OpenCode fetches these instructions from the web, and goes on without them if that fails. Dotdeck did not fetch them.';
    list.add({ ...entry, state: 'loaded', reason, isUnopened: true });
  }

  // OpenCode compares the paths as text, so `app-tests` counts as lying below `app`.
  for (const folder of files.agentFolders.filter(
    (each) => each !== start.cwd && each.startsWith(start.cwd) && !isSharedFolder(each),
  )) {
    const [first, ...rest] = names.map((name) => path.join(folder, name)).filter((file) => files.exists(file));
    if (!first) continue;
    add(first, 'on-demand', `OpenCode adds this file when the model reads a file in or below ${shown(folder)}.`);
    const reason = `${shown(first)} hides this file: OpenCode takes one instruction file from each lower folder.`;
    hidden.push(...rest.map((file) => ({ file, by: first, reason })));
  }

  const sent = new Set([...listed].map((file) => files.realPath(file)));
  for (const { file, by, reason, isFixable } of hidden) {
    // Nothing is lost with a file that is only a link to one that is sent, or the target of one.
    if (sent.has(files.realPath(file))) continue;
    listed.add(file);
    const fix = isFixable ? addToInstructions(context, configs, file) : undefined;
    list.add({ ...nameOf(file), state: 'ignored', reason, hiddenBy: by, related: [by], fix });
  }
  if (!listed.has(usualFile) && files.exists(usualFile)) {
    const reason = 'OPENCODE_CONFIG_DIR is set, so OpenCode looks for your AGENTS.md in that folder instead.';
    list.add({ ...nameOf(usualFile), state: 'ignored', reason });
  }
}
