/** Callers tell one failure from another by its code, since the wording of a message may change. */
export type ErrorCode =
  // The request itself is wrong, or is not allowed.
  | 'bad_arguments'
  | 'bad_request'
  | 'bad_session'
  | 'config'
  | 'invalid_value'
  | 'not_a_folder'
  | 'not_allowed'
  | 'not_found'
  | 'not_opened'
  | 'refused'
  | 'unknown_workspace'
  // The user has to do something first.
  | 'knowledge_off'
  | 'missing_environment'
  | 'needs_approval'
  | 'needs_create'
  | 'needs_sign_in'
  | 'strict_failure'
  | 'unavailable'
  | 'withheld'
  // Something has changed since it was shown, or is still going on.
  | 'busy'
  | 'file_changed'
  | 'file_gone'
  | 'loading'
  | 'replaced'
  | 'stale'
  // A file cannot be read or written.
  | 'database_file'
  | 'exists'
  | 'io_error'
  | 'is_memory'
  | 'limit_exceeded'
  | 'mask_over_secret'
  | 'not_regular_file'
  | 'not_text'
  | 'parse_error'
  | 'path_escape'
  // A model, a server or the network has failed.
  | 'bad_proxy'
  | 'context_full'
  | 'fetch_failed'
  | 'model_changed'
  | 'model_failed'
  | 'model_unusable'
  | 'no_model'
  | 'offline'
  | 'runner_failed'
  | 'runner_unusable'
  | 'server'
  | 'unreachable'
  // A run or a call has ended early.
  | 'cancelled'
  | 'database_replaced'
  | 'quit'
  | 'revoked'
  | 'step_limit'
  | 'stopped'
  | 'time_limit'
  // Dotdeck itself cannot go on.
  | 'cannot_open'
  | 'internal'
  | 'old_node'
  | 'store';

/** The message of this error is written for the user. */
export class DotdeckError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.name = 'DotdeckError';
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function traceOf(error: unknown): string {
  return (error instanceof Error && error.stack) || String(error);
}

/** A failed system call has a code such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
