// A plan's notes and summary are gathered here, so that what holds for many entries is said once.
import { listOf, listSome } from '../../shared/count.ts';
import type { NotCarried, WritableLayer } from '../../shared/editing.ts';
import { KINDS, type Kind } from '../../shared/kinds.ts';
import { OTHER_TOOL_NAMES, type OtherToolId } from '../../shared/other-tools.ts';
import type { Cell } from '../../shared/sync.ts';
import { quote } from '../base/diagnostics.ts';
import type { Resolution } from '../protocol/resolve.ts';

interface Subject {
  kind: Kind;
  id: string;
  spelling: string;
}

const MAX_NAMES = 3;

/** The result reads like `rules "a" and "b", and skill "c"`. */
function namesOf(subjects: readonly Subject[]): string {
  const phrases = [...Map.groupBy(subjects, ({ kind }) => kind)].map(([kind, group]) => {
    const [names, { length }] = [group.map(({ spelling }) => quote(spelling)), group];
    return `${KINDS[kind].noun}${length > 1 ? 's' : ''} ${listSome(names, MAX_NAMES)}`;
  });
  return phrases.join(', and ');
}

export class Summary {
  readonly notCarried: NotCarried[] = [];
  /** The entries that wait for approval are listed by their keys. */
  readonly unapproved = new Map<string, Pick<Subject, 'kind' | 'id'>>();
  leavesCopies = false;
  readonly #notes: { tool: OtherToolId; subject: Subject; text: string }[] = [];

  note(tool: OtherToolId, subject: Subject, text: string): void {
    this.#notes.push({ tool, subject, text });
  }

  awaitApproval({ kind, id }: Subject): void {
    this.unapproved.set(`${kind}:${id}`, { kind, id });
  }

  count(tool: OtherToolId, { kind, id }: Subject, reason: string, isPartial = false): void {
    this.notCarried.push({ tool, kind, id, reason, isPartial });
  }

  /** The sentence says what the tool goes on using of an entry that is switched off. */
  addStillLoaded(tool: OtherToolId, subject: Subject, detail: string): void {
    this.note(tool, subject, detail);
    this.count(tool, subject, detail, true);
  }

  /** Whatever of an entry a tool does not get is noted and counted. */
  addCell(tool: OtherToolId, subject: Subject, { state, detail, dropped }: Cell): void {
    const keys = dropped.join(', ');
    if (state === 'inexpressible') {
      this.note(tool, subject, keys ? detail : `not exported. ${detail}`);
      this.count(tool, subject, detail, keys !== '');
    } else if (keys === 'enabled' && state !== 'in-sync') {
      this.addStillLoaded(tool, subject, detail);
    } else if (keys) {
      this.note(tool, subject, `not carried: ${keys}.`);
      this.count(tool, subject, `Not carried: ${keys}.`, true);
    }
  }

  /** The system prompt is of no synced kind, and a user may still expect the tools to get it. */
  addUnsynced({ resolution, scope }: { resolution: Resolution; scope: WritableLayer }, tool: OtherToolId): void {
    const detail = `It would replace the prompt that makes ${OTHER_TOOL_NAMES[tool]} work. Put what every tool needs in agents.md.`;
    for (const entry of resolution.scan.entries)
      if (entry.kind === 'system-prompt' && entry.source.layer === scope && entry.state === 'usable')
        this.addCell(
          tool,
          { ...entry, spelling: 'system-prompt.md' },
          { state: 'inexpressible', detail, path: null, dropped: [], needsConfirmation: false },
        );
  }

  /** One note serves all the entries of which it is true, and all the tools of which that is true in turn. */
  notes(): string[] {
    const byTool = [...Map.groupBy(this.#notes, ({ tool, text }) => `${tool} ${text}`).values()].flatMap((group) => {
      const [first] = group;
      return first ? { tool: first.tool, rest: `${namesOf(group.map(({ subject }) => subject))}: ${first.text}` } : [];
    });
    return [...Map.groupBy(byTool, ({ rest }) => rest)].map(
      ([rest, group]) => `${listOf(group.map(({ tool }) => OTHER_TOOL_NAMES[tool]))}, ${rest}`,
    );
  }
}
