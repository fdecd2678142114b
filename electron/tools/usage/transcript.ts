// These types say where a tool keeps its transcripts, and how a record of use is told. Nothing here opens a file.
import type { CountedKind } from '../../../shared/context-words.ts';
import type { Variables } from '../../fs/paths.ts';

/** A use holds a name and a time, and nothing that was said. */
export interface RecordedUse {
  /** Some tools' records do not tell a skill from a command, and call both `skill`. */
  kind: CountedKind;
  /** The name is as the tool spells it. For a skill that was read as a file, it is the path as written. */
  name: string;
  /** This is the tool of a server. It is absent where `name` holds both, and only the servers' names can part them. */
  tool?: string;
  /**
   * Codex may record both that a call was written and that it ran, with nothing that joins the two. A session then
   * counts whichever it has more of.
   */
  half?: 'written' | 'ran';
  /**
   * A use is counted once for each ID, as it was first recorded, also when a resumed or forked session repeats it in
   * another file. One with no ID is always counted.
   */
  id?: string;
  at: number;
}

/** One record says this much. Each part may be missing. */
export interface RecordFacts {
  /** A sub-agent's transcript has the ID of the session that started it. */
  sessionId?: string;
  /** The first folder that a transcript names is the one in which its session started. */
  cwd?: string;
  /** The model answered at this time. A session with no answer is no evidence that anything is unused. */
  answeredAt?: number;
  /** A use with no time of its own has that of the latest answer in its file. */
  uses?: (Omit<RecordedUse, 'at'> & { at?: number })[];
}

/** The tool writes JSON Lines, and only appends. */
export interface TranscriptFormat {
  /** Each folder is searched to any depth. */
  folders(home: string, env: Variables): string[];
  /** The name starts at one of the folders, and has forward slashes. */
  isTranscript(name: string): boolean;
  /** A file's place may say what its records do not. `cwdFile` holds the session's folder as its whole text. */
  placeOf?(file: string): { sessionId?: string; cwdFile?: string };
  /** Parsing every line would be too slow, so only one that holds some of these texts is given to `read`. */
  marks: {
    /** Every line that has one of these is read. */
    use: string[];
    /** Such lines are read only until the session, its folder and the days of its answers are known. */
    session: string[];
    /** A line whose first 640 bytes match says nothing. A pattern that stops matching costs only time. */
    skip?: RegExp;
  };
  /** The result is undefined for a record that is not understood. */
  read(record: unknown): RecordFacts | undefined;
}
