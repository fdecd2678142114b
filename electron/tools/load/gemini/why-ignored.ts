// This file explains the files and keys that Gemini CLI passes over, and reports those that were plainly meant for it.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import { valueAt } from '../../formats/keys.ts';
import { isToolFolderName } from '../agent-names.ts';
import type { Files } from '../files.ts';
import { whyMisspelt, whyNotSkillFile } from '../fixes.ts';
import { relativeName, shownPath, walk } from '../folders.ts';
import type { AgentFile, Explanation, Start, ToolFix } from '../loader.ts';
import { textsOf } from '../values.ts';
import type { Context } from './context.ts';
import { boundaryOf, instructionNames } from './instructions.ts';
import { MANIFEST } from './plugins.ts';
import { findSettings, homeOf, Settings } from './settings.ts';

const PLACES = new Set(['skills', 'commands', 'agents', 'settings.json'].map((name) => `.gemini/${name}`)).add(
  '.agents/skills',
);

/** Older versions had these keys at the top of the settings. */
const MOVED_KEYS = {
  contextFileName: ['context', 'fileName'],
  includeDirectories: ['context', 'includeDirectories'],
  allowMCPServers: ['mcp', 'allowed'],
  excludeMCPServers: ['mcp', 'excluded'],
};

/** A file's list replaces a weaker file's, so the fix carries over the names that are in effect, as they are written. */
function addNameFix(settings: Settings, file: string, name: string, start: Start): ToolFix | undefined {
  const layers = settings.layers.filter(({ scope, path: at }) => scope !== 'project' || at === file);
  const written = layers.map((layer) => valueAt(layer.file?.data, ['context', 'fileName']));
  const isOverruled = layers.at(-1)?.scope === 'system' && written.at(-1) !== undefined;
  if (isOverruled || layers.some(({ failure }) => failure)) return undefined;
  const value = [...new Set([...textsOf(written.findLast((each) => each !== undefined) ?? 'GEMINI.md'), name])];
  const title = `Add ${name} to context.fileName in ${shownPath(file, start)}`;
  return { type: 'setKey', path: file, at: ['context', 'fileName'], value, title };
}

/** Each inspection has a start of its own, and asks about many files. */
const settingsByStart = new WeakMap<Start, Settings>();

function explainInstructions(file: AgentFile, files: Files, start: Start): Explanation | undefined {
  const settings = settingsByStart.get(start) ?? new Settings(findSettings(files, start), start.env);
  settingsByStart.set(start, settings);
  const [folder, name] = [path.dirname(file.path), path.basename(file.path)];
  const names = instructionNames(settings);
  const isUsers = folder === path.join(homeOf(start), '.gemini');
  const isInToolFolder = !isUsers && isToolFolderName(path.basename(folder));
  const isAbove = isInside(start.cwd, folder);
  const isReached = isAbove
    ? isInside(folder, boundaryOf({ files, settings }, start.cwd))
    : isInside(folder, start.cwd);

  if (names.includes(name) && !isUsers) {
    const shown = shownPath(folder, start);
    if (isInToolFolder && file.folder !== start.home)
      return {
        reason: `Gemini CLI does not read it at the start. It would only if the model opened another file in ${shown}.`,
      };
    if (isInToolFolder || isReached) return undefined;
    return isAbove
      ? { reason: "Gemini CLI looks no higher than the project's root, which context.memoryBoundaryMarkers may move." }
      : { reason: `Gemini CLI reads it only when it starts in ${shown}, or above or below that folder.` };
  }
  const misspelt = isInToolFolder ? undefined : whyMisspelt('Gemini CLI', files, file.path, names);
  if (misspelt) return misspelt;
  if (name !== 'AGENTS.md' || isInToolFolder || names.includes(name)) return undefined;
  const settingsFile = path.join(isUsers ? homeOf(start) : start.cwd, '.gemini/settings.json');
  return {
    reason: 'Gemini CLI reads AGENTS.md only if context.fileName in its settings names it.',
    fix: isUsers || isReached ? addNameFix(settings, settingsFile, name, start) : undefined,
  };
}

