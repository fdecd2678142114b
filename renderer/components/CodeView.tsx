import { unifiedMergeView } from '@codemirror/merge';
import { EditorState, Text } from '@codemirror/state';
import { Decoration, EditorView, WidgetType } from '@codemirror/view';
import { useEffect, useRef } from 'react';
import { codeTheme } from './code-theme.ts';

interface CodeViewProps {
  text: string;
  /** The file's extension picks the language. */
  fileName: string;
  label: string;
  /** The view marks this line and scrolls to it. */
  line?: number;
  /** The text is dimmed from this line on, under a note that says why. */
  cut?: { line: number; note: string };
  /** Given an original, the view shows what changed from it. */
  original?: string;
}

const toDocument = (text: string) => Text.of(text.split(/\r\n?|\n/));

class CutNote extends WidgetType {
  readonly note: string;

  constructor(note: string) {
    super();
    this.note = note;
  }

  toDOM(): HTMLElement {
    return Object.assign(document.createElement('div'), { className: 'cm-cut-note', textContent: this.note });
  }
}

function markCut(doc: Text, line: number, note: string) {
  const { from } = doc.line(Math.min(line, doc.lines));
  const widget = Decoration.widget({ widget: new CutNote(note), block: true, side: -1 }).range(from);
  const lost = from < doc.length ? [Decoration.mark({ class: 'cm-lost' }).range(from, doc.length)] : [];
  return EditorView.decorations.of(Decoration.set([widget, ...lost], true));
}

export default function CodeView({ text, fileName, label, cut, line = cut?.line, original }: CodeViewProps) {
  const { line: cutLine, note } = cut ?? {};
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
        cutLine && note ? markCut(doc, cutLine, note) : [],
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
  }, [text, fileName, label, line, cutLine, note, original]);

  return <div ref={parent} className="code-view" />;
}
