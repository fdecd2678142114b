import { DotdeckError } from '../../shared/errors.ts';

export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;

/** `message` says what happened to one server, and begins with "It" or "Its". */
export const serverFailure = (message: string) => new DotdeckError('server', message);

export const tooLarge = () =>
  serverFailure(`It sent a message larger than the limit of ${MAX_MESSAGE_BYTES / 1024 / 1024} MB.`);

export const timedOut = (what: string, limitMs: number, key = 'timeout') =>
  serverFailure(`It did not ${what} within ${limitMs / 1000} s. If it needs longer, raise its "${key}".`);

/** What a server said that it wants, as it refused a request. */
export interface Challenge {
  resourceMetadataUrl?: URL;
  scope?: string;
  /** It took the token, but wants more scopes than that has. */
  lacksScope?: boolean;
}

export class SignInNeeded extends DotdeckError {
  readonly challenge: Challenge;

  constructor(message: string, challenge: Challenge) {
    super('needs_sign_in', message);
    this.challenge = challenge;
  }
}
