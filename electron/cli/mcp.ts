import pLimit from 'p-limit';
import { messageOf } from '../../shared/errors.ts';
import { describeDeclined, type Elicit } from '../../shared/servers.ts';
import { ConfigError } from '../config/config.ts';
import { isMap } from '../formats/values.ts';
import type { Caller } from '../mcp/calls.ts';
import { listAllTools } from '../mcp/list-all-tools.ts';
import { assertRunnable } from '../trust/activation.ts';
import type { CommonOptions } from './common-options.ts';
import { noteErrors } from './diagnostics.ts';
import { elicitOnTerminal } from './elicitation.ts';
import { note, plain, print, printJson, printTable } from './terminal.ts';
import { type CommandContext, withWorkspace } from './with-workspace.ts';

const DESCRIPTION_WIDTH = 80;

const hasUser = () => process.stdin.isTTY && process.stderr.isTTY;
const openBrowser = async (url: string) => note(`To sign in, open this address in a browser:\n${url}`);

function withServers(options: CommonOptions, work: (context: CommandContext) => Promise<number>): Promise<number> {
  const noting = (context: CommandContext) => {
    noteErrors(context.activation.resolution);
    return work(context);
  };
  return withWorkspace(options, noting, hasUser() ? { openBrowser } : {});
}

function shorten(description: string): string {
  const characters = [...(description.trim().split('\n')[0] ?? '')];
  return characters.slice(0, DESCRIPTION_WIDTH).join('') + (characters.length > DESCRIPTION_WIDTH ? '…' : '');
}

export function tools(options: CommonOptions, only?: string): Promise<number> {
  return withServers(options, async ({ activation, workspace: { servers }, signal }) => {
    assertRunnable(activation.resolution);
    const { rows, hasFailed } = await listAllTools(servers, { only, signal, onNotice: note });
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
  return withServers(options, async ({ workspace: { servers }, signal }) => {
    for (const notice of servers.approvalNotices(id)) note(notice);
    // Two questions at once would both take each line that is typed.
    const inTurn = pLimit(1);
    const elicit: Elicit = (request, withdrawn) =>
      inTurn(async () => (withdrawn.aborted ? { action: 'cancel' } : elicitOnTerminal(request, withdrawn)));
    const caller: Caller = hasUser()
      ? { signal, elicit, onProgress: note }
      : { signal, onDeclined: (request) => note(describeDeclined(request)) };
    const callTool = () => servers.call(id, tool, input, caller);
    const result = await servers.withSignIn(id, callTool, { signal, onSignIn: note });
    const { isError, text, content, structuredContent } = result;
    if (options.json) printJson({ isError, content, structuredContent });
    else print(plain(text.replaceAll('\r\n', '\n')));
    return isError ? 1 : 0;
  });
}
