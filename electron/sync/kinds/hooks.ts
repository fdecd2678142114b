import { UntranslatableError } from '../../tools/formats/errors.ts';
import type { CodingTool } from '../../tools/tool.ts';
import type { SyncContext } from '../context.ts';
import type { SyncedEntry } from '../entries.ts';
import type { KindSyncer } from './kind-syncer.ts';

export function hookSyncer(_context: SyncContext, tool: CodingTool): KindSyncer<SyncedEntry<'hook'>> {
  return {
    copies: [],
    problems: [],
    targetOf() {
      throw new UntranslatableError(`Dotdeck exports no hooks to ${tool.name}.`);
    },
  };
}
