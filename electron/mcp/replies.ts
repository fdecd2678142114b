// Reads a server's results part by part, so that an odd part costs only itself.
import {
  type CallToolResult,
  type ContentBlock,
  ContentBlockSchema,
  type Result,
} from '@modelcontextprotocol/sdk/types.js';
import { isMap } from '../formats/values.ts';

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

export function readCallReply({ content, structuredContent, isError: flag, ...rest }: Result): CallToolResult {
  const isError = String(flag) === 'true';
  const blocks = [content ?? []].flat().map(readBlock);
  if (isMap(structuredContent)) return { content: blocks, structuredContent, isError };
  // Some servers return their data as the result itself.
  const data = structuredContent ?? (content === undefined && Object.keys(rest).length > 0 ? rest : undefined);
  return { content: data === undefined ? blocks : [...blocks, asText(JSON.stringify(data))], isError };
}

export function readResourceReply({ contents = [] }: Result): CallToolResult {
  return { content: [contents].flat().map((resource) => readBlock({ type: 'resource', resource })) };
}
