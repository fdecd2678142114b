import { useId, useState } from 'react';
import { FREE_TOOLS, GUARDED_TOOLS } from '../../shared/vocabulary.ts';
import './GrantsEditor.css';

interface GrantsEditorProps {
  /** The grants are read once, so that typing is never rewritten. A new `key` starts the editor again. */
  initial: readonly string[];
  onChange: (grants: string[]) => void;
}

/** The editor sets the tools that a task may use with nobody to ask. The main process checks what is typed. */
export function GrantsEditor({ initial, onChange }: GrantsEditorProps) {
  const id = useId();
  const [draft, setDraft] = useState(() => {
    const checked: string[] = GUARDED_TOOLS.filter((tool) => initial.includes(tool));
    return { checked, typed: initial.filter((grant) => !checked.includes(grant)).join('\n') };
  });

  function change(next: typeof draft) {
    setDraft(next);
    onChange([...next.checked, ...next.typed.split('\n').flatMap((line) => line.trim() || [])]);
  }
  const toggle = (tool: string) =>
    change({ ...draft, checked: GUARDED_TOOLS.filter((other) => draft.checked.includes(other) !== (other === tool)) });

  return (
    <fieldset className="grants stack">
      <legend>Tools it may use unattended</legend>
      <p className="faint">
        Always: <code>{FREE_TOOLS.join(', ')}</code>
      </p>
      <div className="inline wrap">
        {GUARDED_TOOLS.map((tool) => (
          <label key={tool} className="grant inline code">
            <input type="checkbox" checked={draft.checked.includes(tool)} onChange={() => toggle(tool)} />
            {tool}
          </label>
        ))}
      </div>
      <label htmlFor={id} className="faint">
        Others, one a line: <code>server.tool</code>, <code>server.*</code> or <code>shell(git diff *)</code>
      </label>
      <textarea
        id={id}
        className="input code"
        spellCheck={false}
        value={draft.typed}
        onChange={(event) => change({ ...draft, typed: event.target.value })}
      />
    </fieldset>
  );
}
