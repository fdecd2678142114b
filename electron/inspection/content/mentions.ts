// A skill's text names many paths. This file picks out those that it expects to be there, from the words alone.
import path from 'node:path';
import { unescape as unescapeUrl } from 'node:querystring';
import type { Position } from '../../base/diagnostics.ts';
import { fencesOf } from '../../formats/fences.ts';

export interface Mention extends Position {
  /** The path is relative and has forward slashes. It has no fragment, and no variable before it. */
  target: string;
  /**
   * It is a Markdown `link`, or follows a `variable` for the skill's folder, or is `rooted` at a folder of skills.
   * Otherwise it starts at a usual folder of resources, in a shell's `command` or as a mere `name`, or is a `page` in
   * some other folder.
   */
  form: keyof typeof PATTERNS | 'command';
  /** A rooted path goes through the skill of this name. */
  skill?: string;
  /** The text sends its reader to the file in so many words. */
  isPointedAt: boolean;
  /** The text offers the path as an example, or says that the file is yet to be made and so may be absent. */
  excuse?: 'example' | 'made';
}

/** A skill keeps its own files in folders of these names. */
const RESOURCES = 'references?|scripts|assets|resources|templates|examples';
export const RESOURCE_FOLDER = new RegExp(`^(?:${RESOURCES})$`, 'i');

