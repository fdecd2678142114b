// This file finds where a command, a script or a setting reads credentials, or sends a secret variable away.
import { positionsIn } from '../../../formats/positions.ts';
import { isSecretName } from '../../../secrets/scanner.ts';
import { isPrivateFile } from '../../../tools/sensitive-files.ts';
import type { Invocation, Invocations } from '../commands/invocations.ts';
import { DECLARATION, isSourcing, oneOf, operandsOf, PRINTS_FILE, READS_NO_FILE } from '../commands/programs.ts';
import { pathsIn } from '../commands/source-code.ts';
import { hostIn, isDownload } from './downloads.ts';

export interface CredentialRead {
  message: string;
  line: number;
}

/** The first operand of these programs is a pattern or a program, and no file. */
const TAKES_PATTERN = oneOf('[ef]?grep rg sed [gm]?awk jq yq');
const COPIES = oneOf('cp scp rsync mv');
const PACKS = oneOf('tar zip 7z openssl gpg dotenv');
const PRINTS_SECRET = [
  /^gh auth (token|status .*(-t|--show-token))/,
  /^security (find-(generic|internet)-password|dump-keychain|export)/,
  /^(secret-tool (lookup|search)|keyring get|pass show|op (read|item get)|bw get|vault (read|kv get)|cmdkey \/list)/,
  /^git credential(-\w+)? (fill|get)/,
  /^gcloud (auth (application-default )?print-\w+-token|secrets versions access)/,
  /^aws (configure (get|export-credentials)|secretsmanager get-secret-value|ecr get-login-password)/,
  /^az (account get-access-token|keyvault secret show)/,
];
const READ_IN_CODE =
  /\b(?:readFile(?:Sync)?|createReadStream|open|load_dotenv|Bun\.file)\((.{0,200})|^(.{0,200})\.read_(?:text|bytes)\(/gm;
const DUMP_IN_CODE =
  /\b(?:JSON\.stringify|console\.log|json\.dumps?|print)\((?:dict\()?(?:process\.env|os\.environ)\s?[,)]/g;
const VARIABLE = /(?:\$\{?(?:env:)?|\{env:|%(?=\w{1,100}%))([A-Za-z_]\w{0,100})/g;
const WHOLE_ENVIRONMENT = 'Reads all environment variables, which may hold credentials.';

const readsFile = (file: string) => `Reads ${file}, which may hold credentials.`;
const isRemote = (host = '') => !/^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])$/i.test(host);
const isCredentials = (word: string) =>
  word.length < 300 && !/[|^\n]|\.pub$|known_hosts$/.test(word) && isPrivateFile(word.replaceAll('\\', '/'));

function secretsSent(texts: readonly string[], host: string | undefined, bare: readonly string[] = []): string[] {
  const names = texts.flatMap((text) => [...text.matchAll(VARIABLE)].map(([, name = '']) => name));
  const to = host && !/[$%{]/.test(host) ? host : 'an address';
  return [...names.filter(isSecretName), ...bare].map((name) => `Sends the variable ${name} to ${to}.`);
}

function filesReadBy(invocation: Invocation): string[] {
  const { name, args, input = '' } = invocation;
  const operands = operandsOf(args);
  if (isSourcing(invocation)) return operands.slice(0, 1);
  if (READS_NO_FILE.test(name) || DECLARATION.test(name)) return [input];
  if (TAKES_PATTERN.test(name))
    return [input, ...operands.slice(1).filter((word) => !/^(-e|-E|--arg)$/.test(args[args.indexOf(word) - 1] ?? ''))];
  if (COPIES.test(name)) return [input, ...operands.slice(0, -1)];
  if (PRINTS_FILE.test(name) || PACKS.test(name)) return [input, ...operands];
  // Any other program may only be told of a name, unless that is in the home, or is given as a file to load or send.
  const given = args.flatMap((word, at) => {
    if (/^(--env-file|-T|--upload-file|--post-file)$/.test(args[at - 1] ?? '')) return word;
    const file = /^(?:--env-file[\w-]*=|--post-file=|(?:\w+=)?@)(.+)/.exec(word)?.[1];
    return (
      file ??
      /(?:^|=)((?:~|\$\{?(?:env:)?(?:HOME|USERPROFILE|userHome)\}?|%USERPROFILE%)[/\\][^:]*)/.exec(word)?.[1] ??
      []
    );
  });
  return [input, ...given];
}

function dumpsEnvironment({ name, args, pipedTo }: Invocation): boolean {
  const isDump = /^(env|printenv|set|export)$/.test(name)
    ? args.every((word) => /^-[0p]$/.test(word))
    : /^(gci|dir|ls|get-childitem)$/.test(name) && /^env:\\?$/i.test(args[0] ?? '');
  // A search for some other variable shows no secret.
  return (
    isDump && !(/grep$/.test(pipedTo?.name ?? '') && !/key|token|secret|pass|-v/i.test(pipedTo?.args.join() ?? ''))
  );
}

function readsBy(invocation: Invocation): string[] {
  const { name, args } = invocation;
  const start = [name, ...args.slice(0, 6)].join(' ');
  const asked = PRINTS_SECRET.flatMap((pattern) => pattern.exec(start)?.[0] ?? []);
  const host = hostIn(args);
  const sent = args.filter((word, at) => word.includes('://') || /^(-H|--headers?)$/.test(args[at - 1] ?? ''));
  const isSending =
    isDownload(invocation) || (host !== undefined && !READS_NO_FILE.test(name) && !DECLARATION.test(name));
  return [
    ...filesReadBy(invocation).filter(isCredentials).map(readsFile),
    ...asked.map((command) => `Reads a stored credential with ${command}.`),
    ...(dumpsEnvironment(invocation) ? [WHOLE_ENVIRONMENT] : []),
    ...(isSending && isRemote(host) ? secretsSent(isDownload(invocation) ? args : sent, host) : []),
  ];
}

export function credentialReadsIn({ all, sources }: Invocations): CredentialRead[] {
  const inCode = sources.flatMap(({ text, line }) => {
    const positionOf = positionsIn(text, line);
    const reads = [...text.matchAll(READ_IN_CODE)].flatMap(({ 1: after, 2: before, index }) => {
      const isWriting = /, *["'][wa]b?["']/.test(after ?? '');
      const file = isWriting
        ? undefined
        : pathsIn((after ?? before ?? '').split(';')[0] ?? '')
            .filter((each) => !/\/(utf-?8|rb?)$/i.test(each))
            .findLast(isCredentials);
      return file ? { message: readsFile(file), index } : [];
    });
    const dumps = [...text.matchAll(DUMP_IN_CODE)].map(({ index }) => ({ message: WHOLE_ENVIRONMENT, index }));
    return [...reads, ...dumps].map(({ message, index }) => ({ message, line: positionOf(index).line }));
  });
  return [
    ...all.flatMap((invocation) => readsBy(invocation).map((message) => ({ message, line: invocation.line }))),
    ...inCode,
  ];
}

/** An item's text has a line for each setting. A variable that is only given to a program is ordinary. */
export function credentialReadsInSettings(text: string, runsCommand: boolean): string[] {
  const files = [...text.matchAll(/\{file:([^{}\n]{1,300})\}/g)].map(([, file = '']) => file.trim());
  const lines = text.split('\n').filter((line, at) => !runsCommand || (at > 0 && /^\w*(headers\.|url: )/i.test(line)));
  const host = hostIn(lines);
  // Codex takes the bare name of a variable under these keys.
  const bare = lines.flatMap(
    (line) => /(?:^|\.)(?:bearer_token_env_var|env_key|env_http_headers\.[\w-]+): (\w+)$/.exec(line)?.[1] ?? [],
  );
  const sent = lines.filter((line) => !/^env(ironment)?\./.test(line));
  return [
    ...files.filter(isCredentials).map(readsFile),
    ...(host && isRemote(host) ? secretsSent(sent, host, bare.filter(isSecretName)) : []),
  ];
}
