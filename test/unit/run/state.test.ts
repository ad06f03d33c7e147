import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { unclosedParts } from '#run/hosts/parts';
import { activeRuns, attachableRuns, listRunningPaths } from '#run/lifecycle/active';
import { listKnownData, rememberData } from '#run/preflight/knownData';
import { readProcedure, storeProcedure } from '#run/procedures/procedure';
import { bench } from '#test/support/cli';
import { ROOT } from '#test/support/needs';

const STORED = 'test/data/release-0.2.0/state/active/8a5c3e6919df9101c2290849005a41a1.json';
const { entry } = JSON.parse(readFileSync(join(ROOT, STORED), 'utf8'));

function useNewStateFolder() {
  vi.stubEnv('BENCHLENS_STATE_DIR', bench().env.BENCHLENS_STATE_DIR);
  onTestFinished(() => void vi.unstubAllEnvs());
}

describe('An entry of the state folder', () => {
  it('is ignored and named when a part of it is damaged', () => {
    useNewStateFolder();
    activeRuns.set('a', entry);
    expect([attachableRuns().length, activeRuns.listDamaged()]).toEqual([1, []]);

    const damaged = [
      null,
      7,
      {},
      ...Object.keys(entry).map((key) => ({ ...entry, [key]: null })),
      { ...entry, watched: [null] },
      { ...entry, setup: { ...entry.setup, job: { ...entry.setup.job, plan: {} } } },
      { ...entry, setup: { ...entry.setup, job: { ...entry.setup.job, runs: [{}] } } },
    ];
    for (const one of damaged) {
      activeRuns.set('a', one);
      expect(attachableRuns()).toEqual([]);
      expect(listRunningPaths()).toEqual({ watched: [], written: [] });
      expect(activeRuns.listDamaged('a')).toHaveLength(1);
    }

    writeFileSync(activeRuns.listDamaged()[0], '{"format":2,"entry":{}}');
    expect([attachableRuns(), activeRuns.listDamaged()]).toEqual([[], []]);
  });

  it('is checked whatever its kind', () => {
    useNewStateFolder();
    rememberData({ origin: 'scratch', machine: 'm', path: '/a' });
    unclosedParts.set('a', { host: 'h' });
    storeProcedure({ id: 'a', steps: null });
    expect([listKnownData('scratch'), unclosedParts.all(), readProcedure('a')]).toEqual([
      [],
      [],
      undefined,
    ]);
  });
});
