import { Report } from '../../base/diagnostics.ts';
import { readHandlers, toEventMap } from '../../formats/hooks.ts';
import { parseJson } from '../../formats/json.ts';
import { isMap } from '../../formats/values.ts';
import { maskText } from '../../secrets/masking.ts';
import { jsonFile } from '../discovery/reader-helpers.ts';
import type { EntryFile, ParseResult } from '../entry.ts';
import { readKeyedEntry } from '../readers/keyed-entry.ts';
import type { KindModule } from './kind-module.ts';

/** Each key at the top names a hook, and holds its handlers by event. */
export function readHooksFile(file: EntryFile, text: string): ParseResult {
  const report = new Report(file);
  const groups = report.attempt(() => parseJson(text))?.members() ?? [];
  const entries = groups
    .filter(({ value }) => isMap(value))
    .map(({ key, line, column, typed, members }) =>
      readKeyedEntry('hook', file, { spelling: key, line, column, fields: members() }, report, () => ({
        fields: { handlers: readHandlers(typed).map(({ handler }) => handler) },
      })),
    );
  return { entries, diagnostics: report.diagnostics };
}

export const hook: KindModule<'hook'> = {
  readFile: jsonFile(readHooksFile),
  fromForm: ({ event = '', matcher = null, command = null, timeout }) =>
    toEventMap([{ event, matcher, type: 'command', command, timeout: timeout ? Number(timeout) : null }]),
  containerIn: (root) => root ?? [],
  mask: ({ handlers }) => ({
    handlers: handlers.map((handler) => ({ ...handler, command: handler.command && maskText(handler.command) })),
  }),
  // The shell expands a hook's variables.
  expandableTexts: () => [],
};
