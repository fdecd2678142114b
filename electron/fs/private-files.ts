// The files that hold credentials, known by their names.
import path from 'node:path';

/** Matched against a path in lower case, with slashes. */
const PRIVATE_FILES = [
  /\/(\.env[^/]*|\.dev\.vars[^/]*|\.secrets?)$/,
  /\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfvars\.json|tfstate|tfstate\.backup)$/,
  /\/id_(rsa|dsa|ecdsa|ed25519)(?![^/]*\.pub$)[^/]*$/,
  /\/(\.netrc|_netrc|\.npmrc|\.pypirc|\.pgpass|\.my\.cnf|\.htpasswd|\.git-credentials|\.vault-token|\.s3cfg)$/,
  /\/(\.?credentials|secrets(\.local)?|oauth_creds|client_secret[^/]*|service[-_]account[^/]*)\.(json|ya?ml|toml)$/,
  /\/\.[a-z_]*_history$/,
  /\/(\.ssh|\.gnupg|\.aws|\.azure|\.config\/gcloud|\.password-store)(\/|$)/,
  /\/(\.kube\/config|\.docker\/config\.json|(\.codex|opencode)\/auth\.json|\.claude\.json[^/]*|gh\/hosts\.yml)$/,
  // DotAgents keeps its tokens in its settings, and its keys in the copies of `models.json` too.
  /\/((dotagents|speakmcp)-settings\.json|\.agents\/\.backups\/[^/]*\.json\.[^/]*\.bak)$/,
  /^\/proc\/.*\/environ$/,
];
/** These are written to be shared, and hold placeholders. */
const TEMPLATE = /\/\.(env|dev\.vars)[^/]*\.(example|sample|template|dist)$/;

/** Many disks ignore letter case, and Windows also a name's closing dots and its `:stream`. */
export function foldPath(file: string): string {
  const folded = (/[^ -~]/.test(file) ? file.normalize('NFKC') : file).toLowerCase();
  return process.platform === 'win32' ? folded.replace(/(?<=\\[^\\]*)([. ]+|:[^\\]*)(?=\\|$)/g, '') : folded;
}

/** The folded path with slashes, and one in front, so that a pattern can match a whole name. */
export function comparablePath(file: string): string {
  // A search asks this of every file, so it does no more than the platform needs.
  const folded = path.sep === '/' ? foldPath(file) : foldPath(file).replaceAll(path.sep, '/');
  return folded.startsWith('/') ? folded : `/${folded}`;
}

export function isPrivateFile(file: string): boolean {
  const folded = comparablePath(file);
  return PRIVATE_FILES.some((pattern) => pattern.test(folded)) && !TEMPLATE.test(folded);
}
