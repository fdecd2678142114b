// A tool's file may hold a secret where `.agents` has a reference. The two then agree, and the secret stays where it is.
import { isDeepStrictEqual } from 'node:util';
import { type LookUp, SecretReferences } from '../../../editing/secret-references.ts';
import { replaceSpans } from '../../../formats/text-edit.ts';
import { variablesIn } from '../../../formats/variables.ts';
import { findLiteralSecrets } from '../../../secrets/scanner.ts';
import { mapTexts, type Server, type TextPlace, textsOf } from '../../../tools/formats/servers.ts';
import { haveSameRecipient } from './programs.ts';

/** No variable has this name, so the mark stands for a secret and for nothing else. */
const MARK = '${?}';
const REFERENCE = /(\$\{[^{}]+\})/;

export const variablesOf = (server: object) => variablesIn([JSON.stringify(server)]);

/** `prompted` names the variables that stand for what an editor asks the user, and keeps. Those count as secrets too. */
export function withSecretsMarked(server: Server, prompted: ReadonlySet<string> = new Set()): Server {
  const secrets = Map.groupBy(findLiteralSecrets(server), ({ at }) => String(at));
  return mapTexts(server, (text, at) =>
    replaceSpans(text, secrets.get(String(at)) ?? [], () => MARK)
      // A secret that is a variable's default goes together with its reference.
      .replace(/\$\{\w+:-\$\{\?\}\}/g, () => MARK)
      .replace(/\$\{(\w+)\}/g, (whole, name: string) => (prompted.has(name) ? MARK : whole)),
  );
}

/** The text is the marked one, with any reference in place of each mark. */
function fits(marked: string, text: string): boolean {
  const [parts, others] = [marked.split(REFERENCE), text.split(REFERENCE)];
  return parts.length === others.length && parts.every((part, index) => part === MARK || part === others[index]);
}

interface SecretPlace {
  at: TextPlace;
  /** The other server has the same text here, but for its secrets. */
  counterpart?: TextPlace;
}

/** An argument may have moved, so it is known by its text and by the option before it. */
function placesOfSecrets(holder: Server, other: Server, prompted?: ReadonlySet<string>): SecretPlace[] {
  const marked = textsOf(withSecretsMarked(holder, prompted)).filter(({ text }) => text.includes(MARK));
  if (marked.length === 0) return [];
  const free = new Set(haveSameRecipient(holder, other) ? textsOf(withSecretsMarked(other)) : []);
  const roleOf = ({ args = [] }: Server, [key, inner]: TextPlace) =>
    typeof inner === 'number' ? [key, /^-[\w-]+$/.exec(args[inner - 1] ?? '')?.[0]] : [key, inner?.toLowerCase()];
  return marked.map(({ at, text }) => {
    const found = [...free].find((each) => {
      const [role, otherRole] = [roleOf(holder, at), roleOf(other, each.at)];
      // An argument such as `--token=…` names itself.
      const isInRole =
        isDeepStrictEqual(role, otherRole) || (at[0] === 'args' && each.at[0] === 'args' && text !== MARK);
      return isInRole && fits(text, each.text);
    });
    if (found) free.delete(found);
    return { at, counterpart: found?.at };
  });
}

function withTextsOf(server: Server, source: Server, places: [to: TextPlace, from: TextPlace][]): Server {
  const texts = new Map(textsOf(source).map(({ at, text }) => [String(at), text]));
  const taken = new Map(places.map(([to, from]) => [String(to), texts.get(String(from))]));
  return mapTexts(server, (text, at) => taken.get(String(at)) ?? text);
}

/**
 * The result is `server` with the secrets of its `copy` in place of its own references. None is taken to another
 * address or program. `losesSecret` says that the copy has a literal secret for which there is no place.
 */
export function withSecretsOf(copy: Server, prompted: ReadonlySet<string>, server: Server) {
  const places = placesOfSecrets(copy, server, prompted);
  if (places.length === 0) return { server, losesSecret: false };
  const literals = new Set(findLiteralSecrets(copy).map(({ at }) => String(at)));
  return {
    server: withTextsOf(
      server,
      copy,
      places.flatMap(({ at, counterpart }) => (counterpart ? [[counterpart, at]] : [])),
    ),
    losesSecret: places.some(({ at, counterpart }) => !counterpart && literals.has(String(at))),
  };
}

/** Where `other` is the same server with a reference in place of a secret, the result has that reference. */
export function withReferencesOf(other: Server, server: Server, prompted: ReadonlySet<string>): Server {
  const literals = new Set(findLiteralSecrets(other).map(({ at }) => String(at)));
  const places = placesOfSecrets(server, other, prompted);
  return withTextsOf(
    server,
    other,
    places.flatMap(({ at, counterpart }) =>
      counterpart && !literals.has(String(counterpart)) ? [[at, counterpart]] : [],
    ),
  );
}

/** Each secret gets the name that it would have by itself, so that neither its value nor the machine shows. */
export const withoutSecrets = (name: string, server: Server) => new SecretReferences().apply(name, server);

/**
 * A literal secret of `.agents` is never copied into one more file. The returned function gives a server's forms with
 * references. A new copy avoids a variable that holds another value here, and one that exists keeps the names it has.
 */
export function referenceNamer(
  entries: readonly { spelling: string; server: Server; fields: { variables: string[] } }[],
  lookUp: LookUp,
) {
  const used = entries.flatMap(({ fields }) => fields.variables);
  const holders = entries.filter(({ server }) => findLiteralSecrets(server).length > 0);
  function namerOf(avoided: string[], held?: LookUp): SecretReferences {
    const namer = new SecretReferences([...used, ...avoided], held);
    for (const { spelling, server } of holders) namer.rewrites(spelling, server);
    return namer;
  }
  const fresh = namerOf([], lookUp);
  return (spelling: string, server: Server, copy: Server | undefined): Server[] => {
    if (findLiteralSecrets(server).length === 0) return [server];
    const named = variablesOf(copy ?? {});
    const avoided = Object.keys(server.env ?? {}).filter((name) => !named.includes(name));
    return [...(named.length > 0 ? [namerOf(avoided)] : []), fresh].map((namer) => namer.apply(spelling, server));
  };
}
