// `.agents/dotdeck.toml` names the team's tools, and the differences that the team accepts. This file reads them.
import { DotdeckError } from '../../shared/errors.ts';
import type { OtherToolId } from '../../shared/other-tools.ts';
import { quote } from '../base/diagnostics.ts';
import { readToml } from '../formats/toml.ts';
import { suggestKey } from '../formats/typos.ts';
import { isMap } from '../formats/values.ts';
import { inFile } from '../tools/read/files.ts';
import { notATool, toolIdOf } from './team-tools.ts';

export interface TeamSettings {
  /** The list is undefined until an export has written it. */
  tools?: OtherToolId[];
  differences: Difference[];
}

export interface Difference {
  tool: OtherToolId;
  /** The entry is named as `KIND:ID`, as it was written. */
  entry: string;
  reason: string;
}

function toolNamed(name: unknown): OtherToolId {
  const tool = toolIdOf(name);
  if (tool) return tool;
  throw new DotdeckError('invalid_value', notATool(name));
}

function readDifferences(table: unknown = {}): Difference[] {
  const fault = new DotdeckError(
    'invalid_value',
    'A difference is written under [differences.TOOL], as "KIND:ID" = "the reason".',
  );
  if (!isMap(table)) throw fault;
  return Object.entries(table).flatMap(([name, reasons]) => {
    if (!isMap(reasons)) throw fault;
    return Object.entries(reasons).map(([entry, reason]) => {
      if (typeof reason !== 'string') throw fault;
      return { tool: toolNamed(name), entry, reason };
    });
  });
}

export function parseTeamSettings(text: string, file: string): TeamSettings {
  return inFile(file, () => {
    const { tools, differences, ...others } = readToml(text) as Record<string, unknown>;
    for (const key of Object.keys(others)) {
      const meant = suggestKey(key, ['tools', 'differences'], 4);
      if (meant) throw new DotdeckError('invalid_value', `${quote(key)} is not a known key. Did you mean "${meant}"?`);
    }
    return {
      tools: tools === undefined ? undefined : [...new Set([tools].flat().map(toolNamed))],
      differences: readDifferences(differences),
    };
  });
}
