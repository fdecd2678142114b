// Gemini CLI's plugins are its extensions, which are installed for the user and switched on or off by folder.
import path from 'node:path';
import { isMap } from '../../../formats/values.ts';
import { listAt, valueAt } from '../../formats/keys.ts';
import type { SettingsFile } from '../documents.ts';
import { refusal } from '../documents.ts';
import type { Files } from '../files.ts';
import type { Verdict } from '../loader.ts';
import { patternFilter } from '../patterns.ts';
import { isTextList, pairsAt, textsOf } from '../values.ts';
import type { Context } from './context.ts';
import { asJsonObject } from './json.ts';

export const MANIFEST = 'gemini-extension.json';
export const INSTALL_RECORD = '.gemini-extension-install.json';

export interface Extension {
  name: string;
  folder: string;
  manifest: { path: string; file: SettingsFile };
  instructions: string[];
  /** The contents of an extension that is switched off get this verdict. */
  off?: Verdict;
}

function asManifest(saved: string): SettingsFile {
  const file = asJsonObject(saved);
  const [name, version] = [valueAt(file.data, ['name']), valueAt(file.data, ['version'])];
  if (!name || !version) throw refusal('It needs a name and a version.');
  if (typeof name !== 'object' && /^[a-z\d-]+$/i.test(String(name))) return file;
  throw refusal('The name may have only letters, digits and dashes.', file.lineOf('name'));
}

function asEnablement(saved: string): SettingsFile {
  const file = asJsonObject(saved);
  for (const [name, value] of pairsAt(file.data)) {
    const rules = valueAt(value, ['overrides']);
    if (isTextList(rules)) continue;
    throw refusal('Each extension needs a list of folders under "overrides".', file.lineOf(name));
  }
  return file;
}

/** `source` is the file that has the regular expression. */
function matches(files: Files, source: string, pattern: string, text: string): boolean {
  const filter = patternFilter(files, source, [pattern], () => (name) => new RegExp(pattern).test(name));
  return filter([text]).length > 0;
}

/** A rule is a folder between slashes, in which `*` stands for anything. One that starts with `!` switches off. */
function isOffHere({ files, start }: Context, source: string, rules: readonly string[]): boolean {
  const slashed = `/${start.cwd.replaceAll('\\', '/')}/`.replace(/^\/\/|\/\/$/g, '/');
  const applies = (rule: string) => {
    const parts = rule.replace(/^!/, '').split(/(\/?\*)/);
    const pattern = parts.map((part, index) =>
      index % 2 ? `(?:${part.slice(0, -1)}.*)?` : part.replace(/\W/g, '\\$&'),
    );
    return matches(files, source, `^${pattern.join('')}$`, slashed);
  };
  return rules.findLast(applies)?.startsWith('!') ?? false;
}

/** The settings may bar an extension for where it was installed from. */
function barredBySource(context: Context, source: unknown, type: unknown): Verdict | undefined {
  const { files, settings, start } = context;
  const allowed = settings.winner('security', 'allowedExtensions');
  const patterns = textsOf(allowed?.value);
  if (allowed && patterns.length > 0) {
    const local = typeof source === 'string' && source ? path.resolve(start.cwd, source) : undefined;
    const origin = local && (files.exists(local) ? files.realPath(local) : String(source));
    const isAllowed = origin && patterns.some((pattern) => matches(files, allowed.layer.path, pattern, origin));
    return isAllowed ? undefined : context.disabledBy('security.allowedExtensions', allowed);
  }
  const blocking = settings.winner('security', 'blockGitExtensions');
  const isBlocked = (type === 'git' || type === 'github-release') && settings.isOn('security', 'blockGitExtensions');
  return blocking && isBlocked ? context.disabledBy('security.blockGitExtensions', blocking) : undefined;
}

function instructionsOf({ files }: Context, folder: string, manifest: SettingsFile): string[] {
  return textsOf(valueAt(manifest.data, ['contextFileName']) || 'GEMINI.md')
    .map((name) => name.replace(/\$\{(\/|pathSeparator)\}/g, path.sep))
    .filter((name) => !path.win32.isAbsolute(name) && !name.includes('..'))
    .map((name) => path.resolve(folder, name))
    .filter((file) => files.isFile(file));
}

