import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { bench, until } from '#test/support/cli';
import { codeServer } from '#test/support/codeServer.mjs';
import { describeNeeding, ROOT } from '#test/support/needs';
import { openWorkbench } from '#test/support/workbench';

const standIn = {
  kind: 'local',
  molpro: join(ROOT, 'test', 'support', 'molproStandIn.mjs'),
  molproArgs: ['--replay', join(ROOT, 'test', 'data', 'molpro', 'steps.out')],
};

describeNeeding(codeServer, 'A Molpro input in the packaged extension', () => {
  it('runs the small I/O test once it is trusted, and shows a job with the time of each step', async () => {
    const place = bench({
      'io.inp': readFileSync(join(ROOT, 'samples', 'io-test-200mb.inp')),
      'job/water.com':
        '***,water\nmemory,100,m\ngeometry={o;h1,o,1.8;h2,o,1.8,h1,104}\nhf\nccsd(t)-f12\n',
      'job/benchlens.json': { targets: { local: standIn } },
    });
    const workbench = await openWorkbench(place, { asksForTrust: true });
    await workbench.clickButton(/No, I don't trust/);
    await workbench.open(place.path('io.inp'));
    await workbench.clickLens('Run all');
    await workbench.sees('.notification-toast', /cannot run anything in this workspace/);
    await workbench.screenshot('untrusted');
    expect(readdirSync(place.folder)).toEqual(['io.inp', 'job']);
    await workbench.clickButton('Manage Trust');
    await workbench.clickButton(/^\s*Trust/);
    await workbench.sees('.workspace-trust-title', /You trust/);
    await workbench.page.keyboard.press('Escape');

    await workbench.open(place.path('io.inp'));
    await workbench.sees('.codelens-decoration', /Run all · SW, SR, SL · 200 MiB[^]*built-in/);
    await workbench.clickLens('Run all');
    await workbench.sees(
      'figures',
      /^SW [\d.]+ .iB\/s · SR [\d.]+ .iB\/s · SL \S+ seeks\/s · built-in$/m,
    );
    const [record] = (await place.json('results')).answer;
    const iops = Math.round(record.points[2].metrics.iops).toLocaleString('en');
    await workbench.hover(
      'iotest',
      'iotest',
      new RegExp(`SL.*${iops}[^]*200 MiB[^]*built-in engine`),
    );
    await workbench.screenshot('io-test');
    expect(readdirSync(place.folder)).toEqual(['.benchlens', 'io.inp', 'job']);

    await workbench.open(place.path('job/water.com'));
    await workbench.sees('.codelens-decoration', /the whole job[^]*Molpro 2015.1/);
    await workbench.clickLens('Run all');
    await workbench.sees('.monaco-dialog-box', /Let Molpro execute these cards[^]*ccsd/);
    await workbench.page.keyboard.press('Enter');
    await workbench.page.locator('.monaco-dialog-box').waitFor({ state: 'detached' });
    await workbench.clickLens('Run all');
    await workbench.clickButton('Execute');
    await workbench.sees('figures', /CPU 40.00 s · waited 20.00 s · Molpro/);
    await workbench.sees('figures', /real 64.50 s · CPU 43.10 s · waited 21.40 s · disk 900.00 MB/);
    await workbench.hover('ccsd', 'ccsd', /UCCSD\(T\)-F/);
    await workbench.screenshot('steps');

    await workbench.open(standIn.molproArgs[1]);
    await workbench.command('BenchLens: Import Results');
    await workbench.pick('This File');
    await workbench.answer('Label', 'old disk');
    const imported = await until('the imported record', async () =>
      (await place.json('results')).answer.find(({ label }) => label === 'old disk'),
    );
    expect(imported.imported.from).toBe('steps.out');
    await workbench.screenshot('imported');

    await workbench.open(standIn.molproArgs[1]);
    await workbench.command('BenchLens: Import Results');
    await workbench.pick('This File');
    await workbench.answer('Label', 'new disk');
    await workbench.sees('.notification-toast', /already imported with the label "old disk"/);
  });
});
