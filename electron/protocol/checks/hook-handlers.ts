// These checks look at one hook's events as they are written. No message quotes a command, since it may hold a secret.
import { HOOK_EVENTS } from '../../../shared/hooks.ts';
import { quote, type Report } from '../../base/diagnostics.ts';
import type { Fields } from '../../formats/fields.ts';
import type { JsonMember } from '../../formats/json.ts';
import { fold } from '../../formats/names.ts';
import { renameKey, suggestKey } from '../../formats/typos.ts';
import { isMap } from '../../formats/values.ts';
import { findLiteralSecrets } from '../../secrets/scanner.ts';

const SENT_EVENTS: readonly string[] = HOOK_EVENTS;
/** A slip in one of these names gets a suggestion. */
const COMMON_EVENTS = [...HOOK_EVENTS, 'SessionEnd', 'Notification', 'PermissionRequest', 'PostToolUseFailure'];
const HANDLER_KEYS = ['matcher', 'hooks', 'type', 'command', 'timeout'];
/** Antigravity reads the same file, and has these names for its tools. */
const ANTIGRAVITY_TOOLS = /\b(?:run_command|view_file|write_to_file|replace_file_content)\b/;
const CLAUDE_TOOLS = /\b(?:Bash|Read|Write|Edit)\b/;

/** The result is the well-known event that a key is, or was probably meant to be. */
export const eventMeantBy = (key: string) =>
  COMMON_EVENTS.find((event) => fold(event) === fold(key)) ?? suggestKey(key, COMMON_EVENTS);

const isNearCommand = (type: string) => fold(type) === 'command' || suggestKey(type, ['command']) !== undefined;

function checkEventName(event: JsonMember, taken: ReadonlySet<string>, report: Report): void {
  if (SENT_EVENTS.includes(event.key)) return;
  const meant = eventMeantBy(event.key);
  const unsent = `Dotdeck's agent never sends the event ${quote(event.key)}`;
  if (meant && meant !== event.key) {
    const fix = taken.has(meant) ? undefined : renameKey(event.key, meant);
    report.add('warning', 'unknown_field', `${unsent}. Did you mean "${meant}"?`, event, fix);
  } else report.add('info', 'unknown_field', `${unsent}. It is kept for the tools that do.`, event);
}

function checkMatcher(matcher: JsonMember, fields: Fields): void {
  const { typed } = matcher;
  if (typed === null || typed === '*') return;
  if (typeof typed !== 'string') return void fields.reject(matcher, 'text, such as "Edit|Write"');
  try {
    new RegExp(typed);
  } catch {
    const message = `The matcher ${quote(typed)} is not a regular expression. Write names with | between them, and .* for any text.`;
    fields.report.add('warning', 'invalid_value', message, matcher);
  }
  if (ANTIGRAVITY_TOOLS.test(typed) && !CLAUDE_TOOLS.test(typed)) {
    const message = `The matcher ${quote(typed)} has Antigravity's names for tools. Dotdeck's agent uses Claude Code's, such as Bash, Edit and Write. Add those to match in both.`;
    fields.report.add('info', 'unresolved_reference', message, matcher);
  }
}

function checkTimeout(timeout: JsonMember, fields: Fields): void {
  const { typed: seconds } = timeout;
  if (seconds === null) return;
  if (typeof seconds !== 'number' || !(seconds > 0) || !Number.isFinite(seconds))
    return void fields.reject(timeout, 'a number of seconds above 0, without quotes');
  // Half an hour and an hour are ordinary in seconds, and a round thousand is not.
  if (seconds % 1000 !== 0 && seconds <= 7200) return;
  const to = String(Math.ceil(seconds / 1000));
  const message = `A hook's "timeout" is in seconds, so ${seconds} is ${Math.round(seconds / 60)} minutes. If you meant milliseconds, write ${to}.`;
  const replace = { from: String(timeout.value), to };
  fields.report.add('warning', 'long_timeout', message, timeout, { fix: `Write ${to}`, replace });
}

