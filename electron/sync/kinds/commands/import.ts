// A tool's command is brought into `.agents` here, as a new entry or as an edit of one.
import path from 'node:path';
import { quote } from '../../../base/diagnostics.ts';
import { MAX_TREE_DEPTH } from '../../../base/limits.ts';
import { editFrontMatter } from '../../../formats/front-matter-edit.ts';
import { valueByFoldedKey } from '../../../formats/names.ts';
import { isPassedOver } from '../../../protocol/discovery/markdown-tree.ts';
import { type CommandFormat, SETTINGS_VARIABLE, skillDescriptionOf } from '../../../tools/formats/command-files.ts';
import { type CommandText, countsFromOne, fromToolText, type Prompt } from '../../../tools/formats/command-text.ts';
import { UntranslatableError, unlessUntranslatable } from '../../../tools/formats/errors.ts';
import { readOwnCommand, type ToolCommand } from '../../../tools/read/commands.ts';
import { inFile } from '../../../tools/read/files.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import type { SyncContext } from '../../context.ts';
import { editText, inAgentsFolder } from '../../edits.ts';
import type { SyncedEntry } from '../../entries.ts';
import type { Importable } from '../kind-syncer.ts';

type Entry = SyncedEntry<'command'>;

export const FROM_ZERO = 'Claude Code now counts from $0, and gives $1 the second word.';

/** The key `arguments` is a list, or names with spaces between them. */
function namesIn(keys: Record<string, unknown> | undefined): string[] {
  const given = [valueByFoldedKey(keys, 'arguments')].flat();
  return given.flatMap((each) => (typeof each === 'string' ? (each.match(/[^\s,]+/g) ?? []) : []));
}

export const textOf = ({ fields: { description, argumentHint, body }, extra }: Entry): CommandText & Prompt => ({
  description: description.trim(),
  argumentHint: argumentHint ?? '',
  body,
  names: namesIn(extra),
});

export const isFromOne = ({ text, otherKeys }: ToolCommand, tool: CodingTool) =>
  tool.id === 'claude-code' &&
  countsFromOne(text.body, { isDeclared: Boolean(text.argumentHint), names: namesIn(otherKeys) });

/** A key that the tool has no place for stays as the entry has it. */
function imported(file: ToolCommand, tool: CodingTool, format: CommandFormat, current?: CommandText): CommandText {
  const { name, text, at, otherKeys } = file;
  if (!text.body) throw new UntranslatableError('It has no prompt.');
  if (at && SETTINGS_VARIABLE.test(text.body + text.description))
    throw new UntranslatableError('It holds {env:…} or {file:…}, which only OpenCode fills in.');
  const keyOf = (key: CommandFormat['carries'][number]) =>
    format.carries.includes(key) ? text[key] : current?.[key] || text[key];
  const old = current?.description ?? '';
  // A skill's description may have been cut, or made up.
  const isAsExported = tool.id === 'codex' && text.description === skillDescriptionOf(name, old);
  const argumentHint = keyOf('argumentHint');
  const names = tool.id === 'claude-code' ? namesIn(otherKeys) : [];
  return {
    description: isAsExported ? old : keyOf('description'),
    argumentHint,
    body: fromToolText(format.dialect, { body: text.body, argumentHint, names }, current),
  };
}

/** One tool alone fills these in, and they stay text in every other. */
function hasOwnVariables({ text: { body, argumentHint }, isRetired }: ToolCommand, { id }: CodingTool): boolean {
  if (isRetired) return /[A-Z]=/.test(argumentHint) && /\$(?!ARGUMENTS)[A-Z]/.test(body);
  return id === 'vscode' && /\$\{(?:input:|selection|selectedText|file|workspaceFolder)/.test(body);
}

function sourceFileFor(context: SyncContext, name: string): string {
  const parts = name.split(':');
  const isUnfit = (part: string) =>
    isPassedOver(part) || /^\s|\s$|^$|[/\\\p{Cc}]/u.test(part) || Buffer.byteLength(part) > 240;
  if (parts.some(isUnfit) || parts.length > MAX_TREE_DEPTH + 1)
    throw new UntranslatableError(`${quote(name)} cannot name a file that Dotdeck reads in commands/. Rename it.`);
  return `${path.join(inAgentsFolder(context, 'commands'), ...parts)}.md`;
}

/** The file says what the entry does, although an export might spell it in another way or refuse it. */
export function importsAs(file: ToolCommand, tool: CodingTool, format: CommandFormat, entry: Entry): boolean {
  const own = textOf(entry);
  const theirs = unlessUntranslatable(() => imported(file, tool, format, own));
  return (
    theirs?.body === own.body && theirs.description === own.description && theirs.argumentHint === own.argumentHint
  );
}

export function importableCommand(
  context: SyncContext,
  tool: CodingTool,
  format: CommandFormat,
  copy: ToolCommand,
): Omit<Importable<Entry>, 'isSameAs'> {
  const fresh = imported(copy, tool, format);
  // A name that `.agents` cannot take is refused here, before anything is in the plan.
  sourceFileFor(context, copy.name);

  /** The entry's file may hold more than the tool could carry, so only the keys that changed are written. */
  function applyTo(text: string): string {
    const old = text ? readOwnCommand(text) : undefined;
    const current = old && { ...old.text, names: namesIn(old.otherKeys) };
    const { description, argumentHint, body } = current ? imported(copy, tool, format, current) : fresh;
    const keys = {
      ...(description !== (current?.description ?? '') && { description: description || null }),
      ...(argumentHint !== (current?.argumentHint ?? '') && { 'argument-hint': argumentHint || null }),
    };
    return editFrontMatter(text, keys, body);
  }

  return {
    summary: fresh.description || (fresh.body.split('\n', 1)[0] ?? '').slice(0, 200),
    dropped: [
      ...Object.keys(copy.otherKeys),
      ...copy.extras,
      ...(hasOwnVariables(copy, tool) ? ['the filling in of its variables'] : []),
    ],
    applyTo,
    write(name, replaced) {
      const { builder } = context;
      const target = replaced?.source.path ?? sourceFileFor(context, name);
      editText(context, target, (text) => inFile(target, () => applyTo(text)));
      builder.keepAsPrivateAs(target, copy.file);
      if (isFromOne(copy, tool))
        builder.notes.push(`${copy.file}: It has $1 and no $0, so $1 is taken for the first word. ${FROM_ZERO}`);
    },
  };
}
