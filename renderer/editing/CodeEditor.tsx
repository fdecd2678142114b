import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { bracketMatching } from '@codemirror/language';
import { type Diagnostic as EditorDiagnostic, lintGutter, setDiagnostics } from '@codemirror/lint';
import { search, searchKeymap } from '@codemirror/search';
import type { Text } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap } from '@codemirror/view';
import { type RefObject, useEffect, useEffectEvent, useRef } from 'react';
import { flushSync } from 'react-dom';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { shownSeverity } from '../../shared/problem-groups.ts';
import { codeTheme } from '../components/code-theme.ts';
import type { Check } from './useDraft.ts';
import './CodeEditor.css';

// Tab is left unbound, so that it moves the focus on as it does everywhere else.
const EDITING = [
  history(),
  highlightSpecialChars(),
  bracketMatching(),
  lintGutter(),
  search({ top: true }),
  keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
];

const lineAt = (doc: Text, line: number) => doc.line(Math.min(Math.max(line, 1), doc.lines));

function toEditorDiagnostic(doc: Text, problem: Diagnostic): EditorDiagnostic {
  const { message, source } = problem;
  const { from, to } = lineAt(doc, source.line);
  const start = from + Math.max(source.column - 1, 0);
  return { severity: shownSeverity(problem), message, from: start < to ? start : from, to };
}

export function goToLine(view: EditorView, line: number): void {
  const anchor = lineAt(view.state.doc, line).from;
  view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { yMargin: 96 }) });
  view.focus();
}

interface CodeEditorProps {
  viewRef: RefObject<EditorView | null>;
  path: string;
  text: string;
  /** The cursor starts on this line. */
  line?: number;
  check: Check | null;
  onChange: (text: string) => void;
}

export function CodeEditor({ viewRef, path, text, line = 1, check, onChange }: CodeEditorProps) {
  const parent = useRef<HTMLDivElement>(null);
  const typed = useRef(text);
  const report = useEffectEvent((doc: Text) => {
    if (doc.toString() === typed.current) return;
    typed.current = doc.toString();
    // React must hear of the text at once, or a render that lags behind the typing would put older text back.
    flushSync(() => onChange(typed.current));
  });

  useEffect(() => {
    if (!parent.current) return;
    const listener = EditorView.updateListener.of(({ docChanged, state }) => docChanged && report(state.doc));
    const extensions = [codeTheme(path, 'Text of the file'), EDITING, listener];
    const view = new EditorView({ parent: parent.current, doc: typed.current, extensions });
    viewRef.current = view;
    goToLine(view, line);
    return () => view.destroy();
  }, [viewRef, path, line]);

  useEffect(() => {
    const view = viewRef.current;
    if (!view || text === typed.current) return;
    typed.current = text;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
  }, [viewRef, text]);

  useEffect(() => {
    const view = viewRef.current;
    if (!view || check?.text !== text) return;
    const problems = check.reply.ok ? check.reply.value.diagnostics.filter(({ source }) => source.path === path) : [];
    const marks = problems.map((problem) => toEditorDiagnostic(view.state.doc, problem));
    view.dispatch(setDiagnostics(view.state, marks));
  }, [viewRef, path, check, text]);

  return <div ref={parent} className="code-view code-editor" />;
}
