// The context is what Claude Code knows before it loads anything: its folders, its settings and its record of the project.
import path from 'node:path';
import type { FolderTrust } from '../../../../shared/inspection.ts';
import { isMap } from '../../../formats/values.ts';
import { isInsideAny } from '../../../fs/confinement.ts';
import { listAt, valueAt } from '../../formats/keys.ts';
import { asJson, type SettingsFile } from '../documents.ts';
import { ASSUMED_TRUST, EntryList } from '../entries.ts';
import type { Files } from '../files.ts';
import { foldersDownTo, shownPath } from '../folders.ts';
import type { Start, Verdict } from '../loader.ts';
import { isOn } from './front-matter.ts';
import { type Places, placesOf } from './places.ts';
import { settingsFault } from './schema.ts';

export type Scope = 'user' | 'project' | 'local' | 'managed';

export interface Settings extends SettingsFile {
  path: string;
  scope: Scope;
}

/** A setting's value comes with the file that gives it, so that a reason can name that file. */
export interface Setting<Value = unknown> {
  value: Value;
  file: Settings;
}

export const BARE_MODES = ['CLAUDE_CODE_SAFE_MODE', 'CLAUDE_CODE_SIMPLE'];
/** A project's settings cannot set these variables. */
const USERS_VARIABLES = [...BARE_MODES, 'CLAUDE_CODE_DISABLE_ATTACHMENTS'];

const SCOPE_REASONS: Record<Scope, string> = {
  user: 'Claude Code reads your settings in every folder.',
  project: 'Claude Code reads the settings of the folder in which it starts.',
  local: 'Claude Code reads your own settings for this project, which beat the shared ones.',
  managed: "Claude Code reads your organisation's settings, which beat all others.",
};

export class Context {
  readonly files: Files;
  readonly start: Start;
  readonly places: Places;
  readonly list = new EntryList('Claude Code');
  /** The weakest file comes first. */
  readonly settings: Settings[] = [];
  readonly state: SettingsFile | undefined;
  /** Claude Code refuses to start while its state file does not parse. */
  readonly isStateBroken: boolean;
  /** The state file has the project's record under these keys. */
  readonly recordAt: string[];

