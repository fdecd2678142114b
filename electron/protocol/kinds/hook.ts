import { DotdeckError } from '../../../shared/errors.ts';
import { UNNAMED_HOOK } from '../../../shared/hooks.ts';
import type { FieldsOf } from '../../../shared/manifest.ts';
import { quote, Report } from '../../base/diagnostics.ts';
import { MAX_HOOKS_FILE_BYTES } from '../../base/limits.ts';
import { readHandlers, toEventMap } from '../../formats/hooks.ts';
import { type JsonMember, parseJson } from '../../formats/json.ts';
import { fold } from '../../formats/names.ts';
import { isMap } from '../../formats/values.ts';
import { copyMasker, maskParameters, maskText } from '../../secrets/masking.ts';
import { secretsInSettings } from '../../secrets/scanner.ts';
import { checkEvents, eventMeantBy } from '../checks/hook-handlers.ts';
import { jsonFile } from '../discovery/reader-helpers.ts';
import type { EntryFile, ParsedEntry, ParseResult } from '../entry.ts';
import { withSeverityOf } from '../leniency.ts';
import { readKeyedEntry } from '../readers/keyed-entry.ts';
import type { FormValues, KindModule } from './kind-module.ts';

const SHAPE = '{ "my-hook": { "PreToolUse": [{ "command": "./check" }] } }';

const isSwitch = ({ key }: JsonMember) => ['enabled', 'disabled'].includes(fold(key));
const isEvent = ({ key, value }: JsonMember) =>
  Array.isArray(value) ? value.length === 0 || value.some(isMap) || !!eventMeantBy(key) : !!eventMeantBy(key);

/** Cursor and Copilot number their format, and start their events in lower case. */
const isCursorShaped = ({ key }: JsonMember, events: readonly JsonMember[], hasVersion: boolean) =>
  hasVersion && key === UNNAMED_HOOK && events.length > 0 && events.every((event) => /^[a-z]/.test(event.key));

function readGroup(file: EntryFile, group: JsonMember, hasVersion: boolean, report: Report): ParsedEntry[] {
  const { key: spelling, line, column } = group;
  const members = isMap(group.value) ? group.members() : undefined;
  const events = members?.filter(isEvent) ?? [];
  const others = members?.filter((each) => !isSwitch(each) && !isEvent(each) && each.key !== 'description') ?? [];
  const handlers = readHandlers(group.typed).map(({ handler }) => handler);
  let literalSecrets: string[] = [];
  const item = { spelling, line, column, fields: members?.filter(isSwitch) ?? null };
  const entry = readKeyedEntry('hook', file, item, report, (fields) => {
    if (isCursorShaped(group, events, hasVersion)) {
      const message = `This file has the shape of Cursor's or Copilot's hooks, so they are not used. Here a hook has Claude Code's events: ${SHAPE}.`;
      fields.fail('invalid_value', message);
      return { fields: { handlers: [] } };
    }
    literalSecrets = checkEvents(events, fields);
    if (events.length === 0 && others.length > 0)
      fields.fail('invalid_value', `${quote(spelling)} names no event, so it is not used. A hook looks like ${SHAPE}.`);
    for (const other of fields.failed || events.length === 0 ? [] : others) {
      const message = `${quote(other.key)} of hook ${quote(spelling)} is no event with a list of handlers, so it has no effect.`;
      report.add('warning', 'unknown_field', message, other);
    }
    return { fields: { handlers } };
  });
  if (entry.state !== 'usable' || handlers.length > 0) return [{ ...entry, literalSecrets }];
  report.add('info', 'nothing_loaded', `${quote(spelling)} has no handlers, so it does nothing.`, group);
  return [];
}

/** Each key at the top names a hook, and holds its handlers by event. */
export function readHooksFile(file: EntryFile, text: string): ParseResult {
  const report = new Report(file);
  const isTooLarge = Buffer.byteLength(text) > MAX_HOOKS_FILE_BYTES;
  if (isTooLarge)
    report.add(
      'warning',
      'limit_exceeded',
      'This file is larger than 256 KiB, so no hook is read from it. Move long commands into scripts.',
    );
  const root = isTooLarge ? undefined : report.attempt(() => parseJson(text));
  if (root && !isMap(root.value))
    report.add('warning', 'nothing_loaded', `This file gives no hooks. It must hold one object: ${SHAPE}.`, root);
  const members = root && isMap(root.value) ? root.members() : [];
  const hasVersion = members.some(({ key }) => key === 'version');
  const entries = members.flatMap((member) => {
    if (typeof member.value !== 'object' || member.value === null) {
      const message = `Each key at the top of this file names a hook, and ${quote(member.key)} is none. Dotdeck ignores it, but Antigravity may refuse the file. Remove it.`;
      report.add('warning', 'unknown_field', message, member);
    } else if (Array.isArray(member.value) && eventMeantBy(member.key)) {
      const message = `The event ${quote(member.key)} is in no hook, so it is not used. Put it under a name: ${SHAPE}.`;
      report.add('warning', 'nothing_loaded', message, member);
    } else return readGroup(file, member, hasVersion, report);
    return [];
  });
  return { entries, diagnostics: withSeverityOf('hook', report.diagnostics) };
}

function fromForm({ event = '', matcher, command, timeout }: FormValues): object {
  if (timeout && !/^[1-9]\d{0,5}$/.test(timeout))
    throw new DotdeckError('invalid_value', 'The time limit must be a whole number of seconds, such as 30.');
  const handler = { event, matcher: matcher ?? null, type: 'command', command: command ?? null };
  return toEventMap([{ ...handler, timeout: timeout ? Number(timeout) : null }]);
}

function mask({ handlers }: FieldsOf<'hook'>): FieldsOf<'hook'> {
  const secrets = handlers.flatMap(({ command, extra }) => secretsInSettings({ ...extra, command }));
  const masked = handlers.map(({ command, extra, ...handler }) => ({
    ...handler,
    command: command && maskText(command),
    ...(extra && { extra: maskParameters(extra) }),
  }));
  return { handlers: copyMasker(secrets)(masked) };
}

export const hook: KindModule<'hook'> = {
  readFile: jsonFile(readHooksFile),
  fromForm,
  containerIn: (root) => root ?? [],
  mask,
  // The shell expands a hook's variables.
  expandableTexts: () => [],
};
