// A sub-agent is written here into each form that a tool may keep it in: Markdown, TOML and a map in JSON.
import { editFrontMatter, type FrontMatterChanges } from '../../../formats/front-matter-edit.ts';
import { fold } from '../../../formats/names.ts';
import { setTopLevelKeys } from '../../../formats/toml-edit.ts';
import { type AgentText, TOML_PROMPT_KEY, type ToolAgent } from '../../../tools/read/agents.ts';
import { inFile, readMarkdown } from '../../../tools/read/files.ts';
import type { AgentFormat } from '../../../tools/tool.ts';
import type { SyncContext } from '../../context.ts';
import { editText } from '../../edits.ts';

interface AgentChange extends AgentText {
  /** These keys are set or removed, and the agent's other keys stay. */
  limits: FrontMatterChanges;
}

function editMarkdownAgent(format: AgentFormat, text: string, name: string, change: AgentChange): string {
  const { description, prompt, limits } = change;
  // The tool would not enforce a limit under a key that is spelt otherwise.
  const misspelt = Object.keys(readMarkdown(text).keys).filter(
    (key) =>
      !Object.hasOwn(limits, key) && Object.keys(limits).some((limit) => limits[limit] && fold(limit) === fold(key)),
  );
  const cleared = editFrontMatter(text, Object.fromEntries(misspelt.map((key) => [key, null])));
  // A file that is there keeps its own choice, such as OpenCode's `mode: all`.
  const required = text === '' ? format.requiredKeys : undefined;
  const keys = { ...(!format.isNamedByFile && { name }), description, ...required, ...limits };
  return editFrontMatter(cleared, keys, prompt);
}

function editTomlAgent(text: string, name: string, { description, prompt, limits }: AgentChange): string {
  return setTopLevelKeys(text, { name, description, ...limits, [TOML_PROMPT_KEY]: prompt });
}

export function writeAgent(
  context: SyncContext,
  format: AgentFormat,
  { file, at, name }: Pick<ToolAgent, 'file' | 'at' | 'name'>,
  change: AgentChange,
): void {
  if (at) {
    const { limits, ...text } = change;
    const edits = Object.entries({ ...text, ...limits }).map(([key, value]) => ({ at: [...at, key], value }));
    context.builder.editJson(file, edits);
    return;
  }
  const edit = (text: string) =>
    format.suffix === '.toml' ? editTomlAgent(text, name, change) : editMarkdownAgent(format, text, name, change);
  editText(context, file, (text) => inFile(file, () => edit(text)));
}

export function removeAgent({ builder }: SyncContext, { file, at }: ToolAgent): void {
  if (at) builder.editJson(file, [{ at }]);
  else builder.remove(file);
}
