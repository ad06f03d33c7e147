// Runs the Mocha suite of ./suite inside VS Code: the desktop build if it can be had.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { downloadAndUnzipVSCode, runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { expect, it } from 'vitest';
import { bench } from '#test/support/cli';
import { codeServer } from '#test/support/codeServer.mjs';
import { describeNeeding, ROOT } from '#test/support/needs';

const desktop = await desktopBuild();
const editor = { ...codeServer, isThere: desktop !== undefined || codeServer.isThere };

describeNeeding(editor, "The extension, through VS Code's API", () => {
  it('passes its suite', async () => {
    const place = bench({
      'benchlens.json': { targets: { local: { kind: 'local', engine: 'builtin' } } },
      '.vscode/settings.json': { 'files.associations': { '*.mine': 'plaintext' } },
    });
    const suite = join(ROOT, '.cache', 'suite', 'index.js');
    await build({
      entryPoints: [join(import.meta.dirname, 'suite', 'index.ts')],
      outfile: suite,
      bundle: true,
      platform: 'node',
      external: ['vscode', 'mocha'],
    });

    // A killed extension host counts as a success, so the suite's own report has to tell.
    const report = join(place.top, 'report.json');
    await runTests({
      vscodeExecutablePath: desktop ?? join(ROOT, 'test', 'support', 'codeServerLauncher.mjs'),
      extensionDevelopmentPath: ROOT,
      extensionTestsPath: suite,
      extensionTestsEnv: { ...place.env, BENCHLENS_TEST_REPORT: report },
      launchArgs: [place.folder, `--user-data-dir=${join(place.top, 'editor')}`],
    });
    const { passes, failures } = JSON.parse(readFileSync(report, 'utf8'));
    expect(failures).toEqual([]);
    expect(passes.length).toBeGreaterThan(5);
  });
});

async function desktopBuild() {
  const { BENCHLENS_EDITOR, DISPLAY, WAYLAND_DISPLAY } = process.env;
  const hasScreen = process.platform !== 'linux' || DISPLAY || WAYLAND_DISPLAY;
  if (BENCHLENS_EDITOR === 'code-server' || !hasScreen) return undefined;
  const cachePath = join(ROOT, '.cache', 'vscode');
  return downloadAndUnzipVSCode({ version: '1.114.0', cachePath }).catch(() => undefined);
}
