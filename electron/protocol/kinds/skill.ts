import type { Dirent } from 'node:fs';
import path from 'node:path';
import { MAX_SKILL_DEPTH } from '../../base/limits.ts';
import { POLICY_FOLDER } from '../../tools/compatible-paths.ts';
import { checkPortableSkill } from '../checks/portable-skill.ts';
import { findNamed, isFirstVisit, readIfUnique } from '../discovery/duplicates.ts';
import type { CheckedPath, Explorer } from '../discovery/explorer.ts';
import { findMisnamed, reportMisnamed } from '../discovery/misnamed.ts';
import { isEntryFileName } from '../discovery/reader-helpers.ts';
import { isSavedByDotAgents } from '../dotagents/detect.ts';
import { reportUnsupported } from '../dotagents/unsupported.ts';
import type { EntryFile, ParsedEntry } from '../entry.ts';
import type { MarkdownReader } from '../readers/markdown-entry.ts';
import { readMarkdownEntry } from '../readers/markdown-entry.ts';
import { mayModelInvoke } from '../readers/skill-policy.ts';
import type { KindModule } from './kind-module.ts';

const skillReader: MarkdownReader<'skill'> = {
  kind: 'skill',
  keys: ['name', 'description', 'id', 'enabled', 'disable-model-invocation'],
  read({ id, fallbackId, fields, enabled }) {
    // DotAgents saves a skill with an empty description, and offers it by its name.
    const description = fields.text('description') ?? (isSavedByDotAgents(fields) ? fields.text('name') : undefined);
    if (enabled && description === undefined && !fields.has('description')) {
      fields.fail(
        'missing_field',
        'This skill has no "description". Add one to its front matter that says when to use it.',
      );
    }
    const disableModelInvocation = fields.flag('disablemodelinvocation') ?? false;
    const name = fields.text('name');
    for (const field of enabled && fields.keys.includes('filepath') ? fields.all('filePath') : [])
      reportUnsupported(fields, field, 'warning', "the skill is this file's own text, with the files beside it");
    if (enabled && !fields.failed) checkPortableSkill(fields, fallbackId, name, description);
    return { fields: { name: name ?? id, description: description ?? '', disableModelInvocation } };
  },
};

/** A file beside the skill keeps it from the model, whatever its front matter says. */
const explicitOnlySkillReader: MarkdownReader<'skill'> = {
  ...skillReader,
  read: (input) => ({ fields: { ...skillReader.read(input).fields, disableModelInvocation: true } }),
};

/** All else in a skill's folder is a resource, which no scan reads. */
const SKILL_NAMES = ['skill.md', POLICY_FOLDER];

const readSkill = (file: EntryFile, text: string | null) => readMarkdownEntry(skillReader, file, text);
const readExplicitOnlySkill = (file: EntryFile, text: string | null) =>
  readMarkdownEntry(explicitOnlySkillReader, file, text);

function reportLooseFile(explorer: Explorer, folder: CheckedPath, { name }: Dirent): void {
  const loose = path.join(folder.path, name);
  const advice =
    'A skill needs a folder of its own, so this file is not loaded. If it is a skill, move it to skills/<name>/SKILL.md.';
  if (name.toLowerCase() === 'skill.md') explorer.note('warning', 'unknown_artifact', advice, loose);
  else if (isEntryFileName(name)) explorer.note('info', 'nothing_loaded', advice, loose);
}

function checkFileName(explorer: Explorer, [file, rival]: CheckedPath[], children: Dirent[]): void {
  if (!file || rival || file.refusal || file.type !== 'file' || children.some(({ name }) => name === 'SKILL.md'))
    return;
  const message = `Claude Code, Codex, Gemini CLI and OpenCode look for SKILL.md, in capitals, and on Linux they miss ${file.name}. Rename it.`;
  explorer.note('info', 'skill_file_name', message, file.path, { fix: 'Rename it to SKILL.md' });
}

