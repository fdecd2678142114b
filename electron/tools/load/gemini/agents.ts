// The first sub-agent of a name wins in Gemini CLI: its own, then the project's, the user's and the extensions'.
import path from 'node:path';
import { valueAt } from '../../formats/keys.ts';
import type { Verdict } from '../loader.ts';
import { shadowedByName } from '../names.ts';
import { textsOf } from '../values.ts';
import { type AgentDefinition, asAgents } from './agent-file.ts';
import type { Context } from './context.ts';
import { asJsonObject } from './json.ts';
import type { Extension } from './plugins.ts';
import type { SystemPrompt } from './system-prompt.ts';

const BUILT_IN = ['codebase_investigator', 'cli_help', 'generalist'];
const BROWSER = 'browser_agent';

function isAcknowledged(context: Context, { name, fingerprint }: AgentDefinition): boolean {
  const record = context.files.parse(context.inUserFolder('acknowledgments/agents.json'), asJsonObject).value;
  return valueAt(record?.data, [context.start.cwd, name]) === fingerprint;
}

/** The model calls every sub-agent through one tool, and is told of none if the settings take that tool away. */
function withoutTool(context: Context): Verdict | undefined {
  const isAgentTool = (name: string) => name === 'invoke_agent' || name === 'AgentTool';
  const core = context.settings.winner('tools', 'core');
  if (core?.value && !textsOf(core.value).some((name) => isAgentTool(name.replace(/\(.*/s, '')))) {
    const reason = `tools.core in ${context.shown(core.layer.path)} leaves out invoke_agent, so Gemini CLI offers no sub-agent.`;
    return { state: 'disabled', reason, related: [core.layer.path] };
  }
  const excluded = context.settings.items('tools', 'exclude').find(({ value }) => isAgentTool(value));
  return excluded && context.disabledBy('tools.exclude', excluded);
}

export function loadAgents(context: Context, extensions: readonly Extension[], prompt?: SystemPrompt): void {
  const { files, settings, list } = context;
  const project = context.takesCommandsAndAgents && context.inProjectFolder('agents');
  const places: { folder: string; extension?: Extension }[] = [
    ...(project ? [{ folder: project }] : []),
    { folder: context.inUserFolder('agents') },
    ...extensions.map((extension) => ({ folder: path.join(extension.folder, 'agents'), extension })),
  ];
  const builtIn = [...BUILT_IN, ...(settings.isOn('agents', 'overrides', BROWSER, 'enabled') ? [BROWSER] : [])];
  const mainSwitch = settings.off('experimental', 'enableAgents');
  const allOff = mainSwitch && context.disabledBy('experimental.enableAgents', mainSwitch);
  const toolOff = prompt?.hasAgents ? undefined : withoutTool(context);
  const winners = new Map<string, string>();

  function verdictOn(agent: AgentDefinition, file: string, isProjects: boolean): Verdict {
    const { name } = agent;
    const off = settings.off('agents', 'overrides', name, 'enabled');
    if (off) return context.disabledBy('agents.overrides', off);
    if (toolOff) return toolOff;
    if (builtIn.includes(name))
      return { state: 'shadowed', reason: 'Gemini CLI has a sub-agent of its own by this name, and keeps that one.' };
    const winner = winners.get(name);
    if (winner) return shadowedByName('Gemini CLI', 'agent', winner, context.start);
    if (isProjects && !isAcknowledged(context, agent)) {
      const reason =
        "Gemini CLI uses a project's sub-agent only once you have acknowledged it there, and asks again after each change.";
      return { state: 'untrusted', reason };
    }
    winners.set(name, file);
    if (prompt && !prompt.hasAgents) {
      const reason = `${context.shown(prompt.path)} has no \${SubAgents}, so Gemini CLI does not list it to the model. It runs when you name it.`;
      return { state: 'on-demand', reason, related: [prompt.path] };
    }
    return {
      state: 'loaded',
      reason: `Gemini CLI lists it to the model${agent.isRemote ? ', if it can load its card' : ''}.`,
    };
  }

  for (const { folder, extension } of places) {
    for (const fileName of files.list(folder)) {
      const file = path.join(folder, fileName);
      if (!fileName.endsWith('.md') || !files.isFile(file)) continue;
      const name = {
        kind: 'agent',
        id: fileName.slice(0, -'.md'.length),
        path: file,
        plugin: extension?.name,
      } as const;
      if (fileName.startsWith('_')) {
        list.add({ ...name, state: 'ignored', reason: 'Gemini CLI skips a sub-agent whose file name starts with _.' });
      } else if (files.isLink(file)) {
        const reason =
          'Gemini CLI skips a sub-agent whose file is a link. A copy works, and so does a link to the whole folder.';
        list.add({ ...name, state: 'ignored', reason });
        if (!extension) list.find({ code: 'ignored_file', message: reason, path: file });
      } else {
        const { value: agents = [], failure } = files.parse(file, asAgents);
        const off = extension?.off ?? allOff;
        if (failure && off) list.add({ ...name, ...off });
        else if (failure) list.addUnread(name, failure);
        for (const agent of agents) {
          const verdict = off ?? verdictOn(agent, file, folder === project);
          list.add({ ...name, id: agent.name, description: agent.description, ...verdict });
        }
      }
    }
  }
}
