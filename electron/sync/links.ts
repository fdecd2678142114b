// The links that other tools' folders hold, which a change to an entry must not leave dangling.
import fs from 'node:fs';
import path from 'node:path';
import type { WritableLayer } from '../../shared/editing.ts';
import type { Config } from '../config/config.ts';
import type { ToolLinks } from '../editing/entries/plan-edit.ts';
import type { LookUp } from '../editing/secret-references.ts';
import { placesOf } from './context.ts';

function linksAt(place: string): string[] {
  try {
    const own = fs.lstatSync(place).isSymbolicLink() ? [place] : [];
    if (!fs.statSync(place).isDirectory()) return own;
    const children = fs.readdirSync(place, { withFileTypes: true }).filter((child) => child.isSymbolicLink());
    return [...own, ...children.map(({ name }) => path.join(place, name))];
  } catch {
    return [];
  }
}

/** The links among the tools' instructions, skills and agents. */
export function toolLinksOf(config: Config, lookUp: LookUp): ToolLinks {
  const linksIn = (scope: WritableLayer) => {
    const places = Object.values(placesOf(config, scope, lookUp)).flatMap(({ instructions, rules, skills, agents }) =>
      [instructions, rules, skills, agents].flatMap((each) => each ?? []),
    );
    return [...new Set(places)].flatMap(linksAt);
  };
  return { global: linksIn('global'), workspace: config.workspace ? linksIn('workspace') : [] };
}
