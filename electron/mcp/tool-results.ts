// A tool's result is read part by part, so that an odd part costs only itself. It is then turned into text and images.

import { isUtf8 } from 'node:buffer';
import { isDeepStrictEqual } from 'node:util';
import {
  type CallToolResult,
  type ContentBlock,
  ContentBlockSchema,
  type Result,
} from '@modelcontextprotocol/sdk/types.js';
import {
  IMAGE_TYPES,
  MAX_IMAGE_CHARACTERS,
  MAX_IMAGES,
  type ToolImage,
  type ToolResult,
} from '../../shared/servers.ts';
import { truncate } from '../base/truncate.ts';
import { isMap } from '../formats/values.ts';
import type { Redactor } from '../secrets/redactor.ts';
import { parseExactly } from './json-rpc.ts';

const MAX_CHARACTERS = 100_000;

/** A result has text and images for people and models, beside the whole of what MCP gave. */
export interface CallResult extends ToolResult, Pick<CallToolResult, 'content' | 'structuredContent'> {}

const asText = (text: string): ContentBlock => ({ type: 'text', text });

/** The SDK takes only plain base64 with a type, where servers also send a data URL, or no type. */
function withPlainData(block: Record<string, unknown>): Record<string, unknown> {
  if (typeof block.data !== 'string' || (block.type !== 'image' && block.type !== 'audio')) return block;
  const [prefix = '', mimeType = `${block.type}/*`] = /^data:([^;,]+)[^,]*,/.exec(block.data) ?? [];
  return { mimeType, ...block, data: Buffer.from(block.data.slice(prefix.length), 'base64').toString('base64') };
}

function readBlock(block: unknown): ContentBlock {
  if (typeof block === 'string') return asText(block);
  const { annotations: _annotations, _meta, icons: _icons, ...essential } = isMap(block) ? block : {};
  return (
    ContentBlockSchema.safeParse(block).data ??
    ContentBlockSchema.safeParse({ name: '', ...withPlainData(essential) }).data ??
    asText(`[A part that is not valid MCP content: ${JSON.stringify(block)}]`)
  );
}

export function readCallResult({ content, structuredContent, isError: flag, ...rest }: Result): CallToolResult {
  const isError = String(flag) === 'true';
  const blocks = [content ?? []].flat().map(readBlock);
  if (isMap(structuredContent)) return { content: blocks, structuredContent, isError };
  // Some servers return their data as the result itself.
  const data = structuredContent ?? (content === undefined && Object.keys(rest).length > 0 ? rest : undefined);
  return { content: data === undefined ? blocks : [...blocks, asText(JSON.stringify(data))], isError };
}

export function readResourceResult({ contents = [] }: Result): CallToolResult {
  return { content: [contents].flat().map((resource) => readBlock({ type: 'resource', resource })) };
}

const SIGNATURES: Record<ToolImage['mediaType'], RegExp> = {
  'image/png': /^.PNG\r\n/s,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8[79]a/,
  'image/webp': /^RIFF.{4}WEBP/s,
};

/**
 * The result is the image, or why it is left out. Its bytes give its type, since a provider refuses one that is
 * labelled wrongly.
 */
function readImage(base64: string): ToolImage | string {
  const bytes = Buffer.from(base64, 'base64');
  const mediaType = IMAGE_TYPES.find((type) => SIGNATURES[type].test(bytes.toString('latin1', 0, 12)));
  if (!mediaType) return 'it is not a PNG, JPEG, GIF or WebP image';
  const data = bytes.toString('base64');
  return data.length > MAX_IMAGE_CHARACTERS ? 'it is larger than 3.75 MB' : { mediaType, data };
}

const sizeOf = (base64: string) => `${Buffer.byteLength(base64, 'base64').toLocaleString('en')} bytes`;

function textOf(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') {
    const about = [block.title ?? block.name, block.mimeType, block.description].filter(Boolean).join(', ');
    return `[link to the resource ${block.uri}${about && ` (${about})`}]`;
  }
  if (block.type !== 'resource') return `[${block.type}: ${block.mimeType}, ${sizeOf(block.data)}]`;
  const { resource } = block;
  return 'text' in resource
    ? `[resource ${resource.uri}]\n${resource.text}`
    : `[resource ${resource.uri}: ${sizeOf(resource.blob)}]`;
}

function imageDataOf(block: ContentBlock): string | undefined {
  if (block.type === 'image') return block.data;
  const isImage = block.type === 'resource' && block.resource.mimeType?.startsWith('image/');
  return isImage && 'blob' in block.resource ? block.resource.blob : undefined;
}

/** Some servers send text as base64. */
function decodedTextOf(block: ContentBlock): string | undefined {
  if (block.type !== 'resource' || !('blob' in block.resource)) return undefined;
  const { uri, mimeType = '', blob } = block.resource;
  const bytes = Buffer.from(blob, 'base64');
  const isText = /^text\/|[/+](?:json|xml|yaml)\b/i.test(mimeType) && isUtf8(bytes);
  return isText ? `[resource ${uri}]\n${bytes.toString()}` : undefined;
}

function parsed(text: string): unknown {
  try {
    return parseExactly(text);
  } catch {
    return text;
  }
}

/** Most servers repeat the structured result as text, or wrap their text in it as its only value. */
function repeatsContent(structured: object, content: ContentBlock[]): boolean {
  const texts = content.flatMap((block) => (block.type === 'text' ? block.text : []));
  const values = texts.map(parsed);
  const inner = Object.values(structured);
  const forms = inner.length === 1 ? [structured, ...inner] : [structured];
  const said = content.length === 0 ? [] : [content, texts, values, ...texts, ...values];
  return said.some((each) => forms.some((form) => isDeepStrictEqual(form, each)));
}

export function toCallResult(result: CallToolResult, redactor: Redactor): CallResult {
  const { content, structuredContent } = redactor.results.value(result);
  const images: ToolImage[] = [];
  const lines = content.map((block, index) => {
    const unmasked = result.content[index] ?? block;
    const decoded = decodedTextOf(unmasked);
    if (decoded !== undefined) return redactor.results.text(decoded);
    // Base64 can have a token's shape by chance, and a mask would break the image.
    const data = imageDataOf(unmasked);
    if (data === undefined) return textOf(block);
    let image = images.length < MAX_IMAGES ? readImage(data) : `a result may have ${MAX_IMAGES} images`;
    if (redactor.holdsSecret(data)) image = 'its data holds a secret';
    if (typeof image === 'string') return `${textOf(block)} Left out: ${image}.`;
    images.push(image);
    return textOf(block);
  });
  if (structuredContent && !repeatsContent(structuredContent, content))
    lines.push(JSON.stringify(structuredContent, null, 2));
  return {
    isError: result.isError === true,
    text: truncate(lines.join('\n'), MAX_CHARACTERS),
    ...(images.length > 0 && { images }),
    content,
    structuredContent,
  };
}
