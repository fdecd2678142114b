// This file says which folder may import which. Biome has no rule for an order of folders, so `npm run format` runs this
// script, which spells the order out in biome.imports.json.
import { writeFileSync } from 'node:fs';
import { inRoot } from './setup/process.mjs';

/** A folder may import those in the rows below its own. Folders in one row never import each other. */
export const ORDER = {
  electron: [
    ['desktop', 'cli', 'library'],
    ['host.ts'],
    ['scheduler', 'diff'],
    ['workspaces'],
    ['agent', 'skill-install'],
    ['sync'],
    ['editing'],
    ['cost', 'usage', 'doctor'],
    ['mcp', 'knowledge'],
    ['trust'],
    ['inspection'],
    ['protocol'],
    ['tools'],
    ['config', 'processes'],
    ['store', 'secrets'],
    ['network', 'formats'],
    ['fs'],
    ['base'],
  ],
  renderer: [
    ['main.tsx'],
    ['shell'],
    [
      ...['overview', 'layers', 'problems', 'approvals', 'sync', 'editing'],
      ...['chat', 'tasks', 'servers', 'knowledge', 'settings'],
    ],
    ['transcript'],
    ['components', 'tokens'],
    ['state'],
    ['snapshot', 'text'],
  ],
};

const isFile = (name) => name.includes('.');
const importOf = (name) => (isFile(name) ? `**/${name}` : `**/${name}/**`);

/** These bans hold beside the order. Each applies to the folders in `only`, or to all but those in `except`. */
const BANS = {
  electron: [
    {
      except: ['desktop'],
      group: ['electron', 'electron/**'],
      message: 'Only desktop/ imports Electron. The rest must run on plain Node.',
    },
    {
      except: [],
      group: [importOf('renderer')],
      message: 'The main process and the window share code only through shared/.',
    },
    {
      except: ['desktop', 'cli', 'skill-install', 'sync', 'editing'],
      group: ['editing', 'sync', 'skill-install'].map(importOf),
      message: 'Only the app and the command line change configuration files.',
    },
    {
      except: [],
      group: [importOf('built-in'), '!./built-in/runner.ts', '!**/built-in/settings.ts'],
      message: 'Only the built-in runner uses endpoints and keys. Go through the interface in agent/runner.ts.',
    },
    {
      only: ['protocol', 'tools', 'config'],
      group: ['child_process', 'node:child_process', '**/fs/atomic-write.ts', ...['store', 'processes'].map(importOf)],
      message: 'This folder only reads. It writes nothing, opens no database and starts no process.',
    },
  ],
  renderer: [
    {
      except: [],
      group: ['electron', 'electron/**', importOf('electron')],
      message: 'The window reaches the main process only through the contract in shared/.',
    },
  ],
};

function override(includes, patterns) {
  const noRestrictedImports = { level: 'error', options: { patterns } };
  return { includes: [includes], linter: { rules: { style: { noRestrictedImports } } } };
}

function overridesOf(side) {
  const rows = ORDER[side];
  return rows.flatMap((row, index) =>
    row.map((name) => {
      const above = rows.slice(0, index + 1).flatMap((each) => each.filter((other) => other !== name));
      const upwards = {
        group: above.map(importOf),
        message: `Imports run downwards in scripts/import-rules.mjs. Pass in what ${name} needs, or move it down.`,
      };
      const bans = BANS[side].filter(({ only, except }) => only?.includes(name) ?? !except.includes(name));
      const patterns = [
        ...bans.map(({ group, message }) => ({ group, message })),
        ...(above.length > 0 ? [upwards] : []),
      ];
      return override(isFile(name) ? `${side}/${name}` : `${side}/${name}/**`, patterns);
    }),
  );
}

export function biomeImportRules() {
  const shared = override('shared/**', [
    {
      group: ['electron', 'electron/**', ...['electron', 'renderer'].map(importOf)],
      message: 'shared/ depends on neither side.',
    },
  ]);
  const overrides = [...overridesOf('electron'), ...overridesOf('renderer'), shared];
  return `{"overrides":[\n${overrides.map((each) => JSON.stringify(each)).join(',\n')}\n]}\n`;
}

if (process.argv[1] === import.meta.filename) writeFileSync(inRoot('biome.imports.json'), biomeImportRules());
