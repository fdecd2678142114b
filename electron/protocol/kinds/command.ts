import { collection, isEntryFileName, readMarkdownFile, stemOf } from '../discovery/reader-helpers.ts';
import type { MarkdownReader } from '../readers/markdown-entry.ts';
import type { KindModule } from './kind-module.ts';

export const commandReader: MarkdownReader<'command'> = {
  kind: 'command',
  keys: ['enabled', 'description', 'argument-hint'],
  read({ fields, body }) {
    // YAML reads an unquoted `[file]` as a list.
    const hint = fields.find('argument-hint')?.value;
    const argumentHint = Array.isArray(hint) ? `[${hint.join(', ')}]` : typeof hint === 'string' ? hint : null;
    return { fields: { description: fields.text('description') ?? '', argumentHint, body } };
  },
};

const findCommands = collection('command', (explorer, child) =>
  isEntryFileName(child.name) ? readMarkdownFile(explorer, commandReader, child, stemOf(child)) : [],
);

export const command: KindModule<'command'> = {
  readFolder: findCommands,
  otherFolders: { workflows: findCommands },
  fromForm: ({ description, argumentHint }) => ({ description, 'argument-hint': argumentHint }),
};
