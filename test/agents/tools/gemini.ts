// This file reads Gemini CLI's answer from a run, and holds Dotdeck's entries against it.
import path from 'node:path';
import { isInside } from '../../../electron/fs/confinement.ts';
import type { Agent, Answer, Disagreement, Entry, Layout, Run, View } from '../agent.ts';
import { compare } from '../compare.ts';
import { marker } from '../files.ts';
import { realName } from '../layout.ts';
import { markedFiles, observe } from '../observe.ts';
import { PROGRAMS } from '../programs.ts';
import { geminiLayout } from './gemini-layout.ts';

type More = { refusal?: string; refused: string[]; forbiddenReads?: string[] };

const UNTRUSTED_EXIT = 55;
const FATAL = /Please fix the configuration file|Directory does not exist|already was loaded|missing system prompt/;
const REFUSED_FILE =
  /(?:Failed to load agent from|Failed to parse TOML file|Skipping invalid command file:) (\/.+?\.(?:md|toml))/g;

const refusalOf = ({ exit, stderr }: Run) =>
  exit === UNTRUSTED_EXIT ? 'untrusted' : FATAL.test(stderr) ? 'faulty' : undefined;

/** A file is one entry however often it is imported. Any other repeat stays in, and counts as a disagreement. */
function withoutRepeatedImports(text: string): string {
  const IMPORTED = /(?:<!-- Imported from: .* -->|--- File: .*\.md ---)\n\uFEFF?(MARK\w{8})/g;
  const imported = new Set([...text.matchAll(IMPORTED)].map(([, word]) => word));
  return text.replace(/MARK\w{8}/g, (word, at) => (imported.has(word) && text.indexOf(word) < at ? '' : word));
}

function observeGemini(run: Run, layout: Layout): Answer {
  const { requests, world, stderr } = run;
  // The model gets the system prompt first, though the request has it after the messages.
  const { systemInstruction, contents = [] } = (requests[0] ?? {}) as Record<string, never>;
  const parts = [systemInstruction ?? { parts: [] }, ...contents].flatMap((message) => message.parts);
  const text = parts.map((part) => part.text ?? '').join('\n');
  // A skill with an empty description is known by its place.
  const located = [...text.matchAll(/<location>(.+)<\/location>/g)].map(([, file]) => marker(realName(file, world)));
  const first = [withoutRepeatedImports(text), ...located].join('\n');
  const marked = new Set(markedFiles(layout));
  const refused = [...stderr.matchAll(REFUSED_FILE)].map(([, file]) => realName(file, world));
  const more = { refusal: refusalOf(run), refused: [...new Set(refused)].filter((name) => marked.has(name)).sort() };
  const forbiddenReads = [...stderr.matchAll(/File path '(.+)' is ignored/g)].map(([, file]) => realName(file, world));
  return {
    ...observe({ ...run, first }, layout),
    more: forbiddenReads.length > 0 ? { ...more, forbiddenReads } : more,
  };
}

/** A command shows only if the user's message is what Dotdeck says to type for it. */
function asRun(entry: Entry, { layout }: View): Entry {
  if (entry.kind !== 'command' || !['on-demand', 'conflict'].includes(entry.state)) return entry;
  const typed = /[Tt]ype (\/\S*\w)/.exec(entry.reason)?.[1];
  return { ...entry, state: typed === layout.prompt ? 'loaded' : 'on-demand' };
}

function rulesFor(forbiddenReads: string[]): Pick<Agent, 'shows' | 'reaches'> {
  function reaches(entry: Entry, read: string, view: View): boolean {
    const importer = view.entries.find(({ path: file }) => file === entry.importedBy);
    if (importer) return reaches(importer, read, view);
    const folder = path.dirname(entry.path);
    // A read that is forbidden brings nothing, and shows that the model cannot read in that one folder.
    const isForbidden = forbiddenReads.includes(realName(read, view.world));
    return entry.kind === 'instructions' && (isForbidden ? path.dirname(read) === folder : isInside(read, folder));
  }
  // A server that only adds keys to an extension's has no program of its own to show it.
  const shows = ({ kind, definition }: Entry) =>
    kind !== 'mcp-server' || JSON.stringify(definition ?? '').includes('server=');
  return { shows, reaches };
}

/** Gemini CLI names each sub-agent that it refuses, and each command if the message starts with a slash. */
function compareRefused({ entries, layout, isTrusted }: View, refused: string[]): Disagreement[] {
  const marked = new Set(markedFiles(layout));
  const rejected = entries.filter(({ state, name }) => state === 'rejected' && marked.has(name));
  const named = rejected.filter(({ kind }) => kind === 'agent' || (kind === 'command' && layout.prompt));
  // It also reads the sub-agents of an extension that is off, and in an untrusted folder it reads fewer files.
  const isExplained = (name: string) =>
    entries.some(
      (entry) => entry.name === name && (entry.state === 'rejected' || (entry.plugin && entry.state === 'disabled')),
    );
  return [
    ...refused.filter((name) => !isExplained(name)).map((name) => ({ name, tool: 'refused it' })),
    ...named
      .filter(({ name }) => isTrusted && !refused.includes(name))
      .map(({ name }) => ({ name, tool: 'did not refuse it' })),
  ];
}

export const agent: Agent = {
  ...PROGRAMS.gemini,
  layout: geminiLayout,
  refuses: (run) => refusalOf(run) !== undefined,
  observe: observeGemini,
  compare(view, answer) {
    const { refusal, refused, forbiddenReads = [] } = answer.more as More;
    // A headless run in an untrusted folder shows that verdict and nothing else.
    if (refusal === 'untrusted') return view.isTrusted ? [{ name: view.layout.cwd, tool: 'does not trust it' }] : [];
    const entries = view.entries.map((entry) => asRun(entry, view));
    return [
      ...compare({ ...view, entries }, answer, rulesFor(forbiddenReads)),
      ...(refusal ? [] : compareRefused(view, refused)),
    ];
  },
};
