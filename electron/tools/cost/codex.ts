// This file says what Codex sends for each entry.
import { serverOffers } from '../../../shared/tool-limits.ts';
import { isMap } from '../../formats/values.ts';
import { codex } from '../codex.ts';
import { listAt, valueAt } from '../formats/keys.ts';
import { readConfig } from '../load/codex/config.ts';
import { asToml } from '../load/documents.ts';
import type { LoadedEntry } from '../load/loader.ts';
import { pairsAt, textAt } from '../load/values.ts';
import { asPrompt, inJson, listed, proseOfSize, type Sender, sentAlways, sentOf, type Texts } from './sender.ts';
import type { SentInput, ServerListing } from './sent.ts';

/** What Codex defers follows from the model. The first row that matches counts, and no model means the default. */
const MODELS = [
  { name: /^gpt-5\.5/, defersTools: true, defersAgents: true, addsResourceTools: true },
  { name: /^(gpt-5\.6-luna|codex-auto-review)/, defersTools: true, defersAgents: true, addsResourceTools: false },
  { name: /^(gpt-(6|5\.6|daybreak)|$)/, defersTools: true, defersAgents: false, addsResourceTools: false },
];
const OTHER_MODEL = { defersTools: false, defersAgents: false, addsResourceTools: true };

/** The list of deferred servers has this much of the first line of a server's instructions. */
const MAX_SUMMARY = 250;

const KEPT_KEYS = ['type', 'description', 'enum', 'required', '$ref'];
const SCHEMA_KEYS = ['items', 'additionalProperties', 'anyOf', 'oneOf', 'allOf'];
const SCHEMA_MAP_KEYS = ['properties', '$defs', 'definitions'];

/** Codex drops the keywords that it does not know, such as `default` and `minimum`. */
function simplified(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(simplified);
  if (!isMap(schema)) return schema;
  const pairs = Object.entries(schema).flatMap(([key, value]): [string, unknown][] => {
    if (SCHEMA_MAP_KEYS.includes(key))
      return [[key, Object.fromEntries(pairsAt(value).map(([name, each]) => [name, simplified(each)]))]];
    if (SCHEMA_KEYS.includes(key)) return [[key, simplified(value)]];
    return KEPT_KEYS.includes(key) ? [[key, value]] : [];
  });
  return Object.fromEntries(pairs);
}

const normalised = (name: string) => name.replace(/\W/g, '_');

function instructions(entry: LoadedEntry, saved: string): Texts {
  const { sending, cut, reason } = entry;
  const text = sending?.text ?? (cut ? Buffer.from(saved).subarray(0, cut.keptBytes).toString() : saved);
  if (sending?.isPrompt) return asPrompt(entry, text);
  return { ...sentAlways(sending ? text : `${text}\n\n`), ...(cut && { note: reason }) };
}

export function codexSender({ entries, files, start }: SentInput): Sender {
  const { merged } = readConfig(files, start);
  // A provider's name may stand before the model's.
  const modelName = textAt(merged, ['model'])?.replace(/^[\w-]+\//, '') ?? '';
  const model = MODELS.find(({ name }) => name.test(modelName)) ?? OTHER_MODEL;
  // Several files may make one sub-agent, and the nearest that has a description gives it.
  const described = entries.filter(
    ({ kind, state, description }) => kind === 'agent' && state === 'loaded' && description,
  );
  const describers = new Map(described.map((entry) => [entry.id, entry]));

  function agent(entry: LoadedEntry): Texts {
    // A table under `[agents]` has a line, and no prompt.
    const data = entry.line === undefined ? files.parse(entry.path, asToml).value?.data : undefined;
    const prompt = textAt(data, ['developer_instructions']) ?? '';
    const fixed = ['model', 'model_reasoning_effort'].flatMap((key) => textAt(data, [key]) ?? []);
    const remark = fixed.map((value) => ` \`${value}\`${proseOfSize(11)}`).join('');
    const line = describers.get(entry.id) === entry ? inJson(`${entry.id}: {\n${entry.description}${remark}\n}\n`) : '';
    if (!model.defersAgents) return { always: line, onDemand: prompt };
    return { always: '', onDemand: line + prompt, note: `With ${modelName}, Codex lists sub-agents only on demand.` };
  }

  function server({ id, plugin, definition }: LoadedEntry, listing: ServerListing): Texts {
    const own = valueAt(merged, [...(plugin ? ['plugins', plugin] : []), 'mcp_servers', id]);
    const listOf = (key = '') => listAt(own, [key]) ?? listAt(definition, [key]);
    const { toolKeys } = codex.servers;
    const limits = { enabledTools: listOf(toolKeys?.enabledTools), disabledTools: listOf(toolKeys?.disabledTools) };
    const tools = listing.tools
      .filter(({ name }) => serverOffers(limits, name))
      .map(({ name, description, inputSchema }) => {
        const parameters = simplified(inputSchema);
        const text = JSON.stringify({
          type: 'function',
          name: normalised(name),
          description,
          strict: false,
          parameters,
        });
        return { id: name, always: model.defersTools ? '' : text, onDemand: model.defersTools ? text : '' };
      });
    if (tools.length === 0) return { ...sentAlways(''), tools };
    const name = `mcp__${normalised(id)}`;
    const description = listing.instructions || `Tools in the ${name} namespace.`;
    const namespace = JSON.stringify({ type: 'namespace', name, description, tools: [] });
    if (!model.defersTools) return { ...sentAlways(namespace), tools };
    const summary = listing.instructions.trim().split('\n', 1)[0]?.slice(0, MAX_SUMMARY);
    const note = "Codex sends one line for the server, and its tools' schemas once the model looks for them.";
    return { always: `- ${name}${summary && `: ${summary}`}\n`, onDemand: namespace, tools, note };
  }

  return {
    kinds: {
      instructions,
      skill: (entry, saved) =>
        listed(entry, '', `<skill>\n<name>${entry.id}</name>\n<path>${entry.path}</path>\n${saved}\n</skill>`),
      agent,
    },
    server,
    builtIn(sent) {
      const files = sentOf(sent, 'instructions').filter(({ entry }) => !entry.sending);
      const folderLines = new Set(sentOf(sent, 'skill').map(({ entry }) => entry.sending?.folderLine));
      const hasServers = sent.some(({ entry }) => entry.kind === 'mcp-server');
      return {
        'Heading of instructions':
          files.length > 0 && `# AGENTS.md instructions for ${start.cwd}\n\n<INSTRUCTIONS>\n</INSTRUCTIONS>`,
        'Table of skill folders': [...folderLines].join(''),
        // Codex describes its own sub-agents only beside the user's.
        'Its own sub-agents': sentOf(sent, 'agent').length > 0 && proseOfSize(461),
        'Tools for resources': hasServers && model.addsResourceTools && proseOfSize(369),
      };
    },
  };
}