/** The file lies in a folder that Gemini CLI searches, and has a name or a depth that the search misses. */
function explainMissed(
  kind: AgentFile['kind'],
  file: string,
  collection: string,
  files: Files,
): Explanation | undefined {
  const parts = relativeName(file, collection).split('/');
  if (kind === 'command') return { reason: 'Gemini CLI\'s commands are .toml files, with the text under "prompt".' };
  if (kind === 'agent') return { reason: "Gemini CLI's sub-agents are .md files, directly in the agents folder." };
  if (kind !== 'skill') return undefined;
  if (parts.length > 2) return { reason: 'Gemini CLI looks for skills only one folder deep.' };
  if (parts[0]?.startsWith('.')) return { reason: 'Gemini CLI skips a skill whose folder starts with a dot.' };
  return whyNotSkillFile('Gemini CLI', files, file, parts.length === 2);
}

export function whyIgnored(file: AgentFile, files: Files, start: Start): Explanation | undefined {
  const isItsPlace = PLACES.has(file.place) || file.place === '.gemini/GEMINI.md';
  const isHomeMoved =
    file.folder === start.home && start.cwd !== start.home && files.realPath(homeOf(start)) !== start.home;
  if (isItsPlace && isHomeMoved)
    return { reason: "GEMINI_CLI_HOME has Gemini CLI look elsewhere for the user's files." };
  if (file.kind === 'instructions') return explainInstructions(file, files, start);
  if (!isItsPlace) return undefined;
  if (file.folder !== start.cwd && file.folder !== start.home)
    return {
      reason: `Gemini CLI reads this ${file.place} only when it starts in ${shownPath(file.folder, start)} itself.`,
    };
  return explainMissed(file.kind, file.path, path.join(file.folder, file.place), files);
}

function reportMovedKeys({ settings, list }: Context): void {
  for (const [key, at] of Object.entries(MOVED_KEYS)) {
    for (const { layer, line } of settings.winner(...at) ? [] : settings.all(key)) {
      const value = textsOf(valueAt(layer.file?.data, [key]));
      if (value.every((item) => item === 'GEMINI.md')) continue;
      list.find({
        code: 'ignored_key',
        message: `Gemini CLI no longer reads "${key}", so it has no effect. The key is now ${at.join('.')}.`,
        path: layer.path,
        line,
        // A folder that is not there would keep Gemini CLI from starting.
        fix:
          key === 'includeDirectories'
            ? undefined
            : { type: 'setKey', path: layer.path, at, value, title: `Set ${at.join('.')}` },
      });
    }
  }
}

/** Everything that Gemini CLI does read must have been listed. */
export function reportMisplaced(context: Context): void {
  const { files, list } = context;
  reportMovedKeys(context);
  const listed = new Set(list.entries.map((entry) => files.realPath(entry.path)));
  const report = (file: string, explanation?: Explanation) => {
    if (explanation && !listed.has(files.realPath(file)))
      list.find({ code: 'ignored_file', message: explanation.reason, path: file, fix: explanation.fix });
  };
  const project = context.inProjectFolder('');
  for (const folder of [context.inUserFolder(), ...(project ? [project] : [])]) {
    for (const [kind, name] of [
      ['command', 'commands'],
      ['skill', 'skills'],
    ] as const) {
      const collection = path.join(folder, name);
      // A folder that is a link holds what was written for another tool.
      if (files.isLink(collection)) continue;
      const isMeant = (file: string) =>
        (kind === 'skill' ? /^skill\.md$/i : /(?<!^readme)\.md$/i).test(path.basename(file));
      const isLoadedSkill = (at: string) => listed.has(files.realPath(path.join(at, 'SKILL.md')));
      const accepts = (each: string, at: string) => !each.startsWith('.') && !(kind === 'skill' && isLoadedSkill(at));
      // Markdown beside commands that work is mostly text that they embed.
      const found = walk(files, collection, { depth: 3, accepts });
      if (kind === 'command' && found.some((file) => file.endsWith('.toml'))) continue;
      for (const file of found.filter(isMeant)) report(file, explainMissed(kind, file, collection, files));
    }
  }
  if (!project) return;
  const misplaced = path.join(project, 'GEMINI.md');
  if (files.isFile(misplaced))
    report(misplaced, {
      reason: "Gemini CLI does not read a project's .gemini/GEMINI.md at the start. Move it up one folder.",
    });
  for (const id of files.list(path.join(project, 'extensions'))) {
    const manifest = path.join(project, 'extensions', id, MANIFEST);
    if (!files.isFile(manifest) || listed.has(files.realPath(manifest))) continue;
    const reason =
      "Gemini CLI loads only the extensions that are installed for the user, and none from a project's folder.";
    list.add({ kind: 'plugin', id, path: manifest, state: 'ignored', reason });
  }
}
