// A change to an entry must not leave dangling the links among other tools' instructions, skills and agents.
import fs from 'node:fs';
import path from 'node:path';
import type { WritableLayer } from '../../../shared/editing.ts';
import type { Config } from '../../config/config.ts';
import { toolScopeOf, toolsIn } from '../../tools/registry.ts';
import type { LookUp } from '../secret-references.ts';

function linksAt(at: string): string[] {
  try {
    const own = fs.lstatSync(at).isSymbolicLink() ? [at] : [];
    if (!fs.statSync(at).isDirectory()) return own;
    const children = fs.readdirSync(at, { withFileTypes: true }).filter((child) => child.isSymbolicLink());
    return [...own, ...children.map(({ name }) => path.join(at, name))];
  } catch {
    return [];
  }
}

export function toolLinksOf(config: Config, lookUp: LookUp): Record<WritableLayer, string[]> {
  const linksIn = (scope: WritableLayer) => {
    const tools = Object.values(toolsIn(toolScopeOf(config, scope, lookUp)));
    const paths = tools.flatMap(({ paths: { instructions, rules, skills, moreSkills, agents } }) =>
      [instructions, rules, skills, moreSkills, agents].flatMap((each) => each ?? []),
    );
    return [...new Set(paths)].flatMap(linksAt);
  };
  return { global: linksIn('global'), workspace: config.workspace ? linksIn('workspace') : [] };
}
