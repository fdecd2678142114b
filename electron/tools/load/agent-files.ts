// This file knows an agent file by its name and place, whether or not any tool reads it there. So a misplaced file is
// shown as ignored, and is never absent.
import path from 'node:path';
import type { LoadedKind } from '../../../shared/loading.ts';
import { isMap } from '../../formats/values.ts';
import { isInside } from '../../fs/confinement.ts';
import { valueAt } from '../formats/keys.ts';
import { opencode } from '../opencode.ts';
import { COLLECTIONS, FOLDED_FILES, isForAgents, kindOfFolder, LOOSE_FILES, TOOL_FOLDERS } from './agent-names.ts';
import { asJsonWithComments, asToml } from './documents.ts';
import type { Files } from './files.ts';
import { foldersDownTo, MAX_VISITS, relativeName, shownPath, walk } from './folders.ts';
import type { AgentFile, Start } from './loader.ts';

const ENTRY_FILE = /(\.(instructions|prompt|agent|chatmode))?\.(mdc?|markdown|toml|txt)$/i;
const SKILL_FILE = /^skills?\.md$/i;
const SETTINGS_FILE = /^(settings(\.local)?|config|hooks|mcp([_-]config)?)\.(jsonc?|toml)$/;
const DATA_FILE = /(?<!package(-lock)?|tsconfig|^dotdeck)\.(jsonc?|toml|ya?ml)$/;

/** These names mark an agent file wherever it lies, as in a skill that the repository ships to its own users. */
const STRAY_FILES: [RegExp, LoadedKind][] = [
  [/(^|\/)SKILL\.md$/, 'skill'],
  [/\.(mdc|instructions\.md)$/, 'rule'],
  [/\.prompt\.md$/, 'command'],
  [/\.(agent|chatmode)\.md$/, 'agent'],
  [/(^|\/)(\.\w+-plugin\/(plugin|marketplace)|\.agents\/plugins\/marketplace|gemini-extension)\.json$/, 'settings'],
  [/(^|\/)mcp\.json$/, 'settings'],
];
const PLUGIN_MANIFEST = /(^|\/)\.\w+-plugin\/plugin\.json$/;
const PLUGIN_PARTS = ['commands', 'agents', 'rules', 'hooks'];
const SERVER_ROOTS = ['mcpServers', 'mcp_servers', 'servers', 'mcp'];
const MAX_SKILL_DEPTH = 5;

/** The search ends at a skill's folder, since the files below it are that skill's own. */
function skillsIn(
  files: Files,
  folder: string,
  above: readonly string[] = [],
  visits = new Map<string, number>(),
): string[] {
  const isTop = above.length === 0;
  const earlier = visits.get(files.realPath(folder)) ?? 0;
  if (earlier === MAX_VISITS) return [];
  visits.set(files.realPath(folder), earlier + 1);
  if (files.leadsOutside(folder)) {
    const file = path.join(folder, 'SKILL.md');
    return [files.isFile(file) ? file : folder];
  }
  const names = files.list(folder);
  const own = names.filter((name) => SKILL_FILE.test(name));
  if (!isTop && own.length > 0) return own.map((name) => folder + path.sep + name);
  const entered = [...above, files.realPath(folder)];
  return names.flatMap((name) => {
    const at = folder + path.sep + name;
    const type = files.typeOf(at);
    if (type === 'file') return isTop && /\.md$/i.test(name) && !isAboutFolder(name) ? at : [];
    if (type === 'broken') return isTop ? at : [];
    const mayEnter = type === 'folder' && above.length < MAX_SKILL_DEPTH && name !== 'node_modules' && name !== '.git';
    return mayEnter && !entered.includes(files.realPath(at)) ? skillsIn(files, at, entered, visits) : [];
  });
}

const isAboutFolder = (name: string) => /^(readme|licen[cs]e|changelog)(\.|$)/i.test(name) || LOOSE_FILES.has(name);

