// Layers shows these parts for the skills that a lock names.
import { CircleArrowUp, GitBranch, RefreshCw } from 'lucide-react';
import { createContext, use, useEffect } from 'react';
import { capitalize } from '../../shared/count.ts';
import type { Output, Reply } from '../../shared/ipc.ts';
import type { InstalledSkill } from '../../shared/skill-install.ts';
import {
  describeEdits,
  describeOrigin,
  hasUpdate,
  SKILL_STATES,
  shortCommit,
  UPDATE_STATES,
} from '../../shared/skill-text.ts';
import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { FetchProgress } from '../components/FetchProgress.tsx';
import { RevealedText } from '../components/RevealedText.tsx';
import { invalidateAfter } from '../state/invalidation.ts';
import { proposeSkills } from '../state/skills.ts';
import { countOf } from '../text/format.ts';
import { folderOf } from '../text/paths.ts';
import { formatTime } from '../text/time.ts';
import { checkSkills, endCheck, listNames, namesOf, useSkillCheck } from './skill-checks.tsx';
import './InstalledSkills.css';

/** A skill that the selection only passes over is not read again. */
const SELECTED_MS = 200;

export const InstalledSkills = createContext<Reply<Output<'skills.list'>> | null>(null);

function useSkills(): InstalledSkill[] {
  const reply = use(InstalledSkills);
  return reply?.ok ? reply.value.skills : [];
}

/** A row or its details name a skill by the paths of its `SKILL.md`. */
interface OfFiles {
  paths: readonly string[];
}

function useSkillsAt(paths: readonly string[]): InstalledSkill[] {
  const folders = paths.map(folderOf);
  return useSkills().filter(({ path }) => folders.includes(path));
}

export function UpdateMark({ paths }: OfFiles) {
  if (!useSkillsAt(paths).some(hasUpdate)) return null;
  const label = capitalize(UPDATE_STATES.outdated);
  return (
    <span className="update-mark" role="img" aria-label={label} title={label}>
      <CircleArrowUp />
    </span>
  );
}

export function CheckSkillsButton() {
  if (!useSkills().some(({ isManaged }) => isManaged)) return null;
  return (
    <Button variant="quiet" icon={RefreshCw} aria-label="Check skills for updates" onClick={() => checkSkills()} />
  );
}

const needsRestoring = ({ isManaged, state }: InstalledSkill) =>
  isManaged && (state === 'missing' || state === 'behind');

/** These stand above the list: a check that is under way, a lock that cannot be read, and what a lock can restore. */
export function SkillNotices() {
  const reply = use(InstalledSkills);
  const checking = useSkillCheck();
  const lacking = Map.groupBy(useSkills().filter(needsRestoring), ({ layer }) => layer);
  const failures = reply?.ok ? reply.value.failures : reply ? [reply.message] : [];
  return (
    <>
      {failures.map((failure) => (
        <Notice key={failure} severity="warning">
          <strong>Skills from git cannot be listed.</strong> <RevealedText text={failure} />
        </Notice>
      ))}
      {[...lacking].map(([layer, skills]) => (
        <Notice
          key={layer}
          severity="info"
          actions={
            <>
              {skills.every(({ state }) => state === 'missing') && (
                <Button
                  variant="quiet"
                  onClick={() => proposeSkills({ type: 'remove', layer, names: namesOf(skills) })}
                >
                  Remove from the lock…
                </Button>
              )}
              <Button onClick={() => proposeSkills({ type: 'install', layer, names: namesOf(skills) })}>
                Restore…
              </Button>
            </>
          }
        >
          <strong>
            {countOf(skills.length, layer === 'global' ? 'global skill' : 'skill')} {skills.length === 1 ? 'is' : 'are'}{' '}
            not as the lock says.
          </strong>
          {[...Map.groupBy(skills, ({ state }) => state)].map(
            ([state, each]) => ` ${capitalize(SKILL_STATES[state].label)}: ${listNames(each)}.`,
          )}
        </Notice>
      ))}
      {checking && (
        <div className="skill-check inline">
          <FetchProgress fetchId={checking} label="Checking for updates" />
          <Button onClick={endCheck}>Cancel</Button>
        </div>
      )}
    </>
  );
}

function UpdateState({ skill }: { skill: InstalledSkill }) {
  if (!skill.update) return null;
  const { state, commit, reason, checkedAt } = skill.update;
  const tone = hasUpdate(skill) ? 'info' : state === 'current' ? undefined : 'warning';
  return (
    <>
      <span className={tone && 'toned'} data-tone={tone}>
        {capitalize(UPDATE_STATES[state])}
        {hasUpdate(skill) && commit && ` (${shortCommit(commit)})`}.
      </span>{' '}
      {reason && <RevealedText text={`${reason} `} />}
      <span className="faint">Checked {formatTime(checkedAt)}.</span>
    </>
  );
}

function Origin({ skill }: { skill: InstalledSkill }) {
  useEffect(() => {
    const timer = setTimeout(() => invalidateAfter('skill selected'), SELECTED_MS);
    return () => clearTimeout(timer);
  }, []);
  const { name, layer, commit, isManaged, state, reason, update } = skill;
  const [edits, { label, meaning }] = [describeEdits(skill), SKILL_STATES[state]];
  const propose = (type: 'update' | 'remove') => proposeSkills({ type, layer, names: [name] });
  // An update of a skill that is current pins an entry that has no commit.
  const canPin = update?.state === 'current' && update.commit !== null && commit === null;
  return (
    <section className="skill-origin card" aria-label="Origin">
      <GitBranch className="faint" />
      <div>
        <strong title={commit ?? undefined}>
          <RevealedText text={describeOrigin(skill)} />
        </strong>
        <p>
          <RevealedText text={reason ?? (edits ? `${capitalize(label)}: ${edits}.` : meaning)} />
        </p>
        <p aria-live="polite">
          <UpdateState skill={skill} />
        </p>
      </div>
      {isManaged && (
        <div className="inline wrap">
          {hasUpdate(skill) ? (
            <Button variant="primary" onClick={() => propose('update')}>
              Update…
            </Button>
          ) : (
            <Button onClick={() => checkSkills(skill)}>Check for updates</Button>
          )}
          {canPin && <Button onClick={() => propose('update')}>Pin…</Button>}
          <Button onClick={() => propose('remove')}>Remove…</Button>
        </div>
      )}
    </section>
  );
}

/** Each skill has a card of its own, so that a removal does not leave the focus on the next skill's Remove. */
export function SkillOrigin({ paths }: OfFiles) {
  const [skill] = useSkillsAt(paths);
  return skill && <Origin key={skill.path} skill={skill} />;
}
