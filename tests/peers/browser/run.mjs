// Starts the service, the example host and Chromium, and takes one tour. Usage: node run.mjs HOST_PROGRAM TOUR
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { startService } from './service.mjs';
import { listen, load } from './support.mjs';
import * as tours from './tours.mjs';

const PATIENCE = 45_000;
const [program, tour] = process.argv.slice(2);
const address = (url) => new URL(url).host;

const service = await startService();
const otherSite = await listen();
const child = spawn(program, [address(service.url)], { stdio: ['ignore', 'pipe', 'inherit'] });
process.on('exit', () => child.kill('SIGINT'));
const [greeting] = await once(createInterface(child.stdout), 'line', { signal: AbortSignal.timeout(PATIENCE) });
const [host, samples] = greeting.match(/http:\/\/127\.0\.0\.1:\d+/g);

// Whatever is not for one of our servers goes to a proxy that forwards nothing.
const deadEnd = await listen((_, response) => response.writeHead(502).end('dead end'));
const reachable = [host, samples, service.url, otherSite.url].map(address);
const browser = await load('playwright-core').chromium.launch({
  executablePath: process.env.CHROMIUM,
  // Chromium's sandbox does not start as root.
  chromiumSandbox: process.getuid() !== 0,
  args: [
    `--proxy-server=${deadEnd.url}`,
    `--proxy-bypass-list=<-loopback>;${reachable.join(';')}`,
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    '--disable-background-networking', '--disable-component-update', '--disable-gpu', '--disable-quic', '--disable-sync',
  ],
});

const page = await browser.newPage({ baseURL: host, viewport: { width: 960, height: 600 } });
page.setDefaultTimeout(PATIENCE);
const folder = process.env.SCREENSHOTS;
const shoot = async (name) => folder && page.screenshot({ path: `${folder}/${tour}-${name}.png`, fullPage: true });
try {
  const unlisted = await listen((_, response) => response.end('reached'));
  assert.equal(await (await page.goto(unlisted.url)).text(), 'dead end');
  await page.goto('/');
  await tours[tour]({ page, shoot, host, service, otherSite });
} catch (error) {
  console.error(error, `\nThe page at ${page.url()}:\n${await page.innerText('body')}`);
  process.exitCode = 1;
}
await browser.close();
process.exit();
