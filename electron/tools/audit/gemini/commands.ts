// A command's prompt runs each `!{…}`, also one in a file that it embeds with `@{…}`.
import path from 'node:path';
import { toPlainText } from '../../../formats/line-endings.ts';
import { bracedIn } from '../../formats/braces.ts';
import { asToml } from '../../load/documents.ts';
import { nameOfCommand } from '../../load/gemini/commands.ts';
import { textAt } from '../../load/values.ts';
import type { Gate, Place, Timing } from '../item.ts';
import type { Search } from '../search.ts';
import { addShellLines } from '../shell-lines.ts';

/** TOML may spell either character as an escape, and may break the line between them. */
const WRITTEN_OPENING = /(?:!|\\u(?:0000)?0021)(?:\\\s+)*(?:\{|\\u(?:0000)?007b)/gi;

function asCommand(saved: string) {
  const file = asToml(saved);
  const prompt = textAt(file.data, ['prompt']) ?? '';
  const bodyLine = prompt.includes('!{') ? file.lineOf('prompt') : 1;
  const body = toPlainText(saved)
    .split('\n')
    .slice(bodyLine - 1)
    .join('\n');
  // Escapes make the prompt differ from the file's text, so the openings of the two are paired off in order.
  const written = [...body.matchAll(WRITTEN_OPENING)];
  const offsets = new Map([...prompt.matchAll(/!\{/g)].map(({ index }, count) => [index, written[count]?.index]));
  const lines = bracedIn(prompt, '!{').map(({ command, offset }) => ({ command, offset: offsets.get(offset) ?? 0 }));
  // Gemini CLI looks for shell lines after it has embedded the files, but only if the prompt itself has one of these.
  const embeds = /!\{|\{\{args\}\}/.test(prompt) ? bracedIn(prompt, '@{').map(({ command }) => command) : [];
  return { body, bodyLine, lines, embeds };
}

function asEmbedded(saved: string) {
  const body = toPlainText(saved);
  return { body, bodyLine: 1, lines: bracedIn(body, '!{') };
}

/** Gemini CLI gives the model such a file as it is, and not as text. */
const MEDIA = /\.(png|jpe?g|gif|webp|bmp|ico|pdf|mp[34]|wav|mov|webm)$/i;

function addEmbedded(search: Search, place: Place, at: string, how: { timing: Timing; gate: Gate }): void {
  for (const file of search.files.isFolder(at) ? search.walk(place, at) : [at]) {
    const read = !MEDIA.test(file) && search.parse(place, file, asEmbedded);
    if (read && read.value.lines.length > 0) addShellLines(search, { ...read, ...read.value }, read.value.lines, how);
  }
}

/** The folder is absolute. */
export function addCommands(search: Search, place: Place, folder: string, gate: Gate): void {
  const embedded = new Set<string>();
  for (const file of search.walk(place, folder)) {
    const read = /\.toml$/i.test(file) && search.parse(place, file, asCommand);
    if (!read) continue;
    const timing: Timing = { stage: 'invoked', when: `when you type /${nameOfCommand(file, folder)}` };
    addShellLines(search, { ...place, path: file, ...read.value }, read.value.lines, { timing, gate });
    for (const name of read.value.embeds) {
      // Many names can lead to one folder, which is searched only for the first.
      const at = search.files.realPath(path.resolve(place.folder, name));
      if (!embedded.has(at)) addEmbedded(search, { ...place, namedIn: file }, at, { timing, gate });
      embedded.add(at);
    }
  }
}
