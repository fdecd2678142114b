// Codex reads YAML into fixed types. So a number is text where it wants text, and a key that it does not know may hold
// anything or come twice. These functions read a document's tree in that way.
import { eventsToAst, FAILSAFE_SCHEMA, type Node, parseEvents, SCALAR_STYLE, visit } from 'js-yaml';
import { refusal } from '../documents.ts';
import { parseForgiving } from '../front-matter.ts';

const parseTree = (source: string) => eventsToAst(parseEvents(source, {}), { source, schema: FAILSAFE_SCHEMA });

export class YamlDocument {
  readonly root: Node | undefined;
  readonly #anchors = new Map<string, Node>();

  /** The text starts on the file's line `firstLine`. One that is not YAML throws a `ReadError`. */
  constructor(lines: readonly string[], firstLine = 1) {
    const tabbed = lines.findIndex((line) => /^\t\s*$/.test(line));
    if (tabbed !== -1) throw refusal('It is not valid YAML: an empty line holds a tab.', tabbed + firstLine);
    // Codex's parser follows YAML 1.1, which has three more line breaks.
    const text = lines.join('\n').replace(/[\u0085\u2028\u2029]/g, '\n');
    const { data: documents, fault } = parseForgiving(text, parseTree);
    if (fault) throw refusal(`It is not valid YAML: ${fault.reason}.`, fault.index + firstLine);
    if (documents.length > 1) throw refusal('It holds more than one YAML document.', firstLine);
    this.root = documents[0]?.contents ?? undefined;
    visit(documents, (node) => {
      if (node.kind !== 'alias' && node.anchor) this.#anchors.set(node.anchor, node);
      if (node.kind === 'alias' && !this.#anchors.has(node.anchor)) {
        const line = lines.findIndex((each) => each.includes(`*${node.anchor}`)) + firstLine;
        throw refusal('It is not valid YAML: a value that starts with * needs quotes.', line);
      }
    });
  }

  /** A key with nothing after it counts as an empty map. `name` stands for the map in a message. */
  field(map: Node | undefined, key: string, name: string): Node | undefined {
    if (!map || plainText(map) === '') return undefined;
    if (map.kind !== 'mapping') throw refusal(`${name} must be a set of keys.`);
    const [first, second] = map.items.filter((item) => item.key.kind === 'scalar' && item.key.value === key);
    if (second) throw refusal(`It has "${key}" twice.`);
    return first?.value.kind === 'alias' ? this.#anchors.get(first.value.anchor) : first?.value;
  }

  text(map: Node | undefined, key: string, name: string): string | undefined {
    const node = unlessNull(this.field(map, key, name));
    if (node && node.kind !== 'scalar') throw refusal(`Its "${key}" must be text. Put the value in quotes.`);
    return node?.value;
  }
}

export function plainText(node: Node | undefined): string | undefined {
  return node?.kind === 'scalar' && node.style === SCALAR_STYLE.PLAIN ? node.value : undefined;
}

export function unlessNull(node: Node | undefined): Node | undefined {
  return /^(|~|null|Null|NULL)$/.test(plainText(node) ?? '.') ? undefined : node;
}
