// This file lists what one side can make a tool run: the audit's items, and the like in Dotdeck's own `.agents`.
import path from 'node:path';
import { mainGatesOf } from '../../shared/audit-text.ts';
import type { Asks, AuditKind, Stage } from '../../shared/audit-words.ts';
import { isJsonKind } from '../../shared/kinds.ts';
import { isInUse, LOADING_TOOL_IDS, type LoadState } from '../../shared/loading.ts';
import { describeSchedule } from '../../shared/schedule.ts';
import { memoize } from '../base/collections.ts';
import { shellLinesOf } from '../formats/shell-lines.ts';
import { isMap } from '../formats/values.ts';
import type { ResolvedEntry } from '../protocol/entry.ts';
import { presetInputs, serverInputs, taskInputs } from '../protocol/fingerprint.ts';
import { maskServer } from '../protocol/kinds/mcp-server.ts';
import { maskModel } from '../protocol/kinds/model-preset.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { secretsInSettings } from '../secrets/scanner.ts';
import { timingOfHook } from '../tools/audit/hook-events.ts';
import { describeHook } from '../tools/audit/hooks.ts';
import { AT_START, type Description, type FoundItem, ifStartedIn } from '../tools/audit/item.ts';
import { describeServer } from '../tools/audit/servers.ts';
import { ON_INVOKING, whileInUse } from '../tools/audit/skills.ts';
import { keyLines } from '../tools/audit/texts.ts';
import { compact } from '../tools/formats/keys.ts';
import { HOOK_SWITCHES } from '../tools/launches/hooks.ts';
import { relativeName } from '../tools/load/folders.ts';
import { viewOf } from '../trust/audit/audit.ts';
import { Cautions } from '../trust/audit/cautions/cautions.ts';
import type { Item } from '../trust/audit/items.ts';
import { maskFor } from '../trust/audit/parts.ts';
import { type CoveredScript, CoveredScripts } from '../trust/audit/scripts/covered-scripts.ts';
import { secretsOfItem } from '../trust/audit/secret-mask.ts';
import { seenThrough } from '../trust/file-hashes.ts';
import { presetRules } from '../trust/kinds/model-preset.ts';
import { isExecutable } from './compare-files.ts';
import { type EntryName, keyOf, nameOfOwn, type SideEntries } from './entries.ts';
import type { ChangeKind, Run, ToolId } from './report.ts';
import type { Side } from './sides.ts';

export interface Runnable {
  /** It is part of this entry. Another tool's hook is an entry by itself. */
  owner: EntryName | undefined;
  /** The text, the definition and the scripts are as written, so they are compared and never shown. */
  text: string;
  definition: unknown;
  scripts: readonly (CoveredScript & { isExecutable: boolean })[];
  /** The stage is `inactive` for a tool that would not run it as things are. */
  gates: { tool: ToolId; stage: Stage; asks: Asks }[];
  shown: Omit<Run, 'change' | 'details'>;
}

/** Any other item stands in a settings file, unless its file is an entry already. */
const OWNER_KINDS: Partial<Record<AuditKind, ChangeKind>> = { plugin: 'plugin', 'custom-tool': 'plugin' };

const withModes = (scripts: readonly CoveredScript[], side: Side) =>
  scripts.map((script) => ({ ...script, isExecutable: !!script.realPath && isExecutable(side, script.realPath) }));

function ofAudit(item: Item, side: Side, secrets: readonly string[]): Runnable {
  const { first, scripts } = item;
  const view = viewOf(item, maskFor(item, String, secrets));
  const { kind, name, line, what, when, text, cautions, gates, path: file } = view;
  const id = relativeName(file, side.inspection.examined.root);
  const owner: EntryName =
    kind === 'mcp-server'
      ? { kind, id: first.name, file, isInner: true }
      : { kind: OWNER_KINDS[kind] ?? 'settings', id, file, isInner: false };
  return {
    owner: kind === 'hook' ? undefined : owner,
    text: first.text,
    definition: first.definition,
    scripts: withModes(scripts, side),
    gates,
    shown: {
      kind,
      name,
      path: id,
      line,
      what,
      when,
      text,
      gates: mainGatesOf(view).map(({ tool, asks }) => ({ tool, asks })),
      cautions,
    },
  };
}

const ASKS_FIRST = { asks: 'yes', reason: 'Dotdeck asks for an approval.' } as const;

type OwnDescription = Omit<Description, 'line' | 'gate'>;

function describeOwn(entry: ResolvedEntry, redirecting: ReadonlySet<string>): OwnDescription[] {
  const name = entry.spelling;
  switch (entry.kind) {
    case 'mcp-server': {
      const definition = compact(serverInputs(entry.fields));
      const { text } = describeServer(compact(serverInputs(maskServer(entry.fields))));
      return [{ kind: 'mcp-server', name, ...describeServer(definition), text, definition, timing: AT_START }];
    }
    case 'hook':
      return entry.fields.handlers.map(({ event, matcher, type, command, timeout, extra }) => {
        const handler = compact({ ...extra, command, timeout });
        const timing = timingOfHook(event, matcher ?? undefined);
        const definition = compact({ matcher, type, ...handler });
        return { kind: 'hook', name: event, ...describeHook({ type, handler }), definition, timing };
      });
    case 'command':
      return shellLinesOf(entry.fields.body).map(({ command }) => ({
        kind: 'shell-line',
        name,
        what: 'Runs a command',
        text: command,
        definition: command,
        commands: [{ run: command }],
        timing: ON_INVOKING,
        condition: whileInUse(`/${name}`),
      }));
    case 'task': {
      const { prompt, runOnStartup, timezone } = entry.fields;
      const when = `${describeSchedule(entry.fields)}${runOnStartup ? ', and at start-up' : ''}`;
      const definition = { ...taskInputs(entry.fields), timezone };
      const what = 'Gives the agent this prompt, unattended:';
      return [{ kind: 'task', name, what, text: prompt, definition, timing: { stage: 'opening', when } }];
    }
    case 'model-preset': {
      if (!redirecting.has(entry.key)) return [];
      const text = keyLines(compact(presetInputs(maskModel(entry.fields)))).join('\n');
      const timing = { stage: 'invoked', when: `once the preset ${name} is chosen` } as const;
      return [
        {
          kind: 'endpoint',
          name,
          what: 'Sends the prompts here',
          text,
          definition: presetInputs(entry.fields),
          timing,
        },
      ];
    }
    default:
      return [];
  }
}

