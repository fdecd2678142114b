// `node test/repositories/replay.ts COUNT REPOSITORY…` replays the latest commits that touch agent files, in a clone of
// each. It prints what Git says beside `diff` and `check`, for a person to compare, and starts nothing that they hold.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { createWorld } from '../support/world.ts';

const FOLDERS = ['.agents', '.claude', '.codex', '.cursor', '.gemini', '.opencode'].map((name) => `**/${name}/**`);
const COPILOT = ['agents', 'hooks', 'instructions', 'prompts', 'skills'].map((name) => `.github/${name}/**`);
const NAMES = ['AGENTS.md', 'CLAUDE.md', 'GEMINI.md', 'copilot-instructions.md', '.mcp.json', 'opencode.json'];
const AGENT_FILES = [...FOLDERS, ...COPILOT, ...NAMES.map((name) => `**/${name}`)].map((glob) => `:(glob)${glob}`);

const [count, ...repositories] = process.argv.slice(2);
for (const repository of repositories) {
  const world = createWorld();
  const git = (...args: string[]) =>
    execFileSync('git', args, { cwd: world.ws, env: world.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  try {
    git('clone', '--shared', '--no-checkout', path.resolve(repository), '.');
    const commits = git('rev-list', `-${count}`, '--min-parents=1', '--no-merges', 'HEAD', '--', ...AGENT_FILES);
    for (const commit of commits.split('\n').filter(Boolean)) {
      git('checkout', '--force', commit);
      console.log(`\n# ${repository} ${git('show', '--numstat', '--format=%h %s', commit, '--', ...AGENT_FILES)}`);
      for (const args of [
        ['diff', 'HEAD^'],
        ['check', '--scope', 'workspace', '--fail-on', 'warning'],
      ]) {
        const { stdout, stderr, code } = await world.run(args);
        console.log(`\n## ${args[0]} exits ${code}\n${stdout}${stderr}`.trimEnd());
      }
    }
  } finally {
    world.dispose();
  }
}
