import { expect, test } from 'vitest';
import { maskArguments, maskLiteralSecrets, maskText } from '../../electron/secrets/masking.ts';
import { looksRandom } from '../../electron/secrets/randomness.ts';
import { Redactor } from '../../electron/secrets/redactor.ts';
import { findLiteralSecrets, findSecretsInFile, isSignInKey } from '../../electron/secrets/scanner.ts';
import { base64, hex, KEY_LINES, lowerCase, pem, random, TOKENS, uuid } from './support.ts';

const flagged = (settings) => findLiteralSecrets(settings).map(({ text, start, end }) => text.slice(start, end));
const secretsInFile = (text) => [...new Set(findSecretsInFile(text, true).flatMap(({ values }) => values))];
const SECRET = 'hunter2-9f';

test.each([
  [
    ['--auth', SECRET],
    ['--auth', '***'],
  ],
  [[`--pat=${SECRET}`], ['--pat=***']],
  [
    ['--db-pass', SECRET],
    ['--db-pass', '***'],
  ],
  [
    ['-c', `run --auth '${SECRET}' -v`],
    ['-c', "run --auth '***' -v"],
  ],
  [
    ['-c', `curl -H "X-Api-Key: ${SECRET}" h`],
    ['-c', 'curl -H "***" h'],
  ],
  [
    ['-u', `me:${SECRET}`],
    ['-u', 'me:***'],
  ],
  [[`me:${SECRET}@tcp(db:3306)/app`], ['me:***@tcp(db:3306)/app']],
  [[`Server=db;Pwd=${SECRET};Database=app`], ['Server=db;Pwd=***;Database=app']],
  [[`{'auth': '${SECRET}'}`], ["{'auth': '***'}"]],
  [[`-Dhttp.proxyPassword=${SECRET}`], ['-Dhttp.proxyPassword=***']],
])('%j is flagged and masked', (args, shown) => {
  expect(flagged({ args })).toEqual([SECRET]);
  expect(maskArguments(args)).toEqual(shown);
});

test.each(Object.entries(TOKENS))('a bare token of %s is flagged and masked', (_name, token) => {
  expect(flagged({ args: [token], env: { A: `\${A:-${token}}` } })).toEqual([token, token]);
  expect(maskArguments(['serve', token])).toEqual(['serve', '***']);
});

test.each([
  `curl -u me:${SECRET} https://a.example`,
  `curl -H 'Accept: a;b' -fsSu "me:${SECRET}" https://a.example`,
  `true && curl.exe --proxy-user='me:${SECRET}' https://a.example`,
  `curl -s \\\r\n  -u \${NAME:-me}:${SECRET} https://a.example`,
  `mysqldump -u root -p${SECRET} app`,
  `sshpass -p ${SECRET} ssh -p 2222 host`,
  `redis-cli -a ${SECRET} ping`,
  `docker login -u me -p '${SECRET}' a.example`,
])('the password in %j is flagged and masked', (line) => {
  expect(flagged({ args: ['-c', line] })).toEqual([SECRET]);
  for (const text of [line, JSON.stringify({ command: line })])
    expect(maskLiteralSecrets(text)).toBe(text.replace(SECRET, '***'));
});

test.each([
  'curl -u "$NAME:$PASS" https://a.example:8443',
  'curl -u me:${PASS} -u me -u me: -u me:$(pass show a) -u "me:<password>" -u ${env:LOGIN} https://a.example',
  'curl https://a.example | docker run -u app:app-2 a; date -u +%H:%M',
  'mysql -p app -P3306; mysql -p"$PASS"; docker run -p 80:80 mysql --port 1; sshpass -e ssh -p 2222 host',
  'docker run --name mysql -p3306:3306 a',
])('%s has no password', (line) => {
  expect([flagged({ args: ['-c', line] }), maskLiteralSecrets(line)]).toEqual([[], line]);
});

test('a secret between three quotes is found', () => {
  expect(secretsInFile(`password = """${SECRET}"""\nname = '''a-b'''`)).toEqual([SECRET]);
  expect(secretsInFile(`password = '''${SECRET}'''`)).toEqual([SECRET]);
});

test('a finding ends with the secret, so that a fix can replace it', () => {
  const key = random(24);
  const args = [
    `mongodb://u:${SECRET}@db/?appName=a@b`,
    `\${A_TOKEN:-${key}}`,
    '--with-token',
    'serve',
    '--auth',
    '-y',
  ];
  expect(flagged({ args })).toEqual([SECRET, key]);
  expect(secretsInFile(`PASSWORD=\${OTHER:-${SECRET}}`)).toEqual([SECRET]);
});

