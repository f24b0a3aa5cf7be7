// What a person does in the example host, and what must come of it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { HOSTILE } from './service.mjs';

// Every button and link leads to another page, since the host has no script.
async function click(scope, role, name) {
  const target = scope.getByRole(role, { name, exact: true });
  await Promise.all([target.page().waitForEvent('load'), target.click()]);
}
const press = (scope, name) => click(scope, 'button', name);
const follow = (scope, name) => click(scope, 'link', name);
const newestRun = (page) => page.locator('section').first();

async function shows(scope, wanted) {
  const shown = await (scope.goto ? scope.locator('body') : scope).innerText();
  assert.ok(shown.includes(wanted), `"${wanted}" is not in: ${shown}`);
}

// By the page's elements, since its security policy would stop a script even if escaping failed.
async function showsAsText(page) {
  await shows(page, HOSTILE);
  assert.equal(await page.locator('.hostile, script, img').count(), 0);
}

async function call(page, tool, args) {
  await follow(page, 'Agent');
  await page.locator(`#${tool}`).getByLabel('Arguments').fill(JSON.stringify(args));
  await press(page.locator(`#${tool}`), 'Call');
}

async function pin(page, argument, value) {
  await page.getByLabel('Argument').fill(argument);
  await page.getByLabel('Value').fill(value);
  await press(page, 'Pin');
}

async function addServer(page, url) {
  await page.goto('/catalog/custom-mcp');
  await page.getByLabel('Name').fill('Tracker');
  await page.getByLabel('URL').fill(url);
  await press(page, 'Add connection');
}

async function consent(page) {
  await page.getByLabel('User').fill('grace');
  await press(page, 'Allow');
}

async function connectTracker(page, service) {
  await addServer(page, `${service.url}/mcp`);
  await shows(page, 'setup required');
  await press(page, 'Sign in');
  assert.ok(page.url().startsWith(`${service.url}/interaction/`));
  await consent(page);
}

export async function approval({ page, shoot, service }) {
  await shows(page, 'No connections yet');
  await shoot('empty');
  await follow(page, 'Browse the catalog');
  await page.getByLabel('Search').fill(HOSTILE);
  await press(page, 'Search');
  assert.equal(await page.getByLabel('Search').inputValue(), HOSTILE);
  await page.getByLabel('Search').fill('custom http');
  await press(page, 'Search');
  await follow(page, 'Custom HTTP server');
  await shoot('add');

  await connectTracker(page, service);
  await shows(page.locator('#accounts'), 'ready');
  await shows(page.locator('#trace'), '3 of 3 operations enabled');
  await showsAsText(page);

  await press(page.getByRole('row', { name: 'delete_all' }), 'Switch off');
  await pin(page, 'team', 'core');
  await shows(page.locator('#trace'), '2 of 3 operations enabled');
  await shoot('connection');
  await follow(page, 'Agent');
  await showsAsText(page);
  assert.deepEqual(await page.locator('h2').allInnerTexts(), ['setup__issue_link', 'tracker__create_issue', 'tracker__whoami']);
  assert.equal(await page.locator('#tracker__create_issue textarea').inputValue(), '{"title":""}');
  await shoot('agent');

  await call(page, 'tracker__create_issue', { title: 'Unwanted' });
  await press(page, 'Deny');
  await shows(page, 'Nothing is waiting');

  await call(page, 'tracker__create_issue', { title: '<img class=hostile>', team: 'another' });
  await shows(page, 'team: "core"');
  await shows(page, '<img class=hostile>');
  assert.deepEqual(service.created, []);
  await shoot('waiting');
  await press(page, 'Approve');
  assert.deepEqual(service.created, [{ user: 'grace', team: 'core', title: '<img class=hostile>' }]);
  await shows(newestRun(page), 'Opened for grace.');
  await showsAsText(page);
  await shoot('runs');

  await follow(page, 'Connections');
  await follow(page, 'Tracker');
  await press(page, 'Switch on');
  await press(page, 'Unpin');
  await shows(page.locator('#trace'), '3 of 3 operations enabled');
  assert.equal(await page.getByRole('button', { name: 'Unpin' }).count(), 0);
  await press(page, 'Disconnect');
  await shows(page, 'No connections yet');
}

export async function expiry({ page, service }) {
  await connectTracker(page, service);
  await service.revoke();
  await page.context().clearCookies();
  await call(page, 'tracker__whoami', {});
  await follow(page, 'Sign in');
  await consent(page);
  await shows(newestRun(page), 'You are grace.');

  await service.revoke();
  await call(page, 'tracker__whoami', {});
  await press(page, 'Give up');
  await shows(page, 'Nothing is waiting');
}

