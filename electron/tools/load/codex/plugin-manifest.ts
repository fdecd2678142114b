// A manifest makes a folder a plugin, and gives its name to the skills below it. Codex takes other tools' manifests too.
import path from 'node:path';
import { asJson, hasByteOrderMark, refusal, type SettingsFile } from '../documents.ts';
import type { Files } from '../files.ts';
import { textAt } from '../values.ts';

const MANIFEST_FOLDERS = ['.codex-plugin', '.claude-plugin', '.cursor-plugin'];

/** Codex's JSON parser takes no byte order mark, and no empty file. */
export function asStrictJson(text: string): SettingsFile {
  if (hasByteOrderMark(text)) throw refusal('It starts with a byte order mark.');
  if (text.trim() === '') throw refusal('It is empty.');
  return asJson(text);
}

export function manifestIn(files: Files, folder: string): string | undefined {
  const held = MANIFEST_FOLDERS.filter((name) => files.isFolder(folder + path.sep + name));
  return held.map((name) => path.join(folder, name, 'plugin.json')).find((file) => files.isFile(file));
}

/** A plugin that follows agent-plugins.org has its manifest at its root. */
export function portableManifestIn(files: Files, folder: string): string | undefined {
  const file = path.join(folder, 'plugin.json');
  const manifest = files.isFile(file) ? files.parse(file, asStrictJson).value : undefined;
  return textAt(manifest?.data, ['$schema'])?.startsWith('https://agent-plugins.org/schemas/') ? file : undefined;
}

/** The result names the plugin that a real folder lies in, whether or not that plugin is installed. */
export function namespaceFinder(files: Files): (folder: string) => string | undefined {
  const known = new Map<string, string | undefined>();
  function nameAt(folder: string): string | undefined {
    const file = manifestIn(files, folder);
    const manifest = file && files.parse(file, asStrictJson).value;
    if (!manifest) return undefined;
    const name = textAt(manifest.data, ['name']);
    return name?.trim() ? name : path.basename(folder);
  }
  function nearest(folder: string): string | undefined {
    const above = path.dirname(folder);
    if (!known.has(folder)) known.set(folder, nameAt(folder) ?? (above === folder ? undefined : nearest(above)));
    return known.get(folder);
  }
  // A skill's own folder has been listed, which spares three look-ups for nearly every skill.
  return (folder) =>
    nearest(files.list(folder).some((name) => MANIFEST_FOLDERS.includes(name)) ? folder : path.dirname(folder));
}
