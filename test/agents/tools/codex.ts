import type { Agent } from '../agent.ts';
import { instructions, repository, server, skill } from '../files.ts';
import { observe } from '../observe.ts';
import { PROGRAMS } from '../programs.ts';

const FOLDERS = ['ws', 'ws/pkg', 'ws/pkg/deep'];

export const agent: Agent = {
  ...PROGRAMS.codex,
  layout(random) {
    const names = ['home/.codex', ...FOLDERS].flatMap((at) => [`${at}/AGENTS.md`, `${at}/AGENTS.override.md`]);
    const { command, args } = server('home/.codex/config.toml', 'one');
    const files = Object.assign(
      repository('ws'),
      ...random.subset(names).map((name) => instructions(name, { bytes: random.pick([0, 0, 20_000]) })),
      ...random.subset(FOLDERS).map((at, index) => skill(`${at}/.agents/skills/skill-${index}/SKILL.md`)),
      { 'home/.codex/config.toml': `[mcp_servers.one]\ncommand = "${command}"\nargs = ${JSON.stringify(args)}\n` },
    );
    return { files, cwd: random.pick(FOLDERS), reads: ['ws/pkg/deep/a.ts'] };
  },
  // Codex lists a skill by its path, with no description.
  observe: (run, layout) => observe(run, layout, (request, name) => request.includes(name)),
  winners: () => 'all',
};
