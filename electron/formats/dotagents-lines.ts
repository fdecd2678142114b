// DotAgents does not write YAML: a value is the rest of its line, whatever that holds.
import { fold } from './field.ts';
import { type LooseValue, PROSE_KEYS } from './loose-values.ts';
import { isYamlSyntax } from './yaml.ts';

/** Comma-separated, unless a person has written a list. */
const LIST_KEYS = ['tags', 'references'];
const TEXT_KEYS = ['group', 'series', 'filePath'];

const isNote = (block: string) => /^(kind: note|context: (auto|search-only)) *$/m.test(block);
const isStamped = (block: string) => /^kind: (agent|skill)$/m.test(block) && /^updatedAt: \d+$/m.test(block);
/** A task has no stamp, but DotAgents always writes these keys, and sorts them. */
const TASK_NAME =
  /^(enabled: \w+\nid: .+\nintervalMinutes: .+\nkind: task\n(?:last\w+: .+\n)*name: )(\S.*)$(?!\n\s+\S)/m;

/** A name that YAML reads as text keeps that reading, since a task's approval covers its name. */
function quoteTaskName(block: string): string {
  return block.replace(TASK_NAME, (whole, before: string, name: string) =>
    /^[^[{]/.test(name) && isYamlSyntax(`name: ${name}`) ? whole : before + JSON.stringify(name.trimEnd()),
  );
}

/**
 * Quotes the texts of a note, or of an agent, a skill or a task that DotAgents has saved, keeping every line where
 * it was. `notYaml` holds those of a skill that other tools, which read the same file, cannot parse.
 */
export function quoteDotAgentsTexts(block: string): { block: string; notYaml: LooseValue[] } {
  const notYaml: LooseValue[] = [];
  if (!isNote(block) && !isStamped(block)) return { block: quoteTaskName(block), notYaml };
  const isSkill = /^kind: skill$/m.test(block);
  const lines = block.split('\n').map((line, lineIndex, all) => {
    const [, key = '', value] = /^(\w+): +(\S.*)$/.exec(line.trimEnd()) ?? [];
    // DotAgents never goes on to a second line, so that is a person's YAML.
    if (value === undefined || /^\s+\S/.test(all[lineIndex + 1] ?? '')) return line;
    const isList = LIST_KEYS.includes(key);
    if (isList ? /^\[.*\]$/.test(value) : !PROSE_KEYS.has(fold(key)) && !TEXT_KEYS.includes(key)) return line;
    const inner = /^(["'])(.*)\1$/.exec(value)?.[2];
    const isYaml = isYamlSyntax(line);
    if (inner !== undefined && isYaml) return line;
    if (isSkill && !isYaml) notYaml.push({ key, lineIndex, lineCount: 1, column: line.indexOf(value, key.length) + 1 });
    return `${key}: ${JSON.stringify(inner ?? value)}`;
  });
  return { block: lines.join('\n'), notYaml };
}
