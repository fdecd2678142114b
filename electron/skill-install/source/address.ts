// This file reads a source as people type it, or as a lock holds it. A lock is a stranger's text, so whatever leaves
// here can be only an address or a name to Git, and never an option, a refspec or a remote helper.
import path from 'node:path';
import { DotdeckError } from '../../../shared/errors.ts';
import { expandPath, userHomeOf, type Variables } from '../../fs/paths.ts';
import { maskText } from '../../secrets/masking.ts';
import { MASK } from '../../secrets/spans.ts';

/** `type`, `url`, `source` and `ref` are what the `skills` command would put in a lock. */
export interface Address {
  type: 'github' | 'gitlab' | 'git' | 'local';
  /** For a local source, this and `source` are its absolute path. */
  url: string;
  source: string;
  ref?: string;
  /** Skills are looked for in this folder of the source. */
  subpath?: string;
  names?: string[];
  /** A link does not show where a branch with a slash ends, so the ref may go on into the subpath. */
  isRefOpen?: boolean;
}

type Place = Omit<Address, 'source'>;

/** Some of the patterns below take long over a very long text. */
const MAX_LENGTH = 4096;
const LOCAL = /^(?:[.~]$|\.\.$|(?:\.\.?|~)?[/\\]|[a-z]:[/\\])/i;
const WINDOWS_ROOT = /^(?:[a-z]:[/\\]|\\\\)/i;
const SHORTHAND = /^(\w[\w.-]*)\/([\w.-]+)(?:\/([^:]*?))??(?:@([^/:]+))?$/;
const GIT_URL =
  /^(?:(?:https?|ssh|git):\/\/(?:[^/@\s-][^/@\s]*@)?(?:[\p{L}\p{N}_][\p{L}\p{N}_.-]*|\[[\da-f:.]+\])(?::\d*)?(?:\/|$)|file:\/\/(?:localhost)?\/.)/iu;
