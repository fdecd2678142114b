// The model's list of skills has a budget of tokens. This file works out which skills, and descriptions, fit in it.

import path from 'node:path';
import { count } from '../../../../shared/count.ts';
import { compareText } from '../../../../shared/order.ts';
import { isInside } from '../../../fs/confinement.ts';
import { relativeName, shownPath } from '../folders.ts';
import type { LoadedEntry } from '../loader.ts';
import { type Context, numberAt, switchedOffBy } from './config.ts';
import type { SkillRoot } from './skill-folders.ts';

/** The default model has this many tokens of context, and so has one that Codex does not know. */
const CONTEXT_TOKENS = 272_000;
const MAX_SET_TOKENS = 10_000;
const MAX_DESCRIPTION = 1024;
/** These are the bytes of the list's heading, with whole paths and with a table of short names for the folders. */
const HEADING = { whole: 437, short: 296 };
const SCOPES = ['built-in', 'system', 'project', 'user'];

/** Codex writes these into its home when it starts, so they take room even if they are not there yet. */
const BUILT_IN = ['imagegen', 'openai-docs', 'skill-creator', 'skill-installer'];
/** Their descriptions have about this many characters each. */
const BUILT_IN_DESCRIPTION = 385;
/** The list holds paths, so the repository alone is measured as if every clone lay here. */
const USUAL_CLONE = '/home/user/src/project';

export interface Listed {
  entry: LoadedEntry;
  root: SkillRoot;
}

interface Line {
  entry?: LoadedEntry;
  name: string;
  root: SkillRoot;
  /** The path starts at the root. */
  rest: string;
}

const tokensOf = (bytes: number) => Math.ceil(bytes / 4);

const lineOf = (name: string, where: string, description = '') =>
  `- ${name}: ${description && `${description} `}(file: ${where})\n`;

function budgetOf({ config: { merged } }: Context): number {
  const set = numberAt(merged, ['skills', 'max_context_tokens']);
  if (set) return Math.min(set, MAX_SET_TOKENS);
  return Math.max(Math.floor((numberAt(merged, ['model_context_window']) || CONTEXT_TOKENS) / 50), 1);
}

/** Codex writes the list with whole paths and with short ones, and keeps whichever holds more. */
function layOut(lines: Line[], roots: SkillRoot[], budget: number, { files, start }: Context) {
  const top = start.gitRoot ?? start.cwd;
  function placeOf(folder: string): string {
    const real = files.realPath(folder);
    return start.isAlone && isInside(real, top) ? USUAL_CLONE + real.slice(top.length) : real;
  }
  const perPlugin = Map.groupBy(lines, ({ root }) => root.plugin?.folder);
  const used = new Set(lines.map(({ root }) => root));
  // Plugins that have one skill each share the name of their marketplace's folder.
  const baseOf = ({ folder, plugin }: SkillRoot) =>
    placeOf(plugin && perPlugin.get(plugin.folder)?.length === 1 ? path.resolve(plugin.folder, '../..') : folder);
  const bases = [...new Set(roots.filter((root) => used.has(root)).map(baseOf))];
  const rows = new Map(bases.map((base, index) => [base, `- \`r${index}\` = \`${base}\`\n`]));
  const table = Buffer.byteLength([...rows.values()].join(''));
  const tableCost = Math.max(tokensOf(HEADING.short + table) - tokensOf(HEADING.whole), 0);
  const shortOf = (root: SkillRoot) =>
    `r${bases.indexOf(baseOf(root))}${placeOf(root.folder).slice(baseOf(root).length)}`;

  const fill = (nameOf: (root: SkillRoot) => string, tokens: number) => {
    const names = new Map([...used].map((root) => [root, nameOf(root)]));
    let room = tokens;
    const left = lines.filter(({ name, root, rest }) => {
      const cost = tokensOf(Buffer.byteLength(lineOf(name, `${names.get(root)}/${rest}`)));
      if (cost > room) return true;
      room -= cost;
      return false;
    });
    return { left, room, names };
  };
  const [whole, short] = [fill(({ folder }) => placeOf(folder), budget), fill(shortOf, budget - tableCost)];
  const gain = whole.left.length - short.left.length || short.room - whole.room;
  const rowOf = new Map(gain > 0 ? [...used].map((root) => [root, rows.get(baseOf(root))]) : []);
  return { ...(gain > 0 ? short : whole), rowOf };
}

