// A repository may hold hooks for Dotdeck, for a tool that it does not know, or as a template. They are no items, but silence
// about them would pass for their absence.
import path from 'node:path';
import { count, listOf } from '../../../shared/count.ts';
import { flatMapInSlices } from '../../base/slices.ts';
import { isInside } from '../../fs/confinement.ts';
import type { Search } from '../../tools/audit/search.ts';

const MOST_NAMED = 3;
const MAY_HOLD_HOOKS = /(^|\/)((hooks|settings)[^/]*\.json|plugin\.json|SKILL\.md)$/;
const OWN_FILE = /(^|\/)\.agents\/hooks\.json$/;

function holdsHooks(name: string, text: string): boolean {
  if (name.endsWith('.json'))
    return /"(command|bash)"/.test(text) && (text.includes('"hooks"') || path.basename(name).startsWith('hooks'));
  const block = /^\ufeff?---/.test(text) ? text.slice(0, text.indexOf('\n---') + 1) : '';
  return /^hooks:/m.test(block) && block.includes('command:');
}

function notListed(names: readonly string[], why: string): string[] {
  if (names.length === 0) return [];
  const rest = names.length > MOST_NAMED ? [count(names.length - MOST_NAMED, 'more file')] : [];
  return [`The hooks in ${listOf([...names.slice(0, MOST_NAMED), ...rest])} are not listed${why}`];
}

/** The sentences name those files, if there are any. */
export async function unlistedHooks({ files, items, root, start }: Search): Promise<string[]> {
  const hooks = items.filter(({ kind }) => kind === 'hook' || kind === 'unreadable');
  const listed = new Set(hooks.map(({ source }) => files.realPath(source.path)));
  const candidates = files.repositoryFiles.filter((name) => MAY_HOLD_HOOKS.test(name)).sort();
  const names = await flatMapInSlices(candidates, (name) => {
    const file = path.join(root, name);
    if (!isInside(file, start.cwd) || listed.has(files.realPath(file))) return [];
    return holdsHooks(name, files.read(file).value ?? '') ? [name] : [];
  });
  return [
    ...notListed(
      names.filter((name) => OWN_FILE.test(name)),
      '. Dotdeck runs them only once you approve them, and "dotdeck trust list" shows them. Antigravity, which the audit does not cover, loads them too.',
    ),
    ...notListed(
      names.filter((name) => !OWN_FILE.test(name)),
      ', since none of these tools is known to load them from there.',
    ),
  ];
}
