// This file reads from a run which of the layout's files reached the model.
import type { Answer, Layout, Run } from './agent.ts';
import { marker, tail } from './files.ts';

export function textOf({ files }: Layout, name: string): string {
  const content = files[name];
  if (content instanceof Uint8Array) return Buffer.from(content).toString();
  return typeof content === 'string' ? content : (JSON.stringify(content) ?? '');
}

/** These files carry their own marker. */
export function markedFiles(layout: Layout): string[] {
  return Object.keys(layout.files).filter((name) => textOf(layout, name).includes(marker(name)));
}

export const isSentWhole = (layout: Layout, name: string) => textOf(layout, name).includes(tail(name));

/** A cut may fall within a character, and a tool may trim what is left. */
export const sizeOfKept = (text: string) => Buffer.byteLength(text.replace(/\uFFFD+$/, '').trimEnd());

function keptBytes(text: string, request: string, word: string): number {
  const shift = request.indexOf(word) - text.indexOf(word);
  let end = text.indexOf(word);
  while (end < text.length && text[end] === request[end + shift]) end += 1;
  return sizeOfKept(text.slice(0, end));
}

/** A file has arrived when its marker has. `isIn` may know a listed file by something else, such as its path. */
export function observe(
  { first, last, servers }: Run,
  layout: Layout,
  isIn = (request: string, name: string) => request.includes(marker(name)),
): Answer {
  const marked = markedFiles(layout).sort();
  const sentWhole = new Map(marked.filter((name) => isSentWhole(layout, name)).map((name) => [marker(name), name]));
  const instructions = (first.match(/MARK[0-9a-f]{8}/g) ?? []).flatMap((word) => sentWhole.get(word) ?? []);
  const has = (request: string, name: string) =>
    sentWhole.has(marker(name)) ? request.includes(marker(name)) : isIn(request, name);
  const cut = instructions.filter((name) => !first.includes(tail(name)));
  return {
    instructions,
    cut: Object.fromEntries(cut.map((name) => [name, keptBytes(textOf(layout, name), first, marker(name))])),
    listed: marked.filter((name) => !sentWhole.has(marker(name)) && has(first, name)),
    later: marked.filter((name) => has(last, name) && !has(first, name)),
    servers,
  };
}
