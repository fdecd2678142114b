// This file decides which of several skills and commands gets a name.
import { isInUse } from '../../../../shared/loading.ts';
import { relativeName } from '../folders.ts';
import type { Context } from './context.ts';
import type { Listed } from './skill-budget.ts';

export interface SkillFile {
  kind: 'skill' | 'command';
  id: string;
  path: string;
  plugin?: string;
  /** This file's setting gave the path. */
  namedIn?: string;
  /** A plugin's manifest may describe a command. */
  description?: string;
  /** The skill serves this folder below the start folder. */
  below?: string;
}

export interface Found extends Listed {
  file: SkillFile;
  /** The skill takes no further part in the contest for its name. */
  isSettled?: boolean;
}

/** These are the names of Claude Code's own commands and skills that were tried. It has more. */
const BUILT_IN = new Set(
  `batch claude-api clear code-review compact config context dataviz debug deep-research doctor fewer-permission-prompts
  help init keybindings-help loop model plan plugin-authoring review run security-review simplify update-config verify
  workflow-authoring`.split(/\s+/),
);

export const isBuiltIn = (name: string) => BUILT_IN.has(name);

/** Outside Git, a skill from above the trusted folder gives its name up to any that has it in its front matter. */
function yieldToTrusted(context: Context, found: readonly Found[]): void {
  if (context.start.gitRoot !== null) return;
  const above = new Set(found.filter(({ file }) => !file.plugin && context.isAboveTrust(file.path)));
  const isAbove = (each: Found) => above.has(each);
  const claims = Map.groupBy(
    found.filter((each) => !each.file.plugin && !isAbove(each) && each.alias !== each.file.id),
    ({ alias }) => alias,
  );
  for (const [id, rivals] of Map.groupBy(found, ({ file }) => file.id)) {
    const claim = claims.get(id)?.find(({ file, entry }) => !file.below && !entry.globs);
    const later = claims.get(id)?.[0];
    const [first] = rivals;
    if (claim) {
      const verdict = context.shadowedBy(claim.file.path, 'it has this name in its front matter, and is trusted');
      for (const { entry } of rivals.filter(isAbove)) Object.assign(entry, verdict);
    } else if (later && first && isAbove(first)) {
      const heir = rivals.find((each) => !isAbove(each) && each.entry.state === 'loaded');
      if (!heir) continue;
      const reason = `Claude Code lists it once ${context.shown(later.file.path)} arrives and displaces ${context.shown(first.file.path)}.`;
      const when = { globs: later.entry.globs ?? ['**'], globsFrom: later.file.below ?? context.start.cwd };
      Object.assign(heir.entry, { state: 'on-demand', reason, related: [first.file.path] }, when);
      heir.isSettled = true;
    }
  }
}

function whyStronger(winner: SkillFile, loser: SkillFile): string {
  if (winner.plugin) return 'it has the same name, and is found first';
  if (winner.kind !== loser.kind) return 'a skill beats a command of the same name';
  return `of two ${winner.kind}s of one name, yours beats the project's, and the nearer beats the farther`;
}

/** The model and the user each get the first of a name that is open to them, so a hidden skill hides no listed one. */
export function settleNames(context: Context, found: readonly Found[]): void {
  const isOpen = ({ entry, isSettled }: Found) => isInUse(entry.state) && !isSettled;
  yieldToTrusted(context, found.filter(isOpen));
  const usable = found.filter(isOpen);
  // A plugin's skill also answers to the bare name in its front matter, which a skill that comes later cannot then have.
  const aliased = new Map(usable.flatMap(({ file, alias }) => (file.plugin && alias ? [[alias, file.path]] : [])));
  for (const [id, rivals] of Map.groupBy(usable, ({ file }) => file.id)) {
    const holder = aliased.get(id);
    if (rivals.length === 1 && !holder) continue;
    const atStart = rivals.filter(({ file, entry }) => !file.below && !entry.globs);
    // Of several that wait for a path, the weakest is the one that stays.
    const waiting = atStart.length > 0 ? undefined : rivals.findLast(({ entry }) => entry.globs);
    const listed = atStart.find(({ entry }) => entry.state === 'loaded');
    const winner = listed ?? atStart[0] ?? waiting;
    for (const rival of rivals) {
      const { file, entry } = rival;
      if (file.below) entry.id = `${relativeName(file.below, context.start.cwd)}:${id}`;
      else if (holder && entry.globs) Object.assign(entry, context.shadowedBy(holder, 'it has the same name'));
      else if (winner && rival !== winner && rival !== atStart[0]) {
        const why = entry.globs ? 'it has the same name' : whyStronger(winner.file, file);
        Object.assign(entry, context.shadowedBy(winner.file.path, why));
      }
    }
    if (listed && atStart[0] && atStart[0] !== listed) {
      listed.entry.reason += ` But /${id} runs ${context.shown(atStart[0].file.path)}.`;
      listed.entry.related = [atStart[0].file.path];
    }
  }
}
