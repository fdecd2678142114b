import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT_ROOT } from '../support/world.ts';

const TOOLS = path.join(PROJECT_ROOT, 'electron/tools');
const TOOL_PATH =
  /\.claude|\.codex|\.cursor|\.gemini|\.vscode|\.copilot|\.qmt|[./]opencode|opencode\\?[./]|CLAUDE\.|\.mcp\.json|GEMINI\.md|\.github\//;
const COMMENT_LINE = /^\s*(\/\/|\{?\/\*|\*)/;

function linesWithToolPaths(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => /\.tsx?$/.test(name));
  return names.flatMap((name) => {
    const file = path.join(folder, name);
    const lines = fs.readFileSync(file, 'utf8').split('\n');
    return lines.filter((line) => TOOL_PATH.test(line) && !COMMENT_LINE.test(line)).map((line) => ({ file, line }));
  });
}

test("no code outside tools/ names another tool's path", () => {
  const found = ['electron', 'shared', 'renderer'].flatMap((name) => linesWithToolPaths(path.join(PROJECT_ROOT, name)));
  const isInTools = ({ file }) => file.startsWith(TOOLS + path.sep);
  expect(found.some(isInTools)).toBe(true);
  expect(found.filter((each) => !isInTools(each))).toEqual([]);
});

/** The result holds every file and package that is loaded with this file. */
function importsOf(file, found = new Set()) {
  for (const [, name] of fs.readFileSync(file, 'utf8').matchAll(/^import (?!type )[^;]*? from '(.+)';/gm)) {
    const target = name.startsWith('.') ? path.resolve(path.dirname(file), name) : name;
    if (found.has(target)) continue;
    found.add(target);
    if (name.startsWith('.')) importsOf(target, found);
  }
  return found;
}

test('the table of tools loads no package, since every plan and every agent loads it', () => {
  const loaded = [...importsOf(path.join(TOOLS, 'registry.ts'))];
  expect(loaded).toContain(path.join(TOOLS, 'formats/limit-keys.ts'));
  expect(loaded.filter((name) => !path.isAbsolute(name) && !name.startsWith('node:'))).toEqual([]);
});
