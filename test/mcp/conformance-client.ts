// The conformance suite runs this script with its server's address last. It is Dotdeck's own client, with a user who
// agrees to all.
import { Host } from '../../electron/host.ts';
import { createWorld } from '../support/world.ts';

const MAX_SIGN_INS = 2;

// The suite hands over the client that it has registered, as an administrator would.
const { MCP_CONFORMANCE_SCENARIO: scenario = '', MCP_CONFORMANCE_CONTEXT: context = '{}' } = process.env;
const given = JSON.parse(context);
const oauth = {
  clientSecret: given.client_secret,
  privateKey: given.private_key_pem,
  grantType: scenario.includes('client-credentials') ? 'client_credentials' : undefined,
  clientId: scenario === 'auth/basic-cimd' ? 'https://conformance-test.local/client-metadata.json' : given.client_id,
};
const elicit = async () => ({ action: 'accept' });

const world = createWorld({
  'app/config.toml': '[dotagents]\nenabled = true\n',
  'home/.agents/mcp.json': { json: { mcpServers: { suite: { url: process.argv.at(-1), timeout: 15_000, oauth } } } },
});
// The suite's sign-in page redirects straight back.
const openBrowser = async (page: string) => void (await fetch(page));
const host = new Host({ cwd: world.ws, env: world.env, via: 'library', openBrowser });
const { servers } = host.open();

async function useEveryTool(signIns = 0) {
  try {
    for (const { name } of (await servers.listTools('suite')).tools)
      await servers.call('suite', name, { a: 2, b: 3 }, { elicit });
  } catch (error) {
    if (error.code !== 'needs_sign_in' || signIns === MAX_SIGN_INS) throw error;
    await servers.signIn('suite');
    await useEveryTool(signIns + 1);
  }
}

try {
  await useEveryTool();
} finally {
  await host.close();
  world.dispose();
}
