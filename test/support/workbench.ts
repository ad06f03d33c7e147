// The packaged extension in real VS Code, driven as a user drives it.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { startCodeServer } from './codeServer.mjs';
import { ROOT } from './needs';

export const PATIENTLY = { timeout: 60_000, interval: 200 };

const SCREENSHOTS = join(ROOT, '.cache', 'screenshots');

export async function openWorkbench({ top, folder, env }, options = {}) {
  const { page, address, stop } = await startCodeServer({
    profile: join(top, 'editor'),
    vsix: join(ROOT, 'benchlens.vsix'),
    ...options,
    env: { ...env, ...options.env },
  });
  const workbench = new Workbench(page);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') await workbench.screenshot(`failed ${task.name}`);
    await stop();
  });
  await page.goto(`http://${address}/?folder=${encodeURIComponent(folder)}`);
  await workbench.ready();
  return workbench;
}

class Workbench {
  constructor(page) {
    this.page = page;
  }

  async ready() {
    // Without a graphics card, a moving progress bar takes a whole core.
    await this.page.addStyleTag({
      content: '* { animation: none !important; transition: none !important }',
    });
    await this.page.waitForFunction(() =>
      ['code/didStartWorkbench', 'code/didLoadExtensions'].every(
        (name) => performance.getEntriesByName(name).length > 0,
      ),
    );
  }

  async reload() {
    const loaded = this.page.waitForEvent('load');
    await this.command('Developer: Reload Window');
    await loaded;
    await this.ready();
  }

  async command(title) {
    await this.#quickOpen(`>${title}`, title);
  }

  /** The tab is drawn before the file has arrived, and keys pressed in between are lost. */
  async open(path) {
    const name = path.split('/').at(-1);
    await this.#quickOpen(path, name);
    const hasKeyboard = (ending) => {
      const editor = document.activeElement?.closest('.monaco-editor[data-uri]');
      return editor && decodeURIComponent(editor.dataset.uri).endsWith(ending);
    };
    await this.page.waitForFunction(hasKeyboard, path);
  }

  async goTo(line, column) {
    await this.#quickOpen(`:${line}:${column}`, 'line');
  }

  async pick(text) {
    // A pointer that rests on an earlier list raises a tooltip, which can cover the row.
    await this.page.mouse.move(0, 0);
    await this.#rows(text).first().click();
  }

  async answer(title, text) {
    await this.page.locator('.quick-input-title', { hasText: title }).waitFor();
    await this.page.locator('.quick-input-box input').fill(text);
    await this.page.keyboard.press('Enter');
  }

  /** Lenses are drawn anew a while after each edit, so this waits until one has stood still. */
  async clickLens(text) {
    const lens = this.page.locator('.codelens-decoration a', { hasText: text }).first();
    const staysFor = (element, ms) =>
      new Promise((resolve) => setTimeout(() => resolve(element.isConnected), ms));
    await expect.poll(() => lens.evaluate(staysFor, 1500), PATIENTLY).toBe(true);
    await this.page.mouse.move(...(await this.#middleOf(lens)));
    await this.page.mouse.down();
    const clickedAt = performance.now();
    await this.page.mouse.up();
    return clickedAt;
  }

  async clickButton(text) {
    await this.page.locator('.monaco-button:visible', { hasText: text }).first().click();
  }

  /** Waits until the text of what a selector finds, or of the inline figures, matches. */
  async sees(what, pattern) {
    const read = () => (what === 'figures' ? this.figures() : this.#textOf(what));
    await expect.poll(read, PATIENTLY).toMatch(pattern);
    return pattern.exec(await read());
  }

  figures() {
    return this.page.locator('.view-line span[class*="ced-"]').evaluateAll((spans) =>
      spans
        .map((span) => getComputedStyle(span, '::after').content.replace(/^"|"$/g, ''))
        .filter((text) => text !== 'none')
        .join('\n'),
    );
  }

  /** Rests the mouse on some text of the line that begins in a given way. */
  async hover(lineStart, text, pattern) {
    await expect
      .poll(async () => {
        const line = this.page.locator('.view-line', { hasText: new RegExp(`^${lineStart}`) });
        const [x, y] = await this.#middleOf(line.getByText(text).first());
        await this.page.mouse.move(0, 0);
        await this.page.mouse.move(x, y, { steps: 3 });
        await this.page.waitForTimeout(1000);
        return this.#textOf('.monaco-hover:visible');
      }, PATIENTLY)
      .toMatch(pattern);
    return pattern.exec(await this.#textOf('.monaco-hover:visible'));
  }

  /** The page inside the results panel. */
  get panel() {
    return this.page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
  }

  async screenshot(name, options = {}) {
    mkdirSync(SCREENSHOTS, { recursive: true });
    await this.page.screenshot({ path: join(SCREENSHOTS, `${name}.png`), ...options });
  }

  async #textOf(selector) {
    return (await this.page.locator(selector).allInnerTexts()).join('\n').replaceAll('\u00a0', ' ');
  }

  async #middleOf(locator) {
    let box;
    await expect.poll(async () => (box = await locator.boundingBox()), PATIENTLY).toBeTruthy();
    return [box.x + box.width / 2, box.y + box.height / 2];
  }

  #rows(text) {
    return this.page.locator('.quick-input-list .monaco-list-row:visible', { hasText: text });
  }

  async #quickOpen(typed, rowText) {
    const input = this.page.locator('.quick-input-box input');
    await expect
      .poll(async () => {
        await this.page.keyboard.press('F1');
        await input.fill(typed, { timeout: 2000 });
        await this.#rows(rowText).first().waitFor({ timeout: 3000 });
        return true;
      }, PATIENTLY)
      .toBe(true);
    await this.pick(rowText);
  }
}
