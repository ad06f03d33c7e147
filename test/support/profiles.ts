import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';

/** One sd, wd and rd, with these items added. The rate is low, so that tests can run side by side. */
export function profile({ sd = 'lun=a.dat,size=4m', wd = 'rdpct=50', rd = '', top = '' } = {}) {
  const usual = ['iorate=200', 'elapsed=2'].filter((item) => !rd.includes(item.split('=')[0]));
  const run = ['rd=rd1,wd=wd1', ...usual, rd].filter(Boolean).join(',');
  return [top, `sd=sd1,${sd}`, `wd=wd1,sd=sd1,${wd}`, run].filter(Boolean).join('\n');
}

export function digestOf(path) {
  return createHash('sha256').update(readFileSync(path)).digest('hex');
}

/** Why a run was refused or failed, from the command's JSON. */
export function reasonIn({ answer }) {
  const { span, ...reason } = (answer.diagnostics ?? answer.problems)[0] ?? {};
  return { ...span, ...reason };
}
