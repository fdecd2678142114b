import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Diagnostic, Source } from '../../shared/diagnostics.ts';
import { systemCode } from '../../shared/errors.ts';
import type { KeyPath } from '../formats/values.ts';
import { readText, toReadError } from '../fs/read.ts';
import { ConfigError } from './config.ts';
import type { ConfigTables } from './schema.ts';

/** A document is one file of the configuration, after it has been checked. */
export interface ConfigDocument {
  path: string;
  /**
   * A document that no file holds has a folder, at which its relative paths start. Its servers and delegates add to
   * those of the files.
   */
  folder?: string;
  tables: ConfigTables;
  diagnostics: Diagnostic[];
  sourceOf(at: KeyPath): Source;
}

/** A document's relative paths start at this folder. */
export const folderOf = ({ path, folder }: ConfigDocument): string => folder ?? dirname(path);

/** Where there is no file, a document is implied. */
export function impliedDocument(path: string, tables: ConfigTables): ConfigDocument {
  return { path, tables, diagnostics: [], sourceOf: () => ({ layer: 'explicit', path }) };
}

/** The user named this file, so it may be a link to anywhere. */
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
