// Cursor reads plain instructions and `.mdc` rules in the folder that it opens, and in the folders below it.
import path from 'node:path';
import { type Context, isReadme, type MisnamedRule, namePatterns, type Origin } from '../editors/context.ts';
import type { FrontMatter } from '../editors/front-matter.ts';
import { shownFolder } from '../editors/why-ignored.ts';
import { renameKeyFix } from '../fixes.ts';
import { agentFoldersBelow, relativeName, walk } from '../folders.ts';
import type { LoadedEntry, Verdict } from '../loader.ts';

/** Other tools give a rule its patterns under these keys. */
const OTHER_GLOB_KEYS = ['paths', 'applyTo', 'glob'];

/** What would always be sent waits, in a lower folder, until the agent works there. */
function always(context: Context, folder: string, reason: string): Verdict {
  if (folder === context.start.cwd) return { state: 'loaded', reason };
  const place = shownFolder(folder, context.start);
  return { state: 'on-demand', reason: `Cursor adds this when the agent works with a file in ${place}.` };
}

function addPlain(context: Context, folder: string, name: string, reason: string): LoadedEntry | undefined {
  const file = path.join(folder, name);
  const verdict = always(context, folder, reason);
  const entry = { kind: 'instructions', id: context.shown(file), path: file, state: verdict.state } as const;
  return context.addDocument({}, entry, () => verdict);
}

export function loadInstructions(context: Context): void {
  const { files, start } = context;
  for (const folder of [start.cwd, ...agentFoldersBelow(files, start.cwd)]) {
    const agents = addPlain(context, folder, 'AGENTS.md', 'Cursor sends AGENTS.md with every request.');
    const claude = addPlain(
      context,
      folder,
      'CLAUDE.md',
      'Cursor sends CLAUDE.md with every request, as it does AGENTS.md.',
    );
    const text = agents && claude && files.read(agents.path).value;
    if (typeof text !== 'string' || !agents || !claude || text !== files.read(claude.path).value) continue;
    const reason = `Cursor sends this text once, and ${context.shown(agents.path)} has the same.`;
    Object.assign(claude, { state: 'shadowed', reason, related: [agents.path] });
  }
  const legacy = 'Cursor still sends .cursorrules with every request, but has announced that it will stop.';
  addPlain(context, start.cwd, '.cursorrules', legacy);
}

function verdictOnRule(context: Context, frontMatter: FrontMatter, folder: string): Verdict {
  if (frontMatter.isTrue('alwaysApply'))
    return always(context, folder, 'Cursor sends this rule with every request, since "alwaysApply" is true.');
  const globs = frontMatter.patterns('globs');
  if (globs.length > 0) {
    const reason = `Cursor adds this rule when a file in the chat matches ${namePatterns(globs)}.`;
    return { state: 'on-demand', reason, globs, globsFrom: folder };
  }
  const reason = frontMatter.text('description')
    ? 'Cursor shows the model the description, and the model fetches the rule if it seems relevant.'
    : 'Cursor adds this rule only when you mention it with @, since it has no "alwaysApply: true", "globs" or "description".';
  return { state: 'on-demand', reason };
}

function reportOtherGlobKey(context: Context, frontMatter: FrontMatter, file: string): void {
  const from = OTHER_GLOB_KEYS.find((key) => frontMatter.patterns(key).length > 0);
  if (!from || frontMatter.isTrue('alwaysApply') || frontMatter.patterns('globs').length > 0) return;
  const message = `Cursor takes a rule's patterns from "globs", and not from "${from}", so no file brings this rule in.`;
  const fix = renameKeyFix(file, from, 'globs');
  // Behind a link, the file may need its key for another tool.
  const mayFix = frontMatter.lineOf('globs') === undefined && context.files.realPath(file) === file;
  context.find({ code: 'ignored_key', message, path: file, line: frontMatter.lineOf(from), ...(mayFix && { fix }) });
}

/** The rule's patterns start at `folder`. */
export function addRule(context: Context, origin: Origin, id: string, file: string, folder: string): void {
  context.addDocument(origin, { kind: 'rule', id, path: file }, (frontMatter) => {
    if (origin.plugin === undefined) reportOtherGlobKey(context, frontMatter, file);
    const verdict = verdictOnRule(context, frontMatter, folder);
    if (frontMatter.isUnclosed) verdict.reason += ' Its front matter never closes, and Cursor may read it otherwise.';
    return verdict;
  });
}

export function loadRules(context: Context): void {
  const { files, start } = context;
  const misnamed: MisnamedRule[] = [];
  for (const folder of new Set([start.cwd, ...agentFoldersBelow(files, start.cwd), start.home])) {
    const rules = path.join(folder, '.cursor', 'rules');
    for (const file of walk(files, rules)) {
      const id = relativeName(file, rules).replace(/\.mdc?$/, '');
      if (file.endsWith('.mdc')) addRule(context, {}, id, file, folder === start.home ? start.cwd : folder);
      else if (file.endsWith('.md') && !isReadme(file))
        misnamed.push({ id, path: file, rightName: `${path.basename(file)}c` });
    }
  }
  context.addMisnamedRules(misnamed, 'Cursor reads only .mdc files in .cursor/rules, so this rule never applies.');
}
