import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Diagnostic, Source } from '../../shared/diagnostics.ts';
import { systemCode } from '../../shared/errors.ts';
import type { KeyPath } from '../formats/values.ts';
import { readText, toReadError } from '../fs/read.ts';
import { ConfigError } from './config.ts';
import type { ConfigTables } from './schema.ts';

/** One file of the configuration, checked. */
export interface ConfigDocument {
  path: string;
  /** Set where no file holds it: the folder that its relative paths start at. Its servers and delegates add to the files'. */
  folder?: string;
  tables: ConfigTables;
  diagnostics: Diagnostic[];
  sourceOf(at: KeyPath): Source;
}

/** Where a document's relative paths start. */
export const folderOf = ({ path, folder }: ConfigDocument): string => folder ?? dirname(path);

/** The configuration that is implied where there is no file. */
export function impliedDocument(path: string, tables: ConfigTables): ConfigDocument {
  return { path, tables, diagnostics: [], sourceOf: () => ({ layer: 'explicit', path }) };
}

/** Reads a file that the user named, which may be a link to anywhere. */
export function readNamedFile(path: string, what: string, namedAt?: Source): { text: string; realPath: string } {
  try {
    const realPath = realpathSync.native(path);
    return { text: readText(realPath).text, realPath };
  } catch (error) {
    const isMissing = systemCode(error) === 'ENOENT';
    throw new ConfigError(
      `${what} ${path}${isMissing ? ' does not exist.' : `: ${toReadError(error).message}`}`,
      namedAt,
    );
  }
}
