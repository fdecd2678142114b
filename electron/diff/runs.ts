// This file pairs what each side runs, and says what is new in it.

import { isRuleList } from '../../shared/audit-text.ts';
import { ASKS, AUDIT_KINDS, STAGES } from '../../shared/audit-words.ts';
import { unique, without } from '../base/collections.ts';
import { toPlainText } from '../formats/line-endings.ts';
import { isMap } from '../formats/values.ts';
import { maskLiteralSecrets } from '../secrets/masking.ts';
import { changedKeys, countLines, describeKeys, digestOf } from './compare-values.ts';
import { keyOf } from './entries.ts';
import { type Detail, detail, detailOn, HOWS, howOf, type Run, type ToolId, toolName } from './report.ts';
import type { Runnable } from './runnables.ts';

export type Pair = { before: Runnable; after?: Runnable } | { before?: Runnable; after: Runnable };

export const latestOf = ({ before, after }: Pair) => (after ?? before) as Runnable;

const slotOf = ({ owner, shown: { path, kind, name } }: Runnable) =>
  [owner ? keyOf(owner) : path, kind, name].join('\0');
const definitionOf = ({ definition, shown }: Runnable) => digestOf(definition, isRuleList(shown) ? 'allow' : '');

/** Several hooks can share an event. They pair by the first of these that they have in common. */
const LIKENESSES: ((runnable: Runnable) => unknown)[] = [
  definitionOf,
  ({ shown }) => shown.text,
  ({ definition, shown }) => (shown.kind === 'hook' && isMap(definition) && definition.matcher) || '',
];

export function pairRunnables(before: readonly Runnable[], after: readonly Runnable[]): Pair[] {
  const unpaired = new Set(before);
  const earlier = new Map<Runnable, Runnable>();
  for (const likeness of LIKENESSES) {
    const keyFor = (each: Runnable) => JSON.stringify([slotOf(each), likeness(each)]);
    const waiting = Map.groupBy(unpaired, keyFor);
    for (const each of after) {
      const match = earlier.has(each) ? undefined : waiting.get(keyFor(each))?.shift();
      if (match && unpaired.delete(match)) earlier.set(each, match);
    }
  }
  return [
    ...after.map((each) => ({ before: earlier.get(each), after: each })),
    ...[...unpaired].map((each) => ({ before: each })),
  ];
}

export const toolsOf = (runnable: Runnable | undefined): ToolId[] =>
  runnable?.gates.flatMap(({ tool, stage }) => (stage === 'inactive' ? [] : tool)) ?? [];

type Script = Runnable['scripts'][number];

function remarkOn(old: Script, fresh: Script): string {
  const lines =
    old.text !== undefined && fresh.text !== undefined && countLines(toPlainText(old.text), toPlainText(fresh.text));
  const mode = old.isExecutable !== fresh.isExecutable && `${fresh.isExecutable ? 'now' : 'no longer'} executable`;
  return [lines, mode].filter(Boolean).join(', ');
}

/** The details name each script that differs, but for those that `isTold` leaves to another detail. */
export function describeScripts(pairs: readonly Pair[], isTold = (_name: string) => false): Detail[] {
  const byName = ({ scripts }: Runnable) => new Map(scripts.map((each) => [each.name, each]));
  const named = pairs.flatMap(({ before, after }) => {
    if (!before || !after) return [];
    const [was, is] = [byName(before), byName(after)];
    return unique([...is.keys(), ...was.keys()]).flatMap((name) => {
      const [old, fresh] = [was.get(name), is.get(name)];
      if ((old?.hash === fresh?.hash && old?.isExecutable === fresh?.isExecutable) || isTold(name)) return [];
      // A changed command names other scripts, though no file may have come or gone.
      if (!(old && fresh) && definitionOf(before) !== definitionOf(after)) return [];
      const remark = old && fresh && remarkOn(old, fresh);
      return { how: howOf(!!old, !!fresh), name: maskLiteralSecrets(name) + (remark ? ` (${remark})` : '') };
    });
  });
  const namesOf = (how: string) => unique(named.flatMap((each) => (each.how === how ? each.name : [])));
  return HOWS.flatMap((how) => detailOn('script', how, namesOf(how)));
}

const MASKED = detail('a masked value changed');

export function describeDefinitions(before: Runnable, after: Runnable): Detail[] {
  if (definitionOf(before) === definitionOf(after)) return [];
  if (before.shown.text !== after.shown.text) return [detail('was', before.shown.text)];
  const keys = isMap(after.definition) ? describeKeys(changedKeys(before.definition, after.definition)) : [];
  if (keys.length > 0) return keys;
  return [before.text === after.text ? detail('its settings changed') : MASKED];
}

/** A tool may start to run the same thing, or stop asking about it, because of another setting. */
function describeLoosening(before: Runnable, after: Runnable): Detail[] {
  const was = toolsOf(before);
  return after.gates.flatMap(({ tool, stage, asks }) => {
    if (stage === 'inactive') return [];
    if (!was.includes(tool)) return detail(`${toolName(tool)} now runs it`);
    const old = before.gates.find((each) => each.tool === tool);
    return old && ASKS.indexOf(asks) < ASKS.indexOf(old.asks) ? detail(`${toolName(tool)} now asks less`) : [];
  });
}

const rulesIn = (text: string) => text.split(/\n|,(?![^(]*\))/).map((rule) => rule.trim());

function runOf({ before, after }: Pair): Run[] {
  if (!after) return [];
  const run = after.shown;
  const [was, is] = [toolsOf(before), toolsOf(after)];
  // What has been switched off is told among the entries.
  if (was.length > 0 && is.length === 0) return [];
  if (!before) return [{ ...run, change: 'added', details: [] }];
  const others = [...describeScripts([{ before, after }]), ...describeLoosening(before, after)];
  const changed = (details: Detail[]): Run[] => (details.length > 0 ? [{ ...run, change: 'changed', details }] : []);
  // A list of rules counts by its text, but a table may have other keys that bear on what it allows.
  if (!isRuleList(run) || (before.text === after.text && isMap(after.definition)))
    return changed([...describeDefinitions(before, after), ...others]);
  // A list that only lost a rule, or changed its order, allows nothing new.
  const added = without(rulesIn(run.text), rulesIn(before.shown.text));
  if (added.length > 0) return [{ ...run, text: added.join('\n'), change: 'added', details: others }];
  return changed(without(rulesIn(after.text), rulesIn(before.text)).length > 0 ? [MASKED, ...others] : others);
}

/** What has a caution comes first, and then what acts soonest, since a long list is cut at its end. */
export function runsOf(pairs: readonly Pair[]): Run[] {
  const kinds = Object.keys(AUDIT_KINDS);
  const ranked = pairs.flatMap((pair) =>
    runOf(pair).map((run) => ({
      run,
      isAlarming: run.kind === 'hidden-text' || run.cautions.some(({ type }) => type !== 'unpinned-package'),
      stage: Math.min(...latestOf(pair).gates.map(({ stage }) => STAGES.indexOf(stage))),
    })),
  );
  ranked.sort(
    (a, b) =>
      Number(b.isAlarming) - Number(a.isAlarming) ||
      a.stage - b.stage ||
      kinds.indexOf(a.run.kind) - kinds.indexOf(b.run.kind),
  );
  return ranked.map(({ run }) => run);
}
