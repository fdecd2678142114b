import { isUtf8 } from 'node:buffer';
import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/sdk/types.js';
import { MAX_IMAGES, type ToolImage, type ToolResult } from '../../shared/servers.ts';
import type { Redactor } from '../secrets/redactor.ts';
import { readImage } from './images.ts';
import { parseExactly } from './json-rpc.ts';

const MAX_CHARACTERS = 100_000;

/** The text and images for people and models, beside the whole result as MCP gave it. */
export interface CallResult extends ToolResult, Pick<CallToolResult, 'content' | 'structuredContent'> {}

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

/** Give it redacted text: a secret that is cut in half can no longer be found. */
export function capText(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const [kept, all] = [limit, text.length].map((count) => count.toLocaleString('en'));
  return `${text.slice(0, limit).toWellFormed()}\n[Cut after ${kept} of ${all} characters.]`;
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
    text: capText(lines.join('\n'), MAX_CHARACTERS),
    ...(images.length > 0 && { images }),
    content,
    structuredContent,
  };
}
