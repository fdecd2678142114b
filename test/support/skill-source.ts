// These helpers publish skills from a real repository, and run the real `skills` command beside Dotdeck.
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { type Content, markdown, PROJECT_ROOT, type World } from './world.ts';

/** The keys are paths from the repository's root, and null removes a file or a folder. */
export type SourceFiles = Record<string, Content | null>;

export const skillText = (name: string, body = 'Follow these steps.') =>
  markdown(`name: ${name}\ndescription: Use this for ${name}.`, body);

/** The folder of the world becomes a repository whose branch `main` has these files in one commit. */
export function skillSource(world: World, files: SourceFiles, name = 'source') {
  const folder = world.path(name);
  const url = pathToFileURL(folder).href;
  function git(...args: string[]): string {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'maintenance.auto=false'];
    return execFileSync('git', [...identity, ...args], { cwd: folder, env: world.env, stdio: 'pipe' })
      .toString()
      .trim();
  }
  function write(changes: SourceFiles): void {
    for (const [file, content] of Object.entries(changes)) {
      fs.rmSync(path.join(folder, file), { recursive: true, force: true });
      if (content !== null) world.write({ [`${name}/${file}`]: content });
    }
  }
  /** The result is the new commit's ID. With `--amend`, the history is rewritten. */
  function commit(changes: SourceFiles = {}, ...options: string[]): string {
    write(changes);
    git('add', '--all', '--force');
    git('commit', '--allow-empty', '--message', 'Change', ...options);
    return git('rev-parse', 'HEAD');
  }
  fs.mkdirSync(folder, { recursive: true });
  git('init', '--template=', '--initial-branch=main');
  return {
    folder,
    url,
    git,
    write,
    commit,
    first: commit(files),
    /** The last commit is replaced, and the repository forgets it. */
    rewrite(changes: SourceFiles): string {
      const id = commit(changes, '--amend');
      git('reflog', 'expire', '--expire=now', '--all');
      git('gc', '--prune=now');
      return id;
    },
    /** The world's Git then fetches this repository in place of `owner/repo` on GitHub. */
    standInFor(repository: string): void {
      const setting = `[url "${url}"]\n\tinsteadOf = https://github.com/${repository}.git\n`;
      fs.appendFileSync(path.join(world.home, '.gitconfig'), setting);
    },
  };
}

/** The real command runs in `ws/`. Give it only a local path or a `file://` URL, since any other source is looked up. */
export async function realSkills(world: World, args: string[], cwd = 'ws'): Promise<string> {
  const command = path.join(PROJECT_ROOT, 'node_modules/skills/dist/cli.mjs');
  const env = { ...world.env, DISABLE_TELEMETRY: '1', NO_COLOR: '1' };
  return (await promisify(execFile)(process.execPath, [command, ...args], { cwd: world.path(cwd), env })).stdout;
}