test('a password is flagged whole, whatever it holds', () => {
  const args = ['--password=a;b&c9', 'postgres://u:a/b#9@h/db', '--secret', 'two words'];
  expect(flagged({ args })).toEqual(['a;b&c9', 'a/b#9', 'two words']);
  expect(flagged({ env: { DB_PASSWORD: '1234', AWS_SECRET: `/${random(39)}`, CERT: pem() } })).toEqual([
    '1234',
    `/${random(39)}`,
    pem(),
  ]);
});

test.each(['--a', '-a', '--', '_'])('a key that starts with %s is flagged and masked', (start) => {
  const key = `${start}${random(40)}`;
  expect(flagged({ env: { SERVICE_API_KEY: key }, args: ['--api-key', key] })).toEqual([key, key]);
  expect(maskArguments(['--api-key', key])).toEqual(['--api-key', '***']);
  expect(secretsInFile(`SERVICE_API_KEY="${key}"`)).toEqual([key]);
});

test.each([
  ['https://mcp.flows.example/api/mcp/s/@/mcp', random(32)],
  ['https://mcp.flows.example/api/mcp/s/@/mcp', lowerCase(32)],
  ['https://mcp.flows.example/api/mcp/s/@/mcp', hex(32)],
  ['https://mcp.flows.example/api/mcp/s/@/mcp', `${random(70)}==`],
  ['https://tools.example/@/sse', random(24)],
  ['https://mcp.crawl.example/@/v2/mcp', hex(32)],
  ['https://hooks.slack.com/services/T0123ABCD/B0456EFGH/@', random(24)],
  ['https://discord.com/api/webhooks/112233445566778899/@', random(68)],
  ['https://hooks.zapier.com/hooks/catch/1234567/@/', lowerCase(7)],
  ['https://flows.example/webhook/@', uuid()],
  ['https://api.telegram.org/@/getMe', `bot12345678:${random(35)}`],
])('the token in %s is flagged, and masked in any text: %#', (pattern, token) => {
  const [url, shown] = [token, '***'].map((it) => pattern.replace('@', it));
  expect(flagged({ url, args: [url], env: { TARGET: url } })).toEqual([token, token, token]);
  expect(maskText(url)).toBe(shown);
  expect(new Redactor().results.text(`POST "${url}" failed`)).toBe(`POST "${shown}" failed`);
});

test.each([
  hex(40),
  uuid(),
  `git+https://github.com/acme/tools@${hex(40)}`,
  `https://github.com/acme/tools/blob/${hex(40)}/src/hooks/useSyncExternalStore2.ts`,
  `https://gist.github.com/someone/${hex(32)}`,
  `https://git.example/acme/mcp/raw/${hex(40)}/server.py`,
  `https://docs.google.com/document/d/${random(44)}/edit`,
  `https://wiki.example/Release-Checklist-${hex(32)}`,
  `https://gateway.ai.cloudflare.com/v1/${hex(32)}/main/openai`,
  `https://api.example/workspaces/${uuid()}/mcp`,
  'https://docs.example/guides/getting-started-with-oauth2-and-pkce-in-2025/mcp',
  'https://docs.example/reference/hooks/ListObjectsV2CommandOutput',
  'https://models.example/Qwen2.5-Coder-32B-Instruct-GGUF/v1',
  'https://blog.example/jak-skonfigurowac-serwer-przy-uzyciu-wtyczki',
  `ghcr.io/acme/server:1.2@sha256:${hex(64)}`,
  `docker://server:1.2@sha256:${hex(64)}`,
  '@modelcontextprotocol/server-filesystem@2025.8.21',
  'npm:token-tools@1.2.3',
  'sk-learn-pipeline-server-v2',
  'git@github.com:acme/tools.git',
  '--tokenizer=cl100k_base',
])('%s is no secret', (text) => {
  expect(flagged({ args: [text], url: text, env: { SOURCE: text } })).toEqual([]);
  expect(maskArguments([text])).toEqual([text]);
  expect(new Redactor().results.text(text)).toBe(text);
});

test.each(
  Object.entries({
    MAX_TOKEN: '4096',
    MAX_OUTPUT_TOKENS: '100000000',
    TOKENIZER_MODEL: 'cl100k_base',
    TOKENIZERS_PARALLELISM: 'false',
    TOKEN_URL: 'https://login.example/token',
    API_KEY_HEADER: 'X-Api-Key',
    API_KEY: 'your-api-key-here',
    GITHUB_TOKEN: '<YOUR_TOKEN>',
    OPENAI_API_KEY: 'OPENAI_API_KEY',
    PROJECT_KEY: 'SHOP',
    KEYCLOAK_REALM: 'staging-2',
    HOTKEY: 'ctrl+k',
    API_AUTH: 'required',
    CREDENTIALS: 'keys/account.json',
    PLAN: 'Basic membership',
    PROMPT: 'Report each invalid token: expired ones too',
  }),
)('%s=%s raises no warning', (name, value) => {
  expect(flagged({ env: { [name]: value } })).toEqual([]);
});

