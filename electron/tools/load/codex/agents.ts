// A sub-agent is a TOML file in a layer's `agents` folder, or a table under `[agents]`. The nearest of a name wins, and
// takes what it lacks from the one that it replaces.
import path from 'node:path';
import { compareText } from '../../../../shared/order.ts';
import { isMap } from '../../../formats/values.ts';
import { listAt, valueAt } from '../../formats/keys.ts';
import { asToml } from '../documents.ts';
import { shownPath, walk } from '../folders.ts';
import type { LoadedEntry } from '../loader.ts';
import { pairsAt, textAt } from '../values.ts';
import { type Context, isBlank, isFault, type Layer, resolveIn, shownFile, switchedOffBy } from './config.ts';
import { agentFileFaults, describeFault, type KeyFault } from './schema.ts';

type Place = Pick<LoadedEntry, 'id' | 'path' | 'line' | 'related'>;

interface Agent extends Place {
  description?: string;
  hasFile: boolean;
}

/** These are the definitions from which a sub-agent has its description and its settings. */
interface Merged {
  nearest: Agent;
  described: Agent;
  configured?: Agent;
}

function reject(place: Place, why: string, { list }: Context): undefined {
  list.add({ kind: 'agent', ...place, state: 'rejected', reason: `Codex rejects this sub-agent. ${why}` });
}

function valueFault(data: unknown): KeyFault | undefined {
  const blank = ['description', 'developer_instructions'].find((key) => isBlank(textAt(data, [key]) ?? '.'));
  if (blank) return { at: [blank], text: 'may not be empty' };
  const names = listAt(data, ['nickname_candidates'])?.map((name) => name.trim());
  if (
    !names ||
    (names.length > 0 && new Set(names).size === names.length && names.every((name) => /^[\w -]+$/.test(name)))
  )
    return undefined;
  return { at: ['nickname_candidates'], text: 'must list different names of letters, digits, spaces, - and _' };
}

/** `table` is the one under `[agents]` that names the file, and which then may give the name and description. */
function readFile(file: string, context: Context, table?: Agent): Agent | undefined {
  const place = { id: table?.id ?? path.parse(file).name, path: file, related: table && [table.path] };
  const { value, failure } = context.files.parse(file, asToml, table?.path);
  if (failure && isFault(failure)) return reject({ ...place, line: failure.line }, failure.message, context);
  if (failure) {
    context.list.addUnread({ kind: 'agent', ...place }, failure);
    return undefined;
  }
  const name = textAt(value.data, ['name'])?.trim();
  const id = name || place.id;
  const fault = agentFileFaults(value.data)[0] ?? valueFault(value.data);
  if (fault)
    return reject({ ...place, id, line: value.lineOf(...fault.at) }, `The key ${describeFault(fault)}`, context);
  const missing = ['name', 'developer_instructions'].find((key) => isBlank(textAt(value.data, [key]) ?? ''));
  if (missing && !table) return reject({ ...place, id }, `It needs the key ${missing}.`, context);
  return { ...place, id, description: textAt(value.data, ['description']) ?? table?.description, hasFile: true };
}

function agentsOf(layer: Layer, context: Context): Agent[] {
  const { files, start } = context;
  const named = new Set<string>();
  const tables = pairsAt(layer.data, ['agents']).filter(([, table]) => isMap(table));
  const declared = tables
    .sort(([one], [other]) => compareText(one, other))
    .flatMap(([id, table]) => {
      const place = { id, path: layer.file, line: layer.written?.lineOf('agents', id) };
      const fault = valueFault(table);
      if (fault) return reject(place, `The key ${describeFault(fault)}`, context) ?? [];
      const agent = { ...place, description: textAt(table, ['description']), hasFile: false };
      const name = textAt(table, ['config_file']);
      if (name === undefined) return agent;
      const file = resolveIn(layer, name, start);
      if (!files.isFile(file) && !files.isUnknown(file))
        return reject(place, `Its config_file, ${shownFile(name, file, start)}, is not there.`, context) ?? [];
      named.add(file);
      return readFile(file, context, agent) ?? [];
    });
  const found = layer.scope === 'managed' ? [] : walk(files, path.join(layer.folder, 'agents'));
  const loose = found.flatMap(
    (file) => (path.extname(file) === '.toml' && !named.has(file) && readFile(file, context)) || [],
  );
  return [...declared, ...loose];
}

export function loadAgents(context: Context): void {
  const { config, list, start } = context;
  const merged = new Map<string, Merged>();
  const valid: Agent[] = [];
  for (const layer of config.active) {
    const seen = new Set<string>();
    for (const agent of agentsOf(layer, context)) {
      const weaker = merged.get(agent.id);
      const described = agent.description === undefined ? weaker?.described : agent;
      // Within one layer, it is the first of a name that counts.
      const isFirst = seen.size < seen.add(agent.id).size;
      if (isFirst && described)
        merged.set(agent.id, { nearest: agent, described, configured: agent.hasFile ? agent : weaker?.configured });
      if (described) valid.push(agent);
      else reject({ id: agent.id, path: agent.path, line: agent.line }, 'It needs the key description.', context);
    }
  }

  const isForced = [['multi_agent_v2'], ['multi_agent_v2', 'enabled']].some(
    (at) => valueAt(config.merged, ['features', ...at]) === true,
  );
  const off = isForced ? undefined : switchedOffBy(config, 'agents', 'enabled');
  for (const agent of valid) {
    const { hasFile, ...entry } = agent;
    const { nearest, described, configured } = merged.get(agent.id) ?? {};
    const add = (state: LoadedEntry['state'], reason: string, other?: string) =>
      list.add({ kind: 'agent', ...entry, state, reason, related: other ? [other] : entry.related });
    const winner = nearest && shownPath(nearest.path, start);
    if (off) add('disabled', `${shownPath(off.file, start)} switches off Codex's sub-agents.`, off.file);
    else if (!nearest)
      add('rejected', 'Codex takes the first sub-agent of this name in the folder, and that one has a fault.');
    else if (agent === nearest) add('loaded', 'Codex offers this sub-agent to the model.');
    else if (agent === described || agent === configured) {
      const part = agent === described ? 'description' : 'settings';
      add(
        'loaded',
        `Codex takes the ${part} from here, since ${winner} has the same name and gives none.`,
        nearest.path,
      );
    } else add('shadowed', `Codex takes the sub-agent of this name from ${winner}.`, nearest.path);
  }
}
