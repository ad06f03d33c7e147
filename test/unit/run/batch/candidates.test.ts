import { expect, it } from 'vitest';
import { REQUIREMENTS } from '#run/batch/candidates';
import { estimateNeeds } from '#run/batch/needs';
import { fioEngine } from '#run/engines/fio';
import { isOlder } from '#run/engines/fio/unsupported';
import { jobFor, probeWith, setupOf } from '#test/support/engines';

const profile = (sd, rd = '') =>
  `sd=sd1,lun=a,size=1g,${sd}\nwd=w,sd=sd1,rdpct=50,xfersize=4k\nrd=r,wd=w,iorate=max,elapsed=600${rd}\n`;

it.each(['openflags=o_direct,threads=8', 'openflags=o_direct,threads=24', 'openflags=o_dsync'])(
  'each version of fio does with %s what the listed one below it does',
  (settings) => {
    const job = jobFor(profile(settings));
    const outcome = (version) => {
      const probe = probeWith({ fio: { path: 'fio', version } });
      const isUsable =
        'version' in fioEngine.availability(probe) &&
        fioEngine.findUnsupported(job, probe).length === 0;
      return isUsable && fioEngine.prepare({ ...setupOf(job), probe });
    };
    for (let minor = 1; minor < 50; minor++) {
      const listed = REQUIREMENTS.fio.find(({ fio }) => !isOlder(`3.${minor}`, fio));
      expect(outcome(`3.${minor}`), `3.${minor}`).toEqual(listed ? outcome(listed.fio) : false);
    }
  },
);

it("a job's time covers its points, warm-ups, pauses, repeats and fills", () => {
  const job = jobFor(profile('threads=8', ',warmup=60,pause=30,forthreads=(8,64)'), {
    request: { repeat: 3 },
  });
  const { seconds, cpusPerTask } = estimateNeeds(job, {});
  const least = 6 * 690 + 1024 / 20;
  expect(seconds).toBeGreaterThan(least + 300);
  expect(seconds).toBeLessThan(1.3 * least);
  expect(cpusPerTask).toBe(9);
});
