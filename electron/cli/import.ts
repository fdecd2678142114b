import { OTHER_TOOL_NAMES, type OtherToolId } from '../../shared/other-tools.ts';
import { ConfigError } from '../config/config.ts';
import { referenceLookUp } from '../secrets/look-up-variables.ts';
import { planImport } from '../sync/import.ts';
import { keyOf } from '../sync/item.ts';
import { matrixOf } from '../sync/matrix.ts';
import { note, print, printJson, printTable } from './terminal.ts';
import { itemsFrom, runTransfer, scopeFrom, situationFor, type TransferOptions } from './transfer.ts';

interface ImportOptions extends TransferOptions {
  from?: OtherToolId;
  onConflict: 'keep' | 'replace' | 'rename';
}

const MAX_DETAIL = 100;

export async function importFrom(options: ImportOptions): Promise<number> {
  if ((options.write || options.only) && !options.from)
    throw new ConfigError('Name the tool, as in: dotdeck import --from claude-code');
  const [situation, scope, tool] = [await situationFor(options), scopeFrom(options), options.from];
  const { importable, tools } = await matrixOf(situation, scope);
  const problems = tools.flatMap(({ id, problems }) => (!tool || id === tool ? problems : []));

  if (tool) {
    const chosen = itemsFrom(options) ?? importable.filter((item) => item.tool === tool);
    const items = chosen.map(({ kind, id }) => ({ kind, id, onConflict: options.onConflict }));
    const takesServers = items.some(({ kind }) => kind === 'mcp-server');
    const lookUpReference = takesServers ? await referenceLookUp(situation.resolution.config.home) : undefined;
    const plan = await planImport({ ...situation, lookUpReference }, { type: 'import', scope, tool, items });
    if (!options.global && !tools.some(({ id, isPresent }) => id === tool && isPresent) && items.length === 0)
      plan.notes.push(`${OTHER_TOOL_NAMES[tool]} has no files in this workspace. For the user's own, add --global.`);
    if (options.onConflict === 'keep' && importable.some((item) => item.tool === tool && item.state === 'conflict'))
      plan.notes.push('To take a version that differs, add --on-conflict replace, or rename.');
    await runTransfer(plan, options);
    return Number(problems.length > 0);
  }

  if (options.json) printJson({ importable, problems });
  else if (importable.length === 0) print(`No other tool has anything that the ${scope} .agents folder lacks.`);
  else {
    const rows = importable.map(({ tool, state, detail, ...item }) => {
      const isCut = state !== 'impossible' && detail.length > MAX_DETAIL;
      return [tool, keyOf(item), state, isCut ? `${detail.slice(0, MAX_DETAIL)}…` : detail];
    });
    printTable(['TOOL', 'ITEM', 'STATE', 'DETAIL'], rows);
    print('', `To import from one: dotdeck import --from TOOL${options.global ? ' --global' : ''}`);
  }
  if (!options.json) for (const problem of new Set(problems)) note(problem);
  return Number(problems.length > 0);
}
