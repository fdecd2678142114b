import Database from 'better-sqlite3';
import { GLOBAL, LOCAL, memory, server, task } from '../../support/samples.ts';

/** This path stands for the scratch folder in a stored database. */
export const STORED_ROOT = '/world';

/** The stored databases were made from these files. */
export const FILES = {
  ...server({ command: 'docs-server' }),
  ...task('intervalMinutes: 525600', 'Tidy up.', LOCAL),
  ...memory('title: Deploys'),
  [`${GLOBAL}/agents.md`]: 'Answer briefly.',
};

/** The paths in the database that start with `from` then start with `to`. */
export function relocate(file: string, from: string, to: string): void {
  const database = new Database(file);
  database.pragma('foreign_keys = OFF');
  const columns = database
    .prepare(
      `SELECT tables.name AS "table", columns.name AS "column"
       FROM pragma_table_list AS tables, pragma_table_info(tables.name) AS columns
       WHERE tables.type = 'table' AND tables.name NOT LIKE 'sqlite%' AND columns.type = 'TEXT'`,
    )
    .all();
  for (const { table, column } of columns) {
    const change = `UPDATE "${table}" SET "${column}" = replace("${column}", $from, $to) WHERE instr("${column}", $from)`;
    database.prepare(change).run({ from, to });
  }
  database.exec('VACUUM');
  database.close();
}