function idIn(kind: LoadedKind, collection: string, file: string): string {
  if (kind === 'skill' && SKILL_FILE.test(path.basename(file))) return path.basename(path.dirname(file));
  const name = relativeName(file, collection).replace(ENTRY_FILE, '');
  return kind === 'agent' ? name.replace(/\/agent$/i, '') : name;
}

/** A settings file stands for its servers too. One that does not parse is left to the tool that reads it. */
function withServers(files: Files, file: AgentFile): AgentFile[] {
  if (!SETTINGS_FILE.test(path.basename(file.path)) && !LOOSE_FILES.has(path.basename(file.path))) return [file];
  const { value } = files.parse(file.path, file.path.endsWith('.toml') ? asToml : asJsonWithComments);
  const root = SERVER_ROOTS.find((key) => isMap(valueAt(value?.data, [key])));
  const servers = Object.entries((root && valueAt(value?.data, [root])) || {}).flatMap(([id, server]): AgentFile[] =>
    root && isMap(server) ? [{ ...file, kind: 'mcp-server', id, line: value?.lineOf(root, id) }] : [],
  );
  const holdsOnlyServers = /mcp/.test(path.basename(file.path)) && servers.length > 0;
  return holdsOnlyServers ? servers : [file, ...servers];
}

/** In the home a tool's folder also holds its state, and `.github` holds much else, so only usual names count there. */
function kindOfFile(name: string, takesAnyName: boolean): LoadedKind | undefined {
  if ((takesAnyName ? DATA_FILE : SETTINGS_FILE).test(name)) return 'settings';
  if (takesAnyName && name.endsWith('.md') && !isAboutFolder(name)) return 'instructions';
  return FOLDED_FILES.get(name.toLowerCase())?.[0];
}

function inCollection(files: Files, start: Start, collection: string, kind: LoadedKind) {
  const pattern = kind === 'settings' ? /\.(json|toml|hook)$/ : ENTRY_FILE;
  const found =
    kind === 'skill'
      ? skillsIn(files, collection)
      : walk(files, collection, { depth: kind === 'settings' ? 1 : undefined }).filter(
          (file) => pattern.test(file) && !isAboutFolder(path.basename(file)),
        );
  const goesByPath = kind === 'settings' || kind === 'instructions';
  return found.map((file) => ({
    kind,
    id: goesByPath ? shownPath(file, start) : idIn(kind, collection, file),
    path: file,
  }));
}

/** `toolFolder` is a folder such as `.claude`, and `name` is what it would be called in a repository. */
function inToolFolder(files: Files, start: Start, folder: string, toolFolder: string, name: string): AgentFile[] {
  const owner = TOOL_FOLDERS.get(name) ?? null;
  // A link that is not followed stands for whatever is behind it.
  const asLink = (at: string): AgentFile[] => [
    { kind: kindOfFolder(at), id: shownPath(at, start), path: at, folder, place: relativeName(at, folder), owner },
  ];
  if (files.isFolder(toolFolder) && files.leadsOutside(toolFolder)) return asLink(toolFolder);
  return files.list(toolFolder).flatMap((child): AgentFile[] => {
    if (!isForAgents(name, child)) return [];
    const at = path.join(toolFolder, child);
    const common = { folder, place: relativeName(at, folder), owner };
    if (COLLECTIONS.has(child) && files.typeOf(at) === 'broken') return asLink(at);
    if (!files.isFolder(at)) {
      const kind = kindOfFile(child, folder !== start.home && name !== '.github');
      return kind ? [{ ...common, kind, id: shownPath(at, start), path: at }] : [];
    }
    const kind = COLLECTIONS.get(child);
    if (!kind) return [];
    if (files.leadsOutside(at)) return asLink(at);
    // Workflows keep their own prompts in `.github/prompts` too.
    const isOthers = (file: string) => name === '.github' && kind === 'command' && !file.endsWith('.prompt.md');
    return inCollection(files, start, at, kind).map((file) => ({
      ...common,
      ...file,
      owner: isOthers(file.path) ? null : owner,
    }));
  });
}

