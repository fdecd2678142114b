import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CLAUDE_NAMES } from '../../../shared/tool-names.ts';
import { normalizeId } from '../../protocol/entry.ts';
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import { DELEGATION_ROLE, UNRESTRICTED } from '../../protocol/readers/agent.ts';
import { quote } from '../../protocol/report.ts';
import { type AgentFormat, Untranslatable } from '../adapter.ts';
import { type Agent, agentInFile, agentsInConfig, writeAgentFile } from '../held-agents.ts';
import { compact } from '../keys.ts';
import { editMarkdown } from '../markdown.ts';
import { ownFile } from '../own-servers.ts';
import type { Ours, Site, Tool } from '../site.ts';
import {
  assertFileName,
  type Copy,
  editText,
  emptyShelf,
  filesIn,
  inFile,
  readEach,
  type Shelf,
  type Target,
} from './shelf.ts';

type Entry = Ours<'agent'>;

const CLAUDE_TOOL_NAMES = new Map(
  Object.entries(CLAUDE_NAMES)
    .reverse()
    .map(([name, [own]]) => [own, name]),
);

function agentOf({ fields, extra, spelling }: Entry, format: AgentFormat) {
  const { name, description, prompt, modelPreset, capabilities, mcpServers, skills, toolConfig } = fields;
  const names = format.sharesToolNames ? fields.tools?.map((tool) => CLAUDE_TOOL_NAMES.get(tool) ?? tool) : undefined;
  const agent: Agent = { description, prompt, ...(names?.length && { tools: names.join(', ') }) };
  const lost = {
    ...compact({ ...extra, modelPreset, capabilities }),
    ...compact({ name: normalizeId(name) === normalizeId(spelling) ? null : name }),
    // An empty list allows nothing, which is a limit too.
    ...compact({
      tools: !agent.tools && fields.tools ? true : null,
      mcpServers: mcpServers && true,
      skills: skills && true,
    }),
    ...(!isDeepStrictEqual(toolConfig, UNRESTRICTED) && { toolConfig }),
  };
  return { agent, dropped: Object.keys(lost) };
}

export function agentShelf(site: Site, tool: Tool): Shelf<Entry> {
  const { draft } = site;
  const { agents: format, places } = tool;
  const { agents: folders = [], inlineAgents = [] } = places;
  const [folder] = folders;
  if (!folder || !format) return emptyShelf('It has no sub-agents in files.');
  const listing = readEach(folders, (at) => filesIn(site, at, format.suffix === '.toml' ? /\.toml$/ : /\.md$/));
  const held = readEach([...listing.found, ...inlineAgents], (file) =>
    inlineAgents.includes(file) ? agentsInConfig(site, format, file) : [agentInFile(site, format, file)],
  );

  const targetOf = (entry: Entry): Target => {
    const { agent, dropped } = agentOf(entry, format);
    const named = path.join(folder, entry.spelling + format.suffix);
    const copy = held.found.find(({ spelling }) => normalizeId(spelling) === entry.id);
    const failure = listing.failures.get(folder) ?? (copy ? undefined : held.failures.get(named));
    if (failure) throw failure;
    if (entry.fields.role !== DELEGATION_ROLE)
      throw new Untranslatable(`Its role is ${quote(entry.fields.role)}, so it is no sub-agent.`);
    if (!agent.description || !agent.prompt) throw new Untranslatable('A sub-agent needs a description and a prompt.');
    if (format.needsSlug && !/^[a-z\d_-]+$/.test(entry.spelling))
      throw new Untranslatable(`${tool.name} takes only lower-case letters, digits, "-" and "_" in an agent's name.`);
    if (!copy && held.found.some(({ file }) => file === named))
      throw new Untranslatable(`${named} holds an agent with another name.`);

    const file = copy?.file ?? named;
    const isNative = draft.realPath(file) === entry.realPath;
    return {
      path: file,
      match: isNative ? 'native' : !copy ? 'absent' : isDeepStrictEqual(copy.agent, agent) ? 'same' : 'different',
      found: copy && fingerprintOf(copy.agent),
      dropped: isNative ? [] : [...new Set([...dropped, ...(copy?.dropped ?? [])])],
      write() {
        if (copy) copy.write(agent);
        else writeAgentFile(site, format, file, entry.spelling, agent);
        return fingerprintOf(agent);
      },
    };
  };

  const copies = held.found.map(
    ({ file, spelling, agent, dropped, remove }): Copy<Entry> => ({
      id: normalizeId(spelling),
      spelling,
      path: file,
      fingerprint: () => fingerprintOf(agent),
      remove,
      offer() {
        assertFileName(spelling);
        if (!agent.prompt) throw new Untranslatable('It has no prompt.');
        if (inlineAgents.includes(file) && agent.prompt.includes('{file:'))
          throw new Untranslatable('It takes its prompt from a file, with {file:…}, which Dotdeck does not follow.');
        return {
          summary: agent.description,
          dropped,
          isSameAs: (entry) => isDeepStrictEqual(agentOf(entry, format).agent, agent),
          write(name, replaced) {
            const { prompt, description, tools } = agent;
            const keys = { description, ...(format.sharesToolNames && { tools }) };
            const target = replaced?.source.path ?? path.join(ownFile(site, 'agents'), name, 'agent.md');
            editText(site, target, (text) => inFile(target, () => editMarkdown(text, keys, prompt)));
          },
        };
      },
    }),
  );
  return { copies, problems: [...listing.problems, ...held.problems], targetOf };
}
