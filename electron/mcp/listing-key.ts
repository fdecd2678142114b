// This file says when two definitions are one server, whichever tool's file each stands in.

import { normalizeId } from '../formats/names.ts';
import { VARIABLE_REFERENCE } from '../formats/variables.ts';
import { expandHome } from '../fs/paths.ts';
import { fingerprintOf } from '../protocol/fingerprint.ts';
import type { Environment } from '../secrets/environment.ts';
import { findSecretsInSettings, isDistinctive, isSecretName, secretsInVariable } from '../secrets/scanner.ts';
import { MASK, maskSpans } from '../secrets/spans.ts';
import { mapTexts, type Server } from '../tools/formats/servers.ts';
import { isFromWorkspace, resolvePath, type ServerDefinition } from './launch.ts';

export interface ListingKey {
  key: string;
  /** A workspace's server starts in this real folder. It is empty for the user's own, which is one in every folder. */
  scope: string;
}

/** A header's value counts as a secret, but one of these chooses the tools, as GitHub's `X-MCP-Toolsets` does. */
const CHOOSES_TOOLS = /tool|read-?only/i;

/** A secret is masked whether or not it is set, so that a process which lacks it still finds the listing. */
function expandPlain(text: string, isHeader: boolean, environment: Environment): string {
  return text.replace(VARIABLE_REFERENCE, (_reference, name: string, fallback = '') => {
    const found = environment.lookUp(name);
    if (!found) return fallback || (isHeader || isSecretName(name) ? MASK : '');
    const { value, origin } = found;
    if (origin === 'saved' || (isHeader && isDistinctive(value))) return MASK;
    return secretsInVariable(name, value).reduce((rest, secret) => rest.replaceAll(secret, MASK), value);
  });
}

/** The redactor is not asked, since what it knows differs from one process to the next. */
function withoutSecrets(written: Server, environment: Environment): Server {
  const isSecretHeader = ([key, name = '']: readonly (string | number | undefined)[]) =>
    key === 'headers' && (!CHOOSES_TOOLS.test(`${name}`) || isSecretName(`${name}`));
  const server = mapTexts(written, (text, at) => expandPlain(text, isSecretHeader(at), environment));
  const found = findSecretsInSettings(server).filter(({ at }) => at[0] !== 'headers' || isSecretHeader(at));
  const secrets = Map.groupBy(found, ({ at }) => at.join());
  return mapTexts(server, (text, at) => maskSpans(text, secrets.get(at.join()) ?? []));
}

/** The key covers what the server is started with. It leaves out secrets, time limits and the lists of tools. */
export function listingKeyOf(definition: ServerDefinition, environment: Environment): ListingKey {
  const { entry, config } = definition;
  const { fields } = entry;
  const scope = (isFromWorkspace(definition) && config.workspace) || '';
  const written =
    fields.transport === 'stdio'
      ? { command: fields.command ?? '', args: fields.args, env: fields.env, cwd: fields.cwd ?? '' }
      : { url: fields.url ?? '', headers: fields.headers };
  const { cwd, url, env, headers, ...line } = mapTexts(withoutSecrets(written, environment), (text, [key]) => {
    if (key === 'cwd') return resolvePath(definition, text);
    // One tool names the workspace by a variable where another writes a dot.
    const full = expandHome(text, config.userHome);
    return scope ? full.replaceAll(scope, '.') : full;
  });
  const whereSet = (map: Record<string, string> = {}, spell = (name: string) => name) =>
    Object.fromEntries(Object.entries(map).flatMap(([name, value]) => (value ? [[spell(name), value]] : [])));
  const settings = { ...line, url, env: whereSet(env), headers: whereSet(headers, (name) => name.toLowerCase()) };
  // Two servers may differ in nothing but a secret, and then only their names tell them apart.
  const name = JSON.stringify([settings, cwd]).includes(MASK) ? normalizeId(entry.id) : null;
  return { key: fingerprintOf([scope, cwd ?? scope, settings, name]), scope };
}
