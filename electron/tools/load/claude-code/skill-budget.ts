// The list of skills has a budget. Every name is kept, and a description only while there is room for it.
import { withCommas } from '../../../../shared/count.ts';
import { valueAt } from '../../formats/keys.ts';
import type { LoadedEntry } from '../loader.ts';
import type { Context } from './context.ts';
import { isOn, textOf } from './front-matter.ts';

export interface Listed {
  entry: LoadedEntry;
  /** The list has this text after the name. */
  text: string;
  /** The list has this name from the front matter in brackets, where it is not the skill's own. */
  alias?: string;
}

/** Claude Code's own skills take this many characters of the list, or the smaller number when they are switched off. */
const BUILT_IN = { all: 6317, few: 276 };
const MAX_DESCRIPTION = 1536;

export const positive = (value: unknown) => (Number(textOf(value)) > 0 ? Number(value) : undefined);

export const modelOf = (context: Context) =>
  textOf(context.variable('ANTHROPIC_MODEL').value ?? context.setting(['model'])?.value) ?? '';

/** The model's context is measured at three characters a token, or four for the older models. */
export function charactersOfContext(context: Context): number {
  const model = modelOf(context);
  const isOlder = /claude-(3|[a-z]+-4)/.test(model);
  const isSmall =
    isOn(context.variable('CLAUDE_CODE_DISABLE_1M_CONTEXT').value) || (isOlder && !model.includes('[1m]'));
  return (isSmall ? 200_000 : 1_000_000) * (isOlder ? 4 : 3);
}

function budgetOf(context: Context): number {
  const share = positive(context.setting(['skillListingBudgetFraction'])?.value) ?? 0.01;
  const byModel = Math.floor(charactersOfContext(context) * share);
  return positive(context.variable('SLASH_COMMAND_TOOL_CHAR_BUDGET').value) ?? byModel;
}

function nameOf({ entry: { id, plugin }, alias }: Listed): string {
  const prefix = plugin ? id.slice(0, id.indexOf(':') + 1) : '';
  const other = alias === undefined || alias.startsWith(prefix) ? alias : prefix + alias;
  return other === undefined || other === id ? `- ${id}` : `- ${id} (${other})`;
}

export function fitToBudget(context: Context, listed: readonly Listed[]): void {
  const budget = budgetOf(context);
  const most = positive(context.setting(['skillListingMaxDescChars'])?.value) ?? MAX_DESCRIPTION;
  const isBare =
    context.setting(['disableBundledSkills'])?.value === true ||
    isOn(context.variable('CLAUDE_CODE_DISABLE_BUNDLED_SKILLS').value);
  const usesOf = ({ entry }: Listed) =>
    positive(valueAt(context.state?.data, ['skillUsage', entry.id, 'usageCount'])) ?? 0;

  let room = budget + 1 - (isBare ? BUILT_IN.few : BUILT_IN.all);
  for (const each of listed) {
    const line = `${nameOf(each)}\n`;
    each.entry.sending = { line };
    room -= line.length;
  }
  const described = listed.filter(({ text }) => text !== '').sort((one, other) => usesOf(other) - usesOf(one));
  const limit = `about ${withCommas(budget)} characters`;
  const dropped = described.filter((each) => {
    const { entry, text } = each;
    const size = ': '.length + Math.min(text.length, most);
    if (size > room) {
      entry.reason = `Claude Code lists it by name alone, since its list of skills has room for ${limit}.`;
      entry.sending = { ...entry.sending, isCrowdedOut: true };
      return true;
    }
    room -= size;
    entry.sending = { line: `${nameOf(each)}: ${text.slice(0, most)}\n` };
    if (text.length > most) entry.reason += ` Its description is cut at ${withCommas(most)} characters.`;
    return false;
  });
  const first = dropped.find(({ entry }) => !entry.plugin) ?? dropped[0];
  if (!first) return;
  context.list.find({
    code: 'skill_undescribed',
    message: `Claude Code lists about ${dropped.length} of ${listed.length} skills and commands by name alone, so the model cannot tell when to use them. Its list has room for ${limit}. Shorten the descriptions, switch some off, or raise skillListingBudgetFraction.`,
    path: first.entry.path,
  });
}
