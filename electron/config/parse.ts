import { diagnostic, ReadError } from '../base/diagnostics.ts';
import { fold } from '../formats/names.ts';
import { isWrittenOnce, locateKey, type OutlineItem, outlineToml, parseToml } from '../formats/toml.ts';
import { renameKey, suggestKey } from '../formats/typos.ts';
import type { KeyPath } from '../formats/values.ts';
import { ConfigError } from './config.ts';
import type { ConfigDocument } from './document.ts';
import { type ConfigTables, configFileSchema, findUnknownKeys } from './schema.ts';

const nameOf = (at: KeyPath) =>
  at
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`))
    .join('')
    .slice(1);

function parseFile(path: string, text: string): unknown {
  try {
    return parseToml(text);
  } catch (error) {
    throw error instanceof ReadError ? new ConfigError(error.message, { layer: 'explicit', path, ...error.at }) : error;
  }
}

function checkTables(data: unknown, sourceOf: ConfigDocument['sourceOf']): ConfigTables {
  const checked = configFileSchema.safeParse(data);
  if (!checked.success) {
    const [issue] = checked.error.issues;
    const at = (issue?.path ?? []) as KeyPath;
    throw new ConfigError(
      `${nameOf(at)} has a wrong value: ${issue?.message.replace(/^Invalid \w+: /, '')}.`,
      sourceOf(at),
    );
  }
  if (checked.data.agent && checked.data.planner) {
    throw new ConfigError(
      '[agent] and [planner] cannot both be set. Keep [planner] for a quorum, or else [agent].',
      sourceOf(['planner']),
    );
  }
  return checked.data;
}

/** A key can take a new name if no neighbour has it and the configuration would still load. */
function canRename(data: unknown, at: KeyPath, name: string, sourceOf: ConfigDocument['sourceOf']): boolean {
  const renamed = structuredClone(data);
  const table = at.slice(0, -1).reduce((outer, key) => outer[key], Object(renamed));
  if (name in table) return false;
  table[name] = table[String(at.at(-1))];
  try {
    return Boolean(checkTables(renamed, sourceOf));
  } catch {
    return false;
  }
}

/**
 * A wrong value throws a `ConfigError` that names its key. Only data that came from a text, with its `outline`, gets
 * fixes.
 */
export function checkConfig(
  path: string,
  data: unknown,
  sourceOf: ConfigDocument['sourceOf'],
  outline: readonly OutlineItem[] = [],
): ConfigDocument {
  const tables = checkTables(data, sourceOf);
  const diagnostics = findUnknownKeys(data).map(({ at, known }) => {
    const key = String(at.at(-1));
    const suggestion = known.find((name) => fold(name) === fold(key)) ?? suggestKey(key, known);
    const advice = suggestion ? `Did you mean "${suggestion}"?` : `The keys here are ${known.join(', ')}.`;
    const message = `Dotdeck does not know ${nameOf(at)}, so it has no effect. ${advice}`;
    const hasFix = suggestion && isWrittenOnce(outline, at) && canRename(data, at, suggestion, sourceOf);
    return {
      ...diagnostic('warning', 'unknown_field', message, sourceOf(at)),
      ...(hasFix && renameKey(key, suggestion)),
    };
  });
  return { path, tables, diagnostics, sourceOf };
}

export function parseConfig(path: string, text: string): ConfigDocument {
  const data = parseFile(path, text);
  const outline = outlineToml(text);
  return checkConfig(path, data, (at) => ({ layer: 'explicit', path, ...locateKey(outline, at) }), outline);
}