/** The audit's search finds their scripts and cautions, and its mask hides their secrets. */
function ofDotdeck(side: Side, resolutions: readonly Resolution[], secrets: readonly string[]): Runnable[] {
  const { inspection } = side;
  const { root, home, start } = inspection.examined;
  const scope = { root, home, isGlobal: false };
  const [covered, cautions] = [new CoveredScripts(scope), new Cautions(scope)];
  return resolutions.flatMap((resolution) => {
    const folder = resolution.config.workspace ?? root;
    const nested = folder === start ? [] : [ifStartedIn(relativeName(folder, root))];
    const redirecting = new Set(presetRules.findApprovable(resolution).map(({ entry }) => entry.key));
    const effective = resolution.entries.filter(({ status }) => status === 'effective');
    return effective.flatMap((entry) =>
      describeOwn(entry, redirecting).map((description): Runnable => {
        const { kind, name, what, text, definition, timing, condition } = description;
        const owner = nameOfOwn(entry, inspection);
        const written = kind === 'shell-line' ? (inspection.files.read(owner.file).value ?? '') : '';
        const above = written.slice(0, Math.max(written.indexOf(text.split('\n')[0] ?? ''), 0));
        const line = above ? above.split('\n').length : (entry.source.line ?? 1);
        // The search takes no notice of the tool, and Dotdeck's hooks and shell lines are written as Claude Code's.
        const source = { tool: 'claude-code', path: owner.file, folder, conditions: [] } as const;
        const first: FoundItem = { ...description, source, line, gate: ASKS_FIRST };
        const scripts = covered.of([first]);
        const mask = maskFor({ first, scripts }, String, secrets);
        const when = [timing, condition ?? [], nested].flat().map((each) => each.when);
        return {
          owner,
          text,
          definition,
          scripts: withModes(scripts, side),
          gates: [{ tool: 'dotdeck', stage: timing.stage, asks: ASKS_FIRST.asks }],
          shown: {
            kind,
            name: mask(name),
            path: relativeName(owner.file, root),
            line,
            what,
            when: mask(when.join(', ')),
            text: mask(text),
            gates: [{ tool: 'dotdeck', asks: ASKS_FIRST.asks }],
            cautions: cautions.of(first, scripts).map((each) => ({ ...each, message: mask(each.message) })),
          },
        };
      }),
    );
  });
}

/** These values are known for secrets by their names, and may stand again in another item or on the other side. */
export function secretsOf({ audit }: Side, resolutions: readonly Resolution[]): string[] {
  const own = resolutions.flatMap(({ entries }) => entries).filter(({ kind }) => isJsonKind(kind));
  return [
    ...audit.items.flatMap(({ first }) => secretsOfItem(first)),
    ...own.flatMap(({ fields }) => secretsInSettings(fields)),
  ];
}

export function runnablesOf(side: Side, resolutions: readonly Resolution[], secrets: readonly string[]): Runnable[] {
  return [
    ...side.audit.items.map((item) => ofAudit(item, side, secrets)),
    ...seenThrough(side.overlay, () => ofDotdeck(side, resolutions, secrets)),
  ];
}

const SWITCHED_OFF: (LoadState | undefined)[] = ['disabled', 'rejected', 'shadowed'];

/** The audit lists what a tool could be made to run. The loaders know what another setting keeps it from running. */
export function withSwitches(runnables: readonly Runnable[], { inspection }: Side, entries: SideEntries): Runnable[] {
  const { files, start, tools, examined } = inspection;
  const switchOf = memoize((name: string) => {
    const tool = LOADING_TOOL_IDS.find((each) => each === name);
    const used = tool ? tools[tool].entries.filter(({ state }) => isInUse(state)) : [];
    return { isOn: tool && HOOK_SWITCHES[tool]?.({ files, start, entries: used }) };
  });
  return runnables.map((runnable) => {
    const { owner, shown, definition, gates } = runnable;
    const file = path.join(examined.root, shown.path);
    const uses = entries.get(owner ? keyOf(owner) : file)?.uses;
    const hook = !owner && isMap(definition) && { event: shown.name, type: 'command', handler: definition, at: [] };
    function isOff(tool: ToolId): boolean {
      const state = uses?.get(tool)?.state;
      if (SWITCHED_OFF.includes(state)) return true;
      // A switch says nothing of a file that the tool reads only when it starts elsewhere.
      return !!hook && !!state && isInUse(state) && switchOf(tool).isOn?.(hook, file) === false;
    }
    return { ...runnable, gates: gates.map((gate) => (isOff(gate.tool) ? { ...gate, stage: 'inactive' } : gate)) };
  });
}
