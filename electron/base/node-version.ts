/** better-sqlite3's binary needs Node-API 10, which came with Node 22.14. An older Node crashes on it without a word. */
export const isNodeTooOld = Number(process.versions.napi) < 10;

export const NODE_TOO_OLD = `Dotdeck needs Node 22.14 or later, and this is ${process.versions.node}. Install a current Node.`;

/**
 * On a Node that Dotdeck supports, nothing happens. On an older one, the whole program runs again on the Node that was
 * installed with Dotdeck and the call never returns, so it must come first. The promise rejects where no such Node was
 * installed.
 */
export async function ensureSupportedNode(): Promise<void> {
  if (isNodeTooOld) await (await import('./newer-node.ts')).restartOnNewerNode(NODE_TOO_OLD);
}
