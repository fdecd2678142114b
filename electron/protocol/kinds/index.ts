import { isJsonKind, type JsonKind, type Kind } from '../../../shared/kinds.ts';
import type { FieldsOf } from '../../../shared/manifest.ts';
import type { ParsedEntry } from '../entry.ts';
import { agent } from './agent.ts';
import { command } from './command.ts';
import { hook } from './hook.ts';
import type { FolderReader, JsonKindModules, KindModule } from './kind-module.ts';
import { mcpServer } from './mcp-server.ts';
import { memory } from './memory.ts';
import { modelPreset } from './model-preset.ts';
import { prompt } from './prompt.ts';
import { rule } from './rule.ts';
import { skill } from './skill.ts';
import { task } from './task.ts';

export const KIND_MODULES: { [K in Kind]: KindModule<K> } = {
  'system-prompt': prompt('system-prompt'),
  instructions: prompt('instructions'),
  'repo-instructions': prompt('repo-instructions'),
  rule,
  command,
  hook,
  skill,
  'mcp-server': mcpServer,
  'model-preset': modelPreset,
  agent,
  task,
  memory,
};

export function otherFoldersOf(kind: Kind): Record<string, FolderReader> {
  const module = KIND_MODULES[kind];
  return ('otherFolders' in module && module.otherFolders) || {};
}

type JsonEntry = Extract<ParsedEntry, { kind: JsonKind }>;

const isJsonEntry = (entry: ParsedEntry): entry is JsonEntry => isJsonKind(entry.kind);

// The compiler pairs a kind with its fields only through a type parameter.
type EntryOf<K extends JsonKind> = { kind: K; fields: FieldsOf<K> };
const JSON_MODULES: JsonKindModules = KIND_MODULES;
const mask = <K extends JsonKind>({ kind, fields }: EntryOf<K>) => JSON_MODULES[kind].mask(fields);
const textsOf = <K extends JsonKind>({ kind, fields }: EntryOf<K>) => JSON_MODULES[kind].expandableTexts(fields);

export function maskedFields(entry: ParsedEntry): FieldsOf<Kind> {
  return isJsonEntry(entry) ? mask(entry) : entry.fields;
}

export function expandableTexts(entry: ParsedEntry): (string | null)[] {
  return isJsonEntry(entry) ? textsOf(entry) : [];
}
