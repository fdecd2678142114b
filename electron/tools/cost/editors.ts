// Cursor and VS Code have no headless run to compare with. This file says what they send by their documentation, and
// wraps each text in about as many words as the other tools do.
import { TOOL_NAMES } from '../../../shared/loading.ts';
import type { LoadedEntry } from '../load/loader.ts';
import { bodyOf, listed, type Sender, sentAlways, sentByState, type Texts } from './sender.ts';
import type { SentInput, ServerListing } from './sent.ts';

type Editor = 'cursor' | 'vscode';

function elementOf({ kind, id, description, path: file, globs }: LoadedEntry): string {
  const parts = { name: id, description, file: kind !== 'agent' && file, applyTo: globs?.join(',') };
  const lines = Object.entries(parts).flatMap(([tag, text]) => (text ? `<${tag}>${text}</${tag}>\n` : []));
  return `<${kind}>\n${lines.join('')}</${kind}>\n`;
}

/** VS Code lists all the instructions that wait. Cursor lists a rule that only its description can bring in. */
const IS_LISTED: Record<Editor, (entry: LoadedEntry) => boolean> = {
  cursor: ({ kind, description, globs }) => kind === 'rule' && Boolean(description) && !globs,
  vscode: ({ importedBy }) => !importedBy,
};

function toolsOf(editor: Editor, { id }: LoadedEntry, { tools }: ServerListing): Texts['tools'] {
  return tools.map(({ name, description, inputSchema }) => {
    const definition = JSON.stringify({ name: `mcp_${id}_${name}`, description, parameters: inputSchema });
    return {
      id: name,
      ...(editor === 'cursor' ? { always: `${name}\n`, onDemand: definition } : sentAlways(definition)),
    };
  });
}

const ABOUT_TOOLS: Record<Editor, string> = {
  cursor: "It sends only the tools' names until the model asks for more.",
  vscode: 'It may send fewer tools: you can deselect some, and it groups them when there are many.',
};

export const editorSender =
  (editor: Editor) =>
  ({ files }: SentInput): Sender => {
    const note = `This follows the documentation of ${TOOL_NAMES[editor]}, and not a real request.`;
    const firstPaths = new Map<string, string>();

    /** A file that links give several paths is counted at the first. */
    const noted = (textsOf: (entry: LoadedEntry, saved: string) => Texts) => (entry: LoadedEntry, saved: string) => {
      const key = `${entry.kind}\0${entry.state}\0${files.realPath(entry.path)}`;
      const first = firstPaths.get(key);
      if (first) return { ...sentAlways(''), note: `This same file is counted at ${first}.` };
      firstPaths.set(key, entry.path);
      return { ...textsOf(entry, saved), note };
    };
    const instructions = noted((entry, saved) => {
      const text = `<attachment filePath="${entry.path}">\n${bodyOf(saved)}\n</attachment>\n`;
      const isListed = entry.state === 'on-demand' && IS_LISTED[editor](entry);
      return isListed ? { always: elementOf(entry), onDemand: text } : sentByState(entry, text);
    });

    return {
      kinds: {
        instructions,
        rule: instructions,
        skill: noted((entry, saved) => listed(entry, elementOf(entry), saved)),
        command: noted((_, saved) => ({ always: '', onDemand: bodyOf(saved) })),
        agent: noted((entry, saved) => listed(entry, elementOf(entry), bodyOf(saved))),
      },
      server: (entry, listing) => ({
        ...sentAlways(`${entry.id}\n${listing.instructions}`),
        tools: toolsOf(editor, entry, listing),
        note: `${note} ${ABOUT_TOOLS[editor]}`,
      }),
      builtIn: () => ({}),
    };
  };
