// The channels stand apart from the contract, so that the preload script need not bundle zod.
export const REQUEST_CHANNEL = 'dotdeck:request';
export const DROP_CHANNEL = 'dotdeck:drop';
export const eventChannel = (name: string) => `dotdeck:event:${name}`;

/**
 * The answers to these requests travel as JSON text. They can hold tens of thousands of objects, which Electron would
 * copy one by one, and then once more into the page.
 */
export const ANSWERED_IN_JSON: readonly string[] = ['tools.inspect', 'audit.report', 'cost.read', 'usage.read'];
