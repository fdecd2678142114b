// A context is one start of Gemini CLI, in a folder that it either trusts or does not.
import path from 'node:path';
import { TOOL_NAMES } from '../../../../shared/loading.ts';
import type { SettingsFile } from '../documents.ts';
import { EntryList, type EntryName } from '../entries.ts';
import type { Failure, Files } from '../files.ts';
import { byteOrderMarkFix } from '../fixes.ts';
import { shownPath } from '../folders.ts';
import type { LoadedEntry, Start, Verdict } from '../loader.ts';
import { homeOf, type Setting, type Settings, startsInHome } from './settings.ts';

export class Context {
  readonly files: Files;
  readonly start: Start;
  readonly settings: Settings;
  readonly isTrusted: boolean;
  /** `GEMINI_CLI_HOME` may put this elsewhere than the user's home. */
  readonly home: string;
  readonly list = new EntryList(TOOL_NAMES.gemini);
  /** Gemini CLI exits with an error before it asks the model anything. */
  whyStopped: string | undefined;

  constructor(files: Files, start: Start, settings: Settings, isTrusted: boolean) {
    this.files = files;
    this.start = start;
    this.settings = settings;
    this.isTrusted = isTrusted;
    this.home = homeOf(start);
  }

  shown(file: string): string {
    return shownPath(file, this.start);
  }

  inUserFolder(...names: string[]): string {
    return path.join(this.home, '.gemini', ...names);
  }

  /** With the check of trust off, these load even where a variable says that the folder is not trusted. */
  get takesCommandsAndAgents(): boolean {
    return this.isTrusted || this.settings.off('security', 'folderTrust', 'enabled') !== undefined;
  }

  /** The result is undefined in the home, whose `.gemini` is the user's. */
  inProjectFolder(name: string): string | undefined {
    return startsInHome(this.files, this.start) ? undefined : path.join(this.start.cwd, '.gemini', name);
  }

  /** `key` names the setting that switches the entry off. */
  disabledBy(key: string, { layer }: Setting): Verdict {
    const reason = `${key} in ${this.shown(layer.path)} switches it off in Gemini CLI.`;
    return { state: 'disabled', reason, related: [layer.path] };
  }

  settingsEntry(file: string): EntryName {
    return { kind: 'settings', id: this.shown(file), path: file };
  }

  /** `cost` is a sentence that says what else is lost if Gemini CLI refuses the file. */
  addUnread(name: EntryName, failure: Failure, cost?: string): LoadedEntry {
    const entry = this.list.addUnread(name, failure);
    if (entry.state !== 'rejected') return entry;
    if (cost) entry.reason += ` ${cost}`;
    if (failure.message.includes('byte order mark')) entry.fix = byteOrderMarkFix(this.files, name.path);
    return entry;
  }

  /** A file of switches is listed if it is there. The result is undefined if it is not, or cannot be used. */
  readSettings(file: string, parse: (saved: string) => SettingsFile, cost: string): SettingsFile | undefined {
    if (!this.files.exists(file)) return undefined;
    const { value, failure } = this.files.parse(file, parse);
    if (failure) this.addUnread(this.settingsEntry(file), failure, cost);
    else this.list.add({ ...this.settingsEntry(file), state: 'loaded', reason: 'Gemini CLI reads it at the start.' });
    return value;
  }

  /** The entry has a fault that keeps Gemini CLI from starting. */
  stopAt(entry: LoadedEntry): void {
    entry.reason += ' Gemini CLI does not start until this is fixed.';
    this.whyStopped ??= `Gemini CLI does not start here until ${this.shown(entry.path)} is fixed.`;
  }

  /** The setting's value keeps Gemini CLI from starting. The value is never quoted. */
  stopAtSetting({ layer, line }: Setting, fault: string): void {
    const entry = this.list.entries.find((each) => each.kind === 'settings' && each.path === layer.path);
    if (entry?.state !== 'loaded') return;
    this.stopAt(Object.assign(entry, { state: 'rejected', line, reason: `Line ${line}: ${fault}` }));
  }
}
