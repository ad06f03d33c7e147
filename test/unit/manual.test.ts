import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { describe, expect, it } from 'vitest';
import { bench } from '#test/support/cli';
import { codeBlocks, PAGES, prose } from '#test/support/manual';
import { ROOT } from '#test/support/needs';

const linksOf = (page) =>
  [
    ...prose(page)
      .replace(/`[^`]*`/g, '')
      .matchAll(/\]\((?!https:)([^)]+)\)/g),
  ].map(([, link]) => {
    const [path, anchor] = link.split('#');
    return { link, anchor, path: path ? posix.join(posix.dirname(page), path) : page };
  });

const anchorsOf = (page) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

describe('The manual', () => {
  it.each(PAGES)('%s has no broken link', (page) => {
    const broken = linksOf(page).filter(
      ({ path, anchor }) =>
        !existsSync(join(ROOT, path)) || (anchor && !anchorsOf(path).includes(anchor)),
    );
    expect(broken.map(({ link }) => link)).toEqual([]);
  });

  it('lists every page in its index', () => {
    const listed = ['docs/README.md', ...linksOf('docs/README.md').map(({ path }) => path)];
    expect(PAGES.filter((page) => page.startsWith('docs/') && !listed.includes(page))).toEqual([]);
  });

  it('uses only the commands and options that exist', async () => {
    const uses = PAGES.flatMap(codeBlocks).flatMap(({ text }) => [
      ...text.replaceAll('\\\n', ' ').matchAll(/(?:^|do |\$ ) *benchlens ([a-z]+)(.*)/gm),
    ]);
    expect(uses.length).toBeGreaterThan(20);
    const place = bench();
    for (const command of new Set(uses.map(([, name]) => name))) {
      const { stdout } = await place.start([command, '--help']);
      expect(stdout).toContain(`Usage: benchlens ${String(command)}`);
      const flagsOf = (text) => text.match(/--[a-z-]+/g) ?? [];
      const used = uses.filter(([, name]) => name === command).flatMap(([line]) => flagsOf(line));
      expect(flagsOf(stdout)).toEqual(expect.arrayContaining(used));
    }
  }, 60_000);

  it('has no mistake in the profiles of its guides', async () => {
    const pages = PAGES.filter((page) => /guides|concepts/.test(page));
    const files = pages.map((page) => {
      const [{ language, text }] = codeBlocks(page);
      return [`${posix.basename(page, '.md')}.${language}`, text];
    });
    const variables = { lun: 'a.dat', dir: '.', disk: '.' };
    const place = bench({ ...Object.fromEntries(files), 'benchlens.json': { variables } });
    const { answer } = await place.json('check', ...files.map(([name]) => name));
    expect(answer.map(({ diagnostics }) => diagnostics)).toEqual(pages.map(() => []));
  }, 60_000);
});
