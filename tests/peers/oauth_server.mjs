// oidc-provider on loopback, consenting by itself, with a small MCP server that takes its tokens.
// Prints the issuer's URL. Usage: node oauth_server.mjs FOLDER_WITH_NODE_MODULES
import http from 'node:http';
import { createRequire } from 'node:module';
import { json } from 'node:stream/consumers';

const entry = createRequire(`${process.argv[2]}/`).resolve('oidc-provider');
const { default: Provider } = await import(entry);

const server = http.createServer();
await new Promise((ready) => server.listen(0, '127.0.0.1', ready));
const issuer = `http://127.0.0.1:${server.address().port}`;
const resource = `${issuer}/mcp`;

const provider = new Provider(issuer, {
  scopes: ['openid', 'offline_access', 'mcp'],
  cookies: { keys: ['test'] },
  clients: [{
    client_id: 'machine', client_secret: 'a s3cr3t: with+signs',
    grant_types: ['client_credentials'], response_types: [], redirect_uris: [],
  }],
  fetch: () => { throw new Error('no outbound requests'); },
  issueRefreshToken: (_, client) => client.grantTypeAllowed('refresh_token'),
  // Using a refresh token twice then revokes the whole grant.
  rotateRefreshToken: true,
  features: {
    devInteractions: { enabled: false },
    registration: { enabled: true },
    revocation: { enabled: true },
    clientCredentials: { enabled: true },
    resourceIndicators: {
      enabled: true,
      getResourceServerInfo: (_, audience) => ({ scope: 'mcp', audience, accessTokenTTL: 3600 }),
    },
  },
});

const counts = { refreshes: 0, refusals: 0 };
const accessTokens = [];
const refreshTokens = [];
provider.on('grant.success', ({ oidc }) => { counts.refreshes += oidc.params.grant_type === 'refresh_token'; });
provider.on('grant.error', () => { counts.refusals += 1; });
provider.on('access_token.saved', (token) => accessTokens.push(token));
provider.on('refresh_token.saved', (token) => refreshTokens.push(token.jti));

function send(response, status, body, headers) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

async function mcp(request, response) {
  const bearer = request.headers.authorization?.replace('Bearer ', '');
  const token = bearer && (await provider.AccessToken.find(bearer) ?? await provider.ClientCredentials.find(bearer));
  if (token?.aud !== resource || !token.scopes.has('mcp')) {
    return send(response, 401, {}, { 'www-authenticate': `Bearer resource_metadata="${issuer}/resource"` });
  }
  if (request.method !== 'POST') return send(response, 405, {});
  const { id, method } = await json(request);
  if (id === undefined) return response.writeHead(202).end();
  const result = {
    initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'whoami', version: '1' } },
    'tools/list': { tools: [{ name: 'whoami', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } }] },
    'tools/call': { content: [], structuredContent: { subject: token.accountId ?? token.clientId } },
  }[method];
  return send(response, 200, { jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: method } }) });
}

async function consent(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId: 'user', clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  grant.addResourceScope(params.resource, 'mcp');
  const result = { login: { accountId: 'user' }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

const routes = {
  mcp,
  interaction: consent,
  resource: (_, response) => send(response, 200, { resource, authorization_servers: [issuer], scopes_supported: ['mcp'] }),
  // The test's controls: end every access token, and count what has happened.
  expire: async (_, response) => send(response, 200, await Promise.all(accessTokens.splice(0).map((token) => token.destroy()))),
  counts: async (_, response) => {
    const found = await Promise.all(refreshTokens.map((id) => provider.RefreshToken.find(id)));
    send(response, 200, { ...counts, live: found.filter((token) => token && !token.consumed).length });
  },
};
const standard = provider.callback();
server.on('request', (request, response) => (routes[request.url.split('/')[1]] ?? standard)(request, response));
console.log(issuer);
