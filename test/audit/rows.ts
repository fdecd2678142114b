// These helpers serve the tables of the editors' and Copilot CLI's finders.
import { acceptAll, auditWorld, itemsFor } from '../support/audit.ts';
import { scratchWorld } from '../support/scratch.ts';
import type { Files } from '../support/world.ts';

/** A case has its name, its files, and the rows that they should give. */
export type Case = [string, Files, string[]];

export const inRepository = (files: Files) => scratchWorld({ 'ws/.git/HEAD': 'ref: refs/heads/main\n', ...files });

/** A row has an item's kind, place, stage, what this tool asks, and its text. */
export async function rowsFor(tool: string, files: Files, options: Parameters<typeof itemsFor>[2] = {}) {
  const items = await itemsFor(tool, inRepository(files), options);
  return items
    .map(({ kind, path, line, stage, gates, text }) => {
      const asks = gates.find((gate) => gate.tool === tool)?.asks;
      return `${kind} ${path.replace(/^ws\//, '')}:${line} ${stage} ${asks}: ${text}`;
    })
    .sort();
}

/** The result names the items that come back once these scripts are edited. */
export async function changedBy(files: Files, scripts: string[]) {
  const withText = (text: string) => Object.fromEntries(scripts.map((name) => [name, text]));
  const world = inRepository({ ...files, ...withText('echo one\n') });
  await acceptAll(world);
  world.write(withText('echo two\n'));
  const { items } = await auditWorld(world);
  return items.flatMap(({ state, name }) => (state === 'changed' ? name : [])).sort();
}

export const line = (value: unknown) => JSON.stringify(value);
export const flatHook = (event: string, command: string) => line({ version: 1, hooks: { [event]: [{ command }] } });
export const claudeHook = (event: string, command: string) =>
  line({ hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] } });
export const server = (key: string, command: string) => line({ [key]: { docs: { command } } });
export const onOpening = (task: object) => ({ ...task, runOptions: { runOn: 'folderOpen' } });

/** Each value stands in turn under each of the keys, in each of the files. */
export function oddlyTyped(names: string[], keys: string[]): Files[] {
  const values = [null, 7, 'text', [null, [7], { command: {} }], { a: null, b: [{}], source: 7, command: [{}] }];
  const filesOf = (data: unknown) => Object.fromEntries(names.map((name) => [name, line(data)]));
  return values.flatMap((value) => [filesOf(value), filesOf(Object.fromEntries(keys.map((key) => [key, value])))]);
}