/** Codex deals out the room evenly, so the result is the length at which it cuts every description. */
function evenCut(lines: Line[], tokens: number): number {
  const sizes = lines.map(({ entry }) => (entry ? (entry.description?.length ?? 0) : BUILT_IN_DESCRIPTION));
  let room = tokens * 4;
  for (const [index, size] of sizes.sort((one, other) => one - other).entries()) {
    const each = Math.floor(room / (sizes.length - index));
    if (each < size) return Math.min(each, MAX_DESCRIPTION);
    room -= size;
  }
  return MAX_DESCRIPTION;
}

/** `roots` holds the folder of the built-in skills unless they are switched off. */
export function fitToBudget(listed: Listed[], roots: SkillRoot[], isInstalled: boolean, context: Context): void {
  const { config, list, start } = context;
  const builtIn = roots.find(({ scope }) => scope === 'built-in');
  const lines: Line[] = [
    ...(builtIn && !isInstalled ? BUILT_IN.map((name) => ({ name, root: builtIn, rest: `${name}/SKILL.md` })) : []),
    ...listed.map(({ entry, root }) => ({ entry, name: entry.id, root, rest: relativeName(entry.path, root.folder) })),
  ];
  const realPathOf = ({ entry }: Line) => (entry ? context.files.realPath(entry.path) : '');
  lines.sort(
    (one, other) =>
      SCOPES.indexOf(one.root.scope) - SCOPES.indexOf(other.root.scope) ||
      compareText(one.name, other.name) ||
      compareText(realPathOf(one), realPathOf(other)),
  );
  const budget = budgetOf(context);
  const { left, room, names, rowOf } = layOut(lines, roots, budget, context);

  const describer = switchedOffBy(config, 'features', 'omit_skill_descriptions');
  const sizes = describer ? listed.map(({ entry }) => Math.min(entry.description?.length ?? 0, MAX_DESCRIPTION)) : [];
  const share = left.length > 0 ? 0 : (room * 4) / sizes.reduce((sum, size) => sum + size, 1);
  let how = 'by its name and path alone';
  if (describer && share > 0) how = share < 1 ? 'with descriptions cut short to fit its list' : 'with its description';
  for (const { entry } of listed) {
    const isLong = describer && share >= 1 && (entry.description?.length ?? 0) > MAX_DESCRIPTION;
    entry.reason = `Codex lists this skill to the model ${how}${isLong ? ', cut to 1,024 characters' : ''}.`;
  }
  const most = describer && share > 0 ? evenCut(lines, room) : 0;
  for (const { entry, name, root, rest } of lines) {
    const line = lineOf(name, `${names.get(root)}/${rest}`, entry?.description?.slice(0, most));
    if (entry) entry.sending = { line, folderLine: rowOf.get(root) };
  }

  const limit = `Codex's list of skills holds about ${count(budget, 'token')}`;
  const dropped = left.flatMap(({ entry }) => entry ?? []);
  for (const entry of dropped) {
    entry.state = 'on-demand';
    entry.sending = { ...entry.sending, isCrowdedOut: true };
    entry.reason = `${limit} and is full, so the model is not shown this one. You can still call it as $${entry.id}.`;
  }
  if (dropped[0]) {
    const message = `${limit}, so the model is not told of ${count(dropped.length, 'skill')}, from this one on. Remove skills that you do not use, or raise skills.max_context_tokens.`;
    list.find({ code: 'skill_undescribed', message, path: dropped[0].path });
  } else if (describer && share < 0.25) {
    const message = `${limit}, so the model gets less than a quarter of the descriptions that ${shownPath(describer.file, start)} asks for. Remove skills that you do not use, or raise skills.max_context_tokens.`;
    const line = describer.written?.lineOf('features', 'omit_skill_descriptions');
    list.find({ code: 'skill_undescribed', message, path: describer.file, line });
  }
}
