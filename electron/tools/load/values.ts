// These functions take values out of a tool's settings, where any key may hold a value of any type.
import { isMap } from '../../formats/values.ts';
import { valueAt } from '../formats/keys.ts';

export const isText = (value: unknown): value is string => typeof value === 'string';
export const isTextList = (value: unknown) => Array.isArray(value) && value.every(isText);
export const isBoolean = (value: unknown) => typeof value === 'boolean';
export const isMapOf = (isValid: (value: unknown) => boolean) => (value: unknown) =>
  isMap(value) && Object.values(value).every(isValid);

/** One text counts as a list of one. */
export const textsOf = (value: unknown) => [value].flat().filter(isText);

export function textAt(data: unknown, at: readonly string[]): string | undefined {
  const value = valueAt(data, at);
  return isText(value) ? value : undefined;
}

/** Anything but a set of keys has no pairs. */
export function pairsAt(data: unknown, at: readonly string[] = []): [string, unknown][] {
  const map = valueAt(data, at);
  return isMap(map) ? Object.entries(map) : [];
}

export function keysAt(data: unknown, at: readonly string[] = []): string[] {
  return pairsAt(data, at).map(([key]) => key);
}

/** The result is the key with which another tool would switch this server off. */
export function foreignSwitchOf(server: unknown): 'enabled' | 'disabled' | undefined {
  if (valueAt(server, ['enabled']) === false) return 'enabled';
  return valueAt(server, ['disabled']) === true ? 'disabled' : undefined;
}

const ADDRESS = /([a-z][a-z\d+.-]{0,30}:)\/\//i;

/** An address may hold a key before its host or anywhere after it, so a setting that has one is shown by its host. */
export function shownValue(written: string): string {
  const address = ADDRESS.exec(written);
  return address ? `${address[1]}//${URL.parse(written.slice(address.index))?.host ?? ''}/…` : written;
}
