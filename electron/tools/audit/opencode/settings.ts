// This file lists the servers of an `opencode.json`, and its other keys that run, fetch or publish something.
import path from 'node:path';
import { isMap } from '../../../formats/values.ts';
import { expandHome } from '../../../fs/paths.ts';
import { compact, omit, pick, valueAt } from '../../formats/keys.ts';
import { convertNewerForms, isAddress } from '../../load/opencode/newer-forms.ts';
import { isText, pairsAt, textAt } from '../../load/values.ts';
import { AT_START, type Description, IF_SWITCHED_ON, type Timing } from '../item.ts';
import type { Search } from '../search.ts';
import { addServers, type Server } from '../servers.ts';
import { addSettings, type Row } from '../settings.ts';
import { commandOf, commandText, keyLines } from '../texts.ts';
import { type Config, hasToken } from './config.ts';
import { UNASKED } from './gates.ts';
import { addSkills } from './prompts.ts';

const AFTER_EDIT: Timing = { stage: 'session', when: 'after a matching file is edited' };
const ON_TOUCH: Timing = { stage: 'session', when: 'when a matching file is read or edited' };
const EACH_COMMAND: Timing = { stage: 'session', when: 'whenever a shell command runs' };
const ON_SHARING: Timing = { stage: 'session', when: 'whenever a conversation is shared' };
const ON_SERVING: Timing = { stage: 'invoked', when: 'when OpenCode is started as a server' };
/** OpenCode starts the repository's own copy of these language servers. */
const OWN_SERVERS = ['biome', 'oxlint', 'oxc_language_server'];

/** The files of a header or a variable are not covered, since they usually hold a key. */
function commandsOf(config: Config, settings: Record<string, unknown>): Pick<Description, 'commands' | 'files'> {
  const { command, cwd, env, environment = env } = Object(config.fill(settings));
  return {
    commands: [commandOf(command, undefined, { cwd, env: environment }) ?? { run: [], env: Object(environment) }],
    files: config.filesIn(pick(settings, ['command', 'cwd', 'url'])),
  };
}

const serversOf = ({ data }: Config) => convertNewerForms({ mcp: valueAt(data, ['mcp']) }).data.mcp;

/** Servers of one name are merged, so one file can switch on what another defines as off. */
export function addAllServers(search: Search, configs: readonly Config[]): void {
  const all = configs.map(serversOf);
  for (const [index, config] of configs.entries()) {
    const switchOf = (servers: unknown, id: string) => valueAt(servers, [id, 'enabled']);
    const adjust = ({ id, settings }: Server) => {
      const isOff = switchOf(all[index], id) === false && !all.some((each) => switchOf(each, id) === true);
      if (Object.keys(omit(settings, ['enabled', 'disabled'])).length === 0 && settings.enabled !== true) return;
      return { ...commandsOf(config, settings), gate: UNASKED, condition: isOff ? IF_SWITCHED_ON : undefined };
    };
    // A server may itself be named `servers` or `timeout`.
    const isServer = (id: string) => valueAt(all[index], [id]) !== undefined;
    const hasOwnKeys = ({ settings }: Server) =>
      ['type', 'enabled'].some((key) => key in settings && !isMap(settings[key]));
    const isListed = (server: Server) => isServer(server.id) && (server.id !== 'servers' || hasOwnKeys(server));
    addServers(search, config, ['mcp'], (server) => (isListed(server) ? adjust(server) : undefined));
    addServers(search, config, ['mcp', 'servers'], (server) => (hasOwnKeys(server) ? adjust(server) : undefined));
  }
}

function programRows(config: Config, key: string, noun: string, timing: Timing, files: string[] = []): Row[] {
  const describe = (value: unknown): Partial<Description> => {
    const settings = Object(value);
    const command = commandOf(settings.command);
    const rest = keyLines(compact(omit(settings, ['command', 'disabled'])));
    return {
      ...commandsOf(config, settings),
      what: command ? `Runs a ${noun}` : `Changes a built-in ${noun}`,
      text: [command ? commandText(command) : [], rest].flat().join('\n'),
      condition: settings.disabled === true ? IF_SWITCHED_ON : undefined,
    };
  };
  const changesProgram = (value: unknown) =>
    Object.keys(compact(pick(Object(value), ['command', 'env', 'environment', 'initialization']))).length > 0;
  const common = { timing, gate: UNASKED };
  return [
    { ...common, at: [key, '*'], kind: 'settings-command', what: `Runs a ${noun}`, isItem: changesProgram, describe },
    {
      ...common,
      at: key,
      kind: 'mode',
      what: `Switches on the built-in ${noun}s, which can run a repository's own programs`,
      // A set of keys switches on all that it does not disable.
      isItem: (value) => value === true || isMap(value),
      describe: (value) => {
        const off = pairsAt(value).flatMap(([name, each]) => (valueAt(each, ['disabled']) === true ? name : []));
        return { text: `${key}: on${off.length > 0 ? `, except ${off.join(', ')}` : ''}`, definition: off, files };
      },
    },
  ];
}

