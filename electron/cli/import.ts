import { OTHER_TOOL_NAMES, type OtherToolId } from '../../shared/other-tools.ts';
import type { ConflictChoice } from '../../shared/sync.ts';
import { ConfigError } from '../config/config.ts';
import { keyOf, listImportable, planImport, type SyncInput } from '../sync/index.ts';
import { resolveToChange } from './plan.ts';
import { note, print, printJson, printTable } from './terminal.ts';
import { itemsFrom, runTransfer, scopeFrom, syncInputOf, type TransferOptions } from './transfer.ts';

interface ImportOptions extends TransferOptions {
  from?: OtherToolId;
  onConflict?: ConflictChoice;
}

const MAX_DETAIL = 100;

async function list(input: SyncInput, options: ImportOptions): Promise<number> {
  const scope = scopeFrom(options);
  const { importable, problems } = await listImportable(input, scope);
  if (options.json) printJson({ importable, problems });
  else if (importable.length === 0) print(`No other tool has anything that the ${scope} .agents folder lacks.`);
  else {
    const rows = importable.map(({ tool, state, detail, changedIn, canMerge, ...item }) => {
      if (state === 'impossible') return [tool, keyOf(item), 'cannot import', detail];
      const shown = changedIn === 'tool' ? 'edited there' : canMerge ? 'edited in both' : state;
      return [tool, keyOf(item), shown, detail.length > MAX_DETAIL ? `${detail.slice(0, MAX_DETAIL)}…` : detail];
    });
    const flag = options.global ? ' --global' : '';
    printTable(['TOOL', 'ITEM', 'STATE', 'DETAIL'], rows);
    if (importable.some(({ state }) => state !== 'impossible'))
      print('', `To take it all: dotdeck adopt${flag}`, `To import from one: dotdeck import --from TOOL${flag}`);
  }
  if (!options.json) for (const problem of new Set(problems)) note(problem);
  return Number(problems.length > 0);
}

export async function importFrom(options: ImportOptions): Promise<number> {
  const { from: tool, onConflict } = options;
  if ((options.write || options.only) && !tool)
    throw new ConfigError('Name the tool, as in: dotdeck import --from claude-code');
  const input = syncInputOf(await resolveToChange(options));
  if (!tool) return list(input, options);

  const request = { scope: scopeFrom(options), tool, items: itemsFrom(options), onConflict };
  const { plan, problems, isEmpty } = await planImport(input, request);
  if (isEmpty && !options.global)
    plan.notes.push(`${OTHER_TOOL_NAMES[tool]} has no files in this workspace. For the user's own, add --global.`);
  await runTransfer(plan, options);
  return Number(problems.length > 0);
}
