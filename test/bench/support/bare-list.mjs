// Any answer about a repository's agent files must at least list the repository, and read those files.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { rgPath } from '@vscode/ripgrep';

const AGENT_FILE =
  /(^|\/)((AGENTS|CLAUDE|GEMINI)\.md$|\.mcp\.json$|\.(agents|claude|codex|cursor|gemini|github|opencode)\/)/;

const listing = execFileSync(rgPath, ['--files', '--hidden', '--glob=!.git', '.'], {
  encoding: 'utf8',
  maxBuffer: 2 ** 28,
});
const files = listing.split('\n').filter((name) => AGENT_FILE.test(name));
console.log(files.filter((file) => readFileSync(file, 'utf8')).length);