function foldersAbove(entries: ParsedEntry[]): Set<string> {
  const folders = new Set<string>();
  for (const { source } of entries) {
    for (let folder = path.dirname(source.path); !folders.has(folder); folder = path.dirname(folder))
      folders.add(folder);
  }
  return folders;
}

/** The search covers one source folder, and yields after each folder that it lists. */
export function* findSkills(explorer: Explorer, root: CheckedPath): Generator<void, ParsedEntry[]> {
  const seen = explorer.seen('skill');
  // Each source has its own set, because another may reach the same folder with more levels left to search.
  const visited = new Set<string>();
  const entries: ParsedEntry[] = [];
  const direct: (() => void)[] = [];
  // Links wait until the real folders are done, so that a skill keeps its own folder's name and not an alias's.
  const linked: (() => void)[] = [];
  const misnamed: { folder: CheckedPath; files: Dirent[] }[] = [];

  const load = (folder: CheckedPath, files: CheckedPath[], children: Dirent[]) => {
    const unseen = files.filter((file) => file.refusal || !seen.has(file.realPath));
    for (const file of unseen) if (!file.refusal) seen.add(file.realPath);
    checkFileName(explorer, unseen, children);
    const isForModel = unseen.length === 0 || mayModelInvoke(explorer, folder, children);
    const [role, reader] = isForModel ? ['skill', readSkill] : ['explicit-only skill', readExplicitOnlySkill];
    const read = (file: CheckedPath) => explorer.collect(explorer.read(file, role, folder.name, reader));
    entries.push(...readIfUnique(unseen, read));
  };

  const visit = (folder: CheckedPath, depth: number) => {
    if (!folder.refusal && (seen.has(folder.realPath) || visited.has(folder.realPath))) return;
    const children = explorer.list(folder);
    const files = depth === 0 ? [] : findNamed(explorer, folder, children, 'skill.md');
    if (!folder.refusal) (files.length > 0 ? seen : visited).add(folder.realPath);
    if (files.length > 0) explorer.context.disk.wantOnly(folder.realPath, SKILL_NAMES);
    if (files.some((file) => file.isLink)) return void linked.push(() => load(folder, files, children));
    if (files.length > 0) return load(folder, files, children);

    const typos = depth === 0 ? [] : findMisnamed(children, 'SKILL.md');
    if (typos.length > 0) misnamed.push({ folder, files: typos });
    else if (depth === 1 && children.length > 0 && children.every((child) => child.isFile())) {
      seen.add(folder.realPath);
      explorer.note(
        'info',
        'nothing_loaded',
        'This folder has no SKILL.md, so no skill is loaded from it.',
        folder.path,
      );
    }
    if (depth === MAX_SKILL_DEPTH) return;
    for (const child of children) {
      if (child.name.startsWith('.') || child.name === 'node_modules') continue;
      (child.isSymbolicLink() ? linked : direct).push(() => {
        const place = explorer.locate(folder, child);
        if (place && (place.type === 'folder' || place.refusal)) visit(place, depth + 1);
        else if (place && depth === 0) reportLooseFile(explorer, folder, child);
      });
    }
  };

  // The closing separator marks a folder as searched from its top, which does not make it a skill already read.
  if (root.refusal || isFirstVisit(seen, root.realPath + path.sep)) visit(root, 0);
  for (let [nextDirect, nextLinked] = [0, 0]; nextDirect < direct.length || nextLinked < linked.length; ) {
    (nextDirect < direct.length ? direct[nextDirect++] : linked[nextLinked++])?.();
    yield;
  }
  // In a folder that holds skills, a `SKILLS.md` is their index.
  const groups = misnamed.length > 0 ? foldersAbove(entries) : undefined;
  for (const { folder, files } of misnamed) {
    if (!groups?.has(folder.path)) reportMisnamed(explorer, folder, files, 'SKILL.md');
  }
  return entries;
}

export const skill: KindModule<'skill'> = {
  readFolder: findSkills,
  fromForm: ({ id, description }) => ({ name: id, description }),
};
