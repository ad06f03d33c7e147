// The awk programs depend on how fio lays out its JSON, so a JSON parser checks what they print.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { describeNeeding, program, ROOT } from '#test/support/needs';

const PROGRAMS = join(ROOT, 'client/src/run/engines/fio');

function recorded(name) {
  return readFileSync(join(ROOT, 'test/data/recordings/fio', `${name}.json`), 'utf8');
}

function parseDocuments(text) {
  return text.match(/^\{$[^]*?^\}$/gm).map((document) => JSON.parse(document));
}

/** The totals in a report's jobs, in the order of the `tally` lines. */
function expectedTotals(jobs) {
  return jobs.flatMap((entry, job) =>
    ['read', 'write'].map((direction) => {
      const { io_bytes, runtime, total_ios, lat_ns, clat_ns } = entry[direction];
      const figures = [io_bytes, runtime, lat_ns.N ?? total_ios, lat_ns.mean, lat_ns.max];
      return { job, direction, figures, bins: lat_ns.bins ?? clat_ns.bins ?? {} };
    }),
  );
}

/** The totals at each `tick`. A line lists only the bins that have changed. */
function printedTotals(output) {
  const allBins = {};
  return output
    .split('tick\n')
    .slice(0, -1)
    .map((report) =>
      report.match(/^tally .*/gm).map((line) => {
        const [, job, direction, ...rest] = line.split(' ');
        const changed = rest.slice(5).map((bin) => bin.split(':').map(Number));
        const bins = { ...allBins[job + direction], ...Object.fromEntries(changed) };
        allBins[job + direction] = bins;
        return { job: Number(job), direction, figures: rest.slice(0, 5).map(Number), bins };
      }),
    );
}

for (const [name, ...words] of [['awk'], ['busybox', 'awk']]) {
  function awk(file, input) {
    const cwd = mkdtempSync(join(tmpdir(), 'benchlens-awk-'));
    onTestFinished(() => rmSync(cwd, { recursive: true }));
    const settings = ['report=last', 'interval=1', 'warmup=1'].flatMap((each) => ['-v', each]);
    const args = [...words, ...settings, '-f', join(PROGRAMS, file)];
    const { stdout, status } = spawnSync(name, args, { cwd, input, encoding: 'utf8' });
    return { stdout, status, read: (written) => readFileSync(join(cwd, written), 'utf8') };
  }

  describeNeeding(program(name), `fio's recorded output through ${name}`, () => {
    it.each(['3.7', '3.16', '3.33', '3.41'])('gives each report of fio %s', (version) => {
      const text = recorded(`${version}-local`);
      const documents = parseDocuments(text);
      const { stdout, status, read } = awk('condense.awk', `${text}exit 0\n`);
      expect(status).toBe(0);
      expect(printedTotals(stdout)).toEqual(documents.map(({ jobs }) => expectedTotals(jobs)));
      expect(JSON.parse(read('last'))).toEqual(documents.at(-1));
      // The job file asks for 25 I/Os per second.
      expect(Math.abs(Number(read('measured')) - 25)).toBeLessThan(4);
    });

    it.each(['3.16', '3.33', '3.41'])('gives each report of a client of fio %s', (version) => {
      const text = recorded(`${version}-client`);
      const [{ client_stats: entries }] = parseDocuments(text);
      const jobs = entries.filter(({ jobname }) => jobname !== 'All clients');
      const reports = [0, 2, 4].map((first) => expectedTotals(jobs.slice(first, first + 2)));
      const { stdout, status } = awk('condense.awk', awk('hosts/unbundle.awk', text).stdout);
      expect(status).toBe(0);
      expect(printedTotals(stdout)).toEqual(reports);
    });

    it('keeps the whole reports of a fio that was killed, and passes on its words', () => {
      const text = `fio: a complaint\n${recorded('3.33-local').slice(0, -500)}`;
      const { stdout, status } = awk('condense.awk', text);
      expect(status).toBe(137);
      expect(stdout).toMatch(/^said fio: a complaint\n/);
      expect(printedTotals(stdout)).toHaveLength(2);
    });

    it('fails for a client that has no report', () => {
      const { stdout } = awk('hosts/unbundle.awk', 'client: failed to connect\n');
      expect(stdout).toBe('client: failed to connect\nexit 1\n');
    });
  });
}
