// A server's single tools are switched in its `disabledTools`, which no fingerprint covers, so no approval is lost.
import { DotdeckError } from '../../../shared/errors.ts';
import { matches, serverOffers } from '../../../shared/tool-limits.ts';
import { isForWorkspace, matchesId, toolsOfServer } from '../../config/switch-patterns.ts';
import { readJson } from '../../formats/json.ts';
import { editJson, type JsonEdit } from '../../formats/json-edit.ts';
import { fold } from '../../formats/names.ts';
import type { KeyPath } from '../../formats/values.ts';
import type { OwnMatch } from '../../inspection/switch-targets.ts';
import { TOOLS_KEY } from '../../protocol/dotagents/server-switches.ts';
import type { ResolvedEntryOf } from '../../protocol/entry.ts';
import type { ServerListing } from '../../tools/cost/sent.ts';
import { DENY_KEYS } from '../../tools/formats/limit-keys.ts';
import type { EntryEditor } from '../entries/entry-editor.ts';
import { jsonPathOf, objectAt, objectIn, spellingIn } from '../entries/json-entries.ts';
import { adviceFor, type SwitchContext, targetName } from './context.ts';
import { listedAs, whyStillListed } from './machine-list.ts';
import { decidingAmong, isInScope, type OwnChanges } from './own-entries.ts';
import { whyNotEdited } from './own-place.ts';

type Server = ResolvedEntryOf<'mcp-server'>;

export const listedTools = ({ tools }: ServerListing, glob: string) =>
  tools.flatMap(({ name }) => (matchesId({ id: glob }, name) ? name : []));

/** Some tools take only whole names, and all tell letter case apart, so the names are written out where they are known. */
export const toolsToWrite = (glob: string, listing: ServerListing | undefined) =>
  listing ? listedTools(listing, glob) : [glob];

function addTools(text: string, at: KeyPath, tools: readonly string[]): string {
  const server = objectAt(text, at);
  const key = spellingIn(server, 'disabledTools') ?? 'disabledTools';
  const list: unknown = Object(server)[key];
  if (list === undefined || list === null) return editJson(text, [{ at: [...at, key], value: tools }]);
  if (!Array.isArray(list)) throw new DotdeckError('invalid_value', `"${key}" must be a list.`);
  return editJson(
    text,
    tools.map((value, index) => ({ at: [...at, key, list.length + index], value })),
  );
}

/** A list goes with its last item, unless it `stays`. */
function removalsIn(
  holder: object,
  at: KeyPath,
  keys: readonly string[],
  goes: (item: string) => boolean,
  stays = false,
) {
  return Object.entries(holder).flatMap(([key, list]): JsonEdit[] => {
    if (!Array.isArray(list) || !keys.some((each) => fold(each) === fold(key))) return [];
    const items = list.flatMap((item, index) => (goes(String(item)) ? { at: [...at, key, index] } : []));
    return items.length > 0 && items.length === list.length && !stays ? [{ at: [...at, key] }] : items;
  });
}

function removeTools(text: string, at: KeyPath, { id }: Server, glob: string): string {
  const data = readJson(text);
  return editJson(text, [
    ...removalsIn(objectIn(data, at), at, DENY_KEYS, (item) => matchesId({ id: glob }, item)),
    // A workspace's list of DotAgents counts even when it is empty.
    ...removalsIn(objectIn(data, []), [], [TOOLS_KEY], (item) => matchesId({ id: `${id}:${glob}` }, item), true),
  ]);
}

function serversOf(found: readonly OwnMatch[], context: SwitchContext): { server: Server; glob: string }[] {
  return [...Map.groupBy(found, ({ serverTools = '' }) => serverTools)].flatMap(([glob, same]) =>
    decidingAmong([...new Set(same.map(({ entry }) => entry))], context).flatMap((server) =>
      server.kind === 'mcp-server' ? { server, glob } : [],
    ),
  );
}

