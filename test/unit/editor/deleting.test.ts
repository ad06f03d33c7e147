import { expect, it } from 'vitest';
import { describeDeletion } from '#editor/results/deleting';

it('tells results of one label apart, and lists the baseline first however many are deleted', () => {
  const all = Array.from({ length: 12 }, (_, index) => ({
    id: String(index),
    startedAt: new Date(2026, 2, 12 - index, 14, 5).toISOString(),
    label: index >= 10 ? 'firmware B' : undefined,
    baselineSince: index === 11 ? '2026-04-01T00:00:00.000Z' : undefined,
  }));
  const describe = (records) =>
    describeDeletion(records.map((record) => ({ record, all, profile: 'lab/p.vdb' })));
  const { question, detail } = describe(all);
  expect(question).toBe('Delete 12 results?');
  expect(detail.split('\n').slice(0, 3)).toEqual([
    '• lab/p.vdb, 2026-03-01 14:05, label "firmware B" (the baseline)',
    '• lab/p.vdb, 2026-03-02 14:05, label "firmware B" (part of the baseline)',
    '• lab/p.vdb, 2026-03-12 14:05',
  ]);
  expect(detail).toMatch(/and 2 more\n\nAfter the baseline is deleted/);
  expect(describe([all[0]]).detail).not.toContain('baseline');
});
