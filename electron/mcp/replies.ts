// Reads a server's results part by part, so that an odd part costs only itself.
import {
  type CallToolResult,
  type ContentBlock,
  ContentBlockSchema,
  type Result,
} from '@modelcontextprotocol/sdk/types.js';
import { isMap } from '../protocol/formats/field.ts';

const asText = (text: string): ContentBlock => ({ type: 'text', text });

function readBlock(block: unknown): ContentBlock {
  if (typeof block === 'string') return asText(block);
  const { annotations: _annotations, _meta, icons: _icons, ...essential } = isMap(block) ? block : {};
  return (
    ContentBlockSchema.safeParse(block).data ??
    ContentBlockSchema.safeParse({ name: '', ...essential }).data ??
    asText(`[A part that is not valid MCP content: ${JSON.stringify(block)}]`)
  );
}

export function readCallReply({ content = [], structuredContent, isError }: Result): CallToolResult {
  const blocks = [content].flat().map(readBlock);
  if (isMap(structuredContent) || structuredContent === undefined)
    return { content: blocks, structuredContent, isError: isError === true };
  return { content: [...blocks, asText(JSON.stringify(structuredContent))], isError: isError === true };
}

export function readResourceReply({ contents = [] }: Result): CallToolResult {
  return { content: [contents].flat().map((resource) => readBlock({ type: 'resource', resource })) };
}
