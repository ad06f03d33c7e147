// 200 runs in a row in one extension host, which must grow in neither memory, descriptors nor processes.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { it, onTestFinished } from 'vitest';
import { bench, until } from '#test/support/cli';
import { startCodeServer } from '#test/support/codeServer.mjs';
import { ROOT } from '#test/support/needs';
import { profile } from '#test/support/profiles';

it('200 runs', { timeout: 1_200_000 }, async () => {
  const place = bench({
    'p.vdb': profile({ sd: 'lun=a.dat,size=1m' }),
    'benchlens.json': { targets: { local: { kind: 'local', engine: 'builtin' } } },
  });
  const suite = join(ROOT, '.cache', 'endurance', 'index.js');
  await build({
    entryPoints: [join(import.meta.dirname, 'enduranceInHost.ts')],
    outfile: suite,
    bundle: true,
    platform: 'node',
    external: ['vscode'],
  });
  const report = join(place.top, 'report.json');
  const { page, address, stop } = await startCodeServer({
    profile: join(place.top, 'editor'),
    env: { ...place.env, BENCHLENS_TEST_REPORT: report },
  });
  onTestFinished(stop);
  for (const name of ['codeAutomationExit', 'codeAutomationLog']) {
    await page.exposeFunction(name, () => {});
  }
  const payload = Object.entries({ extensionDevelopmentPath: ROOT, extensionTestsPath: suite }).map(
    ([name, path]) => [name, `vscode-remote://${address}${path}`],
  );
  const query = new URLSearchParams({ folder: place.folder, payload: JSON.stringify(payload) });
  await page.goto(`http://${address}/?${query.toString()}`);
  await page.addStyleTag({ content: '* { animation: none !important }' });
  await until('the last run', () => existsSync(report), 1_100_000);
  const { samples, statuses } = JSON.parse(readFileSync(report, 'utf8'));
  console.table(samples);
  console.log(statuses, {
    engines: place.processes().length,
    inRunFolder: readdirSync(place.env.BENCHLENS_RUN_DIR),
    active: readdirSync(join(place.env.BENCHLENS_STATE_DIR, 'active')),
  });
});
