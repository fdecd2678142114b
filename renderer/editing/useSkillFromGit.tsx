import { useEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { create } from 'zustand';
import type { WritableLayer } from '../../shared/editing.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { compareText } from '../../shared/order.ts';
import type { OfferedSkills } from '../../shared/skill-install.ts';
import { describeOrigin } from '../../shared/skill-text.ts';
import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { FetchProgress } from '../components/FetchProgress.tsx';
import { rowKeyOf } from '../snapshot/entries.ts';
import { request } from '../state/bridge.ts';
import { closePanel } from '../state/editing.ts';
import { showView } from '../state/navigation.ts';
import { closeFetch, proposeFetched } from '../state/skills.ts';
import { countOf } from '../text/format.ts';
import { type CreateForm, Row } from './create-form.tsx';
import { SkillChooser } from './SkillChooser.tsx';

const BLANK = { source: '', ref: '' };

/** What was typed outlasts the dialog, so that a stray Escape loses nothing. */
const useTyped = create(() => BLANK);

/** The form fetches a source, lets the user choose among its skills, and then opens their plan over itself. */
export function useSkillFromGit(
  workspaceId: string,
  layer: WritableLayer | undefined,
): CreateForm & { isFetching: boolean } {
  const typed = useTyped();
  const address = { source: typed.source.trim(), ref: typed.ref.trim() || undefined };
  const [fetching, setFetching] = useState<string>();
  const [failure, setFailure] = useState<string>();
  const [offered, setOffered] = useState<OfferedSkills>();
  const [chosen, setChosen] = useState<ReadonlySet<string>>(new Set());
  const held = useRef<string>(undefined);
  const sourceField = useRef<HTMLInputElement>(null);
  const cancelButton = useRef<HTMLButtonElement>(null);

  useEffect(() => () => void (held.current && closeFetch(held.current)), []);
  // The fields are disabled during a fetch, and gone in the next step, so the focus is handed on each time.
  const stage = fetching ? 'fetching' : offered ? 'choosing' : 'typing';
  const lastStage = useRef(stage);
  useEffect(() => {
    if (stage !== lastStage.current) (stage === 'fetching' ? cancelButton : sourceField).current?.focus();
    lastStage.current = stage;
  }, [stage]);

  /** The dialog goes back to its fields, and lets go of what it had fetched. */
  function startOver() {
    if (held.current) void closeFetch(held.current);
    held.current = undefined;
    setFetching(undefined);
    setOffered(undefined);
    setFailure(undefined);
  }

  async function preview(skills: OfferedSkills['skills']) {
    const [first] = skills.toSorted((a, b) => compareText(a.name, b.name));
    if (!layer || !held.current || !first) return;
    const overwrite = skills.some(({ state }) => state !== 'new');
    const adding = { type: 'add', layer, ...address, names: skills.map(({ name }) => name), overwrite } as const;
    if (!(await proposeFetched({ workspaceId, fetchId: held.current, request: adding }))) return;
    closePanel();
    useTyped.setState(BLANK);
    showView('layers', { entryKey: rowKeyOf({ kind: 'skill', id: first.name }) });
  }

  async function fetchSource() {
    if (!layer) return;
    startOver();
    if (!address.source) return setFailure('Name a source.');
    const fetchId = crypto.randomUUID();
    held.current = fetchId;
    setFetching(fetchId);
    const reply = await request('skills.offered', { workspaceId, fetchId, layer, ...address });
    if (held.current !== fetchId) return;
    if (!reply.ok || reply.value.skills.length === 0) {
      startOver();
      return setFailure(reply.ok ? ['This source offers no skill.', ...reply.value.notes].join(' ') : reply.message);
    }
    const { skills, notes } = reply.value;
    // The focus is back in its field before a plan opens, and so returns there afterwards.
    flushSync(() => setFetching(undefined));
    const isSettled = skills.length === 1 && skills[0]?.state === 'new';
    setChosen(new Set(isSettled ? skills.map(({ name }) => name) : []));
    // A note may say why another skill is not offered, and only the list shows it.
    if (!isSettled || notes.length > 0) return setOffered(reply.value);
    await preview(skills);
    if (held.current === fetchId) startOver();
  }

  const input = (name: keyof typeof BLANK) => ({
    className: 'input',
    spellCheck: false,
    value: typed[name],
    onChange: ({ target }: { target: HTMLInputElement }) => useTyped.setState({ [name]: target.value }),
  });
  const fields = (
    <>
      <Row label="Source" hint="owner/repo on GitHub, a git URL, a link to a folder on GitHub, or a local path.">
        {(names) => <input {...names} {...input('source')} ref={sourceField} required data-first />}
      </Row>
      <Row label="Ref" hint="A branch, a tag or a commit. Without one, updates follow the default branch.">
        {(names) => <input {...names} {...input('ref')} placeholder="Optional" />}
      </Row>
    </>
  );

  if (offered) {
    const skills = offered.skills.filter(({ name }) => chosen.has(name));
    const replaced = skills.filter(({ state }) => state !== 'new').length;
    return {
      title: `Skills in ${revealInvisible(describeOrigin({ ...address, ref: address.ref ?? null, commit: offered.commit }))}`,
      isFetching: false,
      fields,
      step: <SkillChooser offered={offered} chosen={chosen} onChange={setChosen} />,
      isDirty: skills.length > 0,
      submit: () => preview(skills),
      footer: (
        <>
          {replaced > 0 && (
            <Notice severity="warning">
              This replaces {countOf(replaced, 'skill')} that you have, with any edits. The preview shows what is lost.
            </Notice>
          )}
          <div className="inline">
            <span className="faint grow" role="status">
              {skills.length} of {countOf(offered.skills.length, 'skill')} chosen
            </span>
            <Button onClick={startOver}>Back</Button>
            <Button type="submit" variant="primary" disabled={skills.length === 0}>
              Preview…
            </Button>
          </div>
        </>
      ),
    };
  }
  return {
    title: 'New skill from git',
    isFetching: Boolean(fetching),
    fields,
    submit: fetchSource,
    footer: (
      <>
        {failure && <Notice severity="error">{revealInvisible(failure)}</Notice>}
        <div className="inline">
          {fetching ? (
            <FetchProgress fetchId={fetching} label="Fetching" />
          ) : (
            <span className="faint grow">You see every file before anything is installed.</span>
          )}
          <Button ref={cancelButton} onClick={fetching ? startOver : closePanel}>
            Cancel
          </Button>
          <Button type="submit" variant="primary" disabled={!layer || Boolean(fetching)}>
            Fetch
          </Button>
        </div>
      </>
    ),
  };
}