test('nearly every generated key looks random', () => {
  const keys = Array.from({ length: 1000 }, (_, seed) => [
    random(32, seed),
    lowerCase(32, seed),
    base64(30, seed),
  ]).flat();
  expect(keys.filter((key) => !looksRandom(key)).length).toBeLessThan(15);
});

const [A, B] = ['canary-7f3a91c2', random(28)];
const FILES = {
  '.env': [
    `NODE_ENV=production\nPORT=3000\nDEBUG=true\nHOST=localhost\nexport API_KEY=${A} # ours\nSTRIPE="${B}"\nCOMMIT_SHA=${hex(40)}\nMAX_TOKEN=4096\nREGION=us-east-1\nMODEL=gpt-4o-mini`,
    [A, B],
  ],
  '.dev.vars': [
    `UPSTREAM=${A}\n# OLD_TOKEN=${B}\nDB=postgres://app:p%40ss-w0rd@localhost/app`,
    [A, B, 'p%40ss-w0rd', 'p@ss-w0rd'],
  ],
  'terraform.tfvars': [
    `region = "eu-west-1"\ndb_password = "correct horse battery"\nsize = 3`,
    ['correct horse battery'],
  ],
  '.npmrc': [`registry=https://registry.example/\n//registry.example/:_authToken=${A}\nalways-auth=true`, [A]],
  '.netrc': [`machine a.example login me password ${A}\nmachine b.example\n  login me\n  password ${B}`, [A, B]],
  '.pgpass': [`db.example:5432:app:me:${A}`, [A]],
  '.git/config': [
    `[remote "origin"]\n\turl = https://me:${A}@git.example/a.git\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n[http]\n\textraheader = AUTHORIZATION: basic ${B}`,
    [A, B],
  ],
  JSON: [
    JSON.stringify({ userID: hex(64), password: `a"${A}`, args: ['--auth', B], theme: 'dark' }, null, 2),
    [`a"${A}`, B],
  ],
  YAML: [
    `github.com:\n  user: me\n  oauth_token: ${A}\n  git_protocol: https\n  password: |\n    open-sesame\nargs:\n  - --pat\n  - also-this`,
    [A, 'open-sesame', 'also-this'],
  ],
  TOML: [`[registry]\ntoken = '${A}'\nname = "main"`, [A]],
  INI: [`[default]\naws_secret_access_key = ${base64(30)}\nregion = us-east-1`, [base64(30)]],
  XML: [`<server><id>main</id><password>${A}</password></server>`, [A]],
  PEM: [pem(), KEY_LINES],
  'a lone token': [B, [B]],
};

test.each(Object.entries(FILES))('the secrets in %s, however it is saved', (_name, [text, secrets]) => {
  for (const saved of [text, `\ufeff${text.replaceAll('\n', '\r\n')}\r\n`])
    expect(secretsInFile(saved).sort()).toEqual(secrets.toSorted());
});

test("a file's escapes, odd keys and copies hide no secret from masking", () => {
  const source = `{"my api key": "\\u0061${A}", "config": "{\\"token\\":\\"s3cret\\"}",\n"note": "or a${A}", "MAX_TOKEN": "4096"}`;
  expect(maskLiteralSecrets(source)).toBe(
    `{"my api key": "***", "config": "{\\"token\\":\\"***\\"}",\n"note": "or ***", "MAX_TOKEN": "4096"}`,
  );
});

test("the keys of another tool's sign-in", () => {
  const signIn = ['oauth', 'bearer_token_env_var', 'headersHelper', 'envFile', 'scopes', 'clientSecret', 'apiKey'];
  expect([...signIn, 'timeout', 'cwd', 'trust'].filter(isSignInKey)).toEqual(signIn);
});

// A pattern that searches the rest of the text from each start would take minutes on these.
test.each([
  'a',
  ' ',
  '://a:',
  'key="',
  'token=a;',
  '-H ',
  'curl -u ',
  'sk-a.',
  'eyJaaaaaaaaa-',
  '\\"',
  '-----BEGIN PRIVATE KEY-----',
])('a token is found after half a megabyte of %j', (piece) => {
  const text = `${piece.repeat(2 ** 19 / piece.length)}\n${TOKENS.GitHub}`;
  for (const masked of [maskText(text), maskLiteralSecrets(text), new Redactor().results.text(text)])
    expect(masked.includes(TOKENS.GitHub)).toBe(false);
});
