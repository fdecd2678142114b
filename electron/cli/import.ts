import { OTHER_TOOL_NAMES, type OtherToolId } from '../../shared/other-tools.ts';
import { ConfigError } from '../config/config.ts';
import { keyOf, listImportable, planToolImport, type SyncInput } from '../sync/index.ts';
import { resolveFor } from './common-options.ts';
import { note, print, printJson, printTable } from './terminal.ts';
import { itemsFrom, runTransfer, scopeFrom, syncInputOf, type TransferOptions } from './transfer.ts';

interface ImportOptions extends TransferOptions {
  from?: OtherToolId;
  onConflict: 'keep' | 'replace' | 'rename';
}

const MAX_DETAIL = 100;

async function list(input: SyncInput, options: ImportOptions): Promise<number> {
  const scope = scopeFrom(options);
  const { importable, problems } = await listImportable(input, scope);
  if (options.json) printJson({ importable, problems });
  else if (importable.length === 0) print(`No other tool has anything that the ${scope} .agents folder lacks.`);
  else {
    const rows = importable.map(({ tool, state, detail, ...item }) => {
      if (state === 'impossible') return [tool, keyOf(item), 'cannot import', detail];
      return [tool, keyOf(item), state, detail.length > MAX_DETAIL ? `${detail.slice(0, MAX_DETAIL)}…` : detail];
    });
    printTable(['TOOL', 'ITEM', 'STATE', 'DETAIL'], rows);
    print('', `To import from one: dotdeck import --from TOOL${options.global ? ' --global' : ''}`);
  }
  if (!options.json) for (const problem of new Set(problems)) note(problem);
  return Number(problems.length > 0);
}

export async function importFrom(options: ImportOptions): Promise<number> {
  const { from: tool, onConflict } = options;
  if ((options.write || options.only) && !tool)
    throw new ConfigError('Name the tool, as in: dotdeck import --from claude-code');
  const input = syncInputOf(await resolveFor(options));
  if (!tool) return list(input, options);

  const request = { scope: scopeFrom(options), tool, items: itemsFrom(options), onConflict };
  const { plan, problems, isEmpty, hasConflicts } = await planToolImport(input, request);
  if (isEmpty && !options.global)
    plan.notes.push(`${OTHER_TOOL_NAMES[tool]} has no files in this workspace. For the user's own, add --global.`);
  if (hasConflicts && onConflict === 'keep')
    plan.notes.push('To take a version that differs, add --on-conflict replace, or rename.');
  await runTransfer(plan, options);
  return Number(problems.length > 0);
}
