// These two functions translate one MCP server between Dotdeck's form and another tool's.
import type { ServerLimits } from '../../../shared/tool-limits.ts';
import { Report } from '../../base/diagnostics.ts';
import { isMap } from '../../formats/values.ts';
import { mapStrings } from '../../secrets/masking.ts';
import { LostLimitError, UntranslatableError } from './errors.ts';
import { compact, fieldsOf, KeyReader, omit, pick } from './keys.ts';
import { readServerLimits } from './limit-keys.ts';
import { mapTexts, type Server, type ServerFormat } from './servers.ts';
import { plainReferences, type ReadState } from './variable-styles.ts';

/** A list of tools counts in any tool's spelling. */
function toolListsIn(values: object): ServerLimits {
  const report = new Report({ layer: 'global', path: '' });
  const limits = readServerLimits(fieldsOf(values, report));
  const [fault] = report.diagnostics;
  if (fault) throw new UntranslatableError(`Its ${fault.message}`);
  return limits;
}

/** The result holds the settings under `oauth` that have one of the `known` keys, and the names of the others. */
function oauthIn({ oauth }: Record<string, unknown>, known: readonly string[], read: (text: string) => string) {
  const written = isMap(oauth) ? compact(oauth) : {};
  const kept = compact(pick(written, known));
  if (Object.keys(kept).length === 0) return undefined;
  const dropped = Object.keys(omit(written, known)).map((key) => `oauth.${key}`);
  return { settings: mapStrings(kept, read), dropped };
}

export interface TranslatedServer extends ReadState {
  /** `server` holds only what the tool's own keys say. */
  server: Server;
  /** `imported` adds what Dotdeck needs in order to do the same as the tool. */
  imported: Server;
  /** Only an import reads `oauth`, so that an export is not held up by a key that it leaves alone. */
  readOAuth(knownKeys: readonly string[]): { settings: Record<string, unknown>; dropped: string[] } | undefined;
  /** These keys have no place in Dotdeck's form. */
  dropped: string[];
  /** The value has keys that the format does not know, even empty ones. */
  hasOtherKeys: boolean;
  /** An export may change these keys. */
  managed: Set<string>;
}

export function fromToolFormat(format: ServerFormat, value: unknown, isInWorkspace: boolean): TranslatedServer {
  const keys = new KeyReader(value);
  const values = isMap(value) ? value : {};
  const toolKeys = Object.values(format.toolKeys ?? {});
  const written = format.read(keys);
  const startsInWorkspace = isInWorkspace && /^(?:\.|\$\{workspaceFolder\})?$/.test(written.cwd ?? '');
  const state: ReadState = { startsInWorkspace, prompted: new Set(), hasUnexpandedReference: false };
  const { cwd, ...others } = written;
  const read = (text: string, how: ReadState) => plainReferences(format.variables.read(text, how));
  const server: Server = {
    ...compact({
      ...mapTexts(others, (text) => read(text, state)),
      // A working folder is itself found from the workspace.
      cwd: cwd && read(cwd, { ...state, startsInWorkspace: isInWorkspace }),
    }),
    ...toolListsIn(pick(values, toolKeys)),
  };
  // A list in another tool's spelling was meant as a limit, whether or not this tool reads it.
  const imported: Server = { ...(format.withDefaults?.(server, value) ?? server), ...toolListsIn(values) };
  const readOAuth = (known: readonly string[]) =>
    server.url ? oauthIn(values, known, (text) => read(text, state)) : undefined;
  const isList = (key: string) => Object.keys(toolListsIn(pick(values, [key]))).length > 0;
  const dropped = keys.unread.filter((key) => !toolKeys.includes(key) && !isList(key));
  const hasOtherKeys = Object.keys(values).some((key) => !keys.asked.has(key) && !toolKeys.includes(key));
  return {
    ...state,
    server,
    imported,
    readOAuth,
    dropped,
    hasOtherKeys,
    managed: new Set([...keys.asked, ...toolKeys]),
  };
}

/** `value` is the server in the tool's form, `carried` is what that reads back as, and `dropped` names the rest. */
export function toToolFormat(format: ServerFormat, server: Server, name: string, isInWorkspace: boolean) {
  const { enabledTools, disabledTools } = server;
  const { toolKeys } = format;
  if (toolKeys && [...(enabledTools ?? []), ...(disabledTools ?? [])].some((tool) => tool.includes('*')))
    throw new LostLimitError('Its list of tools holds a *, and this tool takes only whole names.');
  const value = {
    ...compact(format.write(mapTexts(server, format.variables.write), name)),
    ...(toolKeys && enabledTools && { [toolKeys.enabledTools]: enabledTools }),
    ...(toolKeys && disabledTools && { [toolKeys.disabledTools]: disabledTools }),
  };
  const { server: carried, managed } = fromToolFormat(format, value, isInWorkspace);
  const isCarried = (key: string) =>
    Object.hasOwn(carried, key) || (key === 'startupTimeout' && server.startupTimeout === carried.timeout);
  return { value, carried, managed, dropped: Object.keys(server).filter((key) => !isCarried(key)) };
}
