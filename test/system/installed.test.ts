// The command as its users get it: installed by npm, and run outside the checkout.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { listFiles, PackageManager } from '@vscode/vsce';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { TEMPLATES } from '#gallery/templates';
import { bench } from '#test/support/cli';
import { allTests, describeIf, linux, ROOT } from '#test/support/needs';
import { profile } from '#test/support/profiles';

async function runsWhenInstalled(place, source) {
  const prefix = join(place.top, 'global');
  const quietly = ['--no-audit', '--no-fund', '--prefer-offline'];
  await npm(['install', '--global', `--prefix=${prefix}`, ...quietly, source], place.top);
  const benchlens = (...words) =>
    execa(join(prefix, 'bin', 'benchlens'), words, { cwd: place.folder, env: place.env });
  place.write('p.vdb', profile());
  const { stdout } = await benchlens('run', 'p.vdb', '--engine=builtin', '--format=json');
  await benchlens('report', '--out=report.html');
  await benchlens('new');
  await benchlens('new', 'oltp');
  return JSON.parse(stdout).status;
}

/** Without the settings that `npm test` hands down, which name the checkout. */
function npm(words, cwd) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/.test(name),
    ),
  );
  return execa('npm', words, { cwd, env, extendEnv: false });
}

describeIf(linux, 'The installed command', () => {
  it.runIf(allTests && existsSync(join(ROOT, '.git')))(
    'runs from a git URL',
    { timeout: 400_000 },
    async () => {
      expect(await runsWhenInstalled(bench(), `git+${pathToFileURL(ROOT).href}`)).toBe('completed');
    },
  );

  it("runs from npm pack's tarball", async () => {
    const place = bench();
    // Other tests are using this build, so it is not made anew.
    const { stdout } = await npm(
      ['pack', '--ignore-scripts', `--pack-destination=${place.top}`],
      ROOT,
    );
    const tarball = join(place.top, stdout.split('\n').at(-1));
    expect(await runsWhenInstalled(place, tarball)).toBe('completed');
  });
});

describe('The .vsix', () => {
  it('is under 2 MB, and holds what it needs and the licences of what it bundles', async () => {
    expect(statSync(join(ROOT, 'benchlens.vsix')).size).toBeLessThan(2e6);
    const files = await listFiles({ cwd: ROOT, packageManager: PackageManager.None });
    expect(files.filter((file) => /\.(ts|map|dat)$|node_modules|^test/.test(file))).toEqual([]);
    const samples = TEMPLATES.map(({ file }) => `samples/${file}`);
    expect(files).toEqual(expect.arrayContaining(['dist/licences.txt', ...samples]));
    const licences = readFileSync(join(ROOT, 'dist', 'licences.txt'), 'utf8');
    for (const name of ['chevrotain', 'execa', 'uplot', 'vscode-languageclient']) {
      expect(licences).toMatch(new RegExp(`^${name} [\\d.]+\\n\\n.*(Licen[cs]e|Copyright)`, 'm'));
    }
  });
});
