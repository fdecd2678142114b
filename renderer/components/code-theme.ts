import { json } from '@codemirror/lang-json';
import { markdown } from '@codemirror/lang-markdown';
import { yamlFrontmatter } from '@codemirror/lang-yaml';
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { toml } from '@codemirror/legacy-modes/mode/toml';
import type { Extension } from '@codemirror/state';
import { EditorView, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import './CodeView.css';

const LANGUAGES: Record<string, Extension> = {
  md: yamlFrontmatter({ content: markdown() }),
  json: json(),
  toml: StreamLanguage.define(toml),
};

const COLOURS = syntaxHighlighting(
  HighlightStyle.define([
    { tag: [tags.propertyName, tags.link, tags.url], color: 'var(--accent)' },
    { tag: [tags.string, tags.monospace], color: 'var(--layer-global)' },
    { tag: [tags.number, tags.bool, tags.null, tags.atom], color: 'var(--layer-explicit)' },
    { tag: [tags.comment, tags.meta, tags.processingInstruction], color: 'var(--text-faint)' },
    { tag: [tags.heading, tags.strong], fontWeight: '650' },
  ]),
);

/** The viewer and the editor share these extensions. The file's extension picks the language. */
export function codeTheme(fileName: string, label: string): Extension {
  return [
    EditorView.lineWrapping,
    lineNumbers(),
    COLOURS,
    LANGUAGES[fileName.split('.').at(-1)?.toLowerCase() ?? ''] ?? [],
    EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
  ];
}
