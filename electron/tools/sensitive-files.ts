// These tests know by its name whether a file holds credentials or configures another tool.
import { comparablePath } from '../fs/comparable-path.ts';
import { TOOLS } from './registry.ts';
import type { GuardedNames } from './tool.ts';

const namesOf = (list: keyof GuardedNames) => Object.values(TOOLS).flatMap(({ guarded }) => guarded[list] ?? []);

/** The pattern matches a comparable path that ends in one of these names. */
function endingIn(names: string[]): RegExp {
  const toPattern = (name: string) => name.replace(/[^\w/*]/g, '\\$&').replaceAll('*', '[^/]*');
  return new RegExp(`/(${names.map((name) => toPattern(name.toLowerCase())).join('|')})$`);
}

export const TOOL_CONFIGURATION = namesOf('configuration');
export const TOOL_CHECKOUTS = namesOf('checkouts');
export const TOOL_USER_CREDENTIALS = namesOf('userCredentials');
/** This pattern is for a comparable path. */
export const TOOL_SERVER_SETTINGS = endingIn(namesOf('serverSettings'));
const EDITED_CREDENTIALS = namesOf('editedCredentials');

/** Each pattern is for a comparable path. */
const CREDENTIAL_FILES = [
  /\/(\.env[^/]*|\.dev\.vars[^/]*|\.secrets?)$/,
  /\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfvars\.json|tfstate|tfstate\.backup)$/,
  /\/id_(rsa|dsa|ecdsa|ed25519)(?![^/]*\.pub$)[^/]*$/,
  /\/(\.netrc|_netrc|\.npmrc|\.pypirc|\.pgpass|\.my\.cnf|\.htpasswd|\.git-credentials|\.vault-token|\.s3cfg)$/,
  /\/(\.?credentials|secrets(\.local)?|oauth_creds|client_secret[^/]*|service[-_]account[^/]*)\.(json|ya?ml|toml)$/,
  /\/\.[a-z_]*_history$/,
  /\/(\.ssh|\.gnupg|\.aws|\.azure|\.config\/gcloud|\.password-store)(\/|$)/,
  /\/(\.kube\/config|\.docker\/config\.json|gh\/hosts\.yml)$/,
  endingIn(namesOf('credentials')),
  // DotAgents keeps its tokens in its settings, and its keys in the copies of `models.json` too.
  /\/((dotagents|speakmcp)-settings\.json|\.agents\/\.backups\/[^/]*\.json\.[^/]*\.bak)$/,
  /^\/proc\/.*\/environ$/,
];
/** These files are written to be shared, and hold placeholders. */
const TEMPLATE = /\/\.(env|dev\.vars)[^/]*\.(example|sample|template|dist)$/;

/** A private file holds the credentials of a coding tool or of any other program. */
export function isPrivateFile(file: string): boolean {
  const folded = comparablePath(file);
  return CREDENTIAL_FILES.some((pattern) => pattern.test(folded)) && !TEMPLATE.test(folded);
}

/** Such a file is private, but it also holds settings that an export changes. */
export function isEditedCredentialFile(file: string): boolean {
  return EDITED_CREDENTIALS.some((name) => file.endsWith(name));
}
