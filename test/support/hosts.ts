// Set-ups for profiles with hosts. Nothing here starts a process.
import { posix } from 'node:path';
import { describeLuns } from '#run/preflight/paths';
import { listPathUses } from '#run/preflight/uses';
import { Placement } from '#languages/vdbench/placement';
import { jobForLogin, listLogins } from '#run/hosts/logins';
import { jobFor, MIB, PROBE } from './engines';

export const LAB = { name: 'lab', settings: { kind: 'ssh', host: 'lab' } };

export const THREE = ['one', 'two', 'three'].map((hd) => `hd=${hd},system=node-${hd}`).join('\n');

export function loginsFor(text, target = LAB, probe = PROBE) {
  const job = jobFor(text);
  const placement = new Placement(job);
  return listLogins(job, placement, target, probe).map((login) => ({
    ...login,
    uses: listPathUses(jobForLogin(job, placement, login)),
  }));
}

/** Every lun is a file of 64 MiB, unless `facts` says otherwise. */
export function hostsSetupFor(text, facts = {}) {
  const touched = (use) => ({
    use,
    facts: {
      realPath: posix.resolve('/bench', use.path),
      kind: 'file',
      size: 64 * MIB,
      ...facts,
    },
  });
  const hosts = loginsFor(text)
    .filter(({ hds }) => hds.length > 0)
    .map(({ address, hds, uses }, index) => ({
      address,
      run: { id: `host${index + 1}-1`, folder: `/runs/host${index + 1}-1`, base: '/bench' },
      hds: hds.map(({ name }) => name),
      machine: 'm',
      probe: { ...PROBE, caller: '192.0.2.1' },
      luns: describeLuns(uses.map(touched)),
    }));
  return { job: jobFor(text), probe: PROBE, folder: '/runs/1', base: '/bench', luns: {}, hosts };
}
