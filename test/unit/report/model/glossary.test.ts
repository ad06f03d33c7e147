import { expect, it } from 'vitest';
import { buildGlossary } from '#report/model/glossary';
import { planned } from '#test/support/records';
import { simulated } from '#test/support/simulated';

function glossaryOf(sdCount) {
  const sds = Array.from({ length: sdCount }, (_, n) => `sd=sd${n},lun=/mnt/${n}.dat,size=1g`);
  const text = `${sds.join('\n')}\nwd=w,sd=sd*\nrd=r,wd=w,iorate=max,elapsed=3,forthreads=(1,8)`;
  return buildGlossary(simulated(planned(text), () => ({ iops: 100 })).points);
}

it('calls threads the queue depth where there is one sd', () => {
  expect(glossaryOf(1)).toContain('threads is the most I/Os that are outstanding at once');
});

it('gives the outstanding I/Os of all sds together', () => {
  expect(glossaryOf(4)).toContain('at once is 4 at threads=1 and 32 at threads=8.');
});
