// Sound job files, and seeded mutations of them. fio may be given these: none names a command, a
// library, a device, a pattern file or a keyword that fio hands to `bc`.
import { createHash } from 'node:crypto';
import { OPTIONS, spellingsOf } from '#server/languages/fio/options/table';

export const SOUND_JOB_FILES = [
  '[global] / ioengine=libaio / direct=1 / filename=data / size=64m / runtime=30s / time_based /  / [read] / rw=randread / bs=4k / iodepth=16 /  / [write] / stonewall / rw=randwrite / bs=4k / iodepth=16',
  '; a database / [global] / ioengine=io_uring / direct=1 / size=32m / group_reporting / [oltp] / rw=randrw / rwmixread=70 / bssplit=4k/60:8k/30:64k/10 / numjobs=4 / iodepth=8 / fixedbufs / refill_buffers / random_distribution=zipf:1.2 / [log] / new_group / rw=write / bs=64k / fdatasync=1 / rate_iops=200',
  '[fill] / filename=a:b / size=16m / rw=write / bs=1m / verify=crc32c / verify_fatal=1 / end_fsync=1 / [check] / wait_for=fill / filename=a:b / rw=read / bs=1m / verify=crc32c / direct=1',
  '[global] / kb_base=1000 / nrfiles=4 / filesize=1MiB-4MiB / file_service_type=random:4 / direct=0 / [small] / rw=randread / bsrange=4KiB-64KiB / thinktime=500us / percentile_list=50:99:99.9 / write_lat_log=small / log_avg_msec=1000',
  '[global] / filename=data / direct=1 / ioengine=pvsync2 / hipri / [streams] / rw=read:4k / bs=128k,64k / numjobs=4 / size=25% / offset_increment=25% / ramp_time=5 / runtime=2m / time_based=1 / startdelay=1-5 / steadystate=iops_slope:0.5% / ss_dur=10s',
  '# compressible data / [data] / size=8m / rw=write / sync=dsync / fallocate=none / buffer_compress_percentage=50 / dedupe_percentage=20 / buffer_pattern=0xdeadbeef / cpus_allowed=0 / nice=-5 / loops=2 / continue_on_error=io / rate=10m / unified_rw_reporting=both',
].map((text) => `${text.replaceAll(' / ', '\n')}\n`);

const VALUES = [
  ...'0 1 2 7 16 100 101 4096 -1 4k 4K 1m 1.5g 4KiB 10% 150% 0x10 10s 5min 1ms 2z 4k,8k 1-5 4k-64k 4k:8k'.split(
    ' ',
  ),
  ...'true no none read randwrite sequential md5 abc "1" , 1,2,4 99.9 50:99 4k/50:8k/50 zipf:1 pareto:0.5 99999999999'.split(
    ' ',
  ),
  '',
  ' 1',
  '4 k',
];

/** Whatever could execute, load or open something is never written, and nor is an engine's name changed. */
const UNSAFE =
  /^(exec_|ioengine|profile|program|arguments|read_iolog|opendir|cgroup|ioscheduler|mem$|iomem$|.*_pattern$|merge_|replay_redirect|dp_scheme|clocksource)/;

const SAFE_OPTIONS = OPTIONS.filter(
  (option) => !spellingsOf(option).some((name) => UNSAFE.test(name)),
);

/** Changes one to three lines. `random` gives a number from 0 to below 1. */
export function mutate(text, random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const lines = text.split('\n');
  const valueFor = ({ type, examples = [], initial }) =>
    random() < 0.5
      ? pick(VALUES)
      : pick([...Object.keys(type.choices ?? {}), ...examples, initial ?? '1']);
  const edits = [
    (line) => line.replace(/=.*/, () => `=${pick(VALUES)}`),
    (line) => line.replace('=', pick([' = ', '= ', ' =', ' ', ':', '=='])),
    (line) => line.replace(/=.*/, ''),
    (line) => line.toUpperCase(),
    (line) => `${line}${pick([' # note', ';x', ' ', '\r', ',', 'x', ' // note', '\t'])}`,
    (line) => `${pick(['  ', '\t', '#', '; ', '--'])}${line}`,
    (line) => {
      const at = Math.floor(random() * line.length);
      return line.slice(0, at) + pick(['', '', 'x', '1', '-', ' ', ':']) + line.slice(at + 1);
    },
    () => '',
    (line) => `${line}\n${pick(lines.filter((other) => !UNSAFE.test(other)))}`,
    (line) => `${line}\n${pick(['[global]', '[Global]', '[more]', '[open', '[]'])}`,
    ...Array.from({ length: 4 }, () => (line) => {
      const option = pick(SAFE_OPTIONS);
      const value = random() < 0.15 ? '' : `=${valueFor(option)}`;
      return `${line}\n${pick(spellingsOf(option))}${value}`;
    }),
  ];
  for (let count = 1 + Math.floor(random() * 3); count > 0; count--) {
    const index = Math.floor(random() * lines.length);
    if (!lines[index].startsWith('ioengine')) lines[index] = pick(edits)(lines[index]);
  }
  return lines.join('\n');
}

export function seededRandom(seed) {
  let count = 0;
  return () => createHash('sha256').update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
}