function addHooks(context: Context, { name: plugin, folder, off }: Extension): void {
  const file = path.join(folder, 'hooks/hooks.json');
  if (!context.files.exists(file)) return;
  const entry = { ...context.settingsEntry(file), plugin };
  const { value, failure } = context.files.parse(file, asJsonObject);
  const switchedOff = context.settings.off('hooksConfig', 'enabled');
  const verdict = off ?? (switchedOff && context.disabledBy('hooksConfig.enabled', switchedOff));
  if (verdict) context.list.add({ ...entry, ...verdict });
  else if (failure) context.addUnread(entry, failure);
  else if (!isMap(valueAt(value.data, ['hooks'])))
    context.addUnread(entry, { code: 'parse_error', message: 'It needs an object under "hooks".' });
  else context.list.add({ ...entry, state: 'loaded', reason: `Gemini CLI reads it with the extension ${plugin}.` });
}

/** A linked extension has only its record of installation at `at`, and its files where that says. */
export function folderOfExtension(at: string, install: unknown, cwd: string): string {
  const source = valueAt(install, ['source']);
  return valueAt(install, ['type']) === 'link' && typeof source === 'string' ? path.resolve(cwd, source) : at;
}

/** The result is in the order of the folders' names, and includes the extensions that are switched off. */
export function loadExtensions(context: Context): Extension[] {
  const { files, list, start } = context;
  const installed = context.inUserFolder('extensions');
  const enablementFile = path.join(installed, 'extension-enablement.json');
  const enablement = context.readSettings(enablementFile, asEnablement, 'Every extension is on in its place.');
  const firstOfName = new Map<string, string>();

  return files.list(installed).flatMap((folderName) => {
    const at = path.join(installed, folderName);
    if (folderName.endsWith('.lock') || !files.isFolder(at)) return [];
    const install = files.parse(path.join(at, INSTALL_RECORD), asJsonObject).value?.data;
    const [source, type] = [valueAt(install, ['source']), valueAt(install, ['type'])];
    const folder = folderOfExtension(at, install, start.cwd);
    const manifest = path.join(folder, MANIFEST);
    if (!files.exists(manifest)) {
      const reason = `Gemini CLI skips this extension, because ${context.shown(manifest)} is not there.`;
      list.add({ kind: 'plugin', id: folderName, path: at, state: 'rejected', reason });
      return [];
    }
    const { value: file, failure } = files.parse(manifest, asManifest);
    if (failure) {
      context.addUnread({ kind: 'plugin', id: folderName, path: manifest }, failure, 'Nothing of the extension loads.');
      return [];
    }

    const name = String(valueAt(file.data, ['name']));
    const barred = barredBySource(context, source, type);
    const rules = listAt(enablement?.data, [name, 'overrides']) ?? [];
    const switchedOff: Verdict | undefined = isOffHere(context, enablementFile, rules)
      ? {
          state: 'disabled',
          reason: `${context.shown(enablementFile)} switches the extension ${name} off in this folder.`,
          related: [enablementFile],
        }
      : undefined;
    const off = barred ?? switchedOff;
    const [description] = textsOf(valueAt(file.data, ['description']));
    const verdict: Verdict = off ?? { state: 'loaded', reason: 'Gemini CLI has this extension installed and on.' };
    const entry = list.add({ kind: 'plugin', id: name, path: manifest, description, ...verdict });
    const twin = barred ? undefined : firstOfName.get(name);
    if (twin) {
      const reason = `${context.shown(twin)} has the same name.`;
      context.stopAt(Object.assign(entry, { state: 'rejected', reason, related: [twin] }));
      return [];
    }
    if (!barred) firstOfName.set(name, manifest);
    const instructions = instructionsOf(context, folder, file);
    const extension = { name, folder, manifest: { path: manifest, file }, instructions, off };
    addHooks(context, extension);
    return extension;
  });
}