export async function samples({ page, shoot }) {
  await follow(page, 'Catalog');
  await shoot('catalog');
  const firstPage = await page.locator('section h2').allInnerTexts();
  await press(page, 'Next page');
  assert.ok(!firstPage.includes(await page.locator('section h2').first().innerText()));

  await follow(page, 'Catalog');
  await follow(page, 'Tasks');
  await press(page, 'Add connection');
  await shoot('sign-in');
  await press(page, 'Sign in');
  await follow(page, 'Allow');
  await press(page.getByRole('row', { name: 'clear' }), 'Switch off');
  await pin(page, 'project', 'engine');
  await shoot('connection');
  await call(page, 'tasks__add', { title: 'Punch the cards' });
  await press(page, 'Approve');
  await call(page, 'tasks__list', {});
  await shows(newestRun(page), 'engine: Punch the cards');

  await follow(page, 'Catalog');
  await press(page, 'Add Music');
  const playlist = page.getByRole('row', { name: 'share_code' });
  await playlist.getByLabel('read').check();
  await playlist.getByLabel('share_code').check();
  await press(page, 'Save grants');
  assert.ok(await playlist.getByLabel('share_code').isChecked());
  await shoot('tables');
  await call(page, 'music__graphql_execute', { query: '{ playlist { name } }' });
  await shows(newestRun(page), 'Looms');
  for (const [query, lacking] of [['{ playlist { share_code } }', 'share_code'], ['{ track { title } }', 'track']]) {
    await call(page, 'music__graphql_execute', { query });
    await shows(page.getByRole('alert'), lacking);
  }

  await call(page, 'setup__issue_link', { action: 'add_connection', name: 'mail' });
  await follow(page, 'Follow the link');
  const link = page.url();
  await shoot('setup');
  await page.getByLabel('Key').fill('key-of-ada-4f1c');
  await press(page, 'Connect with a key');
  await call(page, 'mail__request', { method: 'GET', path: '/me' });
  await shows(newestRun(page), 'ada@example.com');
  assert.equal((await page.goto(link)).status(), 404, 'a link works once');

  await follow(page, 'Connections');
  await shoot('list');
  for (const name of ['Tasks', 'Mail']) {
    await follow(page, name);
    await press(page, 'Disconnect');
  }
  await call(page, 'setup__issue_link', { action: 'add_connection', name: 'tasks' });
  await follow(newestRun(page), 'Follow the link');
  await press(page, 'Sign in');
  await follow(page, 'Allow');
  await shows(page.locator('#tools'), 'Lists the open tasks.');
  await follow(page, 'Catalog');
  await follow(page, 'Mail');
  await press(page, 'Add connection');
  await page.getByLabel('Key').fill('key-of-ada-4f1c');
  await press(page, 'Connect with a key');
  await shows(page.locator('#accounts'), 'ready');
}

export async function forgery({ page, host, service, otherSite }) {
  await addServer(page, `${otherSite.url}/mcp`);
  await shows(page.getByRole('alert'), 'loopback address');

  await connectTracker(page, service);
  await call(page, 'tracker__create_issue', { team: 'core', title: 'Forged' });
  const [id, token] = await Promise.all(['id', 'token'].map((name) => page.locator(`[name=${name}]`).inputValue()));
  const fields = { id, decision: 'approve' };

  // Another site's form is refused, even with the token.
  otherSite.on('request', (request, response) => {
    const given = Object.entries(request.url === '/token' ? { ...fields, token } : fields);
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<form method=post action="${host}/waiting/decide">
      ${given.map(([name, value]) => `<input name=${name} value="${value}">`).join('')}<button>Win</button></form>`);
  });
  for (const path of ['/', '/token']) {
    await page.goto(otherSite.url + path);
    await press(page, 'Win');
    await shows(page, 'This form did not come from this host');
  }

  const send = async (method, path, headers, form) => {
    const request = http.request(host + path, { method, headers }).end(form && String(new URLSearchParams(form)));
    const [response] = await once(request, 'response');
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  };
  const decide = async (headers, form) => (await send('POST', '/waiting/decide', headers, form)).status;
  assert.equal(await decide({}, fields), 403);
  assert.equal(await decide({ origin: host }, { ...fields, token: '0'.repeat(token.length) }), 403);
  assert.equal(await decide({ origin: 'null' }, { ...fields, token }), 403);
  assert.equal((await send('GET', `/waiting/decide?${new URLSearchParams({ ...fields, token })}`)).status, 405);
  assert.equal((await send('GET', '/callback?code=forged&state=forged')).status, 404);
  const rebound = await send('GET', '/waiting', { host: `rebound.test:${new URL(host).port}` });
  assert.equal(rebound.status, 421);
  assert.ok(!rebound.body.includes(token));
  assert.match((await send('GET', '/waiting')).headers['content-security-policy'], /frame-ancestors 'none'/);
  assert.deepEqual(service.created, []);

  assert.equal(await decide({ origin: host }, { ...fields, token }), 303, 'the same form passes from our own page');
  assert.equal(service.created.length, 1);
}
