// Codex keeps a skill from the model with `policy.allow_implicit_invocation: false` in its `agents/openai.yaml`.

import type { Dirent } from 'node:fs';
import { Report } from '../../base/diagnostics.ts';
import { Fields } from '../../formats/fields.ts';
import { readPlainYaml } from '../../formats/plain-front-matter.ts';
import { parseYamlFields } from '../../formats/yaml.ts';
import { POLICY_FILES, POLICY_FOLDER, POLICY_MARK } from '../../tools/compatible-paths.ts';
import { findNamed } from '../discovery/duplicates.ts';
import type { CheckedPath, Explorer } from '../discovery/explorer.ts';
import type { EntryFile, ParseResult } from '../entry.ts';

const KEPT_FROM_MODEL = 'The skill is kept from the model until its policy can be read.';

interface Policy extends Pick<ParseResult, 'diagnostics'> {
  allowsModel: boolean;
}

/** Most of these files are as plain as front matter, and so need no parser. */
const parseFields = (text: string) => readPlainYaml(text) ?? parseYamlFields(text, 1);

function readPolicy(file: EntryFile, text: string | null): Policy {
  if (text === null) return { allowsModel: false, diagnostics: [] };
  const report = new Report(file);
  const fields = new Fields(report.attempt(() => parseFields(text)) ?? [], report);
  const isAllowed = fields.nested(fields.find('policy')).flag('allow_implicit_invocation') ?? true;
  // The file is another tool's, and the skill still works by its name, so these are no errors.
  const diagnostics = report.diagnostics.map((each) => ({
    ...each,
    severity: 'warning' as const,
    message: `${each.message.replace('The front matter', 'This file')} ${KEPT_FROM_MODEL}`,
  }));
  return { allowsModel: (isAllowed || text.includes(`false ${POLICY_MARK}`)) && diagnostics.length === 0, diagnostics };
}

/** The model may not invoke a skill whose policy forbids that, or cannot be read. */
export function mayModelInvoke(explorer: Explorer, skill: CheckedPath, children: readonly Dirent[]): boolean {
  const { diagnostics, disk } = explorer.context;
  const problemsBefore = diagnostics.length;
  const policies: Policy[] = [];
  for (const folder of findNamed(explorer, skill, children, POLICY_FOLDER)) {
    if (folder.type !== 'folder' && !folder.refusal) continue;
    const names = explorer.list(folder);
    disk.wantOnly(folder.realPath, POLICY_FILES);
    for (const file of POLICY_FILES.flatMap((name) => findNamed(explorer, folder, names, name)))
      policies.push(explorer.read(file, 'policy', '', readPolicy));
  }
  const refusal = diagnostics[problemsBefore];
  if (refusal) diagnostics[problemsBefore] = { ...refusal, message: `${refusal.message} ${KEPT_FROM_MODEL}` };
  for (const policy of policies) diagnostics.push(...policy.diagnostics);
  return !refusal && policies.every(({ allowsModel }) => allowsModel);
}
