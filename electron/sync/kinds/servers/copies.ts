// One tool's servers are read here, and compared with Dotdeck's. Import and export share these answers.
import { isDeepStrictEqual } from 'node:util';
import { normalizeId } from '../../../formats/names.ts';
import { VARIABLE_REFERENCE } from '../../../formats/variables.ts';
import { isInside } from '../../../fs/confinement.ts';
import { fingerprintOf } from '../../../protocol/fingerprint.ts';
import { unlessUntranslatable } from '../../../tools/formats/errors.ts';
import { compact, omit, pick } from '../../../tools/formats/keys.ts';
import type { Server } from '../../../tools/formats/servers.ts';
import { fromToolFormat, type TranslatedServer, toToolFormat } from '../../../tools/formats/translate-server.ts';
import { ifReadable, type ReadResult } from '../../../tools/read/files.ts';
import { readServerSettings, readServers, type ServerSettings, type ToolServer } from '../../../tools/read/servers.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import type { SyncContext } from '../../context.ts';
import type { SyncedEntry } from '../../entries.ts';
import { entriesById } from '../../entries.ts';
import { recordedKeys } from '../../export-records.ts';
import { type SettingsOf, settingsReader } from '../tool-settings.ts';
import { writtenServerOf } from './mcp-json.ts';
import { inPlainSpelling, namesHome, withHomePath, withHomeVariable, withoutHomePath } from './programs.ts';
import { withoutSecrets, withSecretsOf } from './secrets.ts';

export type ServerEntry = SyncedEntry<'mcp-server'>;

export const TOOL_LISTS = ['enabledTools', 'disabledTools'];
/** A user may have added these keys to a copy, and an export leaves them alone unless it has a value of its own. */
export const ADDABLE = [...TOOL_LISTS, 'startupTimeout'];

/** A program such as `mcp-remote` fills in a `${NAME}` that reaches it from its own `env`, and so does this. */
export function fillArgumentsFromEnv(server: Server): Server {
  const env = new Map(Object.entries(server.env ?? {}));
  const args = server.args?.map((arg) =>
    arg.replace(VARIABLE_REFERENCE, (whole, name: string) => env.get(name) ?? whole),
  );
  return compact({ ...server, args });
}

export class ServerCopies {
  readonly context: SyncContext;
  readonly tool: CodingTool;
  readonly all: ReadResult<ToolServer>;
  readonly entries: Map<string, ServerEntry>;
  readonly settings: SettingsOf<ServerSettings>;
  readonly hasHomeVariable: boolean;

  constructor(context: SyncContext, tool: CodingTool) {
    this.context = context;
    this.tool = tool;
    this.entries = entriesById(context.entries, 'mcp-server');
    this.settings = settingsReader(context, (reader) => readServerSettings(tool, reader));
    this.all = readServers(tool, context.files, context.userFiles);
    this.hasHomeVariable = Boolean(unlessUntranslatable(() => this.write({ command: '${HOME}/a' }, 'a')));
  }

  read(value: unknown): TranslatedServer {
    return fromToolFormat(this.tool.servers, value, this.context.scope === 'workspace');
  }

  write(server: Server, name: string): ReturnType<typeof toToolFormat> {
    return toToolFormat(this.tool.servers, server, name, this.context.scope === 'workspace');
  }

  /** The file is Dotdeck's own, by a link in either direction. */
  isOwnFile(file: string): boolean {
    const { builder, realFolder } = this.context;
    const [entry] = this.entries.values();
    const real = ifReadable(() => builder.realPath(file));
    return real !== undefined && (isInside(real, realFolder) || real === entry?.realPath);
  }

  /**
   * The first of these forms that the tool can take is written, and a copy in any of them is the same. Only the user's
   * own files may hold the path of the home.
   */
  homeFormsOf(server: Server): Server[] {
    const { scope, base } = this.context;
    const withVariable = withHomeVariable(server);
    if (this.hasHomeVariable || !namesHome(withVariable)) return [withVariable];
    // A program may know `~` in an argument itself.
    const others = scope === 'global' ? withHomePath(withVariable, base) : { ...withVariable, args: server.args };
    return [withVariable, compact(others)];
  }

  /** The result is what the copy would read as if it said `server`, with its own secrets left in. */
  carriedBy(copy: TranslatedServer, server: Server, name: string): Server | undefined {
    const { server: withSecrets } = withSecretsOf(copy.server, copy.prompted, server);
    return unlessUntranslatable(() => this.write(withSecrets, name).carried);
  }

  /** The copy says what `server` does, in whatever spelling. */
  agrees(copy: TranslatedServer, server: Server, name: string): boolean {
    const plain = (form: Server) => inPlainSpelling(form, this.context.scope === 'workspace');
    const forms = copy.hasUnexpandedReference ? [copy.server, fillArgumentsFromEnv(copy.server)] : [copy.server];
    return forms.some((form) => {
      const [there, here] = [plain(form), plain(server)];
      // An import spells out the time that the tool gives a start by itself.
      const spelt = [there, { ...there, ...pick(copy.imported, ['startupTimeout']) }];
      const says = (other: Server | undefined) =>
        other !== undefined && spelt.some((each) => isDeepStrictEqual(each, plain(other)));
      const { server: withSecrets } = withSecretsOf(there, copy.prompted, here);
      // A copy may hold what an export would refuse to write, such as `~` or a default that the tool passes on as text.
      return (
        says(this.tool.servers.toolKeys ? withSecrets : omit(withSecrets, TOOL_LISTS)) ||
        says(unlessUntranslatable(() => this.write(withSecrets, name).carried)) ||
        (!this.hasHomeVariable && says(this.carriedBy(copy, server, name)))
      );
    });
  }

  fingerprintOf(name: string, server: Server): string {
    const { scope, base } = this.context;
    const hasHomePath = scope === 'global' && !this.hasHomeVariable;
    return fingerprintOf(withoutSecrets(name, hasHomePath ? withoutHomePath(server, base) : server));
  }

  /** The result is the copy in Dotdeck's form, the fingerprint of the part that an export wrote, and the added keys. */
  examine({ path, name, value }: ToolServer) {
    const translated = unlessUntranslatable(() => this.read(value));
    if (!translated) return { added: [] };
    const present = ADDABLE.filter((key) => key in translated.server);
    const besides = (keys: string[]) => present.filter((key) => !keys.includes(key));
    const fingerprintWith = (keys: string[]) => this.fingerprintOf(name, omit(translated.server, besides(keys)));
    const location = { kind: 'mcp-server', id: normalizeId(name), path };
    const written = recordedKeys(present, (keys) => this.context.records.matches(location, fingerprintWith(keys)));
    // A limit that the entry lacks does not become Dotdeck's when the rest does.
    const entry = this.entries.get(location.id);
    const shared = entry ? present.filter((key) => key in writtenServerOf(entry)) : present;
    return { translated, fingerprint: fingerprintWith(written ?? shared), added: besides(written ?? []) };
  }
}
