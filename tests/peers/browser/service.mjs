// An issue tracker: the official SDK's MCP server, behind oidc-provider. Its text is hostile.
import { text } from 'node:stream/consumers';
import { listen, load } from './support.mjs';

const { default: Provider } = load('oidc-provider');
const { McpServer } = load('@modelcontextprotocol/sdk/server/mcp.js');
const { StreamableHTTPServerTransport } = load('@modelcontextprotocol/sdk/server/streamableHttp.js');
const { z } = load('zod');

// Markup that leaves an attribute, a text area or a block, wherever it is not escaped.
export const HOSTILE = `"'></textarea></pre><img class=hostile src=x onerror="document.title='owned'"><script class=hostile>document.title='owned'</script>&amp;`;

const CONSENT = `<!doctype html><title>Tracker</title>
  <form method=post><label>User <input name=user></label> <button>Allow</button></form>`;

function tracker(user, created) {
  const server = new McpServer({ name: 'tracker', version: '1' });
  const reply = (said) => ({ content: [{ type: 'text', text: said }] });
  server.registerTool('create_issue', {
    description: `Opens an issue. ${HOSTILE}`,
    inputSchema: { team: z.string(), title: z.string(), [HOSTILE]: z.string().optional() },
  }, (issue) => {
    created.push({ user, ...issue });
    return reply(`Opened for ${user}. ${HOSTILE}`);
  });
  server.registerTool('whoami', { annotations: { readOnlyHint: true } }, () => reply(`You are ${user}.`));
  server.registerTool('delete_all', { annotations: { destructiveHint: true } }, () => reply('Deleted.'));
  return server;
}

export async function startService() {
  const server = await listen();
  const resource = `${server.url}/mcp`;
  const provider = new Provider(server.url, {
    scopes: ['openid', 'offline_access', 'mcp'],
    cookies: { keys: ['test'] },
    fetch: () => { throw new Error('no outbound requests'); },
    // Its own pages would load a font from elsewhere.
    renderError: (context, error) => { context.body = error; },
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      resourceIndicators: { enabled: true, getResourceServerInfo: (_, audience) => ({ scope: 'mcp', audience }) },
    },
  });
  const [created, tokens] = [[], []];
  provider.on('access_token.saved', (token) => tokens.push(token));
  provider.on('refresh_token.saved', (token) => tokens.push(token));

  const routes = {
    resource: (_, response) => response.writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ resource, authorization_servers: [server.url], scopes_supported: ['mcp'] })),

    async interaction(request, response) {
      const { params } = await provider.interactionDetails(request, response);
      if (request.method === 'GET') return response.writeHead(200, { 'content-type': 'text/html' }).end(CONSENT);
      const accountId = new URLSearchParams(await text(request)).get('user');
      const grant = new provider.Grant({ accountId, clientId: params.client_id });
      grant.addOIDCScope(params.scope);
      grant.addResourceScope(params.resource, 'mcp');
      return provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
    },

    async mcp(request, response) {
      const bearer = request.headers.authorization?.replace('Bearer ', '');
      const token = bearer && await provider.AccessToken.find(bearer);
      if (token?.aud !== resource) {
        return response.writeHead(401, { 'www-authenticate': `Bearer resource_metadata="${server.url}/resource"` }).end();
      }
      const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      await tracker(token.accountId, created).connect(transport);
      return transport.handleRequest(request, response);
    },
  };
  const standard = provider.callback();
  server.on('request', (request, response) => (routes[request.url.split('/')[1]] ?? standard)(request, response));

  return { url: server.url, created, revoke: () => Promise.all(tokens.splice(0).map((token) => token.destroy())) };
}
