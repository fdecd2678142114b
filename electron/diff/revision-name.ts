// This file finds the commit that the user named, or says what to do where it cannot.
import { DotdeckError } from '../../shared/errors.ts';
import { askGit, type GitAnswer } from '../processes/git.ts';

const COMMIT_ID = /^(?:[\da-f]{40}|[\da-f]{64})$/;
/** Advice repeats only a name that every shell takes as one plain word. */
const NAME_AND_STEPS = /^([\p{L}\p{N}_@][\p{L}\p{N}_@./+-]*)((?:[~^]\d*)*)$/u;

const refuse = (message: string) => new DotdeckError('config', message);

/** Git's own words are kept, since they hold its advice, as on a repository that another user owns. */
export function gitFailure(root: string, { errorCode, stderr }: GitAnswer): DotdeckError {
  if (errorCode === 'ENOENT') return refuse('A revision is read with git, which is not on the PATH. Install Git.');
  return refuse(`Git cannot read ${root}: ${stderr.trim() || errorCode || 'it gave no reason.'}`);
}

/** The result is undefined where Git's answer is no. */
async function lookUp(root: string, ...args: string[]): Promise<string | undefined> {
  const answer = await askGit(root, args);
  if (answer.status !== 0 && answer.status !== 1) throw gitFailure(root, answer);
  return answer.status === 0 ? String(answer.stdout).trimEnd() : undefined;
}

async function commitOf(root: string, name: string): Promise<string | undefined> {
  const args = ['rev-parse', '--show-prefix', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`];
  const answer = await askGit(root, args);
  // Git has a line for the prefix once it has accepted the repository. After that, it fails only for the name.
  if (answer.stdout.length === 0) throw gitFailure(root, answer);
  const [prefix, commit = ''] = String(answer.stdout).split('\n');
  // Git passes over a damaged .git, and goes on to a repository further up.
  if (prefix) throw refuse(`Git does not take ${root} for the top of a repository, though it has a .git.`);
  return answer.status === 0 && COMMIT_ID.test(commit) ? commit : undefined;
}

/** `HEAD~2^` lies three commits back, and `HEAD^2` one. */
function stepsBack(steps: string): number {
  const counts = [...steps.matchAll(/([~^])(\d*)/g)].map(([, sign, n]) => (sign === '~' && n ? Number(n) : 1));
  return counts.reduce((sum, each) => sum + each, 0);
}

async function howToFetch(root: string, ref: string, needsHistory: boolean): Promise<string> {
  const remotes = (await lookUp(root, 'remote'))?.split('\n').filter((name) => /^\w[\w.-]*$/.test(name)) ?? [];
  const isShallow = (await lookUp(root, 'rev-parse', '--is-shallow-repository')) === 'true';
  const [, name = '', steps = ''] = NAME_AND_STEPS.exec(ref) ?? [];
  const named = remotes.find((each) => name.startsWith(`${each}/`));
  const remote = named ?? (remotes.includes('origin') ? 'origin' : remotes[0]);
  if (!remote) return '';
  const start = isShallow
    ? ` This clone is shallow, so it may lack the commit. In GitHub Actions, raise the checkout's fetch-depth. Elsewhere, run:`
    : ' If it has not been fetched yet, run:';
  const fetch = (...words: string[]) => `\n  ${['git fetch', ...words].filter(Boolean).join(' ')}`;
  const whole = isShallow ? '--unshallow' : '';
  const depth = needsHistory || !isShallow ? whole : `--depth=${stepsBack(steps) + 1}`;

  if (name && (await commitOf(root, name)))
    return isShallow ? start + fetch(needsHistory ? whole : `--deepen=${stepsBack(steps)}`, remote) : '';
  if (named) return start + fetch(depth, remote, `+${name.slice(remote.length + 1)}:refs/remotes/${name}`);
  if (COMMIT_ID.test(name)) return start + fetch(depth, remote, name);
  // A server cannot be asked for a commit by the start of its ID.
  if (!name || /^[\da-f]{7,}$/.test(name))
    return start + fetch(whole, remote, `"+refs/heads/*:refs/remotes/${remote}/*"`);
  if (await commitOf(root, `${remote}/${name}`)) return ` Did you mean ${remote}/${ref}?`;
  return `${start}${fetch(depth, remote, `${name}:${name}`)}\nor, if it is a tag:${fetch(depth, remote, 'tag', name)}`;
}

/** The result is the commit's ID. `REF...` and `REF...HEAD` name the commit at which HEAD's branch left REF. */
export async function findCommit(root: string, ref: string): Promise<string> {
  const base = /^(.+)\.\.\.(?:HEAD|@)?$/.exec(ref)?.[1];
  const name = base ?? ref;
  if (name === '' || name.startsWith('-') || name.includes('\0'))
    throw refuse(`"${ref}" is no revision. Name a branch, a tag or a commit, such as main or HEAD.`);
  if (name.includes('..'))
    throw refuse(
      `"${ref}" is a range, but the working tree is compared with one revision. Name that, or REF... for the commit at which this branch left REF.`,
    );

  const commit = await commitOf(root, name);
  if (commit && !base) return commit;
  const head = await commitOf(root, 'HEAD');
  if (!head && (commit || !(await lookUp(root, 'rev-list', '--all', '--max-count=1'))))
    throw refuse(`${root} has no commit yet, so there is nothing to compare with.`);
  if (!commit || !head)
    throw refuse(`This repository has no revision "${name}".${await howToFetch(root, name, base !== undefined)}`);
  const shared = await lookUp(root, 'merge-base', commit, head);
  if (shared) return shared;
  throw refuse(`This repository has no commit that "${name}" and HEAD share.${await howToFetch(root, name, true)}`);
}
