import { DotdeckError } from '../../shared/errors.ts';
import type { TaskDefinition } from '../../shared/tasks.ts';
import { taskReader } from '../protocol/kinds/task.ts';
import { readMarkdownEntry } from '../protocol/readers/markdown-entry.ts';
import { definitionOf } from './sighting.ts';

/** Holds a schedule of the user's own to the very rules of a task file, by reading it as one. */
export function checkDefinition({ prompt, ...keys }: TaskDefinition): TaskDefinition {
  const refuse = (message: string) => new DotdeckError('invalid_value', message);
  if (!keys.name.trim() || !prompt.trim()) throw refuse('A schedule needs a name and a prompt.');
  const file = { layer: 'global', path: '', realPath: '', revision: '', strength: 0, fallbackId: 'own' } as const;
  const {
    entries: [entry],
    diagnostics,
  } = readMarkdownEntry(taskReader, file, `---\n${JSON.stringify(keys)}\n---\n${prompt}`);
  if (entry?.kind !== 'task' || entry.state === 'invalid')
    throw refuse(diagnostics.map(({ message }) => message).join(' '));
  return definitionOf(entry);
}
