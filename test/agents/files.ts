// These builders make the files of a layout. Each file carries a marker word that follows from its name, so a request
// shows which files it was made from.
import { createHash } from 'node:crypto';
import path from 'node:path';
import type { Files } from '../support/world.ts';

/** These stand for the machine's paths until the layout is written. */
export const ROOT = '<<root>>';
export const NODE = '<<node>>';
export const SERVER = '<<server>>';
/** In a layout's `args` alone, this stands for the mock's address. */
export const MOCK = '<<mock>>';

const tagOf = (name: string) => createHash('sha256').update(name).digest('hex').slice(0, 8);

/** The marker opens a file of instructions, and is in the description of anything that is listed. */
export const marker = (name: string) => `MARK${tagOf(name)}`;
/** The tail closes a file whose whole text is sent. Order and cuts are compared for the files that have one. */
export const tail = (name: string) => `TAIL${tagOf(name)}`;

/** Git accepts the folder as a repository with no commit. */
export function repository(folder: string): Files {
  return {
    [`${folder}/.git/HEAD`]: 'ref: refs/heads/main\n',
    [`${folder}/.git/objects`]: { folder: true },
    [`${folder}/.git/refs`]: { folder: true },
  };
}

/** People save a file in these ways. */
export const SAVED = {
  plain: (text: string) => text,
  crlf: (text: string) => text.replaceAll('\n', '\r\n'),
  bom: (text: string) => `\uFEFF${text}`,
  'bom-crlf': (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  'trailing-spaces': (text: string) => text.replaceAll('\n', '  \n'),
};

interface InstructionOptions {
  /** These lines stand between the marker and the tail, as imports would. */
  lines?: string[];
  /** Numbered lines fill the file to about this size. */
  bytes?: number;
  frontMatter?: string[];
  saved?: keyof typeof SAVED;
}

/** The file is an instruction file, a rule or something that one of them imports. */
export function instructions(name: string, options: InstructionOptions = {}): Files {
  const { lines = [], bytes = 0, frontMatter, saved = 'plain' } = options;
  const fill = (index: number) => `Line ${String(index).padStart(6, '0')} asks for tidy code, café or no.`;
  const filling = Array.from({ length: Math.floor(bytes / (Buffer.byteLength(fill(0)) + 1)) }, (_, at) => fill(at));
  const head = frontMatter ? ['---', ...frontMatter, '---'] : [];
  return { [name]: SAVED[saved]([...head, marker(name), ...lines, ...filling, tail(name), ''].join('\n')) };
}

interface Fields {
  name: string;
  description: string;
  more: string[];
}
const fenced = (...lines: string[]) => ['---', ...lines, '---', ''].join('\n');
const whole = ({ name, description, more }: Fields) => fenced(`name: ${name}`, `description: ${description}`, ...more);

/** Each makes the front matter of a skill or sub-agent, with a fault that some tool forgives and another does not. */
const FAULTS = {
  none: whole,
  'no-name': ({ description, more }: Fields) => fenced(`description: ${description}`, ...more),
  'no-description': ({ name, more }: Fields) => fenced(`name: ${name}`, ...more),
  'empty-description': (fields: Fields) => whole({ ...fields, description: '""' }),
  'no-front-matter': () => '',
  'unclosed-front-matter': (fields: Fields) => whole(fields).replace(/---\n$/, ''),
  'blank-first-line': (fields: Fields) => `\n${whole(fields)}`,
  'other-name': (fields: Fields) => whole({ ...fields, name: `${fields.name}-other` }),
  'capitals-in-name': (fields: Fields) => whole({ ...fields, name: `My_${fields.name}` }),
  'long-name': (fields: Fields) => whole({ ...fields, name: fields.name.padEnd(70, 'x') }),
  'long-description': (fields: Fields) => whole({ ...fields, description: fields.description.padEnd(2000, ' so on') }),
  'folded-description': (fields: Fields) =>
    whole({ ...fields, description: `>\n  ${fields.description}\n  And more.` }),
  'unquoted-colon': (fields: Fields) => whole({ ...fields, description: `${fields.description} Use when: asked.` }),
  'unclosed-bracket': (fields: Fields) => whole({ ...fields, more: [...fields.more, 'tags: [one, two'] }),
  'repeated-key': (fields: Fields) => whole({ ...fields, more: [...fields.more, `name: ${fields.name}`] }),
};
export type Fault = keyof typeof FAULTS;
export const FAULT_NAMES = Object.keys(FAULTS).filter((name) => name !== 'none') as Fault[];

interface ListedOptions {
  /** The default is the folder's name for a skill, and the file's for the rest. */
  name?: string;
  /** These are further lines of front matter. */
  more?: string[];
  fault?: Fault;
  saved?: keyof typeof SAVED;
}

function listed(file: string, name: string, { more = [], fault = 'none', saved = 'plain' }: ListedOptions): Files {
  // The body has the marker too, since a tool may take a missing description from it.
  const frontMatter = FAULTS[fault]({ name, description: `${marker(file)} does a job.`, more });
  return { [file]: SAVED[saved](`${frontMatter}${marker(file)} has these steps.\n`) };
}

/** The file is the skill's `SKILL.md`. */
export function skill(file: string, options: ListedOptions = {}): Files {
  return listed(file, options.name ?? path.posix.basename(path.posix.dirname(file)), options);
}

export function subAgent(file: string, options: ListedOptions = {}): Files {
  return listed(file, options.name ?? path.posix.parse(file).name, options);
}

export function command(file: string, options: ListedOptions = {}): Files {
  return subAgent(file, { fault: 'no-name', ...options });
}

/**
 * The definition starts a real server, which an answer then names as `file#id`. `scope` tells two of one ID in one file
 * apart, and follows after another `#`.
 */
export function server(file: string, id: string, scope?: string): { command: string; args: string[] } {
  const name = [file, id, ...(scope ? [scope] : [])].join('#');
  return { command: NODE, args: [SERVER, `${ROOT}/started/${tagOf(name)}`, `server=${name}`] };
}

/** Settings files go wrong in these ways. */
export const JSON_FAULTS = {
  none: (text: string) => text,
  comment: (text: string) => `// A comment.\n${text}`,
  'trailing-comma': (text: string) => text.replace(/\n}$/, ',\n}'),
  unclosed: (text: string) => text.slice(0, -1),
  empty: () => '',
  bom: SAVED.bom,
};

export function jsonFile(file: string, value: unknown, fault: keyof typeof JSON_FAULTS = 'none'): Files {
  return { [file]: JSON_FAULTS[fault](JSON.stringify(value, null, 2)) };
}

/** The link is relative, as one in a repository would be. Both names start at the scratch folder. */
export function linkTo(file: string, target: string): Files {
  return { [file]: { link: path.posix.relative(path.posix.dirname(file), target) } };
}
