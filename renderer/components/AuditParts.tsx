// Approvals and the preview of a skill from git show an item of the audit with these parts, inside an `.audit`.
import { TriangleAlert } from 'lucide-react';
import type { AuditItem, Caution } from '../../shared/audit.ts';
import { describeGates, isRuleList, needsName } from '../../shared/audit-text.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { countOf } from '../text/format.ts';
import { CollapsibleText, RevealedText, ShortenedText } from './RevealedText.tsx';
import { PathLabel } from './Tags.tsx';
import './AuditParts.css';

interface PartProps {
  item: AuditItem;
  /** No text is shortened. */
  isWhole?: boolean;
}

export function AuditHeadline({ item, isWhole }: PartProps) {
  const Words = isWhole ? RevealedText : ShortenedText;
  return (
    <>
      <strong>{item.what}</strong> <Words text={item.when} />
      {needsName(item) && (
        <span className="faint">
          {' · '}
          <Words text={item.name} />
        </span>
      )}
    </>
  );
}

export function AuditText({ item, isWhole }: PartProps) {
  const { text } = item;
  return (
    <div className="audit-text code">
      {isWhole ? (
        <RevealedText text={text} />
      ) : (
        <CollapsibleText text={isRuleList(item) ? text.replaceAll('\n', ', ') : text} />
      )}
    </div>
  );
}

/** The line says whether the tools ask, and names the item's file by this path. */
export function AuditFacts({ item, path }: { item: AuditItem; path: string }) {
  const { scripts, line } = item;
  return (
    <div className="audit-facts">
      <span className="grow">
        {[...describeGates(item), ...(scripts.length > 0 ? [countOf(scripts.length, 'script')] : [])].join(' · ')}
      </span>
      <PathLabel path={revealInvisible(path)} line={line} />
    </div>
  );
}

export function CautionLine({ message, script, line }: Caution) {
  return (
    <p className="audit-caution">
      <TriangleAlert role="img" aria-label="Caution" />
      <span>
        <ShortenedText text={message} />
        {script && (
          <>
            {' '}
            <code className="faint">
              <ShortenedText text={line ? `${script}:${line}` : script} />
            </code>
          </>
        )}
      </span>
    </p>
  );
}
