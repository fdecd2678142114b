// This file lists what one side can make a tool run: the audit's items, and the like in Dotdeck's own `.agents`.
import type { AuditItem } from '../../shared/audit.ts';
import { mainGatesOf } from '../../shared/audit-text.ts';
import type { Asks, AuditKind, Stage } from '../../shared/audit-words.ts';
import { describeSchedule } from '../../shared/schedule.ts';
import { shellLinesOf } from '../formats/shell-lines.ts';
import type { ResolvedEntry } from '../protocol/entry.ts';
import { presetInputs, serverInputs, taskInputs } from '../protocol/fingerprint.ts';
import { maskServer } from '../protocol/kinds/mcp-server.ts';
import { maskModel } from '../protocol/kinds/model-preset.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { timingOfHook } from '../tools/audit/hook-events.ts';
import { describeHook } from '../tools/audit/hooks.ts';
import { AT_START, type Description, type FoundItem, ifStartedIn } from '../tools/audit/item.ts';
import { describeServer } from '../tools/audit/servers.ts';
import { ON_INVOKING, whileInUse } from '../tools/audit/skills.ts';
import { keyLines } from '../tools/audit/texts.ts';
import { compact } from '../tools/formats/keys.ts';
import { relativeName } from '../tools/load/folders.ts';
import { Cautions } from '../trust/audit/cautions/cautions.ts';
import type { Item } from '../trust/audit/items.ts';
import { maskFor } from '../trust/audit/parts.ts';
import { type CoveredScript, CoveredScripts } from '../trust/audit/scripts/covered-scripts.ts';
import { seenThrough } from '../trust/file-hashes.ts';
import { presetRules } from '../trust/kinds/model-preset.ts';
import { type EntryName, nameOfOwn } from './entries.ts';
import type { ChangeKind, Run, ToolId } from './report.ts';
import type { Side } from './sides.ts';

export interface Runnable {
  /** It is part of this entry. Another tool's hook is an entry by itself. */
  owner: EntryName | undefined;
  /** The definition and the scripts are as written, so they are compared and never shown. */
  definition: unknown;
  scripts: readonly CoveredScript[];
  gates: { tool: ToolId; stage: Stage; asks: Asks }[];
  shown: Omit<Run, 'change' | 'details'>;
}

/** Any other item stands in a settings file, unless its file is an entry already. */
const OWNER_KINDS: Partial<Record<AuditKind, ChangeKind>> = { plugin: 'plugin', 'custom-tool': 'plugin' };

function ofAudit({ first, scripts }: Item, view: AuditItem, root: string): Runnable {
  const { kind, name, line, what, when, text, cautions, gates, path: file } = view;
  const path = relativeName(file, root);
  const owner: EntryName =
    kind === 'mcp-server'
      ? { kind, id: first.name, file, isInner: true }
      : { kind: OWNER_KINDS[kind] ?? 'settings', id: path, file, isInner: false };
  return {
    owner: kind === 'hook' ? undefined : owner,
    definition: first.definition,
    scripts,
    gates,
    shown: {
      kind,
      name,
      path,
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
function ofDotdeck({ inspection }: Side, resolutions: readonly Resolution[]): Runnable[] {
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
        const mask = maskFor({ first, scripts }, String);
        const when = [timing, condition ?? [], nested].flat().map((each) => each.when);
        return {
          owner,
          definition,
          scripts,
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

export function runnablesOf(side: Side, resolutions: readonly Resolution[]): Runnable[] {
  const { root } = side.inspection.examined;
  const { items, written } = side.audit;
  return [
    ...items.flatMap((view, index) => (written[index] ? ofAudit(written[index], view, root) : [])),
    ...seenThrough(side.overlay, () => ofDotdeck(side, resolutions)),
  ];
}
