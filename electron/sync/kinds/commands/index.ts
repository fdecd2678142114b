import path from 'node:path';
import { quote } from '../../../base/diagnostics.ts';
import { MAX_TREE_DEPTH } from '../../../base/limits.ts';
import { fold, normalizeId, valueByFoldedKey } from '../../../formats/names.ts';
import { isInside } from '../../../fs/confinement.ts';
import { isPassedOver } from '../../../protocol/discovery/markdown-tree.ts';
import {
  COMMAND_FORMATS,
  type CommandFormat,
  editCommandFile,
  editInlineCommand,
  HIDING_POLICY,
  newCommandFile,
  SETTINGS_VARIABLE,
  skillDescriptionOf,
  skillNameOf,
} from '../../../tools/formats/command-files.ts';
import {
  type CommandText,
  countsFromOne,
  fromToolText,
  type Prompt,
  toToolText,
} from '../../../tools/formats/command-text.ts';
import { LostLimitError, UntranslatableError, unlessUntranslatable } from '../../../tools/formats/errors.ts';
import { commandOfSkill, readCommands, readOwnCommand, type ToolCommand } from '../../../tools/read/commands.ts';
import { ifReadable } from '../../../tools/read/files.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import type { SyncContext } from '../../context.ts';
import { inAgentsFolder } from '../../edits.ts';
import type { SyncedEntry } from '../../entries.ts';
import type { Verdict } from '../../loading.ts';
import { isLostCopy } from '../../lost-copies.ts';
import { unsupportedKind } from '../common.ts';
import type { Copy, ExportTarget, KindSyncer } from '../kind-syncer.ts';
import { type EntryFile, entryFileSyncer, type ImportedText } from './files.ts';

type Entry = SyncedEntry<'command'>;
type File = ToolCommand & EntryFile<CommandText>;

const POLICY = 'agents/openai.yaml';

const FROM_ZERO = 'Claude Code now counts from $0, and gives $1 the second word.';
const FROM_ONE: Verdict = { state: 'partial', reason: `Its file has $1 and no $0. ${FROM_ZERO}` };

/** The key `arguments` is a list, or names with spaces between them. */
function namesIn(keys: Record<string, unknown> | undefined): string[] {
  const given = [valueByFoldedKey(keys, 'arguments')].flat();
  return given.flatMap((each) => (typeof each === 'string' ? (each.match(/[^\s,]+/g) ?? []) : []));
}

const textOf = ({ fields: { description, argumentHint, body }, extra }: Entry): CommandText & Prompt => ({
  description: description.trim(),
  argumentHint: argumentHint ?? '',
  body,
  names: namesIn(extra),
});

function carried({ carries }: CommandFormat, { description, argumentHint, body }: CommandText): CommandText {
  return {
    description: carries.includes('description') ? description : '',
    argumentHint: carries.includes('argumentHint') ? argumentHint : '',
    body,
  };
}

const isFromOne = ({ text, otherKeys }: ToolCommand, tool: CodingTool) =>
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