const SKILL_FOLDER = String.raw`(?:\$\{?(?:[A-Z]+_)?SKILL_(?:DIR|ROOT)\}?"?|\{baseDir\}|[<{]skill[-_](?:dir|root|path)[>}]|\bSKILL_DIR)/`;
const NAME = String.raw`[\p{L}\p{N}_./%+-]{1,300}`;
const PATTERNS = {
  link: /(?:\]\(\s?|^ {0,3}\[[^\]^][^\]]{0,200}\]:[ \t]*(?=(?:<[^>]+>|\S+)(?:\s+["'(].*)?\s*$))(?:<([^<>]{1,300})>|((?:[^\s()]|\([^\s()]{0,50}\)){1,300})(?=\s*(?:["'()]|$)))/dg,
  variable: new RegExp(`${SKILL_FOLDER}(${NAME})`, 'dgu'),
  rooted: new RegExp(String.raw`(?<![\w-])skills/(?<skill>[\w.-]{1,64})/((?:${RESOURCES})/${NAME})`, 'dgu'),
  name: new RegExp(String.raw`(?<![\w./\\~$%}>@-])@?((?:\./|\.\./)?(?:${RESOURCES})/${NAME})`, 'dgiu'),
  page: /(?<=`)([\w-]+\/[\w./-]{1,200}\.md)(?=`)/dg,
};
const MAY_MENTION = new RegExp(String.raw`\][(:]|(?:${RESOURCES}|(?:dir|root|path)[}>]?"?)/|\.md\x60`, 'i');
const SHELL = /^(?:bash|sh|shell|zsh|console|powershell|!)$/;
const COMMENT = /(?<!`)<!--(?:(?!<!--).){0,5000}?-->/gs;
const INLINE_CODE = /(`+)[^`].{0,500}?\1/g;

const NO_PATH = /^[/~]|[:*{}<>$[\]|…\\\p{Cc}]|\.\.\./u;
const PLACEHOLDER = /(?:^|[/_-])(?:xxx+|your|(?:file|script)[_-]?name)(?:[/_.-]|$)|path\/to\/|YYYY|NNN/i;
/** A real file may have such a name, if the text sends its reader there. */
const VAGUE = /(?:^|[/_-])(?:foo|bar|baz|my)(?:[/_.-]|$)|(?:^|\/)(?:file|name|topic)\.\w+$/i;
/** A capital stands for a number, as in `phaseN.md`. */
const NUMBERED = /[a-z_-][NX]\.\w+$/;

const WRITES =
  /\b(?:(?:re)?(?:creat|generat|writ)(?:e|es|ed|ing|ten)|(?:sav|produc)(?:e|es|ed)|store|place|move|(?:append|output|export|emit|dump|scaffold|download)s?|add|record|log|extract|put|copy|make|touch)\b|^[\W\d]*(?:document|build)\b/gi;
/** These words may stand between such a verb and the file that it makes. */
const MADE = /^(?:.*\b(?:to|in|into|as|at|under|called|named)\b)?(?:\W|\b(?:an?|the|new|empty|file|script|it)\b)*$/i;
/** So may a few words that say what kind of file it is. */
const NEW_FILE = /^ an? (?:(?!for|with|by|like)[\w-]+ ){0,3}(?:file|script|page|document|[\w-]+:)\W*$/i;
/** The path is where the result goes, whatever else the clause names. */
const DESTINATION = /(?<!\b(?:refer\w*|according|similar|conform\w*|go|link\w*)) (?:to|into)(?: the file)?\W*$/i;
const READS =
  /\b(?:as in|according|see|read|review|run|load|consult|follow(?:ing)?|refer|us(?:e|ing)|from|per|described|documented|shown|defined|listed|explained|specified|templates?|format|rules|guide\w*)\b/i;
const MADE_AFTER =
  /^\W*(?:(?:which|that|file|it) )?(?:(?:is|are|will be|gets) (?:\w+ )?(?:created|generated|written|saved|produced)\b|(?:created|generated|written) (?:by|on|at|when|during)\b|(?:if|when) (?:it |one |that file )?(?:exists|(?:is )?(?:present|available))|(?:already )?exists|does(?: not|n't) (?:yet )?exist|is (?:missing|absent)|optional\)|create (?:it|this)\b)/i;
const WRITING_FLAG = /(?:\s>>?|\s-o|--out(?:put)?(?:-(?:file|dir|path))?|\btee|\btouch|\b(?:cp|mv) \S+)[ =]*["']?$/;
const EXAMPLE =
  /\b(?:e\.g\b|for (?:example|instance)|such as|like\b|(?:examples?|good|bad)\W{0,3}:|(?:would|might|could) )|❌|✅/i;
/** These words send the reader to the file, whatever went before them. */
const POINTS = /\b(?:see|read|load|consult|refer to)\W*$/i;
/** A link that has this label leads to examples, and is not one. */
const EXAMPLES_LABEL = /^\W*examples\W*$/i;
const NEGATED = /\b(?:no|not|never|instead of|removed?|deleted?|formerly)\W*$/i;
const LIST_ITEM = /^\s*(?:[*+-]|\d+[.)])\s/;
const HEADING = /^#{1,6} /;
/** The sentence of such a line may go on in the next. */
const UNFINISHED = /^(?!\s*(?:[#|]|```|~~~)).*[a-z,]\s?$/;
/** A block names these languages otherwise than by the extension of their files. */
const LANGUAGES = new Map(Object.entries({ python: 'py', javascript: 'js', typescript: 'ts', powershell: 'ps1' }));

/** A heading, a label or a table's cell before the path says what the file is about, and not what to do with it. */
const clauseBefore = (before: string) => before.split(/(?<!e\.g|i\.e)[.!?;]\s|\||\s[-–—→]\s/).at(-1) ?? '';

function saysToMake(clause: string): boolean {
  const verb = [...clause.matchAll(WRITES)].at(-1);
  const between = verb ? clause.slice(verb.index + verb[0].length) : '';
  // What is copied or moved is there already, unlike the place to which it goes.
  if (/^(?:copy|move)$/i.test(verb?.[0] ?? '') && !/\b(?:to|into)\b/.test(between)) return false;
  if (verb === undefined) return false;
  // What is written or recorded in a file is there to be read.
  if (/\b(?:is|are) (?:written|recorded) in\W*$/i.test(clause)) return false;
  if (/^(?:writ|sav)/i.test(verb[0]) && DESTINATION.test(between)) return true;
  return (MADE.test(between) || NEW_FILE.test(between)) && !READS.test(between);
}

/** A link's own words, and the other paths of a series, say nothing about this one. */
const withoutPaths = (before: string) =>
  before.replace(
    /\[[^[\]]*\]\($|`[^`\s]*\/[^`\s]*`(?:,? (?:and|or)\b)?|\[[^[\]]*\]\([^()]*\),?(?: and| or)?(?= \[)/g,
    '',
  );

/** `intro` is the line that leads into the path, or into the list in which it stands. */
function excuseOf(before: string, after: string, intro: string): Mention['excuse'] {
  const clause = clauseBefore(withoutPaths(before));
  if (saysToMake(clause) || WRITING_FLAG.test(before) || MADE_AFTER.test(after)) return 'made';
  const leadsItem = /^[\W\d]*$/.test(clause);
  if (leadsItem && saysToMake(clauseBefore(intro).replace(/\b(?:these|files|scripts|\w+ing)\b/gi, ''))) return 'made';
  if (before.endsWith('](') && EXAMPLES_LABEL.test(clause)) return undefined;
  return (EXAMPLE.test(clause) && !POINTS.test(clause)) || NEGATED.test(clause) ? 'example' : undefined;
}

function targetOf(written: string, form: keyof typeof PATTERNS, after: string): string | undefined {
  // A pattern or a placeholder goes on where the name seems to end.
  if (form !== 'link' && /^(?:[{<[$]|\*(?![*\s]|$))/.test(after)) return undefined;
  const bare = form === 'link' ? written.replace(/[#?].*|:\d+(?:-\d+)?$/, '').replace(/\\(?=[_()])/g, '') : written;
  const target = unescapeUrl(bare.replace(/(?<=\w)\.$/, ''));
  const isFile = /[^/.]\.[a-z][a-z\d]{0,7}$/i.test(target);
  const isFolder = form === 'link' && RESOURCE_FOLDER.test(path.posix.normalize(target).split('/')[0] ?? '');
  return (isFile || isFolder) && !NO_PATH.test(target) ? target : undefined;
}

const blank = (text: string) => text.replace(/[^\n]/g, ' ');
/** Words further from a path than this say nothing of it, and a very long line costs no more for it. */
const CONTEXT = 200;
/** Only a page that a program made goes beyond these, and the window would wait for it. */
const MAX_MENTIONS = 2000;
const MAX_CHARACTERS = 500_000;

/** A heading names a file, and the block below it gives the text for the agent to write there. */
function headsItsText(
  target: string,
  index: number,
  lines: readonly string[],
  fences: readonly (string | undefined)[],
) {
  const language = fences[index + (lines[index + 1]?.trim() ? 1 : 2)];
  if (!language || !HEADING.test(lines[index] ?? '') || language === 'sh') return false;
  return target.endsWith(`.${LANGUAGES.get(language) ?? language}`);
}

/** The text has `\n` line endings. The mentions are in the order of their lines. */
export function mentionsIn(page: string): Mention[] {
  const text = page.length > MAX_CHARACTERS ? page.slice(0, page.lastIndexOf('\n', MAX_CHARACTERS) + 1) : page;
  if (!(text.includes('/') || text.includes(']')) || !MAY_MENTION.test(text)) return [];
  const lines = text.replace(COMMENT, blank).split('\n');
  const fences = fencesOf(lines);
  const found: Mention[] = [];
  let intro = '';
  for (const [index, line] of lines.entries()) {
    const fence = fences[index];
    const isItem = LIST_ITEM.test(line);
    const leadIn = intro;
    if (!isItem && line.trim()) intro = /:\W*$/.test(line) ? line.slice(-CONTEXT) : '';
    if ((fence !== undefined && !SHELL.test(fence)) || !MAY_MENTION.test(line)) continue;
    const above = isItem || fence !== undefined || HEADING.test(line) ? '' : (lines[index - 1] ?? '').slice(-CONTEXT);
    const begun = UNFINISHED.test(above) ? `${above.trim()} ` : '';
    let rest = line;
    for (const form of ['link', 'variable', 'rooted', 'name', 'page'] as const) {
      const searched = form !== 'link' ? rest : fence === undefined ? line.replace(INLINE_CODE, blank) : '';
      for (const match of searched.matchAll(PATTERNS[form])) {
        const [start = 0, end = 0] = match.indices?.findLast(Boolean) ?? [];
        const written = line.slice(start, end);
        const lead =
          form === 'rooted'
            ? /(?<![\w.~$/{}-])[\w.~$/{}-]*$/.exec(line.slice(Math.max(0, match.index - CONTEXT), match.index))?.[0]
            : '';
        const from = form === 'link' ? start : match.index - (lead?.length ?? 0);
        const before = (begun + line.slice(Math.max(0, from - CONTEXT), from)).slice(-CONTEXT);
        const after = line.slice(end, end + CONTEXT);
        const target = targetOf(written, form, after);
        if (!target || (form === 'page' && RESOURCE_FOLDER.test(target.split('/')[0] ?? ''))) continue;
        if (found.length === MAX_MENTIONS) return found;
        const isPointedAt = POINTS.test(withoutPaths(before));
        const isMadeUp = PLACEHOLDER.test(target) || NUMBERED.test(target) || (VAGUE.test(target) && !isPointedAt);
        const excuse = headsItsText(target, index, lines, fences) ? 'made' : excuseOf(before, after, leadIn);
        found.push({
          target,
          form: form === 'name' && fence !== undefined ? 'command' : form,
          excuse: isMadeUp ? 'example' : excuse,
          isPointedAt,
          skill: match.groups?.skill,
          line: index + 1,
          column: from + 1,
        });
      }
      // A link has been dealt with, its words included, and a link in code is an example.
      if (form === 'link') rest = line.replace(/\[[^[\]]{0,300}\]\((?![${])[^)]{0,500}\)|\w{1,10}:\/\/\S+/g, blank);
    }
  }
  return found;
}
