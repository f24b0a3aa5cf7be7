import { once } from 'node:events';
import http from 'node:http';
import { createRequire } from 'node:module';

// Loads a package that scripts/live/browser.sh has installed.
export const load = createRequire(`${process.env.LIVE_BROWSER_PACKAGES}/`);

// A server on a free loopback port, with its `url`.
export async function listen(handler) {
  const server = http.createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return Object.assign(server, { url: `http://127.0.0.1:${server.address().port}` });
}
