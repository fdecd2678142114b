// These functions look into a skill's folder: what it holds, and what it needs from around it.
import { hash } from 'node:crypto';
import path from 'node:path';
import { bytesOf, type FileContent, type FileState, textOf } from '../../../editing/plan/file-state.ts';
import { toPlainText } from '../../../formats/line-endings.ts';
import { isInside } from '../../../fs/confinement.ts';
import { withSlashes } from '../../../fs/paths.ts';
import { fingerprintOf } from '../../../protocol/fingerprint.ts';
import type { SyncContext } from '../../context.ts';

/** A system or an interpreter leaves these behind, and makes them again. */
const LITTER = /(?:^|\/)(?:\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini|__pycache__)(?:\/|$)/i;
/** A larger file is data, and is taken byte for byte. */
const MAX_TEXT_BYTES = 1024 * 1024;
const UPWARD_PATH = /(?<![\w.])(?<!\.\.\/)(?:\.\.\/){1,16}[\w@.-][\w./@-]{0,255}/g;

interface Content {
  hash: string;
  /** The text names these paths, each of which starts with `../`. */
  upwardPaths: string[];
}

// A plan keeps one state for each file, so a folder that several tools ask about is read once.
const contents = new WeakMap<FileContent, Content>();

function contentOf(state: FileContent): Content {
  const known = contents.get(state);
  if (known) return known;
  const text = state.size <= MAX_TEXT_BYTES ? textOf({ ...state, bytes: bytesOf(state) }) : undefined;
  const content = {
    hash: text === undefined ? state.hash : hash('sha256', toPlainText(text)),
    upwardPaths: [...new Set(text?.match(UPWARD_PATH))].map((name) => name.replace(/\.$/, '')),
  };
  contents.set(state, content);
  return content;
}

/** Git keeps no empty folder, so only files and links count. */
function filesIn({ builder }: SyncContext, folder: string): { name: string; state: FileState }[] {
  const { taken } = builder.contentsOf(folder);
  return taken
    .map(({ name, state }) => ({ name: withSlashes(name), state }))
    .filter(({ name, state }) => state.type !== 'folder' && !LITTER.test(name));
}

/** The digest is equal for two folders that hold the same, apart from what a copy leaves out. An empty one has none. */
export function digestOf(context: SyncContext, folder: string): string | undefined {
  const files = filesIn(context, folder).flatMap(({ name, state }) => {
    if (state.type === 'file') return [[name, contentOf(state).hash]];
    // A link counts as the text that Git checks out in its place.
    return state.type === 'link' ? [[name, hash('sha256', withSlashes(state.target))]] : [];
  });
  return files.length > 0 ? fingerprintOf(files) : undefined;
}

/** The result names a file that is executable in `folder`, and not in its equal `other`. */
export function lostProgram(context: SyncContext, folder: string, other: string): string | undefined {
  const isProgram = (state: FileState) => state.type === 'file' && ((state.mode ?? 0) & 0o100) !== 0;
  const isPlain = (state: FileState) => state.type === 'file' && !isProgram(state);
  return filesIn(context, folder).find(
    ({ name, state }) => isProgram(state) && isPlain(context.builder.state(path.join(other, name))),
  )?.name;
}

/**
 * The result lists what the skill's links and texts reach outside its real `folder`, and would not reach from `moved`.
 * Each path starts at the folder.
 */
export function neighboursLost(context: SyncContext, folder: string, moved: string): string[] {
  const { builder } = context;
  const reached = filesIn(context, folder).flatMap(({ name, state }) => {
    const own = path.dirname(path.join(folder, name));
    if (state.type === 'link') return path.isAbsolute(state.target) ? [] : path.resolve(own, state.target);
    // A text may mean a path from its own folder, or from the skill's.
    const named = state.type === 'file' ? contentOf(state).upwardPaths : [];
    return named.flatMap((each) => [path.resolve(own, each), path.resolve(folder, each)]);
  });
  return [...new Set(reached)].flatMap((file) => {
    const name = path.relative(folder, file);
    const there = path.resolve(moved, name);
    if (isInside(file, folder) || !isInside(file, context.base) || there === file || !builder.exists(file)) return [];
    return isInside(file, path.dirname(folder)) && builder.exists(there) ? [] : name;
  });
}
