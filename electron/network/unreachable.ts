import { DotdeckError, messageOf, systemCode } from '../../shared/errors.ts';

const UNKNOWN_AUTHORITY = /^(UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)|(DEPTH_ZERO_)?SELF_SIGNED)/;

function rootOf(error: unknown): unknown {
  if (error instanceof AggregateError) return rootOf(error.errors[0]);
  return error instanceof Error && error.cause instanceof Error ? rootOf(error.cause) : error;
}

/** No answer came. The message says why, in a clause that can follow "cannot be reached: ". */
export class Unreachable extends DotdeckError {
  /** The failure may be temporary, so it can help to wait and try again. */
  readonly mayPass: boolean;

  constructor(error: unknown, proxy: URL | null, unreadFiles: readonly string[]) {
    const cause = rootOf(error);
    const isUntrusted = UNKNOWN_AUTHORITY.test(systemCode(cause) ?? '');
    // Node's own advice is about its command line, which a user of Dotdeck does not write.
    const words = messageOf(cause).replace(/; if the root CA.*/s, '');
    const advice = isUntrusted
      ? [
          "If you trust its certificate's authority, add that to the system's store, or name its PEM file in NODE_EXTRA_CA_CERTS",
          ...unreadFiles.map((file) => `${file} cannot be read`),
        ]
      : [];
    super('unreachable', [words + (proxy ? `, through the proxy ${proxy.host}` : ''), ...advice].join('. '));
    this.mayPass = !isUntrusted && !/^Proxy .*\(4\d\d\)/.test(words);
  }
}
