// These files have the shapes that DotAgents saves: sorted keys, no quotes, and every default written out.
import { GLOBAL } from './samples.ts';
import type { Files } from './world.ts';

const STAMPS = { createdAt: 1750000000000, updatedAt: 1750000000000 };
export const uuid = (digit: number) => 'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replaceAll('x', String(digit));

export function saved(keys: object, body: string) {
  const lines = Object.keys(keys)
    .sort((a, b) => a.localeCompare(b))
    .map((key) => `${key}: ${keys[key]}\n`);
  return `---\n${lines.join('')}---\n\n${body}\n`;
}

export function savedAgent(digit: number, name: string, keys = {}, config?: object, root = GLOBAL): Files {
  const id = uuid(digit);
  const usual = { kind: 'agent', id, name, displayName: name, enabled: true, 'connection-type': 'internal' };
  return {
    [`${root}/agents/${id}/agent.md`]: saved(
      { ...usual, role: 'delegation-target', description: 'Helps.', ...STAMPS, ...keys },
      `You are ${name}.`,
    ),
    ...(config && { [`${root}/agents/${id}/config.json`]: { json: config } }),
  };
}

export const savedSkill = (id: string, keys = {}, root = GLOBAL): Files => ({
  [`${root}/skills/${id}/skill.md`]: saved(
    { kind: 'skill', id, name: id, description: `Does ${id}.`, source: 'local', ...STAMPS, ...keys },
    'Steps.',
  ),
});

export const savedTask = (keys = {}, root = GLOBAL): Files => ({
  [`${root}/tasks/digest/task.md`]: saved(
    { kind: 'task', id: 'digest', name: 'Digest', intervalMinutes: 60, enabled: true, ...keys },
    'Sum up the day.',
  ),
});

export function savedNote(place: string, keys = {}, body = 'Text.', root = GLOBAL): Files {
  const id = place.split('/').at(-1);
  const usual = { kind: 'note', id, title: id, context: 'search-only', tags: '', ...STAMPS };
  return { [`${root}/knowledge/${place}/${id}.md`]: saved({ ...usual, ...keys }, body) };
}

export const mcpFile = (keys: object, root = GLOBAL): Files => ({ [`${root}/mcp.json`]: { json: keys } });

export const savedServers = (mcpServers: object, keys = {}, root = GLOBAL) =>
  mcpFile(
    {
      mcpToolsShortcut: 'hold-ctrl-alt',
      mcpRequireApprovalBeforeToolCall: false,
      mcpMaxIterations: 10,
      mcpUnlimitedIterations: true,
      mcpRuntimeDisabledServers: [],
      mcpDisabledTools: [],
      mcpContextTargetRatio: 0.4,
      mcpVerifyCompletionEnabled: true,
      mcpConfig: { mcpServers },
      ...keys,
    },
    root,
  );

export const savedPresets = (modelPresets: object[], keys = {}, root = GLOBAL): Files => ({
  [`${root}/models.json`]: {
    json: { sttProviderId: 'openai', ttsEnabled: true, openaiApiKey: '', groqApiKey: '', modelPresets, ...keys },
  },
});