export function disableServerTools(
  editor: EntryEditor,
  context: SwitchContext,
  found: readonly OwnMatch[],
): OwnChanges {
  const { report, resolution, listings, isGlobal } = context;
  const changes: OwnChanges = { exported: [], toList: new Map() };
  for (const { server, glob } of serversOf(found, context)) {
    const name = targetName(server, glob);
    const listing = listings.ofOwn(server);
    const lists = resolution.config.disabled.filter((each) => !(isGlobal && isForWorkspace(each)));
    const disabledTools = lists.flatMap((each) => toolsOfServer(each, server.id) ?? []);
    const named = toolsToWrite(glob, listing);
    const isOn = (tool: string) => serverOffers(server.fields, tool);
    // A glob may find a tool of an allow list, though it is not in that list itself.
    const mayBeOn = (tool: string) =>
      isOn(tool) || server.fields.enabledTools?.some((each) => matches(tool, each) && isOn(each));
    const tools = named.filter((tool) => mayBeOn(tool) && serverOffers({ disabledTools }, tool));
    const why = isInScope(server, context)
      ? whyNotEdited(server, context)
      : 'The server is yours, and is not copied into the workspace.';
    if (named.length === 0) continue;
    if (server.state === 'invalid')
      report.obstacle(name, 'Dotdeck cannot use this server until it is fixed; see Problems.');
    else if (server.state === 'disabled' && !server.fields.transport)
      report.settled(name, 'The whole server is off in Dotdeck.');
    else if (tools.length === 0) {
      report.settled(name, 'Already off in Dotdeck.');
      if (!why && !named.some(mayBeOn)) changes.exported.push(server);
    } else if (why) for (const tool of tools) changes.toList.set(targetName(server, tool), why);
    else
      report.attempt([name], () => {
        const at = jsonPathOf(editor, server);
        editor.change(server.source.path, (text) => addTools(text, at, tools));
        changes.exported.push(server);
      });
  }
  return changes;
}

export function enableServerTools(editor: EntryEditor, context: SwitchContext, found: readonly OwnMatch[]): Server[] {
  const { report, resolution } = context;
  const lifted = listedAs(context.targets, context);
  return serversOf(found, context).flatMap(({ server, glob }) => {
    const name = targetName(server, glob);
    const overlaps = (item: string) => matchesId({ id: glob }, item) || matchesId({ id: item }, glob);
    const listed = resolution.config.disabled.filter((each) => overlaps(toolsOfServer(each, server.id) ?? '\0'));
    const holding = listed.find((each) => !lifted.includes(each));
    if (holding) report.obstacle(name, whyStillListed(holding, context));
    const { disabledTools = [], enabledTools } = server.fields;
    const denials = disabledTools.filter(overlaps);
    const wider = denials.find((item) => !matchesId({ id: glob }, item));
    const isLeftOut = enabledTools && !enabledTools.some(overlaps);
    if (wider)
      report.obstacle(
        name,
        `"${wider}" switches it off with other tools. To lift that, enable ${targetName(server, wider)}.`,
      );
    if (isLeftOut) report.obstacle(name, `It is not among the enabledTools in ${server.source.path}. Add it there.`);
    if (denials.length === 0 && listed.length === 0 && !isLeftOut) report.settled(name, 'Already on in Dotdeck.');
    if (!denials.some((item) => matchesId({ id: glob }, item))) return [];
    const isChanged = report.attempt([name], () => {
      const [file, at] = [server.source.path, isInScope(server, context) && jsonPathOf(editor, server)];
      const before = at && editor.builder.readText(file);
      if (at) editor.change(file, (text) => removeTools(text, at, server, glob));
      if (at && editor.builder.readText(file) !== before) return true;
      throw new DotdeckError(
        'refused',
        `It is switched off in the other layer's mcp.json. ${adviceFor(context)[context.isGlobal ? 'here' : 'everywhere']}`,
      );
    });
    return isChanged ? server : [];
  });
}
