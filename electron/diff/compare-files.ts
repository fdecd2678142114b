// This file compares a file, or the files of a folder, on the two sides. It opens only what it is asked about.

import path from 'node:path';
import { DotdeckError } from '../../shared/errors.ts';
import { unique } from '../base/collections.ts';
import { toPlainText } from '../formats/line-endings.ts';
import { parserOf } from '../tools/load/entry-keys.ts';
import { countLines } from './compare-values.ts';
import { type Detail, detail, detailOn, HOWS, howOf } from './report.ts';
import type { Side, Sides } from './sides.ts';

export function textOf({ inspection: { files } }: Side, file: string): string | undefined {
  const text = files.isFile(file) ? files.read(file).value : undefined;
  return text === undefined ? undefined : toPlainText(text);
}

/** A file that does not parse holds nothing. */
export function readOr<T>(side: Side, file: string, parse: (text: string, file: string) => T[]): T[] {
  try {
    return parse(textOf(side, file) ?? '', file);
  } catch (error) {
    if (error instanceof DotdeckError) return [];
    throw error;
  }
}

export const isThere = ({ inspection }: Side, file: string) => inspection.files.typeOf(file) !== undefined;

/** A link that leads out of the repository is not followed, so only its target is compared. */
const isOpened = ({ inspection: { files } }: Side, file: string) => files.isFile(file) && !files.leadsOutside(file);

/** `file` is compared with `next` of the working tree, and links are followed. */
export function isSameFile({ before, after }: Sides, file: string, next = file): boolean {
  const [was, is] = [before.inspection.files, after.inspection.files];
  const [old, fresh] = [was.realPath(file), is.realPath(next)];
  if (!isOpened(before, file) || !isOpened(after, next))
    return old === fresh && (was.leadsOutside(file) || was.typeOf(file) === is.typeOf(next));
  if (old === fresh && !before.overlay.unsavedBytes(old) && !after.overlay.unsavedBytes(fresh)) return true;
  const [bytes, others] = [before.bytesOf(old), after.bytesOf(fresh)];
  return !!bytes && !!others && bytes.equals(others);
}

export const isExecutable = (side: Side, file: string) =>
  isOpened(side, file) && (side.overlay.statSync(file).mode & 0o100) !== 0;

/** The names start at the folder. A link inside the repository is followed, into each folder once. */
export function namesBelow({ inspection: { files } }: Side, top: string): string[] {
  const [names, folders, entered] = [[] as string[], [''], new Set([files.realPath(top)])];
  for (const folder of folders) {
    for (const child of files.list(path.join(top, folder))) {
      const name = folder ? `${folder}/${child}` : child;
      const at = path.join(top, name);
      if (child === '.git') continue;
      if (!files.isFolder(at) || files.leadsOutside(at)) names.push(name);
      else if (!files.isLink(at) || !entered.has(files.realPath(at))) {
        entered.add(files.realPath(at));
        folders.push(name);
      }
    }
  }
  return names;
}

/** The details name the files beside `old` that differ from those beside `fresh`. */
export function describeNeighbours(sides: Sides, old: string, fresh: string): Detail[] {
  const { before, after } = sides;
  const [from, to] = [path.dirname(old), path.dirname(fresh)];
  const [was, is] = [new Set(namesBelow(before, from)), new Set(namesBelow(after, to))];
  const told = unique([...is, ...was]).flatMap((name) => {
    const [file, next] = [path.join(from, name), path.join(to, name)];
    if (file === old || next === fresh) return [];
    const how = howOf(was.has(name), is.has(name));
    if (how !== 'changed') return { how, name };
    if (isSameFile(sides, file, next)) {
      const runs = isExecutable(after, next);
      return runs === isExecutable(before, file)
        ? []
        : { how, name: `${name} (${runs ? 'now' : 'no longer'} executable)` };
    }
    const [text, later] = [textOf(before, file), textOf(after, next)];
    const lines = text !== undefined && later !== undefined && (countLines(text, later) ?? 'line endings');
    return { how, name: lines ? `${name} (${lines})` : name };
  });
  return HOWS.flatMap((how) =>
    detailOn(
      'file',
      how,
      told.flatMap((each) => (each.how === how ? each.name : [])),
    ),
  );
}

/** The result says why a file that is there cannot be read or parsed. */
export function faultIn(side: Side, file: string): string | undefined {
  const { files } = side.inspection;
  if (!isThere(side, file)) return undefined;
  if (files.leadsOutside(file)) return 'It is a link that leads out of the repository.';
  if (files.typeOf(file) === 'broken') return 'It is a link that leads nowhere.';
  if (!files.isFile(file)) return undefined;
  const parser = parserOf(file);
  const { failure } = parser ? files.parse(file, parser) : files.read(file);
  return failure && `${failure.line ? `Line ${failure.line}: ` : ''}${failure.message}`;
}

/** Nothing can be said of the contents of a changed file that one side cannot read. */
export function describeFault(sides: Sides, file: string): Detail[] {
  const { before, after } = sides;
  const [was, is] = [faultIn(before, file), faultIn(after, file)];
  if ((!was && !is) || (isThere(before, file) && isThere(after, file) && isSameFile(sides, file))) return [];
  if (is) return [detail(`its file ${was || !isThere(before, file) ? 'cannot' : 'can no longer'} be read`, is)];
  return isThere(after, file) ? [detail('its file can be read again')] : [];
}
