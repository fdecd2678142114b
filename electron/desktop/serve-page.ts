// The window's page is served from the built files, under a strict content security policy.
import path from 'node:path';
import { protocol, session } from 'electron';
import { PACKAGE_ROOT } from '../base/package-root.ts';
import { isInside } from '../fs/confinement.ts';

// The page has a scheme of its own, because a page loaded from file:// could read any other file.
const SCHEME = 'dotdeck';
export const PAGE_URL = `${SCHEME}://app/`;
const PAGE_FOLDER = path.join(PACKAGE_ROOT, 'dist', 'renderer');

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  // CodeMirror and Radix add style elements.
  "style-src 'self' 'unsafe-inline'",
  "font-src 'self'",
  // A tool's images come as data.
  "img-src 'self' data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

const FILE_NOT_FOUND = -6;

/** The scheme must be registered before the app is ready. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ]);
}

/**
 * The promise settles when the page has been given its stylesheet, which is the last thing that it needs before its
 * script runs.
 */
export function servePage(): Promise<void> {
  const served = Promise.withResolvers<void>();
  // The newer `protocol.handle` loads Node's whole HTTP client first, which adds a tenth to the start.
  protocol.registerFileProtocol(SCHEME, ({ url }, answer) => {
    const { pathname } = new URL(url);
    const file = path.join(PAGE_FOLDER, pathname === '/' ? 'index.html' : pathname);
    const isOwn = url.startsWith(PAGE_URL) && isInside(file, PAGE_FOLDER);
    answer(
      isOwn
        ? { path: file, headers: { 'content-security-policy': CONTENT_SECURITY_POLICY } }
        : { error: FILE_NOT_FOUND },
    );
    if (file.endsWith('.css')) served.resolve();
  });
  session.defaultSession.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  session.defaultSession.setPermissionCheckHandler(() => false);
  // The spell checker would download its dictionaries, and opening a workspace sends nothing anywhere.
  session.defaultSession.setSpellCheckerEnabled(false);
  session.defaultSession.setSpellCheckerLanguages([]);
  return served.promise;
}
