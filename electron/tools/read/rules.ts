import path from 'node:path';
import { normalizeId } from '../../formats/names.ts';
import { RULE_FORMATS } from '../formats/rules.ts';
import type { CodingTool } from '../tool.ts';
import { type FileReader, findFiles, type ReadResult, readEach } from './files.ts';

export interface RuleFile {
  file: string;
  id: string;
  name: string;
  /** The tool passes the file over, because its name has the wrong ending. */
  isIgnored: boolean;
}

const ENDING = /(?:\.instructions)?\.mdc?$/i;

/** Rules are flat, so `backend/api.md` is called `backend-api`. */
export const ruleNameOf = (relative: string) => relative.replace(ENDING, '').split(path.sep).join('-');

/** No file is opened. An ignored file is left out once the tool has one of its name that it loads. */
export function listRules(tool: CodingTool, files: FileReader): ReadResult<RuleFile> {
  const { rules = [], instructions = [] } = tool.paths;
  const suffix = RULE_FORMATS[tool.id]?.suffix;
  return readEach(suffix ? rules.slice(0, 1) : [], (folder) => {
    const all = findFiles(files, folder, ENDING)
      .filter((file) => !instructions.includes(file))
      .map((file) => ({ file, relative: path.relative(folder, file), isIgnored: !file.endsWith(suffix ?? '') }));
    const rankOf = ({ relative, isIgnored }: (typeof all)[number]) =>
      relative.split(path.sep).length + (isIgnored ? 100 : 0);
    const taken = new Map<string, RuleFile>();
    for (const { file, relative, isIgnored } of all.sort((a, b) => rankOf(a) - rankOf(b))) {
      const usual = ruleNameOf(relative);
      if (isIgnored && taken.get(normalizeId(usual))?.isIgnored === false) continue;
      let name = usual;
      for (let count = 2; taken.has(normalizeId(name)); count++) name = `${usual}-${count}`;
      taken.set(normalizeId(name), { file, id: normalizeId(name), name, isIgnored });
    }
    return [...taken.values()];
  });
}
