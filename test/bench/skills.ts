// Each program installs the same 20 skills from one repository into a workspace, and links them for Claude Code.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { git } from '../support/git.ts';
import { CLI, type Files, markdown, PROJECT_ROOT, type World } from '../support/world.ts';
import { type Benchmark, type Contender, nodeProcess } from './support/measure.ts';

const SKILLS_CLI = path.join(PROJECT_ROOT, 'node_modules/skills/bin/cli.mjs');
const DOTDECK = '`dotdeck skills add --write`';
/**
 * Both calls leave the same files. Left to choose, `skills` copies each skill again for every tool that reads `.agents`.
 * Given Claude Code alone, it makes no links.
 */
const PEERS = {
  '`skills add -y`': ['-y'],
  '`skills add -y --agent claude-code codex`': ['-y', '--agent', 'claude-code', 'codex'],
};
const [FROM_PATH, FROM_URL] = [', from a path', ', from a `file://` URL'];
const NAMES = Array.from({ length: 20 }, (_, index) => `job-${index}`);

/** The tokenizer and the checks go faster on a text that repeats itself, so each page is another part of the manual. */
function pagesOfManual(): (characters: number) => string {
  const folder = path.join(PROJECT_ROOT, 'docs');
  const texts = fs
    .readdirSync(folder)
    .flatMap((name) => (name.endsWith('.md') ? fs.readFileSync(path.join(folder, name), 'utf8') : []));
  const paragraphs = texts
    .join('\n')
    .replace(/```.*?```/gs, '')
    .replace(/\[([^\]]*)\]\([^)]*\)/g, '$1')
    .split(/\n{2,}/);
  let next = 0;
  return (characters) => {
    let text = '';
    while (text.length < characters) text += `${paragraphs[next++ % paragraphs.length]?.slice(0, 1000)}\n\n`;
    return text;
  };
}

/** A skill has about 9 KB of instructions. Every other one has two more pages, and one in four has scripts. */
function sourceFiles(): Files {
  const prose = pagesOfManual();
  const files: Files = { 'source/README.md': prose(2000) };
  for (const [index, name] of NAMES.entries()) {
    const folder = `source/skills/${name}`;
    const keys = [
      `name: ${name}`,
      `description: Handles job ${index} of the release. Use when asked to plan, run or review it.`,
    ];
    const body = [`# Job ${index}\n`, prose(8300), '```bash\ngit status --short\nnpm test -- --changed\n```\n'];
    if (index % 5 === 0) keys.push('allowed-tools: Read Grep Bash(git:*)');
    if (index % 2 === 0) {
      body.push('Read [the guide](references/guide.md) and [the examples](references/examples.md).\n');
      files[`${folder}/references/guide.md`] = prose(4000);
      files[`${folder}/references/examples.md`] = prose(4000);
    }
    if (index % 4 === 0) {
      body.push('Run `scripts/check.sh` first.\n');
      const steps = Array.from({ length: 25 }, (_, step) => `${name}-${step}`);
      files[`${folder}/scripts/check.sh`] = {
        program: `#!/bin/sh\nset -e\n${steps.map((step) => `python3 "$(dirname "$0")/report.py" ${step} | tee -a out.log\n`).join('')}`,
      };
      files[`${folder}/scripts/report.py`] =
        `import json\n${steps.map((step, at) => `\ndef step_${at}(path):\n    with open(path) as file:\n        return json.load(file)["${step}"]\n`).join('')}`;
    }
    files[`${folder}/SKILL.md`] = markdown(keys.join('\n'), body.join('\n'));
  }
  return files;
}

/** Each run starts with nothing installed, which is not timed. */
function contender(world: World, args: string[]): Contender {
  const isInstalled = (name: string) =>
    world.exists(`ws/.agents/skills/${name}/SKILL.md`) &&
    fs.lstatSync(world.path('ws/.claude/skills', name)).isSymbolicLink() &&
    world.read('ws/skills-lock.json').includes(`"${name}"`);
  const run = nodeProcess(world, args, () => NAMES.every(isInstalled));
  return () => {
    for (const each of ['ws/.agents', 'ws/.claude/skills', 'ws/skills-lock.json', 'app/journal', 'app/skill-originals'])
      fs.rmSync(world.path(each), { recursive: true, force: true });
    return run();
  };
}

export const addingSkills: Benchmark = {
  title: '20 skills from a local repository, linked for Claude Code, whole process',
  repeats: 15,
  prepare(world) {
    world.write({ ...sourceFiles(), 'ws/.claude/settings.json': '{}', 'home/.claude/settings.json': '{}' });
    for (const args of [['init'], ['add', '--all'], ['commit', '--message', 'Add the skills']])
      git(world, 'source', ...args);
    git(world, 'ws', 'init');
    const from = (how: string, source: string) => ({
      [DOTDECK + how]: contender(world, [CLI, 'skills', 'add', source, '--write']),
      ...Object.fromEntries(
        Object.entries(PEERS).map(([peer, flags]) => [
          peer + how,
          contender(world, [SKILLS_CLI, 'add', source, ...flags]),
        ]),
      ),
    });
    const source = world.path('source');
    return { ...from(FROM_PATH, source), ...from(FROM_URL, pathToFileURL(source).href) };
  },
  targets: (result) =>
    Object.keys(PEERS).flatMap((peer) =>
      [FROM_PATH, FROM_URL].map((how) => ({
        label: `Times faster than ${peer}${how}`,
        value: result[peer + how].ms / result[DOTDECK + how].ms,
        atLeast: 1,
      })),
    ),
};