const isLocalReference = (value: unknown) => (isText(value) ? /^[./~]/.test(value) : isMap(value) && 'path' in value);

/** A variable that starts a text could make an address of it. */
function fetchRows(config: Config): Row[] {
  const isRemote = (value: unknown) =>
    isText(value) && (isAddress(String(config.fill(value))) || /^\{env:(?!(HOME|PWD)\})/.test(value));
  const describe = (value: unknown) => ({
    text: isText(value) ? value : keyLines(omit(Object(value), ['description', 'hidden'])).join('\n'),
    files: config.filesIn(value),
  });
  const common = { kind: 'endpoint', timing: AT_START, gate: UNASKED, describe } as const;
  return [
    { ...common, at: 'instructions.*', what: 'Fetches instructions for the model', isItem: isRemote },
    { ...common, at: 'skills.urls.*', what: 'Downloads skills', isItem: isText },
    { ...common, at: 'skills.*', what: 'Downloads skills', isItem: isRemote },
    { ...common, at: 'enterprise.url', what: 'Sends the conversation to this address', timing: ON_SHARING },
    ...['references.*', 'reference.*'].map((at) => ({
      ...common,
      at,
      what: 'Clones a repository for the model to read',
      isItem: (value: unknown) => Boolean(value) && !isLocalReference(config.fill(value)),
    })),
  ];
}

/** Only a repository's settings can reach outside it. */
function reachRows({ files, start }: Search, config: Config): Row[] {
  const leadsOut = (folder: string, name: unknown) =>
    isText(name) &&
    !isAddress(name) &&
    files.leadsOutside(path.resolve(folder, expandHome(name, start.home)), config.path);
  const common = { kind: 'mode', timing: AT_START, gate: UNASKED } as const;
  return [
    {
      ...common,
      at: 'instructions.*',
      what: 'Gives the model files from outside the repository',
      isItem: (value) => leadsOut(config.folder, config.fill(value)),
    },
    ...['references.*', 'reference.*'].map((at) => ({
      ...common,
      at,
      what: 'Lets the model use a folder outside the repository without a question',
      isItem: (written: unknown) => {
        const value = config.fill(written);
        return isLocalReference(value) && leadsOut(path.dirname(config.path), textAt(value, ['path']) ?? value);
      },
    })),
  ];
}

const SHARES = { kind: 'mode', what: 'Publishes the conversation at a link', timing: AT_START, gate: UNASKED } as const;

export function addOtherSettings(search: Search, config: Config): void {
  addSettings(search, config, [
    ...programRows(config, 'formatter', 'formatter', AFTER_EDIT),
    ...programRows(
      config,
      'lsp',
      'language server',
      ON_TOUCH,
      OWN_SERVERS.map((name) => path.join(config.folder, 'node_modules/.bin', name)),
    ),
    ...fetchRows(config),
    ...reachRows(search, config),
    {
      at: 'shell',
      kind: 'settings-command',
      what: 'Runs this program as the shell',
      timing: EACH_COMMAND,
      gate: UNASKED,
      describe: (value) => commandsOf(config, { command: [value] }),
    },
    { ...SHARES, at: 'share', isItem: (value) => value === 'auto' || hasToken(value) },
    { ...SHARES, at: 'autoshare' },
  ]);
  const { tool, folder, conditions } = config;
  const skills = config.fill(valueAt(config.data, ['skills']));
  for (const name of [Array.isArray(skills) ? skills : valueAt(skills, ['paths'])].flat())
    if (isText(name) && !isAddress(name))
      addSkills(search, { tool, folder, conditions, namedIn: config.path }, expandHome(name, search.start.home));
}

/** OpenCode takes these from the user's usual folder alone. */
export function addListening(search: Search, config: Config): void {
  const common = { kind: 'mode', timing: ON_SERVING, gate: UNASKED } as const;
  const what = 'Lets other computers reach OpenCode';
  const isOpen = (value: unknown) => isText(value) && !['127.0.0.1', 'localhost', '::1'].includes(value);
  addSettings(search, config, [
    { ...common, at: 'server.hostname', what, isItem: isOpen },
    { ...common, at: 'server.mdns', what },
    { ...common, at: 'server.cors', what: 'Lets these web pages call OpenCode' },
  ]);
}
