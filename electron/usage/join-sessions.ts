// This file joins what was counted in each transcript into sessions, in which no use stands twice.
import { memoize, unique } from '../base/collections.ts';
import { readText } from '../fs/read.ts';
import type { TranscriptFormat } from '../tools/usage/transcript.ts';
import type { RecordedSession } from './sessions.ts';
import { isPath, shortHash } from './transcript-facts.ts';
import type { TranscriptState } from './transcript-file.ts';

export interface ExaminedTranscript {
  file: string;
  state: TranscriptState;
}

const folderIn = memoize((file: string) => {
  try {
    const text = readText(file).text.trim();
    return isPath(text) ? text : undefined;
  } catch {
    return undefined;
  }
});

/** A transcript that names no session is one of its own. */
function summarize({ file, state: { facts, unfinished } }: ExaminedTranscript, format: TranscriptFormat) {
  const { session, cwd, firstAnswerAt } = unfinished ?? facts;
  const { sessionId, cwdFile } = format.placeOf?.(file) ?? {};
  const answers = [facts, unfinished].flatMap((each) => Object.entries(each?.answers ?? {}));
  return {
    session: session ?? shortHash(sessionId ?? file),
    cwd: cwd ?? (cwdFile && folderIn(cwdFile)),
    start: firstAnswerAt ?? Number.MAX_SAFE_INTEGER,
    end: Math.max(0, ...answers.map(([, at]) => at)),
    answers,
    uses: facts.uses.concat(unfinished?.uses ?? []),
  };
}

export function joinSessions(
  transcripts: ExaminedTranscript[],
  format: TranscriptFormat,
  since: number | null,
): RecordedSession[] {
  const isRecent = (at: number) => since === null || at >= since;
  const parts = transcripts.map((each) => summarize(each, format));
  // A session answers before its sub-agents do, which may work in another folder. A fork goes on after its original.
  parts.sort((a, b) => a.start - b.start || a.end - b.end);

  const sessions: RecordedSession[] = [];
  const firstCopies = new Map<unknown, { use: RecordedSession['uses'][number]; session: RecordedSession }>();
  for (const own of Map.groupBy(parts, (part) => part.session).values()) {
    const answers = own.flatMap((part) => part.answers);
    const session: RecordedSession = {
      cwd: own.find(({ cwd }) => cwd)?.cwd ?? null,
      days: unique(answers.filter(([, at]) => isRecent(at)).map(([day]) => day)).sort(),
      uses: [],
    };
    sessions.push(session);
    for (const { uses, end } of own) {
      for (const { kind, name, tool, half, id = Symbol(), at = end } of uses) {
        // With neither a time nor an answer, nothing shows that anything ran.
        if (at === 0) continue;
        // A copy may carry the time at which it was made, so the earliest is the use itself.
        const earlier = firstCopies.get(id);
        if (!earlier || at < earlier.use.at) firstCopies.set(id, { use: { kind, name, tool, half, at }, session });
      }
    }
  }
  for (const { use, session } of firstCopies.values()) if (isRecent(use.at)) session.uses.push(use);
  return sessions.filter(({ days, uses }) => days.length > 0 || uses.length > 0);
}
