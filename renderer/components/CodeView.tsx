import { unifiedMergeView } from '@codemirror/merge';
import { EditorState, Text } from '@codemirror/state';
import { Decoration, EditorView } from '@codemirror/view';
import { useEffect, useRef } from 'react';
import { codeTheme } from './code-theme.ts';

interface CodeViewProps {
  text: string;
  /** The file's extension picks the language. */
  fileName: string;
  label: string;
  /** The view marks this line and scrolls to it. */
  line?: number;
  /** Given an original, the view shows what changed from it. */
  original?: string;
}

const toDocument = (text: string) => Text.of(text.split(/\r\n?|\n/));

export default function CodeView({ text, fileName, label, line, original }: CodeViewProps) {
  const parent = useRef<HTMLDivElement>(null);
  /** The snapshot keeps the reader's place when the file changes on disk. */
  const place = useRef<ReturnType<EditorView['scrollSnapshot']>>(undefined);

  useEffect(() => {
    if (!parent.current) return;
    const doc = toDocument(text);
    const marked = line ? doc.line(Math.min(line, doc.lines)).from : null;
    const view = new EditorView({
      parent: parent.current,
      doc,
      scrollTo: marked === null ? place.current : EditorView.scrollIntoView(marked, { y: 'nearest', yMargin: 96 }),
      extensions: [
        EditorState.readOnly.of(true),
        codeTheme(fileName, label),
        marked === null
          ? []
          : EditorView.decorations.of(
              Decoration.set(Decoration.line({ attributes: { 'aria-current': 'location' } }).range(marked)),
            ),
        original === undefined
          ? []
          : unifiedMergeView({ original: toDocument(original), mergeControls: false, gutter: false }),
      ],
    });
    const remember = () => {
      place.current = view.scrollSnapshot();
    };
    view.scrollDOM.addEventListener('scrollend', remember);
    return () => view.destroy();
  }, [text, fileName, label, line, original]);

  return <div ref={parent} className="code-view" />;
}
