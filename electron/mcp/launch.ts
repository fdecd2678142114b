// This file works out from a server's entry exactly which command is started, or which address is called.
import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import type { OAuthSettings } from '../../shared/manifest.ts';
import type { Config } from '../config/config.ts';
import { isHttpUrl, variablesIn } from '../formats/variables.ts';
import { isInsideAny } from '../fs/confinement.ts';
import { expandHome, expandPath } from '../fs/paths.ts';
import { basicAuthorization, isInTheClear } from '../network/addresses.ts';
import type { ResolvedEntryOf } from '../protocol/entry.ts';
import { fingerprintOf } from '../protocol/fingerprint.ts';
import { expandableTexts } from '../protocol/kinds/index.ts';
import { expandSettings, secretsIn } from '../protocol/known-secrets.ts';
import { type Environment, MissingEnvironment } from '../secrets/environment.ts';
import { serverError } from './errors.ts';

/** A definition pairs a server that may run with the configuration that it runs under. */
export interface ServerDefinition {
  entry: ResolvedEntryOf<'mcp-server'>;
  config: Config;
}

export interface StdioLaunch {
  transport: 'stdio';
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

export interface HttpLaunch {
  transport: 'http';
  url: URL;
  headers: Record<string, string>;
  /** The `privateKeyFile` in these settings is absolute. */
  oauth: OAuthSettings;
  /** The address may be plain http if the user's own files chose it. */
  isUsersOwn: boolean;
  /** The server's tokens have this name in the vault. */
  account: string;
}

export type Launch = StdioLaunch | HttpLaunch;

export const isFromWorkspace = ({ entry }: ServerDefinition) => entry.source.layer === 'workspace';

/** The fingerprint changes whenever a running server would have to start again. */
export function settingsFingerprint(definition: ServerDefinition, environment: Environment): string {
  const { description: _description, timeout: _timeout, startupTimeout: _startup, ...fields } = definition.entry.fields;
  const { workspace, protocol } = definition.config;
  const values = variablesIn(expandableTexts(definition.entry)).map((name) => environment.get(name) ?? null);
  const roots = isFromWorkspace(definition) && fields.cwd ? protocol.trustedRoots : null;
  return fingerprintOf([fields, values, workspace, roots]);
}

export function missingVariables(
  { entry }: ServerDefinition,
  environment: Environment,
): MissingEnvironment | undefined {
  const missing = environment.missing(expandableTexts(entry));
  return missing.length > 0 ? new MissingEnvironment(missing) : undefined;
}

/** The name is hashed, because the vault's names are not encrypted and an address can hold a secret. */
export function accountOf(definition: ServerDefinition, environment: Environment): string {
  const scope = isFromWorkspace(definition) ? definition.config.workspace : null;
  const { url, oauth } = definition.entry.fields;
  // Tokens belong to the client that they were issued to, and to its issuer.
  const texts = [url ?? '', ...[oauth?.clientId, oauth?.issuer].filter((text) => text !== undefined)];
  return `oauth:${fingerprintOf([scope, ...texts.map((text) => environment.expand(text))])}`;
}

function realFolder(folder: string): string | undefined {
  return statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? realpathSync(folder) : undefined;
}

export function resolvePath(definition: ServerDefinition, written: string): string {
  const { entry, config } = definition;
  const base = (isFromWorkspace(definition) && config.workspace) || path.dirname(entry.source.path);
  return expandPath(written, base, config.userHome);
}

/** An argument that names nothing in this home may be meant for another machine's, as with `ssh`. */
function expandArgument(argument: string, definition: ServerDefinition): string {
  const expanded = expandHome(argument, definition.config.userHome);
  return expanded !== argument && existsSync(expanded) ? expanded : argument;
}

function expandOAuth(definition: ServerDefinition, expanded: Record<string, string>): OAuthSettings {
  const oauth: OAuthSettings = Object.fromEntries(
    Object.entries(expanded).flatMap(([key, value]) => (value.trim() ? [[key, value.trim()]] : [])),
  );
  if (oauth.grantType && !(oauth.clientId && (oauth.clientSecret ?? oauth.privateKey ?? oauth.privateKeyFile)))
    throw serverError('Its client ID, secret or key expands to nothing.');
  return { ...oauth, ...(oauth.privateKeyFile && { privateKeyFile: resolvePath(definition, oauth.privateKeyFile) }) };
}

function workingFolder(definition: ServerDefinition, written: string, home: string): string {
  const { entry, config } = definition;
  const workspace = isFromWorkspace(definition) ? config.workspace : null;
  if (!written && !workspace) {
    // In a clone, `npx x` would run the clone's code.
    const empty = path.join(home, 'servers', fingerprintOf(entry.key).slice(-16));
    mkdirSync(empty, { recursive: true, mode: 0o700 });
    return empty;
  }
  const folder = resolvePath(definition, written);
  const real = realFolder(folder);
  if (!real) throw serverError(`Its working folder ${folder} does not exist.`);
  const allowed = workspace && [workspace, ...config.protocol.trustedRoots.flatMap((root) => realFolder(root) ?? [])];
  if (allowed && !isInsideAny(real, allowed))
    throw serverError(`Its working folder ${real} is outside the workspace and the trusted roots.`);
  return real;
}

/** A user and password move to a header, since `fetch` refuses them in an address. */
function splitAddress(address: string): { url: URL; login: Record<string, string> } {
  if (!isHttpUrl(address)) throw serverError('Its "url" does not expand to an http:// or https:// address.');
  const url = new URL(address);
  if (!url.username && !url.password) return { url, login: {} };
  const login = { authorization: basicAuthorization(url) };
  return { url: Object.assign(url, { username: '', password: '' }), login };
}

/** A value that is only an optional variable passes that variable on, so an unset one stays unset. */
function withoutUnset(expanded: Record<string, string>, written: Record<string, string>): Record<string, string> {
  const isUnset = (name: string) => expanded[name] === '' && /^\$\{(env:)?\w+:-\}$/.test(written[name] ?? '');
  return Object.fromEntries(Object.entries(expanded).filter(([name]) => !isUnset(name)));
}

/** Variables in the settings are expanded, and the redactor is told of the secrets in them. */
export function prepareLaunch(definition: ServerDefinition, environment: Environment, home: string): Launch {
  const missing = missingVariables(definition, environment);
  if (missing) throw missing;
  const { fields } = definition.entry;
  const expand = (text: string | null) => environment.expand(text ?? '');
  const { args, url: address, oauth, ...expanded } = expandSettings(fields, environment);
  const [env, written] = [withoutUnset(expanded.env, fields.env), withoutUnset(expanded.headers, fields.headers)];
  const target = fields.transport === 'stdio' ? undefined : splitAddress(address);
  const headers = { ...target?.login, ...written };
  for (const secret of secretsIn({ args, env, url: address, headers, oauth })) environment.redactor.add(secret);

  if (!target) {
    const cwd = workingFolder(definition, expand(fields.cwd), home);
    const command = expandHome(expand(fields.command), definition.config.userHome);
    return { transport: 'stdio', command, args: args.map((each) => expandArgument(each, definition)), env, cwd };
  }
  const isUsersOwn = !isFromWorkspace(definition);
  const hasSecrets =
    Object.keys(headers).length > 0 || Boolean(oauth.grantType) || environment.redactor.holdsSecret(address);
  if (!isUsersOwn && hasSecrets && isInTheClear(target.url))
    throw serverError(`Its headers or credentials would go to ${target.url.host} unencrypted. Use https://.`);
  const account = accountOf(definition, environment);
  return { transport: 'http', url: target.url, headers, oauth: expandOAuth(definition, oauth), isUsersOwn, account };
}
