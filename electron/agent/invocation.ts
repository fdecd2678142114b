// A message of the form `/name args` invokes a skill, a command or a manual rule, whichever runner answers it.
import type { Invocation } from '../../shared/chat.ts';
import { parseInvocation } from '../formats/invocation.ts';
import { normalizeId } from '../formats/names.ts';
import { shellLinesOf } from '../formats/shell-lines.ts';
import { effective, type ResolvedEntryOf } from '../protocol/entry.ts';
import { maskText } from '../secrets/masking.ts';
import type { Activation } from '../trust/activation.ts';
import { rulesWith, ruleText } from './rules.ts';
import type { AgentSetup } from './setup.ts';
import { fillPlaceholders, type SkillContext } from './skill-placeholders.ts';
import { invokeSkill } from './skills.ts';

type Command = ResolvedEntryOf<'command'>;

/** No file's text holds this character, so it can keep a shell line's place while the arguments are filled in. */
const PLACE = '\0';

export function invokedCommand(text: string, { entries }: Activation): Command | undefined {
  const name = normalizeId(parseInvocation(text)?.name ?? '');
  return effective(entries, 'command').find(({ id }) => id === name);
}

const notRun = (line: string) => `[This shell line was not run: ${maskText(line)}]`;

/**
 * The shell lines are found in the file's own text, so an argument cannot add one. Each gives way to its result, in which
 * nothing is filled in.
 */
export function expandCommand(command: Command, text: string, context: SkillContext, results: string[] = []): string {
  const { body } = command.fields;
  const lines = shellLinesOf(body);
  const ends = [0, ...lines.map(({ offset, length }) => offset + length)];
  const prose = ends.map((end, index) => body.slice(end, lines[index]?.offset)).join(PLACE);
  const typed = parseInvocation(text)?.rest.replaceAll(PLACE, '') ?? '';
  return fillPlaceholders(prose, typed, command, undefined, context)
    .split(PLACE)
    .map((part, index) => (lines[index] ? part + (results[index] ?? notRun(lines[index].command)) : part))
    .join('');
}

/**
 * The model gets the result in place of the text. It is null when the text names nothing. A command's shell lines are
 * marked as not run, which stays true until `runCommandLines` has run them.
 */
export function invoke(
  text: string,
  { skills }: AgentSetup,
  activation: Activation,
  context: SkillContext,
): Invocation | null {
  const parsed = parseInvocation(text);
  const skill = invokeSkill(text, skills, context);
  if (skill || !parsed) return skill;

  const command = invokedCommand(text, activation);
  if (command) {
    const { id, source, fields } = command;
    const unrun = shellLinesOf(fields.body).length > 0 && { unrun: text };
    return { kind: 'command', label: `/${id}`, source, text: expandCommand(command, text, context), ...unrun };
  }
  const rule = rulesWith(activation, 'manual').find(({ id }) => id === normalizeId(parsed.name));
  if (!rule) return null;
  const said = [ruleText(rule), parsed.rest.trim()].filter(Boolean).join('\n\n');
  return { kind: 'rule', label: `/${rule.id}`, source: rule.source, text: said };
}