/** The result compares and writes the tool's own files, whatever else the tool reads. */
function ownFileSyncer(context: SyncContext, tool: CodingTool, format: CommandFormat, folder: string) {
  const { builder } = context;
  const read = readCommands(tool, format, context.files);
  const isCodex = tool.id === 'codex';
  const beside = (file: string, name: string) => path.join(path.dirname(file), name);
  const policyAt = (file: string) => ifReadable(() => builder.readText(beside(file, POLICY)));

  function asFile(command: ToolCommand): File {
    const { text, otherKeys, extras, file, isRetired } = command;
    const content = carried(format, text);
    const unread = (['description', 'argumentHint'] as const).filter((key) => text[key] !== content[key]);
    const isSkill = isCodex && !isRetired;
    const policy = isSkill && policyAt(file);
    const more = isSkill
      ? builder.list(path.dirname(file)).filter((name) => !['SKILL.md', 'agents'].includes(name))
      : [];
    if (policy && policy.replaceAll('\r', '') !== HIDING_POLICY) more.push(POLICY);
    return {
      ...command,
      content,
      extras: [...extras, ...more],
      additions: [...Object.keys(otherKeys), ...unread, ...extras, ...more],
    };
  }

  function toTool(entry: Entry): { content: CommandText; dropped: string[] } {
    const own = textOf(entry);
    const { text: body, written } = toToolText(format.dialect, own);
    const content = carried(format, { ...own, body });
    if (isCodex) content.description = skillDescriptionOf(entry.spelling, own.description);
    if (byId.get(entry.id)?.[0]?.at && SETTINGS_VARIABLE.test(body + own.description))
      throw new UntranslatableError('It holds {env:…} or {file:…}, which OpenCode would fill in within its settings.');
    const dropped = [
      ...(own.description && !content.description ? ['description'] : []),
      ...(own.argumentHint && !content.argumentHint ? ['argument-hint'] : []),
      ...Object.keys(entry.extra ?? {}).filter((key) => fold(key) !== 'arguments'),
      ...(written.size > 0 ? ['shell lines (the model is asked to run them)'] : []),
    ];
    return { content, dropped };
  }

  function fromTool(file: File, replaced?: string): ImportedText {
    const old = replaced === undefined ? undefined : readOwnCommand(replaced);
    const current = old && { ...old.text, names: namesIn(old.otherKeys) };
    const { description, argumentHint, body } = imported(file, tool, format, current);
    return {
      summary: description || (body.split('\n', 1)[0] ?? '').slice(0, 200),
      keys: {
        ...(description !== (current?.description ?? '') && { description: description || null }),
        ...(argumentHint !== (current?.argumentHint ?? '') && { 'argument-hint': argumentHint || null }),
      },
      body,
      dropped: [
        ...Object.keys(file.otherKeys),
        ...file.extras,
        ...(hasOwnVariables(file, tool) ? ['the filling in of its variables'] : []),
      ],
      note: isFromOne(file, tool) ? `It has $1 and no $0, so $1 is taken for the first word. ${FROM_ZERO}` : undefined,
    };
  }

  function saysTheSame(file: File, entry: Entry): boolean {
    const own = textOf(entry);
    const theirs = unlessUntranslatable(() => imported(file, tool, format, own));
    return (
      theirs?.body === own.body && theirs.description === own.description && theirs.argumentHint === own.argumentHint
    );
  }

  /** A skill's folder goes with its last file. */
  function remove({ file, at }: File): void {
    if (at) builder.editJson(file, [{ at, value: undefined }]);
    else if (!isCodex) builder.remove(file);
    else builder.removeAllButSecrets(path.dirname(file));
  }

  const all = read.found.map(asFile);
  const inUse = all.filter(({ isRetired }) => !isRetired);
  const byId = Map.groupBy(inUse, ({ name }) => normalizeId(name));
  const newFileFor = ({ spelling }: Entry) =>
    path.join(folder, (format.stemOf?.(spelling) ?? path.join(...spelling.split(':'))) + format.suffix);
  const syncerOf = (found: File[]) =>
    entryFileSyncer<Entry, CommandText, File>(context, {
      files: { ...read, found },
      newFileFor,
      toTool,
      fromTool,
      saysTheSame,
      remove,
      edit(text, content, _file, copy, entry) {
        if (!copy || !text) return newCommandFile(format, entry.spelling, content);
        return copy.at
          ? editInlineCommand(text, copy.at, content)
          : editCommandFile(format, text, content, copy.content);
      },
      sourceFileFor: (name) => sourceFileFor(context, name),
    });
  const syncer = syncerOf(inUse);
  // Dotdeck never wrote a file that the tool no longer reads, and never removes one.
  const retired = syncerOf(all.filter(({ isRetired }) => isRetired)).copies.map(
    (copy): Copy<Entry> => ({ ...copy, fingerprint: () => undefined, hasAdditions: undefined }),
  );

  /** Two names may lead to one file, as `git:push` and `git-push` do in Codex. The one that needs no change gets it. */
  let claims: Map<string | undefined, Entry[]> | undefined;
  function assertFree(entry: Entry, file: string): void {
    claims ??= Map.groupBy(
      context.entries
        .filter((each): each is Entry => each.kind === 'command' && each.status === 'effective' && !byId.has(each.id))
        .sort((one, other) => Number(one.id.includes(':')) - Number(other.id.includes(':'))),
      (each) => unlessUntranslatable(() => newFileFor(each).toLowerCase()),
    );
    const [first = entry] = claims.get(file.toLowerCase()) ?? [];
    const place = isCodex ? path.dirname(file) : file;
    if (first.id !== entry.id)
      throw new UntranslatableError(`${tool.name} would have the same name for the command ${quote(first.spelling)}.`);
    if (builder.exists(place) && !isLostCopy(context, { kind: 'command', id: entry.id, path: file }))
      throw new UntranslatableError(`${context.loading.shown(place)} is there already, and is not this command.`);
  }

  function targetOf(entry: Entry): ExportTarget {
    const [copy] = byId.get(entry.id) ?? [];
    const target = syncer.targetOf(entry);
    const { path: file, match } = target;
    if (match === 'absent') assertFree(entry, file);
    const lacksPolicy = isCodex && !(copy && policyAt(file));
    function write(): void {
      target.write();
      if (lacksPolicy) builder.writeText(beside(file, POLICY), HIDING_POLICY);
    }
    return {
      ...target,
      write,
      ...(match === 'same' &&
        copy &&
        isFromOne(copy, tool) && { verdict: () => context.loading.verdictOn(tool, entry, file) ?? FROM_ONE }),
      ...(match === 'same' &&
        lacksPolicy && { match: 'different', detail: `It lacks the ${POLICY} that hides it from the model.` }),
    };
  }

  return { copies: [...syncer.copies, ...retired], problems: syncer.problems, targetOf };
}

