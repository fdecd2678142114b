import path from 'node:path';
import { readJson } from '../../formats/json.ts';
import { readToml } from '../../formats/toml.ts';
import { isMap, type KeyPath } from '../../formats/values.ts';
import { UntranslatableError } from '../formats/errors.ts';
import { omit, valueAt } from '../formats/keys.ts';
import type { ToolHandler } from '../formats/translate-hook.ts';
import type { CodingTool } from '../tool.ts';
import { type FileReader, type ReadResult, readEach } from './files.ts';

export interface HookFile {
  path: string;
  /** The value is undefined for a file that is missing or empty. */
  data: unknown;
  isPrivate: boolean;
  handlers: FileHandler[];
}

export interface FileHandler extends ToolHandler {
  path: string;
  /** These keys and indexes lead from the top of the file to the handler. */
  at: KeyPath;
  /** It stands in the `hooks` of a matcher, and not right under its event. */
  isNested: boolean;
}

function handlersIn(file: string, event: string, list: unknown[], at: KeyPath, outer: string | null): FileHandler[] {
  return list.flatMap((item, index) => {
    if (!isMap(item)) return [];
    const matcher = typeof item.matcher === 'string' && item.matcher.trim() ? item.matcher : outer;
    if (Array.isArray(item.hooks)) return handlersIn(file, event, item.hooks, [...at, index, 'hooks'], matcher);
    return { path: file, at: [...at, index], isNested: at.length > 2, event, matcher, keys: omit(item, ['matcher']) };
  });
}

/** The first file is the one that an export adds to. */
export function readHookFiles({ paths }: CodingTool, files: FileReader): ReadResult<HookFile> {
  const { hooks = [], hookFolder, privateHooks = [] } = paths;
  const inFolder = readEach(hookFolder ? [hookFolder] : [], (folder) =>
    files.list(folder).flatMap((name) => (/^[^.].*\.json$/i.test(name) ? path.join(folder, name) : [])),
  );
  return readEach([...new Set([...hooks, ...inFolder.found, ...privateHooks])], (file) => {
    const text = files.readText(file) ?? '';
    const data = file.endsWith('.toml') ? readToml(text) : readJson(text);
    const events = valueAt(data, ['hooks']) ?? {};
    if (!isMap(data ?? {})) throw new UntranslatableError('The top level must be an object.');
    // Claude Code takes an empty list for no hooks.
    if (!isMap(events) && JSON.stringify(events) !== '[]')
      throw new UntranslatableError('"hooks" must be an object of events.');
    const handlers = Object.entries(events).flatMap(([event, list]) =>
      Array.isArray(list) ? handlersIn(file, event, list, ['hooks', event], null) : [],
    );
    return [{ path: file, data, isPrivate: privateHooks.includes(file), handlers }];
  });
}
