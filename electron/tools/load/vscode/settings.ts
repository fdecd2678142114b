// VS Code's switches are in the user's settings.json and in the open folder's, and the folder's win.
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { toPlainText } from '../../../formats/line-endings.ts';
import { platformConfigFolder } from '../../../fs/paths.ts';
import { valueAt } from '../../formats/keys.ts';
import { asJsonWithComments } from '../documents.ts';
import type { Context } from '../editors/context.ts';
import type { Files } from '../files.ts';
import { foldersDownTo, shownPath } from '../folders.ts';
import type { Start, Verdict } from '../loader.ts';
import { keysAt, pairsAt } from '../values.ts';

const DEFAULTS = {
  'chat.includeApplyingInstructions': true,
  'chat.includeReferencedInstructions': false,
  'chat.plugins.enabled': true,
  'chat.useAgentSkills': true,
  'chat.useAgentsMdFile': true,
  'chat.useClaudeHooks': false,
  'chat.useClaudeMdFile': true,
  'chat.useCustomizationsInParentRepositories': false,
  'chat.useHooks': true,
  'chat.useNestedAgentsMdFiles': false,
  'github.copilot.chat.codeGeneration.useInstructionFiles': true,
};
export type Switch = keyof typeof DEFAULTS;

export interface Setting {
  value: unknown;
  /** A default has no file. */
  file?: string;
}

/** VS Code uses what it can make out of a settings file with a fault, and so does this parser. */
const asForgivenJson = (saved: string): unknown => parse(toPlainText(saved));

export class Settings {
  /** This is the folder of the default profile. */
  readonly userFolder: string;
  /** VS Code searches these folders of the project, the nearest first. */
  readonly roots: readonly string[];
  readonly #start: Start;
  /** The later file wins. */
  readonly #layers: { file: string; data: unknown }[];

  constructor(files: Files, start: Start) {
    const { cwd, home, env, platform } = start;
    this.#start = start;
    this.userFolder = path.join(platformConfigFolder({ ...env, HOME: home, USERPROFILE: home }, platform), 'Code/User');
    this.#layers = [path.join(this.userFolder, 'settings.json'), path.join(cwd, '.vscode/settings.json')]
      .filter((file) => files.isFile(file))
      .map((file) => {
        const { value, failure } = files.parse(file, asJsonWithComments);
        return { file, data: failure?.code === 'parse_error' ? files.parse(file, asForgivenJson).value : value?.data };
      });
    // Only a `.git` folder ends the search, so it goes on past a submodule. It gives up at the home.
    const above = this.isOn('chat.useCustomizationsInParentRepositories') ? foldersDownTo(cwd).reverse() : [];
    const top = above.findIndex((folder) => folder === home || files.isFolder(path.join(folder, '.git')));
    this.roots = top === -1 || above[top] === home ? [cwd] : above.slice(0, top + 1);
  }

  get(key: string): Setting | undefined {
    return this.#written(key).at(-1);
  }

  isOn(key: Switch): boolean {
    return Boolean(this.get(key)?.value ?? DEFAULTS[key]);
  }

  /** The result is undefined while the switch is on. */
  whyOff(key: Switch): Verdict | undefined {
    return this.isOn(key) ? undefined : this.switchedOff(key, this.get(key)?.file);
  }

  switchedOff(key: string, file: string | undefined): Verdict {
    if (file === undefined) return { state: 'disabled', reason: `VS Code uses this only if you turn on ${key}.` };
    const reason = `VS Code does not use this, because of ${key} in ${shownPath(file, this.#start)}.`;
    return { state: 'disabled', reason, related: [file] };
  }

  /** A setting that is a map is merged key by key. The defaults are on, and keep their place at the front. */
  map(key: string, defaults: readonly string[] = []): Map<string, Setting> {
    const merged = new Map<string, Setting>(defaults.map((name) => [name, { value: true }]));
    for (const { value: written, file } of this.#written(key))
      for (const [name, value] of pairsAt(written)) merged.set(name.trim(), { value, file });
    return merged;
  }

  /** Most settings files have nothing to do with agents, and are not listed. */
  addFiles(context: Context): void {
    for (const { file, data } of this.#layers) {
      const name = { kind: 'settings', id: context.shown(file), path: file } as const;
      const { failure } = context.files.parse(file, asJsonWithComments);
      if (failure && failure.code !== 'parse_error') context.addUnread(name, failure);
      if (!keysAt(data).some((key) => /^(chat|github\.copilot)(\.|$)/.test(key))) continue;
      const reason = failure
        ? `VS Code uses what it can make out of this file, which has a fault. Line ${failure.line}: ${failure.message}`
        : "VS Code takes the chat's settings from this file.";
      context.add({ ...name, state: 'loaded', reason, ...(failure && { line: failure.line }) });
    }
  }

  #written(key: string): Setting[] {
    return this.#layers.flatMap(({ file, data }) => {
      const value = valueAt(data, [key]) ?? valueAt(data, key.split('.'));
      return value === undefined || value === null ? [] : { value, file };
    });
  }
}
