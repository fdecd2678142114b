import pLimit from 'p-limit';
import { messageOf, systemCode } from '../../shared/errors.ts';
import { describeDeclined, type Elicit } from '../../shared/servers.ts';
import { unlessAborted } from '../base/abort.ts';
import { ConfigError } from '../config/config.ts';
import { normalizeId } from '../formats/names.ts';
import { isMap } from '../formats/values.ts';
import type { Caller } from '../mcp/calls.ts';
import { unavailableServerError } from '../mcp/errors.ts';
import { withResourceTool } from '../mcp/resources.ts';
import { assertRunnable } from '../trust/activation.ts';
import type { CommonOptions } from './common-options.ts';
import { noteErrors } from './diagnostics.ts';
import { elicitOnTerminal } from './elicitation.ts';
import { note, plain, print, printJson, printTable } from './terminal.ts';
import { type CommandContext, withWorkspace } from './with-workspace.ts';

const DESCRIPTION_WIDTH = 80;
/** One to connect, and one more if the call then needs further permissions. */
const MAX_SIGN_INS = 2;

const hasUser = () => process.stdin.isTTY && process.stderr.isTTY;
const openBrowser = async (url: string) => note(`To sign in, open this address in a browser:\n${url}`);

function withServers(options: CommonOptions, work: (context: CommandContext) => Promise<number>): Promise<number> {
  const noting = (context: CommandContext) => {
    noteErrors(context.activation.resolution);
    return work(context);
  };
  return withWorkspace(options, noting, hasUser() ? { openBrowser } : {});
}

async function signingIn<T>({ workspace, signal }: CommandContext, id: string, work: () => Promise<T>): Promise<T> {
  for (let signIns = 0; ; signIns += 1) {
    try {
      return await work();
    } catch (error) {
      if (systemCode(error) !== 'needs_sign_in' || !hasUser() || signIns === MAX_SIGN_INS) throw error;
      note(messageOf(error));
      await unlessAborted(workspace.servers.signIn(id), signal);
    }
  }
}

/** Notes the servers that wait for approval: all, or the one for which a lower layer's stands in. */
function noteWithheld({ activation, workspace }: CommandContext, only?: string): void {
  const inUse = workspace.servers.list().map(({ id }) => id);
  for (const { entry, state } of activation.approvals) {
    if (entry.kind !== 'mcp-server' || state === 'approved') continue;
    const hasStandIn = inUse.includes(entry.id);
    if (only === undefined || (hasStandIn && entry.id === normalizeId(only)))
      note(
        `${hasStandIn ? "Using your own server, because the workspace's " : ''}${unavailableServerError(activation, entry.id).message}`,
      );
  }
}

function shorten(description: string): string {
  const characters = [...(description.trim().split('\n')[0] ?? '')];
  return characters.slice(0, DESCRIPTION_WIDTH).join('') + (characters.length > DESCRIPTION_WIDTH ? '…' : '');
}

export function tools(options: CommonOptions, only?: string): Promise<number> {
  return withServers(options, async (context) => {
    const { activation, workspace, signal } = context;
    assertRunnable(activation.resolution);
    noteWithheld(context, only);
    const toolsOf = async (server: string) => {
      const offer = await signingIn(context, server, () => workspace.servers.listTools(server, { signal }));
      for (const { message } of offer.warnings) note(`MCP server "${server}": ${message}`);
      return withResourceTool(offer).map(({ name, description }) => ({ server, name, description }));
    };
    const noteFailure = (error: unknown) => void note(messageOf(error));
    const lists = await Promise.all(
      only === undefined
        ? workspace.servers.list().map(({ id }) => toolsOf(id).catch(noteFailure))
        : [toolsOf(normalizeId(only))],
    );
    const rows = lists.flatMap((list) => list ?? []);
    const hasFailed = lists.includes(undefined);
    if (options.json) printJson(rows);
    else if (rows.length === 0) print(`No ${hasFailed ? 'other ' : ''}MCP server offers a tool here.`);
    else
      printTable(
        ['SERVER', 'TOOL', 'DESCRIPTION'],
        rows.map(({ server, name, description }) => [server, name, shorten(description)]),
      );
    return hasFailed ? 1 : 0;
  });
}

function parseInput(json: string): Record<string, unknown> {
  let input: unknown;
  try {
    input = JSON.parse(json);
  } catch (error) {
    throw new ConfigError(`The tool's input is not JSON: ${messageOf(error)}`);
  }
  if (!isMap(input)) throw new ConfigError(`The tool's input must be a JSON object, such as '{"path": "."}'.`);
  return input;
}

export function call(options: CommonOptions, id: string, tool: string, json = '{}'): Promise<number> {
  const input = parseInput(json);
  return withServers(options, async (context) => {
    const { workspace, signal } = context;
    noteWithheld(context, id);
    // Two questions at once would both take each line that is typed.
    const inTurn = pLimit(1);
    const elicit: Elicit = (request, withdrawn) =>
      inTurn(async () => (withdrawn.aborted ? { action: 'cancel' } : elicitOnTerminal(request, withdrawn)));
    const caller: Caller = hasUser()
      ? { signal, elicit, onProgress: note }
      : { signal, onDeclined: (request) => note(describeDeclined(request)) };
    const result = await signingIn(context, id, () => workspace.servers.call(id, tool, input, caller));
    const { isError, text, content, structuredContent } = result;
    if (options.json) printJson({ isError, content, structuredContent });
    else print(plain(text.replaceAll('\r\n', '\n')));
    return isError ? 1 : 0;
  });
}
