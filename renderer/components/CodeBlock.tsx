import { type ReactNode, startTransition, useEffect, useState } from 'react';
import { CopyButton } from './CopyButton.tsx';
import './CodeBlock.css';

/** Colouring more than this would stall the window, so the rest stays plain. */
const MAX_COLOURED_CHARACTERS = 12_000;
/** Code that is still arriving is coloured once for this many characters, and when it pauses. */
const STEP = 400;
const PAUSE_MS = 60;

export function CodeBlock({ code, language }: { code: string; language: string }) {
  const [coloured, setColoured] = useState<{ code: string; spans: ReactNode }>({ code: '', spans: null });
  const head = code.slice(0, MAX_COLOURED_CHARACTERS);
  const done = head.startsWith(coloured.code) ? coloured : { code: '', spans: null };
  const behind = head.length - done.code.length;

  useEffect(() => {
    if (!language || behind === 0) return;
    async function colour() {
      const tokens = await (await import('./highlight.ts')).highlight(head, language);
      if (!tokens) return;
      const spans = tokens.map(({ text, classes }, index) =>
        classes ? (
          <span key={index} className={classes}>
            {text}
          </span>
        ) : (
          text
        ),
      );
      startTransition(() => setColoured({ code: head, spans }));
    }
    const timer = setTimeout(colour, behind > STEP || behind === head.length ? 0 : PAUSE_MS);
    return () => clearTimeout(timer);
  }, [head, language, behind]);

  return (
    <div className="code-block">
      <div className="inline">
        <span className="number grow">{language}</span>
        <CopyButton text={code} label="Copy code" />
      </div>
      <pre>
        <code>
          {done.spans}
          {code.slice(done.code.length)}
        </code>
      </pre>
    </div>
  );
}
