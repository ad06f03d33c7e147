import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { filesHolding } from '#test/support/secrets';
import { bench } from '#test/support/cli';
import { codeServer } from '#test/support/codeServer.mjs';
import { describeNeeding } from '#test/support/needs';
import { openWorkbench } from '#test/support/workbench';

describeNeeding(codeServer, 'A secret variable in the packaged extension', () => {
  it('is typed without echo, outlasts a reload, and is in no result', async () => {
    const place = bench({
      'p.vdb': 'sd=s,lun=data.$token,size=1m\nwd=w,sd=s\nrd=r,wd=w,iorate=100,elapsed=2\n',
      'benchlens.json': { targets: { local: { kind: 'local', engine: 'builtin' } } },
    });
    const workbench = await openWorkbench(place);
    const { page } = workbench;
    await workbench.open(place.path('p.vdb'));
    await workbench.clickLens('Run all');
    await workbench.sees('.quick-input-widget', /\$token[^]*secret storage/);
    await page.keyboard.type('Zebra7typed', { delay: 20 });
    expect(await page.locator('.quick-input-box input').getAttribute('type')).toBe('password');
    await workbench.screenshot('secret-question');
    await page.keyboard.press('Enter');
    await workbench.sees('.codelens-decoration', /token=\[left out\][^]*Chart/);
    await expect
      .poll(async () => (await place.json('results')).answer[0]?.status, { timeout: 60_000 })
      .toBe('completed');
    expect(existsSync(place.path('data.Zebra7typed'))).toBe(true);

    await workbench.reload();
    await workbench.sees('.codelens-decoration', /Run all · 1 point[^]*token=\[left out\]/);
    await workbench.sees('figures', /IOPS/);
    await workbench.screenshot('secret-after-reload');
    expect(await page.locator('.part.editor').innerText()).not.toContain('Zebra');
    expect(filesHolding(place.path('.benchlens'), /Zebra/)).toEqual([]);
  });
});