const SCP_LIKE = /^(?:\w[\w.+-]*@)?(?:\w[\w.-]*|\[[\da-f:.]+\]):(?![:-]|\/\/)./i;
/** A password may hold a slash, but a port is digits alone. */
const LOGIN = /:\/\/([^/:@[]*:(?!\d*\/).*|[^/]*)@/;
const DOWNLOAD =
  /^https?:\/\/(?:(?:[\w-]+\.githubusercontent|codeload\.github)\.com\/|github\.com\/[^/]+\/[^/]+\/(?:archive|raw|releases\/(?:latest\/)?download)\/|[^?#]+\/-\/(?:archive|raw)\/)/i;
const FILE_ENDING = /\.(?:zip|tar|tgz|tar\.(?:gz|bz2|xz)|skill|md)$/i;
/** These are Git's own rules for a name, and a name may not start as an option or a forced refspec does. */
const BAD_REF = /^[-+/]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(?:^|\/)\.|\.lock(?:\/|$)|[/.]$|^@?$/u;

export const isCommitId = (text: string) => /^(?:[\da-f]{40}|[\da-f]{64})$/i.test(text);

/** A source is shown without its password or token, and without anything that a terminal would act on. */
export function shownSource(text: string): string {
  const hidden = text.replace(/(https?:\/\/)[^/\s]*@|(:\/\/[^/\s:@]*:)[^/\s]*@/gi, `$1$2${MASK}@`);
  return maskText(hidden).replace(/\p{Cc}/gu, ' ');
}

const refuse = (message: string) => new DotdeckError('bad_arguments', message);

function checkedLength(text: string): string {
  if (text.length > MAX_LENGTH) throw refuse('A source has at most 4,096 characters.');
  return text;
}

/** The text is one address, so a password is found even where it holds a space or a slash. */
const shownAddress = (text: string) =>
  shownSource(text.slice(0, MAX_LENGTH).replace(LOGIN, (all, login) => (login.includes(':') ? `://${MASK}@` : all)));

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function checkedRef(ref: string): string {
  if (BAD_REF.test(ref) || ref.length > 1024)
    throw refuse(`"${shownSource(ref)}" is not the name of a branch, a tag or a commit.`);
  return ref;
}

/** The result names a folder from the source's root, with forward slashes. The root itself is the empty text. */
export function folderInSource(written: string): string {
  const names = written.split(/[/\\]/).filter((name) => name !== '' && name !== '.');
  if (names.includes('..') || /\p{Cc}/u.test(written))
    throw refuse(`"${shownSource(written)}" is not a folder inside the source.`);
  return names.join('/');
}

/** A lock names a skill's `SKILL.md`, and so may a link. */
export const folderOfSkill = (skillPath: string) => folderInSource(skillPath.replace(/(?:^|[/\\])skill\.md$/i, ''));

function checkedUrl(url: string): string {
  if ((GIT_URL.test(url) || SCP_LIKE.test(url)) && !/\p{Cc}/u.test(url)) return url;
  throw refuse(
    `"${shownAddress(url)}" is not a source. Name owner/repo, a git URL (https, http, ssh, git or file), a link to a folder on GitHub, or a path that starts with ./`,
  );
}

/** A user's name alone is no secret, but GitHub also takes a token in its place. */
function refuseLogin(text: string): void {
  const [, login = ''] = LOGIN.exec(text) ?? [];
  const isToken = maskText(login) !== login || /^(?=.*\d)[\w-]{32,}$/.test(login);
  if (login.includes(':') || isToken)
    throw refuse(
      'The URL holds a password or a token, which would be saved in the lock. Leave it out, and let a credential helper of Git sign in: see "git help credentials", or run "gh auth setup-git".',
    );
}

function localPlace(written: string, base: string, env: Variables): Place {
  if (written.includes('\0')) throw refuse(`"${shownSource(written)}" is not a path.`);
  if (process.platform !== 'win32' && WINDOWS_ROOT.test(written))
    throw refuse(`"${shownSource(written)}" is a Windows path, which this system does not have.`);
  const withSlashes = /^(?:\.\.?|~)\\/.test(written) ? written.replaceAll('\\', '/') : written;
  return { type: 'local', url: expandPath(withSlashes, base, userHomeOf(env)) };
}

const repositoryUrl = (origin: string, name: string) => `${origin}/${name.replace(/\.git$/, '')}.git`;

/** `rest` follows `tree/` or `blob/` in a link. */
function linkedPlace(kind: string | undefined, rest = ''): Partial<Place> {
  const [ref, ...names] = decoded(rest)
    .replace(/^refs\/(?:heads|tags)\//, '')
    .split('/')
    .filter(Boolean);
  if (!ref) return {};
  const subpath = (kind === 'blob' ? names.slice(0, -1) : names).join('/');
  return { ref, subpath, isRefOpen: subpath !== '' };
}

function webPlace(text: string, enterpriseHost: string | undefined): Place {
  if (!URL.canParse(checkedUrl(text))) throw refuse(`"${shownSource(text)}" is not a valid URL.`);
  const { origin, host, pathname, searchParams } = new URL(text);
  const refuseDownload = () =>
    refuse(`${shownSource(text)} is a file or an archive, which has no commit to pin. Name its git repository.`);
  if (DOWNLOAD.test(text)) throw refuseDownload();

  const isGitHub = /^(?:www\.)?github\.com$/.test(host);
  if (isGitHub || host === enterpriseHost) {
    const [, name, kind, rest] = /^\/([^/]+\/[^/]+)(?:\/(tree|blob|commit)\/(.*))?/.exec(pathname) ?? [];
    if (!name) throw refuse(`${shownSource(text)} names no repository. Add its owner and its name.`);
    const url = repositoryUrl(isGitHub ? 'https://github.com' : origin, name);
    return { type: isGitHub ? 'github' : 'git', url, ...linkedPlace(kind, rest) };
  }
  const [, project, kind, rest] = /^\/(.+?)\/-\/(tree|blob|commit)\/(.*)/.exec(pathname) ?? [];
  const onGitLab =
    project ?? (host === 'gitlab.com' ? /^\/([^/]+\/.+?)(?:\/-\/.*|\/)?$/.exec(pathname)?.[1] : undefined);
  if (onGitLab) return { type: 'gitlab', url: repositoryUrl(origin, onGitLab), ...linkedPlace(kind, rest) };

  const onAzure = /^.*\/_git\/[^/]+/.exec(pathname)?.[0];
  if (onAzure) {
    const ref = /^G[BTC](.+)/i.exec(searchParams.get('version') ?? '')?.[1];
    return { type: 'git', url: origin + onAzure.replace(/\.git$/, ''), ref, subpath: searchParams.get('path') ?? '' };
  }
  if (FILE_ENDING.test(pathname)) throw refuseDownload();
  if (text.includes('?')) throw refuse('A git URL has no "?" part. Leave it out.');
  return { type: 'git', url: text };
}

function remotePlace(written: string, env: Variables): Place {
  const text = written
    .replace(/^github:(?!\/)/, '')
    .replace(/^gitlab:(?!\/)/, 'gitlab.com/')
    .replace(/^(?:www\.)?(git(?:hub|lab)\.com\/)/, 'https://$1')
    .replace(/^git\+(?=https?:|ssh:)/, '');
  // The GitHub CLI's variable names a company's own GitHub, and `skills` follows it.
  const host = /^(?!github\.com$)\w[\w.-]*$/.exec(env.GH_HOST?.trim().toLowerCase() ?? '')?.[0];
  if (/^https?:\/\//i.test(text)) return webPlace(text, host);
  const [, owner, repository, subpath, name] = SHORTHAND.exec(text) ?? [];
  if (!owner || /^\.+$/.test(repository ?? '')) return { type: 'git', url: checkedUrl(text) };
  const url = repositoryUrl(`https://${host ?? 'github.com'}`, `${owner}/${repository}`);
  return { type: host ? 'git' : 'github', url, subpath, names: name ? [name] : undefined };
}

function toAddress({ type, url, ref, subpath, names, isRefOpen }: Place): Address {
  const folder = folderOfSkill(subpath ?? '');
  return {
    type,
    url,
    source: (type === 'github' && /^https:\/\/github\.com\/(.+)\.git$/.exec(url)?.[1]) || url,
    ...(ref && { ref: checkedRef(ref) }),
    ...(folder && { subpath: folder }),
    ...(names && { names }),
    ...(isRefOpen && { isRefOpen }),
  };
}

/** A ref that is given apart wins over one in the text. */
export function parseSource(
  written: string,
  { ref, cwd, env = process.env }: { ref?: string | null; cwd: string; env?: Variables },
): Address {
  const text = checkedLength(written.trim());
  if (LOCAL.test(text) || path.isAbsolute(text))
    return toAddress({ ...localPlace(text, cwd, env), ref: ref ?? undefined });

  refuseLogin(text);
  const [, start = '', fragment = '', name] = /^([^#]*)(?:#([^@]*)(?:@(.+))?)?/s.exec(text) ?? [];
  const place = remotePlace(start, env);
  if (name) place.names = [decoded(name)];
  // After a link to a branch, the fragment is a place on the page.
  if (!place.ref && !/^readme(?:-ov-file)?$/.test(fragment)) place.ref = decoded(fragment);
  if (!ref) return toAddress(place);
  const linked = `${place.ref}/${place.subpath}/`;
  const isLinked = place.isRefOpen && linked.startsWith(`${ref}/`);
  return toAddress({ ...place, ref, isRefOpen: false, ...(isLinked && { subpath: linked.slice(ref.length) }) });
}

const TYPES = ['github', 'gitlab', 'git', 'local'] as const;

type Locked = { source: string; sourceType: string; sourceUrl?: string | null; ref?: string | null };

/** A relative path in the entry starts at the lock's folder. */
export function addressOf(entry: Locked, lockFolder: string): Address {
  const type = TYPES.find((each) => each === entry.sourceType);
  if (!type) throw refuse(`Dotdeck does not fetch a source of the type "${shownSource(entry.sourceType)}".`);
  const ref = entry.ref ?? undefined;
  if (type === 'local') return toAddress({ ...localPlace(entry.source, lockFolder, process.env), ref });
  const written = checkedLength(entry.sourceUrl || entry.source);
  const [, owner, repository] = (type === 'github' && SHORTHAND.exec(written)) || [];
  const url = owner ? repositoryUrl('https://github.com', `${owner}/${repository}`) : checkedUrl(written);
  return toAddress({ type, url, ref });
}

/** A lock's `source` is only a label where it also has a URL, so the result names what would be fetched. */
export function shownOrigin({ source, sourceType, sourceUrl }: Locked): string {
  if (sourceType === 'local') return shownAddress(source);
  try {
    return shownAddress(addressOf({ source, sourceType, sourceUrl }, '').source);
  } catch {
    return shownAddress(sourceUrl || source);
  }
}