/** The result lists the secrets. Only a workspace's get a warning, since only its files are shared. */
function checkSecrets({ key, typed, line, column }: JsonMember, report: Report): string[] {
  // Other tools have more keys that hold a command, such as `bash` and `windows`.
  const found = findLiteralSecrets(typeof typed === 'string' ? { command: typed } : { [key]: typed });
  if (found.length > 0 && report.layer === 'workspace') {
    const message = `${quote(key)} of this hook holds what looks like a secret, in a file that a repository shares. Write $NAME and set that variable. If the file was ever pushed, replace the secret too.`;
    report.add('warning', 'literal_secret', message, { line, column });
  }
  return found.map(({ text, start, end }) => text.slice(start, end));
}

/** An item is a handler, or a matcher with its `hooks`. The result lists its literal secrets. */
function checkItem(item: JsonMember, fields: Fields, isNested = false): string[] {
  if (!isMap(item.value)) {
    fields.fail('invalid_value', 'A handler must be an object, such as { "command": "./check" }.', item);
    return [];
  }
  const members = new Map(item.members().map((member) => [member.key, member]));
  const [matcher, hooks, type, command, timeout] = HANDLER_KEYS.map((key) => members.get(key));
  for (const member of members.values()) {
    const meant = HANDLER_KEYS.find((key) => key === fold(member.key)) ?? suggestKey(member.key, HANDLER_KEYS, 5);
    if (!meant || members.has(meant)) continue;
    const message = `${quote(member.key)} is not a known key, so it has no effect. Did you mean "${meant}"?`;
    fields.report.add('warning', 'unknown_field', message, member, renameKey(member.key, meant));
  }
  if (matcher) checkMatcher(matcher, fields);
  if (hooks && isNested) return fields.reject(hooks, 'in a matcher, and not in a handler') ?? [];
  if (hooks && !Array.isArray(hooks.value)) return fields.reject(hooks, 'a list of handlers, in [ and ]') ?? [];
  if (hooks) return hooks.members().flatMap((each) => checkItem(each, fields, true));

  if (timeout) checkTimeout(timeout, fields);
  if (type && typeof type.typed !== 'string') fields.reject(type, 'text, such as "command"');
  else if (type && type.typed !== 'command' && isNearCommand(String(type.typed))) {
    const fix = { fix: 'Write command', replace: { from: String(type.typed), to: 'command' } };
    fields.fail(
      'invalid_value',
      `No handler has the type ${quote(String(type.typed))}. Did you mean "command"?`,
      type,
      fix,
    );
  } else if (type && type.typed !== 'command') {
    const message = `Dotdeck's agent runs only handlers of the type "command". This one is kept for the tools that have ${quote(String(type.typed))}.`;
    fields.report.add('info', 'unknown_field', message, type);
  } else if (typeof command?.typed !== 'string' || !command.typed.trim())
    fields.fail('missing_field', 'This handler has no "command" as text, so its hook is not used. Add one.', item);
  return [...members.values()].flatMap((member) => checkSecrets(member, fields.report));
}

/** A handler that cannot be read fails its whole hook, so that no export takes it for removed. The result lists the secrets. */
export function checkEvents(events: readonly JsonMember[], fields: Fields): string[] {
  const names = new Set(events.map(({ key }) => key));
  const seen = new Set<string>();
  return events.flatMap((event) => {
    if (seen.has(event.key))
      fields.fail('conflicting_fields', `${quote(event.key)} stands twice in this hook. Join the two lists.`, event);
    seen.add(event.key);
    if (!Array.isArray(event.value)) return fields.reject(event, 'a list of handlers, in [ and ]') ?? [];
    checkEventName(event, names, fields.report);
    return event.members().flatMap((item) => checkItem(item, fields));
  });
}
