// This file explains the files that Claude Code does not read, and warns of those in its own folder that were meant for it.
import path from 'node:path';
import { listOf } from '../../../../shared/count.ts';
import { isInside } from '../../../fs/confinement.ts';
import { ownFile } from '../../claude-code.ts';
import { asJsonWithComments } from '../documents.ts';
import type { Files } from '../files.ts';
import { renameFix, whyMisspelt, whyNotSkillFile } from '../fixes.ts';
import { shownPath, walk } from '../folders.ts';
import type { AgentFile, Explanation, Start } from '../loader.ts';
import { keysAt } from '../values.ts';
import type { Context } from './context.ts';
import { asMarkdown } from './front-matter.ts';
import { MANIFEST } from './plugins.ts';

const INSTRUCTION_NAMES = ['CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.md'];
const READ_PLACES =
  /^(CLAUDE(\.local)?\.md|AGENTS\.md|\.mcp\.json|\.claude\/((CLAUDE|AGENTS)\.md|rules|skills|commands|agents|settings(\.local)?\.json))$/;
const SERVER_FILES = ['mcp.json', '.mcp.json'];
const ONE_LEVEL = 'Claude Code looks for a skill only at skills/<name>/SKILL.md';

/** The file is in one of Claude Code's collections, and has the wrong name or depth for it. */
function misnamed(files: Files, file: string, collection: string): Explanation | undefined {
  const { base, name, ext } = path.parse(file);
  if (path.basename(collection) !== 'skills') {
    if (ext === '.md') return undefined;
    const reason = `Claude Code reads only .md files here, so it never loads this ${ext} file.`;
    const isMarkdown = /^\.(mdc?|markdown)$/i.test(ext) && files.realPath(file) === file;
    return { reason, fix: isMarkdown ? renameFix(files, file, `${name}.md`) : undefined };
  }
  if (path.dirname(path.dirname(file)) !== collection) return { reason: `${ONE_LEVEL}, so it never finds this one.` };
  return base === 'SKILL.md' ? undefined : whyNotSkillFile('Claude Code', files, file);
}

/** Each result stands for a folder or a file directly in `skills`. */
function lostSkills({ files }: Context, folder: string): string[] {
  return files.list(folder).flatMap((name) => {
    const at = folder + path.sep + name;
    if (files.isFile(at)) return /\.md$/.test(name) && files.parse(at, asMarkdown).value?.keys.description ? at : [];
    const isKnown = files.isFile(`${at}${path.sep}SKILL.md`) || files.isFile(at + path.sep + MANIFEST);
    // People park a skill that they do not want in a folder of such a name.
    if (isKnown || /^([._]|synced$|archive|disabled|deprecated|old$|templates?$)/i.test(name) || files.leadsOutside(at))
      return [];
    return walk(files, at, { depth: 3 }).find((file) => /^skill\.md$/i.test(path.basename(file))) ?? [];
  });
}

export function reportMisplaced(context: Context): void {
  const { files, places, list } = context;
  const used = new Set(list.entries.map((entry) => files.realPath(entry.path)));
  const servers = new Set(list.entries.flatMap(({ kind, id }) => (kind === 'mcp-server' ? id : [])));
  for (const own of new Set([places.user, ...places.nearby.map((folder) => path.join(folder, '.claude'))])) {
    for (const kind of ['rules', 'commands', 'agents', 'skills']) {
      const folder = path.join(own, kind);
      const lost =
        kind === 'skills'
          ? lostSkills(context, folder)
          : walk(files, folder).filter((file) => /\.(mdc|markdown|MD)$/.test(file));
      for (const file of lost) {
        const isTwin = used.has(files.realPath(file)) || used.has(files.realPath(file.replace(/\.\w+$/, '.md')));
        const why = isTwin ? undefined : misnamed(files, file, folder);
        if (why) list.find({ code: 'ignored_file', message: why.reason, path: file, fix: why.fix });
      }
    }
    for (const file of SERVER_FILES.map((name) => path.join(own, name)).filter((each) => files.isFile(each))) {
      const lost = keysAt(files.parse(file, asJsonWithComments).value?.data, ['mcpServers']).filter(
        (id) => !servers.has(id),
      );
      const place = own === places.user ? context.shown(places.state) : '.mcp.json, beside the .claude folder';
      const message = `Claude Code does not read this file, so it does not start ${listOf(lost)}. Servers go in ${place}.`;
      if (lost.length > 0) list.find({ code: 'ignored_file', message, path: file });
    }
  }
}

function linkToSkill({ path: file, folder }: AgentFile, files: Files, start: Start): Explanation | undefined {
  if (path.basename(file) !== 'SKILL.md') return undefined;
  const target = path.dirname(file);
  const skills =
    folder === start.home ? ownFile(start.home, start.env, 'skills') : path.join(folder, '.claude', 'skills');
  const link = path.join(skills, path.basename(target));
  const shown = shownPath(link, start);
  const reason = 'Claude Code does not read .agents/skills.';
  if (files.typeOf(link) !== undefined)
    return { reason: `${reason} It looks at ${shown}, which is not this skill's folder.` };
  const isSeen = folder === start.home || isInside(start.cwd, folder) || isInside(folder, start.cwd);
  if (!isSeen || files.isFile(skills) || files.leadsOutside(skills)) return { reason };
  return {
    reason: `${reason} A link in .claude/skills would let it see this skill.`,
    fix: { title: `Link ${shown} to this skill`, path: link, type: 'link', target },
  };
}

export function whyIgnored(file: AgentFile, files: Files, start: Start): Explanation | undefined {
  const { kind, path: at, folder, place } = file;
  const { cwd, home, env } = start;
  if (place === '.agents/skills') return linkToSkill(file, files, start);
  const misspelt = place.includes('/') ? undefined : whyMisspelt('Claude Code', files, at, INSTRUCTION_NAMES);
  if (misspelt) return misspelt;
  if (!READ_PLACES.test(place)) return undefined;

  const user = ownFile(home, env);
  if (folder === home && place.startsWith('.claude/') && user !== path.join(home, '.claude'))
    return { reason: `CLAUDE_CONFIG_DIR has Claude Code read ${shownPath(user, start)} in place of ~/.claude.` };
  if (kind === 'mcp-server' && place !== '.mcp.json')
    return { reason: 'Claude Code takes no server from a settings file.' };
  const isCollection = /^\.claude\/\w+$/.test(place);
  const wrong = isCollection ? misnamed(files, at, path.join(folder, place)) : undefined;
  if (wrong) return wrong;
  if (folder === home && place === '.claude/AGENTS.md')
    return { reason: 'Claude Code takes your own instructions from CLAUDE.md alone, in ~/.claude.' };
  const where = shownPath(folder, start);
  if (kind === 'settings' && place !== '.mcp.json')
    return { reason: `Claude Code reads this file only if it starts in ${where} itself.` };
  if (folder !== home && !isInside(cwd, folder))
    return { reason: `Claude Code would read this if it started in ${where}.` };
  if (kind === 'command')
    return { reason: 'Claude Code takes a folder with a SKILL.md for one command, and this for a file of it.' };
  return undefined;
}