export function commandSyncer(context: SyncContext, tool: CodingTool): KindSyncer<Entry> {
  const { builder, tools, team, loading } = context;
  const [format, folder] = [COMMAND_FORMATS[tool.id], tool.paths.commands?.[0]];
  if (!format || !folder) return unsupportedKind('It reads no commands from files.');
  const own = ownFileSyncer(context, tool, format, folder);
  const leadsTo = (at: string) => ifReadable(() => builder.realPath(at)) ?? at;
  const skills = new Set(
    context.entries.flatMap(({ kind, id, status, extra }) =>
      kind === 'skill' && status === 'effective' && !commandOfSkill(extra) ? id : [],
    ),
  );

  /** Each tool's folder is here unless it is itself a link, which is then the one that reads another's files. */
  const othersFolders = Object.values(tools).flatMap((other) => {
    const folders =
      other.id === tool.id ? [] : [...(other.paths.commands ?? []), ...(other.paths.skills?.slice(0, 1) ?? [])];
    return folders
      .filter((at) => !builder.isLink(at) && !builder.isLink(path.dirname(at)))
      .map((at) => ({ other, real: leadsTo(at) }));
  });
  const ownerOf = (file: string) => {
    const at = leadsTo(file);
    return at === file ? undefined : othersFolders.find(({ real }) => isInside(at, real))?.other;
  };

  /** A skill wins in Claude Code. Codex loads neither, so a copy that is there should go. */
  function assertNoSkill({ id, spelling }: Entry, target?: ExportTarget): void {
    if (tool.id === 'codex' && skills.has(skillNameOf(spelling)))
      throw new LostLimitError('Codex takes it as a skill, and a skill has that name already. Rename one of them.');
    if (tool.id === 'claude-code' && target?.match === 'absent' && skills.has(id))
      throw new UntranslatableError('A skill has the same name, and Claude Code would run that. Rename one of them.');
  }

  let codex: KindSyncer<Entry> | undefined;
  /** Cursor offers Codex's skills after a slash, so a file of its own would be a second. */
  function throughCodex(entry: Entry): ExportTarget | undefined {
    const { codex: owner } = tools;
    const [skillFolder = ''] = owner.paths.commands ?? [];
    if (tool.id === 'codex' || !tool.paths.skills?.includes(skillFolder)) return undefined;
    codex ??= commandSyncer(context, owner);
    const syncer = codex;
    const target = ifReadable(() => unlessUntranslatable(() => syncer.targetOf(entry)));
    if (!target || !(target.match === 'same' || (team.includes('codex') && target.match !== 'native')))
      return undefined;
    const detail = `${tool.name} reads the skill that stands for it in Codex, as /${path.basename(path.dirname(target.path))}.`;
    return { ...target, match: 'elsewhere', detail, verdict: undefined };
  }

  const copies = own.copies.filter((copy) => !ownerOf(copy.path));
  const copiesById = Map.groupBy(copies, ({ id }) => id);

  function targetOf(entry: Entry): ExportTarget {
    const shared = throughCodex(entry);
    const [copy] = copiesById.get(entry.id) ?? [];
    const isRecorded = copy && context.records.has({ kind: 'command', id: entry.id, path: copy.path });
    // A file that is Dotdeck's gives way to the skill. Adopt first makes it so, if it agrees.
    if (shared && (!copy || (isRecorded && !copy.hasAdditions?.()))) return shared;
    assertNoSkill(entry);
    const target = own.targetOf(entry);
    if (shared) {
      const reason = `${tool.name} offers it twice: from ${loading.shown(target.path)}, and as Codex's skill.`;
      const isLeft = target.match === 'same' && !context.isAdopting && !copy?.hasAdditions?.();
      return { ...(isLeft ? shared : target), verdict: () => ({ state: 'partial', reason }) };
    }
    assertNoSkill(entry, target);
    const owner = ownerOf(target.path);
    if (!owner) return target;
    // Two tools that wrote one file in their own spellings would never both be in sync.
    const through = `${loading.shown(target.path)} leads through a link to a folder of ${owner.name}`;
    const isRead = COMMAND_FORMATS[owner.id]?.suffix === format?.suffix && ![tool.id, owner.id].includes('codex');
    if (isRead && (team.includes(owner.id) || target.match === 'same'))
      return { ...target, match: 'elsewhere', detail: `${through}, whose copy it gets.` };
    throw new UntranslatableError(`${through}, so nothing is written there for ${tool.name}.`);
  }

  return { copies, problems: own.problems, targetOf };
}
