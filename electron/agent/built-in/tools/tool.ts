import * as z from 'zod';
import type { Source } from '../../../../shared/diagnostics.ts';
import { DotdeckError } from '../../../../shared/errors.ts';
import type { ToolResult } from '../../../../shared/servers.ts';
import type { CommandFiles } from '../../../trust/command-arguments.ts';
import type { Elicitor } from '../../permissions.ts';

/** Takes what a call has printed since the last time, and all that is kept of its output. Both are redacted. */
export type OnOutput = (text: string, output: string) => void;

/** A call that has been checked and described, and has not yet had any effect. */
export interface PreparedCall {
  /** What it acts on: a path, a command, a query, an ID. */
  subject: string;
  /** For `shell`: what a narrow grant is matched against. */
  command?: string;
  /** For `shell`: how its words bear on files. */
  files?: CommandFiles;
  /** For an edit: unified hunks, with no file header. */
  diff?: string;
  /** Why the user must be asked, whatever was granted. */
  caution?: string;
  source?: Source;
  /** `itemId` is the call's own item in the transcript. */
  run(signal: AbortSignal, itemId: number, onOutput?: OnOutput, asking?: Elicitor): Promise<string | ToolResult>;
}

/** A message that `prepare` or `run` throws goes to the model as the call's error. */
export interface Tool {
  /** A built-in's name, or `server.tool`. */
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
  server?: string;
  source?: Source;
  prepare(input: Record<string, unknown>): PreparedCall | Promise<PreparedCall>;
}

/** The most that a model is given from one call. */
export const MAX_OUTPUT_CHARACTERS = 50_000;

export function builtInTool<Schema extends z.ZodObject>(
  name: string,
  description: string,
  schema: Schema,
  prepare: (input: z.infer<Schema>) => PreparedCall | Promise<PreparedCall>,
): Tool {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(schema, { io: 'input' });
  return {
    name,
    description,
    inputSchema,
    prepare(input) {
      // Models often send null for an argument that they mean to leave out.
      const checked = schema.safeParse(Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null)));
      if (checked.success) return prepare(checked.data);
      throw new DotdeckError('bad_arguments', `The arguments are wrong:\n${z.prettifyError(checked.error)}`);
    },
  };
}
