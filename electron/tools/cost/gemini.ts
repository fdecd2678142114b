// This file says what Gemini CLI sends for each entry.
import path from 'node:path';
import { isInUse } from '../../../shared/loading.ts';
import { combineServerLimits, serverOffers } from '../../../shared/tool-limits.ts';
import { isInside } from '../../fs/confinement.ts';
import { listAt, valueAt } from '../formats/keys.ts';
import { gemini } from '../gemini.ts';
import { asToml } from '../load/documents.ts';
import { findImports } from '../load/gemini/imports.ts';
import { findSettings, homeOf } from '../load/gemini/settings.ts';
import type { LoadedEntry } from '../load/loader.ts';
import { partsOfServer } from '../load/started-server.ts';
import { pairsAt, textAt } from '../load/values.ts';
import {
  asPrompt,
  bodyOf,
  hasResources,
  listed,
  proseOfSize,
  type Sender,
  sentAlways,
  sentByState,
  sentOf,
  type Texts,
} from './sender.ts';
import type { SentEntry, SentInput, ServerListing } from './sent.ts';

/** Gemini CLI adds this parameter to every tool. */
const WAIT = { wait_for_previous: { type: 'boolean', description: proseOfSize(43) } };

/** Gemini CLI and OpenCode list a skill in the same form. */
export const skillElement = ({ id, description, path: file }: LoadedEntry) =>
  `  <skill>\n    <name>${id}</name>\n    <description>${description}</description>\n    <location>${file}</location>\n  </skill>\n`;

function skill(entry: LoadedEntry, saved: string): Texts {
  const { id, path: file, sending } = entry;
  const text = `<activated_skill name="${id}">${proseOfSize(40)}\n${bodyOf(saved)}\n${file}`;
  // The tool that activates a skill has its name twice more.
  return { always: `${sending?.line ?? skillElement(entry)} '${id}',"${id}`, onDemand: text };
}

export function geminiSender(input: SentInput): Sender {
  const { entries, files, start } = input;
  const used = entries.filter(({ kind, state, twin }) => kind === 'instructions' && isInUse(state) && !twin);
  const importsOf = (entry: LoadedEntry) =>
    ((!entry.isUnopened && !entry.sending && files.parse(entry.path, findImports, entry.importedBy).value) || [])
      .filter(({ written }) => !written.startsWith('~'))
      .map(({ written }) => ({ written, target: path.resolve(entry.path, '..', written), state: entry.state }));
  const importsByTarget = Map.groupBy(used.flatMap(importsOf), ({ target }) => target);

  function instructions(entry: LoadedEntry, saved: string): Texts {
    if (entry.sending?.isPrompt) return asPrompt(entry, saved);
    // Any other word after an @ is taken for an import too, and gives way to an error.
    const failures = importsOf(entry)
      .filter(({ target }) => !files.isFile(target))
      .map(({ target }) => `<!-- Import failed: - ENOENT: no such file or directory, access '${target}' -->`);
    const text = saved.trim() + failures.join('');
    const own = entry.importedBy
      ? []
      : `--- Context from: ${entry.path} ---\n${text}\n--- End of Context from: ${entry.path} ---\n\n`;
    // A file is sent again wherever it is imported. Its name already stands once in the file that imports it.
    const imported = (importsByTarget.get(entry.path) ?? [])
      .filter(({ state }) => state === entry.state)
      .map(({ written }) => `<!-- Imported from: -->\n${text}\n<!-- End of import from: ${written} -->`);
    return sentByState(entry, [own, imported].flat().join(''));
  }

  function server(entry: LoadedEntry, { instructions: text, tools: all }: ServerListing): Texts {
    const { toolKeys, switches } = gemini.servers;
    const listsOf = ({ definition }: LoadedEntry) => ({
      enabledTools: listAt(definition, [toolKeys?.enabledTools ?? ''])?.map((name) => name.replace(/\(.*/s, '')),
      disabledTools: listAt(definition, [toolKeys?.disabledTools ?? '']),
    });
    const settings = findSettings(files, start).map(({ file }) => file?.data);
    const parts = partsOfServer('gemini', entry, entries);
    const limits = combineServerLimits(...parts.map(listsOf), switches?.(settings, entry.id, null) ?? {});
    const tools = all
      .filter(({ name }) => serverOffers(limits, name))
      .map(({ name, description, inputSchema }) => {
        const properties = { ...Object.fromEntries(pairsAt(valueAt(inputSchema, ['properties']))), ...WAIT };
        const parametersJsonSchema = { ...inputSchema, properties };
        const definition = { name: `mcp_${entry.id}_${name}`, description, parametersJsonSchema };
        return { id: name, always: JSON.stringify(definition), onDemand: '' };
      });
    return { ...sentAlways(text && `'${entry.id}'${proseOfSize(25)}\n${text}\n\n`), tools };
  }

  /** The user's own instructions go in the system prompt, and all others in the first message. */
  const isInPrompt = ({ entry }: SentEntry) =>
    entry.kind === 'instructions' && !entry.plugin && isInside(entry.path, path.join(homeOf(start), '.gemini'));

  return {
    kinds: {
      instructions,
      skill,
      command: (entry) => ({
        always: '',
        onDemand: textAt(files.parse(entry.path, asToml).value?.data, ['prompt']) ?? '',
      }),
      agent: (entry, saved) => listed(entry, `- ${entry.id} -> ${entry.description ?? ''}\n`, bodyOf(saved)),
    },
    server,
    builtIn(sent) {
      const own = sentOf(sent, 'instructions', 'mcp-server').filter(({ entry }) => !entry.sending && !entry.importedBy);
      return {
        'Heading of instructions': own.some(isInPrompt) && proseOfSize(180),
        'Heading of project instructions':
          !own.every(isInPrompt) && '<loaded_context>\n<project_context>\n</project_context>\n</loaded_context>\n',
        'Tools for resources': hasResources(sent, input) && proseOfSize(221),
      };
    },
  };
}
