// A `.env` file is read here. It mostly holds an application's own secrets, so only chosen variables become items.
import { positionsIn } from '../../formats/positions.ts';
import type { Variable } from './settings.ts';

export interface EnvVariable extends Variable {
  value: string;
}

/**
 * The result is what the `dotenv` package finds, where the last of a name wins. Node's `parseEnv` would miss
 * `NAME: value` and a name after a byte order mark, and the package's own pattern is slow on many empty lines.
 */
export function asDotenv(saved: string): EnvVariable[] {
  const text = saved.replace(/\r\n?/g, '\n');
  const positionOf = positionsIn(text);
  const names = /^[^\S\n\u2028\u2029]*(?:export\s+)?([\w.-]+)(?:\s*=|:\s)/gm;
  const values = /\s*(['"`])(?:\\\1|(?!\1).)*\1(?=[^\S\n]*(?:#|$))|[^#\n]*/msy;
  const found = new Map<string, EnvVariable>();
  for (let match = names.exec(text); match; match = names.exec(text)) {
    values.lastIndex = names.lastIndex;
    const written = values.exec(text)?.[0].trim() ?? '';
    names.lastIndex = values.lastIndex;
    const bare = written.replace(/^(['"`])(.*)\1$/s, '$2');
    const value = written.startsWith('"') ? bare.replaceAll('\\n', '\n').replaceAll('\\r', '\r') : bare;
    const [, name = ''] = match;
    found.set(name, { name, value, line: positionOf(match.index).line });
  }
  return [...found.values()];
}

/** Each word of the text is a pattern for a whole name. Windows ignores the case of a name, as do many proxies' readers. */
export function namesLike(words: string): RegExp {
  return new RegExp(`^(?:${words.trim().split(/\s+/).join('|')})$`, 'i');
}

/** These variables make a shell, an interpreter, git or a package manager load other code or use another address. */
export const STEERS_PROGRAMS = namesLike(`
  PATH PATHEXT HOME USERPROFILE XDG_(CONFIG|DATA|CACHE)_(HOME|DIRS) SHELL COMSPEC PSMODULEPATH
  BASH_ENV ZDOTDIR SHELLOPTS BASHOPTS PS4 PROMPT_COMMAND CDPATH
  LD_(PRELOAD|LIBRARY_PATH|AUDIT) DYLD_\\w+ GCONV_PATH OPENSSL_(CONF|MODULES|ENGINES)
  EDITOR VISUAL PAGER MANPAGER BROWSER LESS(OPEN|CLOSE) (SSH|SUDO)_ASKPASS RIPGREP_CONFIG_PATH
  (HTTPS?|ALL|NO|GRPC)_PROXY SSL_CERT_(FILE|DIR) (CURL|REQUESTS)_CA_BUNDLE SSLKEYLOGFILE CURL_HOME WGETRC
  NODE_(OPTIONS|PATH|EXTRA_CA_CERTS|TLS_REJECT_UNAUTHORIZED) BUN_(OPTIONS|CONFIG_REGISTRY)
  NPM_CONFIG_(REGISTRY|(USER|GLOBAL)CONFIG|SCRIPT.SHELL|NODE.OPTIONS|PREFIX|CACHE|CALL|PACKAGE|GIT|(HTTPS.)?PROXY)
  YARN_(NPM_REGISTRY_SERVER|REGISTRY|YARN_PATH|RC_FILENAME) COREPACK_NPM_REGISTRY
  PYTHON(PATH|HOME|STARTUP|USERBASE|WARNINGS|BREAKPOINT) (PIP|UV)_((EXTRA_)?INDEX_URL|(DEFAULT_)?INDEX|FIND_LINKS|CONFIG_FILE)
  PERL5(OPT|LIB|DB) PERLLIB RUBY(OPT|LIB) BUNDLE_GEMFILE PHPRC PHP_INI_SCAN_DIR LUA_INIT
  JAVA_TOOL_OPTIONS (JDK)?_JAVA_OPTIONS DOTNET_STARTUP_HOOKS GO(FLAGS|PROXY) RUSTC(_WRAPPER)? MAKEFILES
  GIT_(SSH(_COMMAND)?|ASKPASS|(SEQUENCE_)?EDITOR|PAGER|EXTERNAL_DIFF|EXEC_PATH|PROXY_COMMAND|CONFIG\\w*|(TEMPLATE_|COMMON_)?DIR|SSL_NO_VERIFY)
  DOCKER_(HOST|CONFIG|CONTEXT)
`);
