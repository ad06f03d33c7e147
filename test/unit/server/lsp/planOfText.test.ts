import { expect, test } from 'vitest';
import { TEXT_PLAN_REQUEST } from '#common/plan/request';
import { RD, SD, WD } from '#test/support/lspClient';
import { ownEditor } from '#test/support/lspSuite';

test('benchlens/planOfText plans a text as a document, and reads no file that it names', async () => {
  const editor = await ownEditor();
  const planOf = (text) => editor.connection.sendRequest(TEXT_PLAN_REQUEST, { text });
  const { plan } = await editor.open('a.vdb', `${SD}${WD}${RD}`).plan();
  expect((await planOf(`${SD}${WD}${RD}`)).runs).toEqual(plan.runs);

  editor.write('disks.inc', SD);
  expect(await planOf(`include=${editor.path('disks.inc')}\n${WD}${RD}`)).toBeNull();
});
