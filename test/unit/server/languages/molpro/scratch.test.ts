import { expect, test } from 'vitest';
import { disk } from '#common/files/disk';
import { analyse } from '#server/languages/molpro/analyse';
import { buildPlan } from '#server/languages/molpro/planning/plan';

function planWith(scratch, variables) {
  const text = `***,test\n!io_test scratch=${scratch}\niotest\n`;
  return buildPlan(analyse({ path: '/bench/a.inp', text }, { files: disk, variables }));
}

test('scratch takes the values of its variables, as plain text', () => {
  const { plan } = planWith('$disk/${user}_tmp', {
    disk: '/my $& disk',
    user: '$disk',
    other: 'x',
  });
  expect(plan.runs[0].parameters.rd.scratch).toBe('/my $& disk/$disk_tmp');
  expect(plan.writes.map(({ path }) => path)).toEqual(['/my $& disk/$disk_tmp']);
  expect(plan.variables).toEqual({ disk: '/my $& disk', user: '$disk' });
});

test("a variable without a value, or with an empty one, is left to the run's environment", () => {
  const { plan } = planWith('$disk/${constructor}/$own', { disk: '', own: '$disk' });
  const parts = plan.molpro.unresolved['$disk/${constructor}/$disk'];
  expect(parts.filter(({ text }) => text)).toEqual([
    { text: '$disk', variable: 'disk' },
    { text: '/' },
    { text: '${constructor}', variable: 'constructor' },
    { text: '/' },
    { text: '$disk' },
  ]);
});
