import { count } from '../../shared/count.ts';
import type { OtherToolId } from '../../shared/other-tools.ts';
import { isDrift } from '../../shared/sync.ts';
import { describeNotCarried } from '../../shared/sync-text.ts';
import { ConfigError } from '../config/config.ts';
import { checkExport, type ExportCheck, keyOf, planTransfer } from '../sync/index.ts';
import { resolveFor } from './common-options.ts';
import { formatDiagnostic } from './diagnostics.ts';
import { oneLine, print, printJson, printTable } from './terminal.ts';
import { itemsFrom, runTransfer, scopeFrom, syncInputOf, type TransferOptions, withApprovals } from './transfer.ts';

interface ExportOptions extends TransferOptions {
  to?: OtherToolId[];
  check?: boolean;
  overwrite?: boolean;
  accept?: string;
}

const selectionFrom = (options: ExportOptions) => ({
  scope: scopeFrom(options),
  tools: options.to ?? null,
  items: itemsFrom(options),
});

function rowsOf({ findings, notCarried }: ExportCheck): string[][] {
  const shown = findings.filter(
    (each) =>
      each.dropped.length > 0 || ['inexpressible', 'not-loaded', 'accepted'].includes(each.state) || isDrift(each),
  );
  return [
    ...shown.map(({ tool, state, detail, dropped, ...item }) => {
      return [tool, keyOf(item), state, dropped.length > 0 ? `${detail} Not carried: ${dropped.join(', ')}.` : detail];
    }),
    ...notCarried.flatMap(({ tool, kind, reason }) =>
      kind === 'system-prompt' ? [[tool, kind, 'inexpressible', reason]] : [],
    ),
  ];
}

function conclusionOf({ inSync, tools, findings, notCarried }: ExportCheck, flag: string): string {
  const [drifted, ignored] = [findings.filter(isDrift), findings.filter(({ isIgnored }) => isIgnored)];
  const unloaded = findings.filter(({ state }) => state === 'not-loaded');
  const caveat = unloaded.length > 0 ? `, but ${count(unloaded.length, 'item is', 'items are')} not loaded` : '';
  const hasEdits = drifted.some(({ needsConfirmation }) => needsConfirmation);
  const advice = hasEdits
    ? `To take the edits back: dotdeck adopt${flag}. To discard them: dotdeck export${flag} --overwrite`
    : `To fix it: dotdeck export${flag} --write`;
  const trouble =
    drifted.length > 0 ? `${count(drifted.length, 'item')} out of sync.` : 'Not all of .agents could be read.';
  const loss = describeNotCarried(notCarried);
  return [
    inSync ? `No drift in ${tools.join(', ')}${caveat}.` : trouble,
    ...(loss ? [`${loss}.`] : []),
    ...(ignored.length > 0
      ? [`Git ignores ${count(ignored.length, 'copy', 'copies')} that an export would write.`]
      : []),
    ...(drifted.some(({ state }) => state !== 'unreadable') ? [advice] : []),
  ].join(' ');
}

async function check(options: ExportOptions): Promise<number> {
  const input = syncInputOf(await resolveFor(options));
  const result = await checkExport(input, selectionFrom(options));
  if (options.json) {
    printJson(result);
    return Number(!result.inSync);
  }
  const rows = rowsOf(result);
  if (rows.length > 0) printTable(['TOOL', 'ITEM', 'STATE', 'DETAIL'], rows);
  for (const diagnostic of result.diagnostics) print(formatDiagnostic(diagnostic, input.resolution.config.userHome));
  const waiting = result.findings.filter(({ waitsFor }) => waitsFor);
  for (const [reason, { length }] of Map.groupBy(waiting, ({ waitsFor = '' }) => waitsFor))
    print(`${count(length, 'item')} not loaded yet. ${oneLine(reason)}`);
  print(conclusionOf(result, options.global ? ' --global' : ''));
  if (result.findings.some((each) => each.kind === 'skill' && isDrift(each)))
    await (await import('./skills-missing.ts')).noteMissingSkills(input.resolution, scopeFrom(options), options);
  return Number(!result.inSync);
}

async function accept(options: ExportOptions, reason: string): Promise<number> {
  const { scope, tools, items } = selectionFrom(options);
  if (!tools || !items)
    throw new ConfigError(
      'Name the tool and the item, as in: dotdeck export --to vscode --only mcp-server:db --accept "REASON"',
    );
  const input = syncInputOf(await resolveFor(options));
  await runTransfer(await planTransfer(input, { type: 'accept', scope, tools, items, reason }), options);
  return 0;
}

export function exportTo(options: ExportOptions): Promise<number> {
  if (options.check) return check(options);
  if (options.accept !== undefined) return accept(options, options.accept);
  return withApprovals(options, async (input) => {
    const overwrite = Boolean(options.overwrite);
    // Counting would slow down an export that is written at once, as in a hook. Its preview and its JSON have the figures.
    const totalOf = options.write && !options.json ? undefined : input.totalOf;
    const plan = await planTransfer({ ...input, totalOf }, { type: 'export', ...selectionFrom(options), overwrite });
    // A preview shows each new copy. Once it is written, the file itself does.
    await runTransfer(plan, { ...options, hidesNewTexts: options.write });
    return 0;
  });
}
