import { UntranslatableError } from '../../tools/formats/errors.ts';
import type { CodingTool } from '../../tools/tool.ts';
import type { SyncContext } from '../context.ts';
import type { SyncedEntry } from '../entries.ts';
import type { KindSyncer } from './kind-syncer.ts';

export function ruleSyncer(_context: SyncContext, tool: CodingTool): KindSyncer<SyncedEntry<'rule'>> {
  return {
    copies: [],
    problems: [],
    targetOf() {
      throw new UntranslatableError(`Dotdeck exports no rules to ${tool.name}.`);
    },
  };
}
