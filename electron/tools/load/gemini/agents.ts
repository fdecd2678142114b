// The first sub-agent of a name wins in Gemini CLI: its own, then the project's, the user's and the extensions'.
import path from 'node:path';
import { valueAt } from '../../formats/keys.ts';
import { type AgentDefinition, asAgents } from './agent-file.ts';
import type { Extension } from './extensions.ts';
import { asJsonObject } from './json.ts';
import type { Launch, Verdict } from './launch.ts';
import type { SystemPrompt } from './system-prompt.ts';

const BUILT_IN = ['codebase_investigator', 'cli_help', 'generalist'];
const BROWSER = 'browser_agent';

function isAcknowledged(launch: Launch, { name, fingerprint }: AgentDefinition): boolean {
  const record = launch.files.parse(launch.inUserFolder('acknowledgments/agents.json'), asJsonObject).value;
  return launch.start.assumeTrusted || valueAt(record?.data, [launch.start.cwd, name]) === fingerprint;
}

export function loadAgents(launch: Launch, extensions: readonly Extension[], prompt?: SystemPrompt): void {
  const { files, settings, list } = launch;
  const project = launch.inProjectFolder('agents');
  const places: { folder: string; extension?: Extension }[] = [
    ...(project ? [{ folder: project }] : []),
    { folder: launch.inUserFolder('agents') },
    ...extensions.map((extension) => ({ folder: path.join(extension.folder, 'agents'), extension })),
  ];
  const builtIn = [...BUILT_IN, ...(settings.isOn('agents', 'overrides', BROWSER, 'enabled') ? [BROWSER] : [])];
  const allOff = settings.off('experimental', 'enableAgents');
  const winners = new Map<string, string>();

  function verdictOf(agent: AgentDefinition, file: string, isProjects: boolean): Verdict {
    const { name } = agent;
    if (allOff) return launch.disabledBy('experimental.enableAgents', allOff);
    const off = settings.off('agents', 'overrides', name, 'enabled');
    if (off) return launch.disabledBy('agents.overrides', off);
    if (builtIn.includes(name))
      return { state: 'shadowed', reason: 'Gemini CLI has a sub-agent of its own by this name, and keeps that one.' };
    const winner = winners.get(name);
    if (winner) {
      const reason = `Gemini CLI takes the sub-agent of this name from ${launch.show(winner)}.`;
      return { state: 'shadowed', reason, related: [winner] };
    }
    if (isProjects && !isAcknowledged(launch, agent)) {
      const reason =
        "Gemini CLI uses a project's sub-agent only once you have acknowledged it there, and asks again after each change.";
      return { state: 'untrusted', reason };
    }
    winners.set(name, file);
    if (prompt && !prompt.hasAgents) {
      const reason = `${launch.show(prompt.path)} has no \${SubAgents}, so Gemini CLI does not list it to the model. It runs when you name it.`;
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
        if (failure && extension?.off) list.add({ ...name, ...extension.off });
        else if (failure) list.addUnread(name, failure);
        for (const agent of agents) {
          const verdict = extension?.off ?? verdictOf(agent, file, folder === project);
          list.add({ ...name, id: agent.name, description: agent.description, ...verdict });
        }
      }
    }
  }
}
