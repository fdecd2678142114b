// Claude Code and Codex both give a linked worktree the trust of its main checkout.
import path from 'node:path';
import type { Files } from './files.ts';

/**
 * The result is the Git folder that a linked worktree shares with its main checkout. That folder must name the worktree
 * in turn, so that a repository cannot claim another's trust. Its record is only compared, and never shown.
 */
export function sharedGitFolderOf(files: Files, checkout: string): string | undefined {
  const dotGit = path.join(checkout, '.git');
  const named = files.isFile(dotGit) && /^\s*gitdir:(.+)/.exec(files.read(dotGit).value ?? '')?.[1];
  if (!named) return undefined;
  const own = files.realPath(path.resolve(checkout, named.trim()));
  const [worktrees, record] = [path.dirname(own), path.join(own, 'gitdir')];
  if (path.basename(worktrees) !== 'worktrees' || !files.isFile(record)) return undefined;
  const back = path.resolve(own, files.read(record).value?.trim() ?? '');
  return files.realPath(back) === dotGit ? path.dirname(worktrees) : undefined;
}
