// A report, or the panel's page without the editor round it, in plain Chromium.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { renderPanelFrame } from '#report/export/html';
import { onPath, ROOT } from './needs';

const PATH = onPath('chromium') ?? onPath('chromium-browser');

export const browser = {
  isThere: PATH !== undefined,
  what: 'Chromium',
  install: 'sudo apt-get install chromium',
};

export function startBrowser() {
  const args = ['--disable-gpu', '--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND'];
  return chromium.launch({ executablePath: PATH, args });
}

/** `faults` gets each error, each breach of the page's policy, and each request beyond `own`. */
export async function openReport(started, path, options = {}) {
  const address = pathToFileURL(path).href;
  const opened = await watchedPage(started, [address], options);
  await opened.page.goto(address);
  return opened;
}

/** `sent` gets what the page says to the editor, and `post` speaks for the editor. */
export async function openPanel(started, options = {}) {
  const at = (name) => `https://panel.invalid/${name}`;
  const files = ['page.js', 'page.css'];
  const { page, faults } = await watchedPage(started, ['', ...files].map(at), options);
  await page.route(at(''), (route) =>
    route.fulfill({ contentType: 'text/html', body: renderPanelFrame(at) }),
  );
  for (const name of files) {
    const contentType = name.endsWith('.css') ? 'text/css' : 'text/javascript';
    const body = readFileSync(join(ROOT, 'dist', name));
    await page.route(at(name), (route) => route.fulfill({ contentType, body }));
  }
  await page.addInitScript(() => {
    window.sent = [];
    window.acquireVsCodeApi = () => ({
      postMessage: (message) => window.sent.push(message),
      getState: () => JSON.parse(sessionStorage.getItem('state')) ?? undefined,
      setState: (state) => sessionStorage.setItem('state', JSON.stringify(state)),
    });
  });
  await page.goto(at(''));
  // The editor hands messages over as JSON too.
  const post = (message) =>
    page.evaluate(
      (text) => dispatchEvent(new MessageEvent('message', { data: JSON.parse(text) })),
      JSON.stringify(message),
    );
  return { page, faults, post, sent: () => page.evaluate(() => window.sent) };
}

async function watchedPage(started, own, options) {
  const page = await started.newPage({ viewport: { width: 1100, height: 800 }, ...options });
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on('request', (request) => own.includes(request.url()) || faults.push(request.url()));
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  return { page, faults };
}
