// This file lists Codex's settings files, and reports the keys and files that were meant for it and have no effect.
import path from 'node:path';
import { listOf } from '../../../../shared/count.ts';
import { isMap } from '../../../formats/values.ts';
import { valueAt } from '../../formats/keys.ts';
import { relativeName, shownPath } from '../folders.ts';
import { keysAt, pairsAt, textAt, textsOf } from '../values.ts';
import { type Context, type Layer, resolveIn, switchedOffBy, USER_ONLY_KEYS } from './config.ts';
import { FALLBACK_KEY, isBareName } from './instructions.ts';
import { asStrictJson } from './plugin-manifest.ts';

/** Each text says what it costs that Codex does not know the key. */
const UNKNOWN_KEYS = new Map([
  ['mcpServers', 'so it starts none of these servers. Its key is mcp_servers'],
  ['mcp-servers', 'so it starts none of these servers. Its key is mcp_servers'],
  ['mcp', 'so it starts no server from there. Its key is mcp_servers'],
  ['experimental_instructions_file', 'so it does not send that file. The key is now model_instructions_file'],
]);

/** A line that is added at the end of a TOML file falls into its last table. */
const TOP_LEVEL_KEYS = ['project_doc_max_bytes', FALLBACK_KEY, 'project_root_markers', 'model_instructions_file'];

const named = (file: string, { start }: Context) =>
  ({ kind: 'settings', id: shownPath(file, start), path: file }) as const;

function addConfigFile(layer: Layer, context: Context): void {
  const { config, list, start } = context;
  // A fault in a server is shown on that server.
  const stop = config.stops.find(({ layer: own, at }) => own === layer && (at[0] !== 'mcp_servers' || at.length === 1));
  const entry = named(layer.file, context);
  if (stop) {
    const reason = `Codex does not start with this file. ${stop.line ? `Line ${stop.line}: ` : ''}${stop.text}`;
    list.add({ ...entry, state: 'rejected', reason, line: stop.line });
  } else if (layer.failure) {
    list.addUnread(entry, layer.failure);
  } else if (layer.written) {
    const reasons = {
      system: 'Codex reads this for every user of the machine.',
      user: 'Codex reads your settings in every folder.',
      project: `Codex reads this in a trusted project, and lays it over ${shownPath(config.user.file, start)} key by key.`,
      managed: 'Codex lays this over all other settings.',
    };
    list.add({ ...entry, state: 'loaded', reason: reasons[layer.scope] });
  }
}

function misplacedKeys(table: unknown, at: string[]): string[][] {
  return pairsAt(table).flatMap(([key, value]) => {
    if (isMap(value)) return key === 'profiles' ? [] : misplacedKeys(value, [...at, key]);
    return at.length > 0 && TOP_LEVEL_KEYS.includes(key) ? [[...at, key]] : [];
  });
}

function reportKeys(layer: Layer, { config, files, list, start }: Context): void {
  const { file, written, scope, data } = layer;
  if (!written) return;
  const has = (...at: string[]) => valueAt(written.data, at) !== undefined;
  const report = (at: string[], message: string) =>
    list.find({ code: 'ignored_key', message, path: file, line: written.lineOf(...at) });

  for (const [key, cost] of UNKNOWN_KEYS) if (has(key)) report([key], `Codex ignores "${key}", ${cost}.`);
  for (const at of misplacedKeys(data, []))
    report(at, `Codex ignores "${at.at(-1)}" within a table. Move it above the file's first [table].`);
  if (textsOf(valueAt(data, [FALLBACK_KEY])).some((name) => name && !isBareName(name)))
    report(
      [FALLBACK_KEY],
      `Codex ignores a path in ${FALLBACK_KEY}, and so never reads that file. It takes only names.`,
    );

  if (scope === 'project') {
    const keys = [...USER_ONLY_KEYS, 'project_root_markers', 'skills.config'].filter((key) => has(...key.split('.')));
    const names = listOf(keys.map((key) => `"${key}"`));
    const message = `Codex ignores ${names} in a project's file. Only ${shownPath(config.user.file, start)} can set that.`;
    if (keys[0]) report(keys[0].split('.'), message);
    return;
  }
  if (pairsAt(data, ['profiles']).length > 0) {
    const message = 'Codex ignores "profiles", and refuses --profile for those names. Move each to a NAME.config.toml.';
    report(['profiles'], message);
  }
  const namesFolder = (rule: unknown) => {
    const name = valueAt(rule, ['enabled']) === false && textAt(rule, ['path']);
    return name && files.isFile(path.join(resolveIn(layer, name, start), 'SKILL.md'));
  };
  if ([valueAt(data, ['skills', 'config'])].flat().some(namesFolder)) {
    const message =
      "Codex ignores a path in [[skills.config]] that names a skill's folder, so that skill stays on. End the path with /SKILL.md.";
    report(['skills', 'config'], message);
  }
}

