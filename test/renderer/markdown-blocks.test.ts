import * as fc from 'fast-check';
import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import ReactMarkdown from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { expect, test } from 'vitest';
import { splitBlocks } from '../../renderer/components/markdown-blocks.ts';

const LINES = [
  ...['', '', '', 'Words.', '# Title', '---', '> Quoted', '- Item', '1. First', '  Indented', '    Code'],
  ...['```', '```js', '````', '~~~', '| a | b |\n| - | - |', 'See [note].', '[note]: https://example.com'],
];

const render = (children: string) =>
  renderToStaticMarkup(createElement(ReactMarkdown, { remarkPlugins: [remarkGfm] }, children));
const withoutGaps = (html: string) => html.replaceAll('>\n<', '><');

test('a blank line cuts, except inside a fence or a list', () => {
  const blocks = ['One.\n\n', '```\na\n\nb\n```\n\n', 'Two:\n\n- a\n\n- b\n\n', 'Three.'];
  expect(splitBlocks(blocks.join(''))).toEqual(blocks);
});

test('the pieces render as the whole does', async () => {
  const property = fc.property(fc.array(fc.constantFrom(...LINES), { maxLength: 12, size: 'max' }), (lines) => {
    const text = lines.join('\n');
    expect(withoutGaps(splitBlocks(text).map(render).join(''))).toBe(withoutGaps(render(text)));
  });
  await fc.assert(property, { seed: 4, numRuns: 400 });
});
