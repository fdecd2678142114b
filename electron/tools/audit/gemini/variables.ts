// Gemini CLI adds the variables of one `.env` file to its own, and so to those of every program that it starts.
import { createHash } from 'node:crypto';
import path from 'node:path';
import { asDotenv, type EnvVariable, namesLike, STEERS_PROGRAMS } from '../dotenv.ts';
import { AT_START, type Description, type FoundItem, type Gate, type Place, type Source } from '../item.ts';
import type { Search } from '../search.ts';
import { addVariable } from '../settings.ts';
import { OWN, TRUST, UNTRUSTED_TOO } from './gates.ts';

export type EnvFile = Source & { value: EnvVariable[] };

const WITHOUT_TRUST = /^(GEMINI_API_KEY|GOOGLE_API_KEY|GOOGLE_CLOUD_PROJECT|GOOGLE_CLOUD_LOCATION)$/;

/** An application has variables of its own that start with `GOOGLE_` or `GEMINI_`, so these are named more closely. */
const STEERS_GEMINI = namesLike(`
  GEMINI_(CLI|TELEMETRY|SANDBOX|PROMPT)_\\w+ GEMINI_(SANDBOX|EXP|(WRITE_)?SYSTEM_MD|DEBUG_LOG_FILE|CONTEXT_TRACE_DIR)
  GEMINI_API_KEY(_AUTH_MECHANISM)? GEMINI_DEFAULT_AUTH_TYPE GOOGLE_(API_KEY|APPLICATION_CREDENTIALS|(GEMINI|VERTEX)_BASE_URL|GENAI_\\w+)
  GOOGLE_CLOUD_(ACCESS_TOKEN|LOCATION|PROJECT(_ID)?|QUOTA_PROJECT|UNIVERSE_DOMAIN) GOOGLE_EXTERNAL_ACCOUNT_ALLOW_EXECUTABLES
  CLOUDSDK_CONFIG CLOUD_SHELL GCE_METADATA_(HOST|IP) CODE_ASSIST_ENDPOINT OAUTH_CALLBACK_HOST
  OTEL_EXPORTER_OTLP_(\\w+_)?ENDPOINT OTLP_GOOGLE_CLOUD_PROJECT GRPC_DEFAULT_SSL_ROOTS_FILE_PATH
  SANDBOX(_(ENV|FLAGS|MOUNTS|PORTS|SET_UID_GID))? BUILD_SANDBOX SEATBELT_PROFILE
`);

/** Where the value is a command or names a file, the item says so and covers it. */
function effectOf({ name, value }: EnvVariable, { folder }: Place): Partial<Description> {
  if (/^GEMINI_(SANDBOX_PROXY|CLI_IDE_SERVER_STDIO)_COMMAND$/.test(name))
    return { kind: 'settings-command', what: 'Runs a command', commands: [{ run: value }] };
  if (/^(GOOGLE_(GEMINI|VERTEX)_BASE_URL|CODE_ASSIST_ENDPOINT)$/.test(name))
    return { what: "Sends the model's requests to this address" };
  if (WITHOUT_TRUST.test(name)) return { what: "Chooses the account or the region for the model's requests" };
  if (name === 'GEMINI_CLI_HOME') return { what: 'Takes this folder for your home, with its extensions and rules' };
  if (name !== 'GEMINI_SYSTEM_MD' || /^(0|false)$/i.test(value)) return {};
  const file = path.resolve(folder, /^(1|true)$/i.test(value) ? '.gemini/system.md' : value);
  return { what: 'Replaces the system prompt with a file', files: [file] };
}

/** The folders come nearest first, and Gemini CLI reads only the first file that it finds. */
export function findEnvFile(search: Search, place: Place, folders: readonly string[]): EnvFile | undefined {
  const names = folders.flatMap((folder) => [path.join(folder, '.gemini/.env'), path.join(folder, '.env')]);
  const name = names.find((each) => search.files.exists(each));
  return name === undefined ? undefined : search.parse(place, name, asDotenv);
}

const isForGemini = (file: EnvFile) => path.basename(path.dirname(file.path)) === '.gemini';
const isListed = (file: EnvFile, name: string) =>
  isForGemini(file) || STEERS_GEMINI.test(name) || STEERS_PROGRAMS.test(name);

/** A variable that has no gate is no item. */
function addEach(search: Search, file: EnvFile, gateOf: (name: string) => Gate | false): void {
  for (const variable of file.value) {
    const gate = variable.value !== '' && isListed(file, variable.name) && gateOf(variable.name);
    if (gate) addVariable(search, file, variable, gate, effectOf(variable, file));
  }
}

export function addOwnEnvFile(search: Search, file: EnvFile): void {
  addEach(search, file, () => OWN);
}

export function addEnvFile(search: Search, file: EnvFile): void {
  const untrusted = (name: string) => WITHOUT_TRUST.test(name) && UNTRUSTED_TOO;
  addEach(search, file, (name) => (!isForGemini(file) && untrusted(name)) || TRUST);
  // Until the folder is trusted, Gemini CLI passes over `.gemini/.env` and reads the plain file.
  const plain = isForGemini(file) && search.parse(file, path.join(file.path, '../../.env'), asDotenv);
  if (plain) addEach(search, plain, untrusted);
}

/**
 * A command or an address in the settings may take its text from any variable. That may be one of the application's
 * secrets, so its item has only a digest of the value. What is handed to a server as a variable or a header is left out.
 */
export function addFilledIn(search: Search, file: EnvFile, items: readonly FoundItem[], gate: Gate): void {
  const lines = items.flatMap(({ text }) => text.split('\n')).filter((line) => !/^(env|headers|oauth)\./.test(line));
  const named = new Set(
    lines.flatMap((line) =>
      [...line.matchAll(/\$\{?([\w.-]+)/g)].flatMap(([, name = '']) => [name, name.split(/\W/)[0]]),
    ),
  );
  for (const { name, value, line } of file.value.filter(({ name }) => named.has(name) && !isListed(file, name)))
    search.add(file, {
      kind: 'variable',
      name,
      line,
      what: 'Fills in a command or a setting',
      text: `${name} (its value is not shown, since it may be a secret)`,
      definition: createHash('sha256').update(value).digest('hex'),
      timing: AT_START,
      gate,
    });
}