function addHooks({ folder, scope }: Layer, context: Context): void {
  const { config, files, list, start } = context;
  const { checkout, mainCheckout } = config.project;
  const own = path.join(folder, 'hooks.json');
  const isLinked = scope === 'project' && checkout && mainCheckout && checkout !== mainCheckout;
  const file = isLinked ? path.join(mainCheckout, relativeName(own, checkout)) : own;
  if (file !== own && files.isFile(own)) {
    const reason = 'In a linked worktree, Codex takes hooks from the main checkout.';
    list.add({ ...named(own, context), state: 'ignored', reason });
  }
  if (!files.isFile(file)) return;
  const entry = named(file, context);
  const off = switchedOffBy(config, 'features', 'hooks');
  const { value, failure } = files.parse(file, asStrictJson, own);
  const stray = keysAt(value?.data).find((key) => key !== 'hooks' && key !== 'description');
  if (off) {
    const reason = `${shownPath(off.file, start)} switches off Codex's hooks.`;
    list.add({ ...entry, state: 'disabled', reason, related: [off.file] });
  } else if (failure) {
    list.addUnread(entry, failure);
  } else if (stray === undefined) {
    list.add({
      ...entry,
      state: 'loaded',
      reason: 'Codex reads these hooks, and runs each once you have approved it.',
    });
  } else {
    const reason = 'Codex runs none of these hooks. At its top, the file may have only "hooks" and "description".';
    list.add({ ...entry, state: 'rejected', reason, line: value.lineOf(stray) });
  }
}

function filesIn(folder: string, ending: string, { files }: Context): string[] {
  const names = files.list(folder).filter((name) => name.endsWith(ending) && !/^readme\b/i.test(name));
  return names.map((name) => path.join(folder, name)).filter((file) => files.isFile(file));
}

/** One finding stands for all the files of its kind in a folder. */
function reportFiles({ folder, scope }: Layer, context: Context): void {
  const { files, list } = context;
  const report = (file: string | undefined, message: string) => {
    if (file && files.isFile(file)) list.find({ code: 'ignored_file', message, path: file });
  };
  const isAlone = (file: string) => !files.isFile(file.replace(/\.md$/, '.toml'));
  report(
    filesIn(path.join(folder, 'agents'), '.md', context).find(
      (file) => isAlone(file) && files.read(file).value?.startsWith('---'),
    ),
    'Codex does not offer the Markdown files in this folder as sub-agents. It reads only .toml files.',
  );
  report(
    filesIn(path.join(folder, 'prompts'), '.md', context)[0],
    'Codex no longer has custom prompts, so none in this folder can be called. Make each one a skill.',
  );
  if (scope === 'project' && !files.exists(path.join(folder, '..', 'AGENTS.md')))
    report(
      path.join(folder, 'AGENTS.md'),
      "Codex does not read AGENTS.md in a project's .codex. Move it one folder up.",
    );
  if (pairsAt(context.config.merged, ['mcp_servers']).length === 0)
    report(
      path.join(folder, 'mcp.json'),
      'Codex starts no server from mcp.json. Define them in config.toml beside it.',
    );
}

export function loadSettings(context: Context): void {
  const { config, files, list } = context;
  for (const layer of config.active) {
    addConfigFile(layer, context);
    reportKeys(layer, context);
    if (layer.scope === 'managed' || !files.isFolder(layer.folder)) continue;
    addHooks(layer, context);
    const reason = 'Codex reads these rules on which commands may run. Dotdeck does not check them.';
    for (const file of filesIn(path.join(layer.folder, 'rules'), '.rules', context))
      list.add({ ...named(file, context), state: 'loaded', reason });
    reportFiles(layer, context);
  }
  for (const file of filesIn(config.home, '.config.toml', context)) {
    const reason = `Codex reads this only when it is started with --profile ${path.basename(file, '.config.toml')}.`;
    list.add({ ...named(file, context), state: 'on-demand', reason });
  }
}
