/** better-sqlite3's binary needs Node-API 10, which came with Node 22.14. An older Node crashes on it without a word. */
export const isNodeTooOld = Number(process.versions.napi) < 10;

export const NODE_TOO_OLD = `Dotdeck needs Node 22.14 or later, and this is ${process.versions.node}. Install a current Node.`;

/**
 * Does nothing on a Node that Dotdeck supports. On an older one it runs the whole program again on the Node that was
 * installed with Dotdeck, and never returns, so call it first. Rejects where there is none.
 */
export async function ensureSupportedNode(): Promise<void> {
  if (isNodeTooOld) await (await import('./newer-node.ts')).restartOnNewerNode(NODE_TOO_OLD);
}
