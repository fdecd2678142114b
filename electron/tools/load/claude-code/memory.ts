// Claude Code keeps notes of its own for each project, and sends the start of their index with the instructions.
import path from 'node:path';
import { expandHome } from '../../../fs/paths.ts';
import type { LoadedEntry } from '../loader.ts';
import type { Context } from './context.ts';
import { isOff, textOf } from './front-matter.ts';

const [MAX_LINES, MAX_CHARACTERS] = [200, 25_000];
const SWITCH = 'CLAUDE_CODE_DISABLE_AUTO_MEMORY';

function folderOf({ places, start }: Context, chosen: string): string {
  const folder = expandHome(chosen, start.home);
  if (path.isAbsolute(folder)) return path.normalize(folder);
  return path.join(places.user, 'projects', places.project.replace(/[^A-Za-z0-9]/g, '-'), 'memory');
}

export function autoMemory(context: Context): LoadedEntry[] {
  const chosen = context.setting(['autoMemoryDirectory']);
  const file = path.join(folderOf(context, textOf(chosen?.value) ?? ''), 'MEMORY.md');
  if (!context.files.isFile(file)) return [];
  const { value: saved, failure } = context.files.read(file, chosen?.file.path);
  if (saved?.trim() === '') return [];
  const name = { kind: 'instructions', id: context.shown(file), path: file } as const;
  const enabled = context.setting(['autoMemoryEnabled']);
  const isSetOff = enabled?.value === false && !isOff(context.variable(SWITCH).value);
  const off =
    context.switchedOffBy(SWITCH, 'keeps no notes of its own') ??
    (isSetOff && context.disabledBy(enabled.file.path, 'sets autoMemoryEnabled to false'));
  if (off) return [{ ...name, ...off }];

  const reason = "This is the index of Claude Code's own notes on the project, which it sends at the start";
  if (failure) return [{ ...name, state: 'loaded', reason: `${reason}. ${failure.message}`, isUnopened: true }];
  const text = saved.trim();
  let kept = text.split('\n', MAX_LINES).join('\n');
  if (kept.length > MAX_CHARACTERS)
    kept = kept.slice(0, Math.max(kept.lastIndexOf('\n', MAX_CHARACTERS), 0) || MAX_CHARACTERS);
  if (kept === text) return [{ ...name, state: 'loaded', reason: `${reason}.` }];
  const head = saved.slice(0, saved.indexOf(kept) + kept.length);
  const line = head.split('\n').length + (saved[head.length] === '\n' ? 1 : 0);
  const cut = { line, keptBytes: Buffer.byteLength(head), totalBytes: Buffer.byteLength(saved) };
  return [
    {
      ...name,
      state: 'cut',
      cut,
      reason: `${reason}, but only up to 200 lines or 25,000 characters. The model gets nothing from line ${line} on.`,
    },
  ];
}
