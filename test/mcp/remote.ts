// These servers speak MCP over HTTP, for the unit tests and those of the window.
import assert from 'node:assert/strict';

export const TOKEN = 'token-5d1c8e0b7a94';

const json = (response, body, status = 200) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));

/** This server's tools answer with the request's Authorization header. */
export function answerMcp({ method, body, headers }, response) {
  if (method !== 'POST') return response.writeHead(405).end();
  const { id, params, method: asked } = JSON.parse(body);
  if (id === undefined) return response.writeHead(202).end();
  const text = params?.name?.startsWith('huge') ? 'x'.repeat(50 * 1024 * 1024) : headers.authorization?.split(' ')[1];
  const result = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'remote', version: '1' },
    },
    'tools/list': { tools: [] },
    'tools/call': { content: [{ type: 'text', text: `got ${text}` }] },
  }[asked];
  // Many serializers write null for what is not set.
  const message = { jsonrpc: '2.0', id, result: { ...result, _meta: null }, error: null };
  if (!params?.name?.endsWith('stream')) return json(response, message);
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(`data: ${JSON.stringify(message)}\n\n`);
}

/** A protected server and its authorization server start on two origins. `serve` puts a handler on loopback. */
export async function startProtected(serve, page?: string) {
  const grant = { valid: '', issued: 0, mayRefresh: true, scope: '' };
  const authority = await serve(({ url, body, headers }, response) => {
    const base = authority.url;
    if (url === '/register') return json(response, { ...JSON.parse(body), client_id: 'dotdeck' }, 201);
    if (url !== '/token') {
      const endpoints = {
        authorization_endpoint: page ?? `${base}/page`,
        token_endpoint: `${base}/token`,
        registration_endpoint: authority.registers === false ? undefined : `${base}/register`,
      };
      return json(response, { issuer: base, response_types_supported: ['code'], ...endpoints });
    }
    if (authority.refuses)
      return json(response, { error: 'invalid_client', error_description: headers.authorization }, 401);
    if (body.includes('refresh_token') && !grant.mayRefresh) return json(response, { error: 'invalid_grant' }, 400);
    grant.issued += 1;
    grant.valid = `${TOKEN}-${grant.issued}`;
    json(response, {
      access_token: grant.valid,
      refresh_token: `refresh-${grant.valid}`,
      token_type: 'Bearer',
      scope: null,
    });
  });
  const remote = await serve((request, response) => {
    const refuse = (status, challenge) =>
      response.writeHead(status, { 'www-authenticate': `Bearer ${challenge}` }).end();
    if (request.url.includes('.well-known'))
      return json(response, { resource: remote.url, authorization_servers: [authority.url] });
    if (request.headers.authorization !== `Bearer ${grant.valid}`) return refuse(401, 'scope="read"');
    if (request.body.includes('"write"') && !grant.scope.includes('write'))
      return refuse(403, 'error="insufficient_scope", scope="write"');
    answerMcp(request, response);
  });
  const pages = [];
  async function openBrowser(address) {
    const query = new URL(address).searchParams;
    const comeBack = (state) => fetch(`${query.get('redirect_uri')}?code=granted&state=${state}`);
    pages.push(address);
    grant.scope = query.get('scope');
    assert.equal((await comeBack('wrong')).status, 400);
    await comeBack(query.get('state'));
  }
  return { url: remote.url, grant, authority, pages, openBrowser };
}
