// A skill may name MCP servers that it needs, in `agents/openai.yaml`. Codex adds them to the user's own config.
import path from 'node:path';
import { toPlainText } from '../../../formats/line-endings.ts';
import { compact } from '../../formats/keys.ts';
import { findSkills } from '../../load/codex/skill-folders.ts';
import { YamlDocument } from '../../load/codex/yaml.ts';
import type { SettingsFile } from '../../load/documents.ts';
import { onlyIf, type Place } from '../item.ts';
import type { Search } from '../search.ts';
import { addServers } from '../servers.ts';
import { nameOfSkill, whileInUse } from '../skills.ts';
import { SKILL_SERVER } from './gates.ts';

/** The data is a list of maps from a name to its server. Most files only say how the skill looks, and so have none. */
function asNeededServers(saved: string): SettingsFile & { data: object[] } {
  const lines = /dependencies|\\/.test(saved) ? toPlainText(saved).split('\n') : [];
  const yaml = new YamlDocument(lines);
  const tools = yaml.field(yaml.field(yaml.root, 'dependencies', 'It'), 'tools', 'Its "dependencies"');
  const data = (tools?.kind === 'sequence' ? tools.items : []).flatMap((tool) => {
    const [name = '', command, url] = ['value', 'command', 'url'].map((key) => yaml.text(tool, key, 'Each tool'));
    return command || url ? [{ [name]: compact({ command, url }) }] : [];
  });
  const lineOf = (name = '') => lines.findIndex((line) => line.includes('value') && line.includes(name)) + 1 || 1;
  return { data, lineOf };
}

export function addNeededServers(search: Search, place: Place, skill: string): void {
  const inUse = onlyIf(place, whileInUse(`$${nameOfSkill(skill)}`));
  const file = search.parse(inUse, path.join(path.dirname(skill), 'agents', 'openai.yaml'), asNeededServers);
  for (const data of file?.value.data ?? [])
    addServers(search, file && { ...inUse, path: file.path, lineOf: file.value.lineOf, data }, [], () => ({
      what: 'Adds an MCP server to your own settings, and starts it',
      timing: { stage: 'invoked', when: 'if you have no such server' },
      gate: SKILL_SERVER,
    }));
}

export function addSkillsIn(search: Search, place: Place, folder: string): void {
  const { skills, unopened } = findSkills(search.files, { folder, scope: 'project' });
  // The walk makes an item of a link that leads out of the repository.
  for (const link of unopened) search.walk(place, link);
  for (const skill of skills) addNeededServers(search, place, skill);
}
