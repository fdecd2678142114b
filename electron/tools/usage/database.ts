// These types say how use is told from a tool that keeps its sessions in SQLite. Nothing here opens a file.
import type { RecordedUse } from './transcript.ts';

export interface Tables {
  /**
   * The query reads `table`, and gets the parameters `@from` and `@to`, which bound its row IDs, and `@since`. It is run
   * for a few rows at a time, so that the tool is never kept waiting.
   */
  rowsOf<Row>(table: string, sql: string): Iterable<Row>;
}

/** One row says this much of a session. */
export interface RowFacts {
  session: string;
  cwd: string | null;
  answeredAt?: number;
  use?: RecordedUse;
}
