// This group of Approvals lists what the workspace can make other tools run.
import { type ReactNode, useEffect, useRef, useState, useTransition } from 'react';
import type { AuditItem, AuditReport } from '../../shared/audit.ts';
import { ACCEPTING_MEANS, AUDIT_SECTION_IDS, AUDIT_SECTIONS, isUnread, sectionOf } from '../../shared/audit-words.ts';
import { AuditFailure } from '../components/AuditNotices.tsx';
import { Button } from '../components/Button.tsx';
import { ConfirmDialog } from '../components/Confirm.tsx';
import { describeGaps } from '../components/Examined.tsx';
import { Loading, Notice } from '../components/Feedback.tsx';
import { Fold } from '../components/Fold.tsx';
import { Section } from '../components/Layout.tsx';
import { PagedList } from '../components/PagedList.tsx';
import { RevealedText } from '../components/RevealedText.tsx';
import { useAudit } from '../state/audit.ts';
import { perform, request } from '../state/bridge.ts';
import { useNavigation } from '../state/navigation.ts';
import { showError } from '../state/toasts.ts';
import { describeNotable, describeUnread, isChanged } from '../text/audit.ts';
import { countOf, formatNumber } from '../text/format.ts';
import { AuditExamined } from './AuditExamined.tsx';
import { AuditRow, countUnreadRows } from './AuditRow.tsx';
import './AuditGroup.css';

/** One script can be named by hundreds of items, so only the first changed ones start with their diffs open. */
const MAX_OPEN_DIFFS = 5;
const STALE = 'Nothing was accepted, because an item has changed since it was shown. The list now has its new version.';

const keyOf = ({ fingerprint }: AuditItem) => fingerprint;

interface AcceptAllProps {
  unread: readonly AuditItem[];
  isLate: (item: AuditItem) => boolean;
  onAccept: (items: readonly AuditItem[]) => Promise<boolean>;
}

/** The question keeps the items that were listed when it opened, so one that changes behind it is not accepted. */
function AcceptAll({ unread, isLate, onAccept }: AcceptAllProps) {
  const [asked, setAsked] = useState<{ items: readonly AuditItem[]; warnings: string[]; opener: HTMLElement }>();
  const [isAccepting, startAccepting] = useTransition();

  function ask(opener: HTMLElement) {
    const [unseen, late] = [unread.length - countUnreadRows(), unread.filter(isLate).length];
    const warnings = describeNotable(unread);
    if (late > 0) warnings.push(`${formatNumber(late)} appeared or changed while this view was open.`);
    if (unseen > 0) warnings.push(`You have not seen ${formatNumber(unseen)} of them, behind Show more.`);
    setAsked({ items: unread, warnings, opener });
  }

  function close() {
    setAsked(undefined);
    // The dialog holds the focus until it has gone.
    requestAnimationFrame(() => asked?.opener.focus());
  }

  return (
    <>
      {unread.length > 1 && (
        <Button onClick={({ currentTarget }) => isAccepting || ask(currentTarget)}>
          {isAccepting ? 'Accepting…' : `Accept all ${formatNumber(unread.length)}…`}
        </Button>
      )}
      {asked && (
        <ConfirmDialog
          isConsent
          title={`Have you read all ${countOf(asked.items.length, 'item')}?`}
          answers={[{ label: 'Accept all', run: () => startAccepting(async () => void (await onAccept(asked.items))) }]}
          onClose={close}
        >
          {asked.warnings.length > 0 && <Notice severity="warning">{asked.warnings.join(' ')}</Notice>}
          <p>{ACCEPTING_MEANS}</p>
        </ConfirmDialog>
      )}
    </>
  );
}

function describeReport({ items }: AuditReport): string {
  const unread = items.filter(isUnread);
  if (unread.length > 0) return describeUnread(unread);
  if (items.length > 0) return 'You have accepted every item. One that changes comes back here, with its diff.';
  return 'Dotdeck found no hook, server or other item in what it examined.';
}

function Group({ aside, children }: { aside?: ReactNode; children: ReactNode }) {
  return (
    <Section title="Run by other tools" aside={aside}>
      {children}
    </Section>
  );
}

function Report({ workspaceId, report }: { workspaceId: string; report: AuditReport }) {
  const { items, examined } = report;
  // The list follows the files, so an item that was not in it at first is marked.
  const [first] = useState(() => new Set(items.map(keyOf)));
  const isLate = (item: AuditItem) => isUnread(item) && !first.has(item.fingerprint);
  const unread = items.filter(isUnread);
  const accepted = items.filter((item) => !isUnread(item));
  const bySection = Map.groupBy(unread, (item) => (isChanged(item) ? 'changed' : sectionOf(item)));

  async function accept(shown: readonly AuditItem[]): Promise<boolean> {
    const reply = await request('audit.accept', { workspaceId, fingerprints: shown.map(keyOf) });
    if (!reply.ok) showError(reply.code === 'stale' ? STALE : reply.message);
    return reply.ok;
  }

  const list = (rows: readonly AuditItem[]) => (
    <PagedList rows={rows} keyOf={keyOf}>
      {(item, index) => (
        <AuditRow
          key={item.state}
          workspaceId={workspaceId}
          item={item}
          isLate={isLate(item)}
          startsOpen={isChanged(item) && index < MAX_OPEN_DIFFS}
          onAccept={() => accept([item])}
          onRevoke={() => perform('audit.revoke', { workspaceId, fingerprints: [item.fingerprint] })}
        />
      )}
    </PagedList>
  );

  return (
    <Group aside={<AcceptAll unread={unread} isLate={isLate} onAccept={accept} />}>
      <div>
        <p role="status">{describeReport(report)}</p>
        {items.length > 0 && (
          <p className="faint">
            {ACCEPTING_MEANS}
            {examined.scope === 'global' &&
              ' This is your own set-up, so the sidebar counts only what changes after you accept it.'}
          </p>
        )}
      </div>
      {examined.gaps.length > 0 && (
        <Notice severity="warning">
          <strong>Not everything was examined.</strong> <RevealedText text={describeGaps(examined.gaps)} />
        </Notice>
      )}
      {(['changed', ...AUDIT_SECTION_IDS] as const).map((id) => {
        const rows = bySection.get(id);
        const title = id === 'changed' ? 'Changed since you accepted it' : AUDIT_SECTIONS[id];
        return (
          rows && (
            <Section
              key={id}
              title={title}
              heading="h3"
              aside={<span className="number">{countOf(rows.length, 'item')}</span>}
            >
              {list(rows)}
            </Section>
          )
        );
      })}
      {accepted.length > 0 && <Fold title={countOf(accepted.length, 'accepted item')}>{list(accepted)}</Fold>}
      <AuditExamined examined={examined} />
    </Group>
  );
}

export function AuditGroup({ workspaceId }: { workspaceId: string }) {
  const audit = useAudit();
  const group = useRef<HTMLDivElement>(null);
  const isTarget = useNavigation(({ target }) => target.section === 'audit');
  const isAnswered = audit.reply !== null;
  useEffect(() => {
    if (!isTarget || !isAnswered) return;
    group.current?.scrollIntoView();
    group.current?.querySelector<HTMLElement>('.audit-toggle')?.focus({ preventScroll: true });
  }, [isTarget, isAnswered]);

  return (
    <div ref={group} className="approval-group audit">
      {audit.report ? (
        <Report workspaceId={workspaceId} report={audit.report} />
      ) : (
        <Group>{isAnswered ? <AuditFailure {...audit} /> : <Loading label="Reading the tools’ files" />}</Group>
      )}
    </div>
  );
}
