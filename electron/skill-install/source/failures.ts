// This file says why Git failed, and what to do about it.
import { stripVTControlCharacters } from 'node:util';
import { DotdeckError } from '../../../shared/errors.ts';
import { shownSource } from './address.ts';

const NO_REF = /^fatal: (?:couldn't find remote ref|(?:remote error: |git )upload-pack: not our ref)/im;
const NOT_BY_ID = /does not allow request for unadvertised object/;
const SIGN_IN =
  'Dotdeck never asks for a password, so sign in with a credential helper of Git ("gh auth setup-git" for GitHub), or use its SSH address.';

/** The first row that matches Git's words names the cause. */
const CAUSES: [RegExp, string][] = [
  [
    /HOST IDENTIFICATION HAS CHANGED/,
    "The server's SSH host key is not the one that you accepted before. Find out why before you trust it.",
  ],
  [
    /Host key verification failed/,
    "SSH does not know the server's host key. Connect once with ssh in a terminal, to check and accept it.",
  ],
  [
    /Permission denied \(|Too many authentication failures/,
    'The server took none of your SSH keys. Dotdeck never asks for a passphrase, so load your key with ssh-add.',
  ],
  [/could not read (?:Username|Password)|unable to get password/, `It does not exist, or it is private. ${SIGN_IN}`],
  [/Authentication failed|returned error: 40[13]/, `The server refused access. ${SIGN_IN}`],
  [
    /Could not resolve (?:host|proxy)|unable to look up|Network is unreachable/i,
    "The server's name or network was not found. You may be offline, or the address may be wrong.",
  ],
  [
    /Failed to connect|unable to connect|Connection (?:refused|timed out)|No route to host/i,
    'The server cannot be reached. You may be offline, or it may be down.',
  ],
  [
    /certificate|SSL|TLS/,
    "No secure connection could be made. If the server's certificate is your company's own, set Git's http.sslCAInfo.",
  ],
  [
    /repository.* not (?:found|exported)|does not appear to be a git repository|could not be found|not valid: is this a git repo/i,
    'There is no such repository, or it is private and you have no access.',
  ],
  [
    /dumb http transport/,
    'The server offers only plain files, and so no shallow fetch. Clone it yourself, and add the folder.',
  ],
  [/No space left on device/, 'The disk with the temporary folder is full.'],
];

export const noGit = () =>
  new DotdeckError('fetch_failed', 'Skills are fetched with git, which is not on the PATH. Install Git.');

export const lacksRef = (stderr: string) => NO_REF.test(stderr);
export const refusesIds = (stderr: string) => NOT_BY_ID.test(stderr);

export function noSuchRef(source: string, ref: string | undefined): DotdeckError {
  const advice = /^[\da-f]{7,39}$/.test(ref ?? '') ? " Give a commit's whole ID." : '';
  const lack = ref ? `branch, tag or commit "${ref}"` : 'commit on its default branch';
  return new DotdeckError('fetch_failed', `${shownSource(source)} has no ${lack}.${advice}`);
}

/** Some of Git's words are the server's, so they are cut short and made plain. */
function lastWords(stderr: string): string {
  const lines = stripVTControlCharacters(stderr).split(/[\r\n]+/);
  const said = lines.filter(
    (line) => line.trim() && !/\d+% \(|objects: \d|Total \d|^Please make sure|^and the repos/.test(line),
  );
  return shownSource(said.slice(-3).join(' ')).slice(0, 400).trim();
}

export function gitFailed(verb: 'fetch' | 'read', source: string, stderr: string): DotdeckError {
  // A quoted address could hold any of the words.
  const unquoted = stderr.replace(/'[^'\s]*'/g, '');
  const cause = verb === 'fetch' ? CAUSES.find(([pattern]) => pattern.test(unquoted))?.[1] : undefined;
  const words = lastWords(stderr);
  const parts = [
    `Git cannot ${verb} ${shownSource(source)}.`,
    cause,
    words ? `Git said: ${words}` : 'It gave no reason.',
  ];
  return new DotdeckError('fetch_failed', parts.filter(Boolean).join(' '));
}

/** The result is undefined where the work fails. A caller that cares asks afterwards whether it was cancelled. */
export function unlessGitFails<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error) => {
    if (error instanceof DotdeckError) return undefined;
    throw error;
  });
}
