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

test('a variable without a value, or with an empty one, prevents a run', () => {
  expect(planWith('$disk/$constructor', { disk: '' })).toMatchObject({
    missingVariables: ['disk', 'constructor'],
    obstacles: [{ code: 'undefined-variable', span: { line: 2 } }, { code: 'undefined-variable' }],
  });
});
