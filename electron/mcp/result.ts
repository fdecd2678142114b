import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/sdk/types.js';
import type { ToolResult } from '../../shared/servers.ts';
import type { Redactor } from '../secrets/redactor.ts';

const MAX_CHARACTERS = 100_000;

/** The text for people and models, beside the whole result as MCP gave it. */
export interface CallResult extends ToolResult, Pick<CallToolResult, 'content' | 'structuredContent'> {}

const sizeOf = (base64: string) => `${Buffer.byteLength(base64, 'base64').toLocaleString('en')} bytes`;

function textOf(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return `[link to the resource ${block.uri}]`;
  if (block.type !== 'resource') return `[${block.type}: ${block.mimeType}, ${sizeOf(block.data)}]`;
  const { resource } = block;
  return 'text' in resource
    ? `[resource ${resource.uri}]\n${resource.text}`
    : `[resource ${resource.uri}: ${sizeOf(resource.blob)}]`;
}

/** Give it redacted text: a secret that is cut in half can no longer be found. */
export function capText(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const [kept, all] = [limit, text.length].map((count) => count.toLocaleString('en'));
  return `${text.slice(0, limit).toWellFormed()}\n[Cut after ${kept} of ${all} characters.]`;
}

export function toCallResult(result: CallToolResult, redactor: Redactor): CallResult {
  const { content, structuredContent } = redactor.results.value(result);
  const isOnlyStructured = content.length === 0 && structuredContent;
  const text = isOnlyStructured ? JSON.stringify(structuredContent, null, 2) : content.map(textOf).join('\n');
  return { isError: result.isError === true, text: capText(text, MAX_CHARACTERS), content, structuredContent };
}
