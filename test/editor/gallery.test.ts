import { existsSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { bench } from '#test/support/cli';
import { codeServer } from '#test/support/codeServer.mjs';
import { describeNeeding } from '#test/support/needs';
import { openWorkbench } from '#test/support/workbench';

describeNeeding(codeServer, 'The gallery in the editor', () => {
  it('makes a new profile beside an old one, and opens a sample', async () => {
    const place = bench({ 'oltp.vdb': '# mine' });
    const workbench = await openWorkbench(place);
    await workbench.command('BenchLens: New Profile');
    await workbench.pick('oltp.vdb');
    await workbench.sees('.quick-input-message', /or a device/);
    await workbench.answer('(2/3)', 'fast disk');
    await workbench.answer('(3/3)', '64 MiB');
    await workbench.pick('Create the folder');
    await workbench.sees('.view-lines', /lun="fast disk\/oltp.dat",size=64m/);
    await workbench.sees('.tab.active', /oltp-2\.vdb/);
    expect(existsSync(place.path('fast disk'))).toBe(true);
    expect(readFileSync(place.path('oltp.vdb'), 'utf8')).toBe('# mine');

    await workbench.command('BenchLens: Open a Sample Profile');
    await workbench.pick('first-run.vdb');
    await workbench.sees('.view-lines', /lun=first-run.dat,size=256m/);

    await workbench.command('BenchLens: Open a Sample Profile');
    await workbench.sees('.quick-input-list', /first-run\.vdb/);
    await workbench.page.keyboard.type('fio-first');
    await workbench.pick('fio-first-run.fio');
    await workbench.sees('.codelens-decoration', /Run all/);
  });
});
