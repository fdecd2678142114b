// The channels stand apart from the contract, so that the preload script need not bundle zod.
export const REQUEST_CHANNEL = 'dotdeck:request';
export const DROP_CHANNEL = 'dotdeck:drop';
export const eventChannel = (name: string) => `dotdeck:event:${name}`;