/** Another letter case counts only on the way to the start folder. Lower down, `docs/agents.md` is a page of a manual. */
function inFolder(
  files: Files,
  start: Start,
  folder: string,
  inAnyCase: boolean,
  names = files.list(folder),
): AgentFile[] {
  return names.flatMap((name): AgentFile[] => {
    const at = path.join(folder, name);
    if (TOOL_FOLDERS.has(name)) return inToolFolder(files, start, folder, at, name);
    const [kind, owner = null] = (inAnyCase ? FOLDED_FILES.get(name.toLowerCase()) : LOOSE_FILES.get(name)) ?? [];
    return kind && !files.isFolder(at)
      ? [{ kind, id: shownPath(at, start), path: at, folder, place: name, owner }]
      : [];
  });
}

/** No tool looks for these files where they lie. A plugin's source is among them, since only an installed copy loads. */
function strayFiles(files: Files, start: Start, root: string): AgentFile[] {
  const placed = (collection: string) => ({ folder: root, place: relativeName(collection, root), owner: null });
  return files.repositoryFiles.flatMap((name): AgentFile[] => {
    const kind = /\.(mdc?|json)$/.test(name) && STRAY_FILES.find(([pattern]) => pattern.test(name))?.[1];
    if (!kind) return [];
    const file = path.join(root, name);
    const [folder, above] = [path.dirname(file), path.join(file, '../..')];
    if (kind === 'skill')
      return [{ ...placed(isInside(root, above) ? file : above), kind, id: path.basename(folder), path: file }];
    const own = { ...placed(file), kind, id: kind === 'settings' ? name : idIn(kind, folder, file), path: file };
    const parts = (PLUGIN_MANIFEST.test(name) ? files.list(above) : []).flatMap((child) => {
      const [at, partKind] = [path.join(above, child), PLUGIN_PARTS.includes(child) && COLLECTIONS.get(child)];
      return partKind ? inCollection(files, start, at, partKind).map((part) => ({ ...placed(at), ...part })) : [];
    });
    return [own, ...parts];
  });
}

/** These folders are not listed, since they change all the time and are watched for what is asked of them. */
function aboveRoot(files: Files, start: Start, root: string): AgentFile[] {
  const folders = new Set([...foldersDownTo(root).slice(0, -1), start.home]);
  return [...folders].flatMap((folder) => {
    const names = [...LOOSE_FILES.keys(), ...(folder === start.home ? [] : TOOL_FOLDERS.keys())];
    const present = names.filter((name) => files.exists(path.join(folder, name)));
    return inFolder(files, start, folder, false, present).map((file) => ({ ...file, owner: null, isAbove: true }));
  });
}

/** The result lists the agent files of the repository and of the home. `onPath` runs from the root to the start. */
export function findAgentFiles(files: Files, start: Start, onPath: readonly string[]): AgentFile[] {
  const { home, env } = start;
  const root = onPath[0] ?? start.cwd;
  const opencodeHome = opencode.globalPaths((...names) => path.join(home, ...names), env).home;
  const isInToolFolder = (folder: string) => TOOL_FOLDERS.has(path.basename(folder)) && !onPath.includes(folder);
  const folders = [...new Set([...onPath, ...files.agentFolders])].filter((each) => !isInToolFolder(each));
  const found = [
    ...folders.flatMap((folder) => (folder === home ? [] : inFolder(files, start, folder, onPath.includes(folder)))),
    ...[...TOOL_FOLDERS.keys()].flatMap((name) => inToolFolder(files, start, home, path.join(home, name), name)),
    ...(opencodeHome ? inToolFolder(files, start, home, opencodeHome, '.opencode') : []),
  ];
  const known = new Set(found.map((file) => file.path));
  const strays = [...strayFiles(files, start, root), ...aboveRoot(files, start, root)].filter(
    (file) => !known.has(file.path) && known.add(file.path),
  );
  return [...found, ...strays].flatMap((file) => (file.kind === 'settings' ? withServers(files, file) : file));
}
