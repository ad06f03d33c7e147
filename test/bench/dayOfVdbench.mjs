// Time and peak memory of importing a 24-hour run at one-second intervals. Build first.
import { spawnSync } from 'node:child_process';
import {
  closeSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  rmSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const DAY = 86_400;
const COMMAND = resolve(import.meta.dirname, '..', '..', 'dist', 'benchlens.js');
const PEAK = `process.on('exit', () => console.error(process.resourceUsage().maxRSS))`;

const RAW = {
  profile: (seconds) => [
    'sd=sd1,lun=/bench/a.dat,size=1g',
    'sd=sd2,lun=/bench/b.dat,size=1g',
    'wd=wd1,sd=sd*,xfersize=4k,rdpct=70',
    `rd=day,wd=wd1,iorate=max,elapsed=${seconds},interval=1`,
  ],
  heading: (seconds) => `I/O rate: Uncontrolled MAX; elapsed=${seconds};`,
  shares: { sd1: 'SD report for sd=sd1', sd2: 'SD report for sd=sd2' },
  header: [
    '   interval        i/o   MB/sec   bytes   read     resp     read    write     read    write     resp  queue  cpu%  cpu%',
    '                               rate  1024**2     i/o    pct     time     resp     resp      max      max   stddev  depth sys+u   sys',
  ],
  row: ({ rate, ms }) =>
    [rate.toFixed(1), (rate / 256).toFixed(2), 4096, '70.12', ...Array(3).fill(ms.toFixed(3))]
      .concat('4.21', '6.37', '0.153', '15.9', '21.4', '13.2')
      .map((cell) => String(cell).padStart(8)),
  columns:
    'reqrate rate MB/sec bytes/io read% resp read_resp write_resp resp_max read_max write_max resp_std read_std write_std xfersize threads rdpct rhpct whpct seekpct lunsize version compratio dedupratio queue_depth cpu_used cpu_user cpu_kernel cpu_wait cpu_idle',
  cells: ({ rate, ms }) =>
    `9999988 ${rate.toFixed(4)} ${(rate / 256).toFixed(4)} 4096 70.1234 ${`${ms.toFixed(4)} `.repeat(3)}6.371 4.213 6.371 0.1532 0.1411 0.1822 4096 8 70 0 0 100 2 n/a 1 n/a 15.9123 21.4123 8.2001 13.2122 0 0`,
};

const OPERATIONS = 'Read Write Mkdir Rmdir Create Open Close Delete Getattr Setattr Access'.split(
  ' ',
);
const FILES = {
  profile: (seconds) => [
    'fsd=fsd1,anchor=/bench/a,files=100,size=1m',
    'fsd=fsd2,anchor=/bench/b,files=100,size=1m',
    'fwd=fwd1,fsd=fsd*,operation=read,xfersize=4k,threads=8',
    `rd=day,fwd=fwd1,fwdrate=max,elapsed=${seconds},interval=1`,
  ],
  heading: (seconds) => `elapsed=${seconds}; fwdrate=max.`,
  shares: { fsd1: 'Report for fsd fsd1', fsd2: 'Report for fsd fsd2' },
  header: [
    '..Interval.. .ReqstdOps... ...cpu%...  read ....read..... ....write.... ..mb/sec... mb/sec .xfer.. ....open.... ...close....',
    '                            rate   resp total  sys   pct   rate   resp   rate   resp  read write  total    size  rate   resp  rate   resp',
  ],
  row: ({ rate, ms }) => {
    const [pair, mib] = [[rate.toFixed(1), ms.toFixed(3)], (rate / 256).toFixed(2)];
    return [...pair, 21.4, 13.2, '100.0', ...pair, '0.0', '0.000', mib, '0.00', mib, 4096]
      .concat(mib, 0.031, mib, 0.012)
      .map((cell) => String(cell).padStart(6));
  },
  columns: ['Xfersize Threads Reqrate Rate Resp MB/sec MB_read MB_write']
    .concat(
      OPERATIONS.map(
        (name) =>
          `${name}_rate ${name}_rate_std ${name}_rate_max ${name}_resp ${name}_resp_std ${name}_resp_max`,
      ),
    )
    .concat('cpu_used cpu_user cpu_kernel')
    .join(' '),
  cells: ({ rate, ms }) => {
    const mib = (rate / 256).toFixed(4);
    const rates = { Read: rate.toFixed(4), Open: mib, Close: mib };
    const operations = OPERATIONS.map((name) =>
      name in rates ? `${rates[name]} 0 0 ${ms.toFixed(4)} 0.1532 6.371` : '0 0 0 0 0 0',
    );
    return `4096 n/a 9999988 ${rates.Read} ${ms.toFixed(4)} ${mib} ${mib} 0 ${operations.join(' ')} 21.4123 8.2001 13.2122`;
  },
};

/**
 * Writes a made-up output folder in the layout of 5.04.07, of one run on two sds or fsds.
 * Gives the mean rate after the first interval.
 */
export function writeDayOfVdbench(
  folder,
  { seconds = DAY, kind = 'raw', startsAt = '18:00:00' } = {},
) {
  const isoOf = (at) =>
    new Date(Date.parse(`2024-03-01T${startsAt}.012Z`) + 1000 * at).toISOString();
  const stampOf = (at) => isoOf(at).slice(11, 23);
  const layout = kind === 'raw' ? RAW : FILES;
  const intervals = Array.from({ length: seconds }, (_, index) => {
    const rate = 2 * Math.round(20_000 + 2000 * Math.sin(index / 900) + ((index * 7919) % 500));
    return { label: index + 1, at: index + 1, rate, ms: 16_000 / rate };
  });
  const rate = intervals.slice(1).reduce((sum, row) => sum + row.rate, 0) / (seconds - 1);
  const rows = [...intervals, { label: `avg_2-${seconds}`, at: seconds, rate, ms: 16_000 / rate }];

  const write = (name, opening, lineOf, closing = []) => {
    const file = openSync(join(folder, `${name}.html`), 'w');
    writeSync(file, [`<title>Vdbench out/${name}.html</title><pre>`, ...opening, ''].join('\n'));
    for (let from = 0; from < rows.length; from += 1000) {
      writeSync(
        file,
        rows
          .slice(from, from + 1000)
          .map(lineOf)
          .join(''),
      );
    }
    writeSync(file, [...closing, ''].join('\n'));
    closeSync(file);
  };
  const tableRow = (share) => (row) => {
    const date = `Mar ${isoOf(row.at).slice(8, 10)}, 2024`;
    const header = row.label % 30 === 1 ? `\n${date} ${layout.header.join('\n')}\n` : '';
    const cells = layout.row({ ...row, rate: row.rate * share });
    return `${header}${stampOf(row.at)}${String(row.label).padStart(12)} ${cells.join(' ')}\n`;
  };
  const flatRow = (row) => {
    const [, day, time] = /-(\d\d)T(.{8})/.exec(isoOf(row.at));
    return `${stampOf(row.at)} 03/${day}/2024-${time}-UTC day ${row.label} ${layout.cells(row)}\n`;
  };

  const start = `${stampOf(0)} Starting RD=day; ${layout.heading(seconds)} For loops: None`;
  const end = [`${stampOf(seconds + 1)} Vdbench execution completed successfully`];
  const log = [
    'Vdbench distribution: vdbench50407',
    `${stampOf(-2)} input argument scanned: '-fday.vdb'`,
  ];
  const created = `Vdbench summary report, created ${stampOf(-2).slice(0, 8)} Mar 01 2024 UTC`;
  mkdirSync(folder, { recursive: true });
  write('flatfile', [`tod timestamp Run Interval ${layout.columns}`], flatRow);
  write('summary', [created, start], tableRow(1), end);
  write('logfile', [...log, start], tableRow(1), end);
  for (const [name, title] of Object.entries(layout.shares))
    write(name, [title, start], tableRow(0.5));
  write(
    'parmfile',
    ['* Contents of parameter file: /bench/day.vdb', ...layout.profile(seconds)],
    () => '',
  );
  return rate;
}

/** Imports a day by the built command, in a process of its own. */
export function measureDayOfVdbench(kind = 'raw') {
  const folder = mkdtempSync(join(tmpdir(), 'benchlens-day-'));
  try {
    writeDayOfVdbench(join(folder, 'out'), { kind });
    writeFileSync(join(folder, 'benchlens.json'), '{}');
    writeFileSync(join(folder, 'peak.cjs'), PEAK);
    const began = performance.now();
    const { status, stderr } = spawnSync(
      process.execPath,
      ['--require', './peak.cjs', COMMAND, 'import', 'out', '--format', 'json'],
      { cwd: folder, encoding: 'utf8', stdio: ['ignore', 'ignore', 'pipe'] },
    );
    if (status !== 0) throw new Error(stderr);
    return { seconds: (performance.now() - began) / 1000, peakMB: (Number(stderr) * 1024) / 1e6 };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

if (process.argv[1] === import.meta.filename) {
  for (const kind of ['raw', 'file system']) {
    const { seconds, peakMB } = measureDayOfVdbench(kind);
    console.log(
      `Import of a day, ${kind}: ${seconds.toFixed(1)} s, ${peakMB.toFixed(0)} MB at the peak`,
    );
  }
}