  constructor(files: Files, start: Start, managed: string) {
    this.files = files;
    this.start = start;
    this.places = placesOf(files, start, managed);
    this.recordAt = recordKeys(this.places.project);
    for (const [file, scope] of this.#settingsFiles()) this.#readSettings(file, scope);
    const { state } = this.places;
    this.state = this.readJson(state);
    this.isStateBroken = files.isFile(state) && files.parse(state, asJson).failure?.code === 'parse_error';
    const reason = 'Claude Code keeps your MCP servers here, and which folders you trust.';
    if (this.state) this.addSettings(state, { state: 'loaded', reason });
  }

  shown(file: string): string {
    return shownPath(file, this.start);
  }

  addSettings(file: string, rest: Verdict): void {
    this.list.add({ kind: 'settings', id: this.shown(file), path: file, ...rest });
  }

  /** A file that is there and cannot be used gets an entry that says why. */
  readJson(file: string, namedIn?: string, plugin?: string): SettingsFile | undefined {
    if (!this.files.isFile(file)) return undefined;
    const { value, failure } = this.files.parse(file, asJson, namedIn);
    if (failure) this.list.addUnread({ kind: 'settings', id: this.shown(file), path: file, plugin }, failure);
    return value;
  }

  /** The strongest file that has the key gives the value. */
  setting(at: string[], scopes?: readonly Scope[]): Setting | undefined {
    const file = this.settings.findLast(
      ({ data, scope }) => (scopes?.includes(scope) ?? true) && valueAt(data, at) !== undefined,
    );
    return file && { value: valueAt(file.data, at), file };
  }

  /** The lists of all the files are joined. */
  listed(...at: string[]): Setting<string>[] {
    return this.settings.flatMap((file) => (listAt(file.data, at) ?? []).map((value) => ({ value, file })));
  }

  recorded(key: string): unknown {
    return valueAt(this.state?.data, [...this.recordAt, key]);
  }

  /** The `env` of a settings file beats the shell's. */
  variable(name: string): { value: unknown; file?: Settings } {
    const scopes = USERS_VARIABLES.includes(name) ? (['user', 'managed'] as const) : undefined;
    return (
      this.setting(['env', name], scopes) ?? { value: valueAt(this.state?.data, ['env', name]) ?? this.start.env[name] }
    );
  }

  /** The result is undefined unless the variable is on. */
  switchedOffBy(name: string, consequence: string): Verdict | undefined {
    const { value, file } = this.variable(name);
    if (!isOn(value)) return undefined;
    const reason = `${name} is set${file ? ` in ${this.shown(file.path)}` : ''}, so Claude Code ${consequence}.`;
    return { state: 'disabled', reason, related: file && [file.path] };
  }

  /** `deed` goes on from the file's name, as "denies it" does. */
  disabledBy(file: string, deed: string): Verdict {
    return { state: 'disabled', reason: `Claude Code leaves it out: ${this.shown(file)} ${deed}.`, related: [file] };
  }

  shadowedBy(winner: string, why: string): Verdict {
    return { state: 'shadowed', reason: `Claude Code uses ${this.shown(winner)} instead: ${why}.`, related: [winner] };
  }

  /** A rule with no argument, or with `*`, takes the whole tool away from the model. */
  denial(tools: readonly string[], argument = '*'): Settings | undefined {
    const rules = tools.flatMap((tool) => [tool, `${tool}(*)`, `${tool}(${argument})`]);
    return this.listed('permissions', 'deny').find(({ value }) => rules.includes(value))?.file;
  }

  /** A trusted folder above the project is not enough for a project's plugins. */
  get isProjectTrusted(): boolean {
    return this.start.assumeTrusted || this.recorded('hasTrustDialogAccepted') === true;
  }

  /** This is the outermost folder whose recorded trust reaches the start. */
  get trustedFolder(): string | undefined {
    return [...foldersDownTo(this.start.cwd, this.start.gitRoot), this.places.project].find(
      (folder) => valueAt(this.state?.data, [...recordKeys(folder), 'hasTrustDialogAccepted']) === true,
    );
  }

  /** Outside Git, the search goes on above the trusted folder, and what it finds there counts for less. */
  isAboveTrust(file: string): boolean {
    const assumed = this.start.assumeTrusted ? this.start.cwd : undefined;
    const trusted = this.start.gitRoot === null ? (this.trustedFolder ?? assumed) : undefined;
    return trusted !== undefined && !isInsideAny(file, [trusted, this.places.user, this.places.managed]);
  }

  get trust(): FolderTrust {
    if (this.start.assumeTrusted) return ASSUMED_TRUST;
    const state = this.shown(this.places.state);
    if (!this.state && this.files.isFile(this.places.state))
      return { isTrusted: null, reason: `Claude Code records trust in ${state}, which Dotdeck cannot read.` };
    const trusted = this.trustedFolder;
    if (trusted) return { isTrusted: true, reason: `${state} records that you trust ${trusted}.` };
    const reason = `${state} records no trust in this folder. An interactive session asks first; claude -p does not, and loads what is shown here.`;
    return { isTrusted: false, reason };
  }

  #settingsFiles(): Map<string, Scope> {
    const { cwd, home, platform } = this.start;
    const { user, managed, project } = this.places;
    const localFolders = platform === 'win32' || project === home ? [cwd] : [cwd, project];
    const parts = path.join(managed, 'managed-settings.d');
    const partNames = this.files.list(parts).filter((name) => /^[^.].*\.json$/.test(name));
    // In the home, the user's file is also the project's, and the map keeps it once.
    return new Map<string, Scope>([
      [path.join(user, 'settings.json'), 'user'],
      [path.join(cwd, '.claude', 'settings.json'), path.join(cwd, '.claude') === user ? 'user' : 'project'],
      ...localFolders.map((folder) => [path.join(folder, '.claude', 'settings.local.json'), 'local'] as const),
      [path.join(managed, 'managed-settings.json'), 'managed'],
      ...partNames.map((name) => [path.join(parts, name), 'managed'] as const),
    ]);
  }

  #readSettings(file: string, scope: Scope): void {
    const read = this.readJson(file);
    if (!read) return;
    // A fault in an organisation's file costs only its own key.
    const fault = isMap(read.data ?? {})
      ? scope !== 'managed' && settingsFault(read.data)
      : { at: [], message: 'it must hold an object' };
    if (fault) {
      const reason = `Claude Code skips this whole file, with its permissions and hooks, because ${fault.message}.`;
      this.addSettings(file, { state: 'rejected', reason, line: read.lineOf(...fault.at) });
      return;
    }
    this.settings.push({ ...read, path: file, scope });
    this.addSettings(file, { state: 'loaded', reason: SCOPE_REASONS[scope] });
  }
}

/** Claude Code writes a folder with forward slashes, on Windows too. */
function recordKeys(folder: string): string[] {
  return ['projects', folder.replaceAll(path.sep, '/')];
}
