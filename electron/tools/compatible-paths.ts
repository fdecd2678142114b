// Dotdeck's own scan reads these paths of other tools besides `.agents`. Every `check` loads this file, so it imports
// nothing, and the tools' modules take these names from here.

export const CLAUDE_SKILLS = '.claude/skills';

/** A workspace that has no `AGENTS.md` takes its instructions from this file. */
export const CLAUDE_INSTRUCTIONS = 'CLAUDE.md';

/** The scan reads skills from these folders of the user's home and of a workspace. The weakest comes first. */
export const SKILL_FOLDERS = {
  global: [CLAUDE_SKILLS, '.qmt/skills'],
  workspace: ['.skills', CLAUDE_SKILLS, '.qmt/skills'],
};

/** Codex keeps a skill's policy in this folder of the skill, under one of these names. */
export const POLICY_FOLDER = 'agents';
export const POLICY_FILES = ['openai.yaml', 'openai.yml'];

/** A write to any of these names changes how Dotdeck's own agent behaves, as a write to `.agents` does. */
export const COMPATIBLE_NAMES = ['.skills', '.qmt', CLAUDE_SKILLS, CLAUDE_INSTRUCTIONS];

/** This comment follows a policy that Dotdeck set as Codex's off switch. Dotdeck's own agent goes by `enabled` instead. */
export const POLICY_MARK = '# Dotdeck: off in Codex.';

/** The `skills` command and Dotdeck list the user's installed skills in a file of this name. */
export const GLOBAL_SKILL_LOCK = '.skill-lock.json';
