import { expect, test } from 'vitest';
import { toolsIn } from './support.ts';

const SETTINGS = {
  SESSION_KEY: 'user_session',
  STORAGE_KEY: 'auth_token',
  AUTH_COOKIE: 'session_id',
  S3_KEY: 'uploads/images',
  TOKEN_ISSUER: 'acme-shop',
  KEY_ENCODING: 'base64',
  PASSWORD_HASHER: 'argon2id',
  PASSWORD_RESET_EMAIL: 'noreply@shop.example',
  REFRESH_TOKEN_EXPIRATION: '604800000',
};
const VARIABLES = { ...SETTINGS, DB_PASSWORD: 'open-sesame-now', API_KEY: 'our-own-words' };
const DOTENV = Object.entries(VARIABLES).map(([name, value]) => `${name}=${value}\n`);

test.each([
  ['a guarded file', { 'ws/.env': DOTENV.join('') }, {}],
  ['the environment', {}, VARIABLES],
])('the ordinary settings in %s hide no name in the source', async (_place, files, env) => {
  const source = `use(${Object.values(SETTINGS).join(', ')});`;
  const { call, world } = await toolsIn(
    {
      ...files,
      'ws/auth_token.ts': source,
      'ws/log': 'with open-sesame-now and our-own-words\nSESSION_KEY=user_session',
    },
    { env },
  );
  expect(await call('shell', { command: 'cat log' })).toMatch(/^with \*{3} and \*{3}\nSESSION_KEY=\*{3}\n/);
  expect(await call('search_files', { pattern: 'session_id' })).toContain(`auth_token.ts:1:${source}`);
  await call('edit_file', { path: 'auth_token.ts', old_text: 'session_id', new_text: 'sid' });
  expect(world.read('ws/auth_token.ts')).toContain(' sid,');
});
