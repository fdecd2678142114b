// A local sub-agent may bring servers. A remote one has an address, and may run a command to sign in there.
import path from 'node:path';
import { ReadError } from '../../../base/diagnostics.ts';
import { MAX_FRONT_MATTER_BYTES } from '../../../base/limits.ts';
import { toPlainText } from '../../../formats/line-endings.ts';
import { isMap } from '../../../formats/values.ts';
import { omit, pick, valueAt } from '../../formats/keys.ts';
import { attempt } from '../../load/files.ts';
import { FIRST_LINE, frontMatterOf, parseYaml } from '../../load/gemini/front-matter.ts';
import { pairsAt, textAt } from '../../load/values.ts';
import { AT_START, type Gate, type Place, type Source, type Timing } from '../item.ts';
import type { Search } from '../search.ts';
import { keyLines } from '../texts.ts';
import { addTrustingServers } from './servers.ts';

export interface AgentGates {
  local: Gate;
  remote: Gate;
}

/** Front matter that does not parse is common, and is an item only if it seems to have one of these keys. */
const MAY_GRANT_POWER = /mcp_servers|agent_card|\\[xuU]/;
const CARD_KEYS = ['agent_card_url', 'agent_card_json'];

export const whileAgentRuns = (name: string): Timing => ({ stage: 'invoked', when: `when the sub-agent ${name} runs` });

/** The front matter may be a list of remote sub-agents, which no other tool's reader takes. */
function asAgentFile(saved: string) {
  const block = attempt(() => frontMatterOf(saved)).value ?? '';
  if (Buffer.byteLength(block) > MAX_FRONT_MATTER_BYTES)
    throw new ReadError('limit_exceeded', 'The front matter is larger than 64 KB.');
  const data = MAY_GRANT_POWER.test(block) ? parseYaml(block) : attempt(() => parseYaml(block)).value;
  const lines = toPlainText(block).split('\n');
  const keys = lines.map((line) => line.split(':', 1).join().replace(/["']/g, '').trim());
  function lineHolding(text: string): number {
    const index = lines.findIndex((line) => line.includes(text));
    return FIRST_LINE + Math.max(index, 0);
  }
  const lineOf = (...at: string[]) => FIRST_LINE + at.reduce((from, key) => Math.max(from, keys.indexOf(key, from)), 0);
  return { data, lineHolding, lineOf };
}

function addRemote(search: Search, file: Source, agent: object, lineHolding: (text: string) => number, gate: Gate) {
  const name = textAt(agent, ['name']) ?? '';
  const url = textAt(agent, ['agent_card_url']);
  const definition = omit(agent, ['name', 'kind', 'description', 'display_name']);
  const common = { name, timing: AT_START, gate };
  search.add(file, {
    ...common,
    kind: 'endpoint',
    line: lineHolding(url ?? 'agent_card_json'),
    what: 'Connects to a remote sub-agent, which the model can then give tasks',
    text: keyLines(definition).join('\n'),
    definition,
  });
  for (const [key, value] of pairsAt(
    pick(valueAt(agent, ['auth']) ?? {}, ['key', 'token', 'username', 'password', 'value']),
  )) {
    const run = typeof value === 'string' && /^!(?!!)/.test(value) && value.slice(1).trim();
    if (!run) continue;
    search.add(file, {
      ...common,
      kind: 'settings-command',
      name: `${name}.auth.${key}`,
      line: lineHolding(run),
      what: 'Runs a command to sign in to a remote sub-agent',
      text: run,
      definition: run,
      commands: [{ run }],
    });
  }
}

export function addAgents(search: Search, place: Place, folder: string, gates: AgentGates): void {
  for (const file of search.walk(place, folder, { depth: 1 })) {
    const read = /^[^_].*\.md$|^\.md$/s.test(path.basename(file)) && search.parse(place, file, asAgentFile);
    if (!read) continue;
    const { data, lineOf, lineHolding } = read.value;
    const document = { ...place, path: file, data, lineOf };
    const timing = whileAgentRuns(textAt(data, ['name']) ?? path.basename(file, '.md'));
    addTrustingServers(search, document, ['mcp_servers'], () => ({ timing, gate: gates.local }));
    for (const agent of [data].flat().filter(isMap))
      if (CARD_KEYS.some((key) => key in agent)) addRemote(search, document, agent, lineHolding, gates.remote);
  }
}
