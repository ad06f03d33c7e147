/** Options that hardly any other INI file has, some only with a value of fio's. */
const TYPICAL = [
  /^(rw|readwrite) *= *((rand)?(read|write|trim|rw|trimwrite)|readwrite)\b/,
  /^(rw|readwrite|bs) *= *\$\{/,
  /^ioengine *=/,
  /^ioengine *= *(libaio|io_uring|posixaio|windowsaio|p?v?sync2?|mmap|rbd|rados|libiscsi|nbd)$/,
  /^include \S+\.fio$/,
  /^iodepth\w* *=/,
  /^numjobs *=/,
  /^(bs|bsrange|bssplit) *= *\d/,
  /^direct *= *[01]$/,
  /^rwmix(read|write) *=/,
  /^(nrfiles|filename_format|offset_increment|ramp_time|rate_iops|ratemin|startdelay|read_iolog|cpuload|end_fsync|do_verify|dedupe_percentage) *=/,
  /^(time_based|group_reporting|stonewall|norandommap|wait_for_previous|refill_buffers)\b/,
];

const HEADER = /^\[.+\]$/;
const OPTION = /^([a-z][\w-]* *(=|$)|include\s|\$\{\w+\})/;

/**
 * Whether a text is a job file: it begins with a section, has two typical options, and nearly all
 * its lines are sections or options. A script or a manual that quotes a job file is none.
 */
export function looksLikeJobFile(sample: string): boolean {
  if (/^#!(?!.*\bfio\b)|\0/.test(sample) || !/^\s{0,80}\[/m.test(sample)) return false;
  const lines = sample
    .split(/[\r\n]+/)
    .map((line) =>
      line
        .slice(0, 200)
        .replace(/[#;].*/, '')
        .trim(),
    )
    .filter((line) => line !== '');
  // A title above the first section is a mistake that is worth a finding.
  if (!lines.slice(0, 2).some((line) => HEADER.test(line))) return false;
  const foreign = lines.filter((line) => !HEADER.test(line) && !OPTION.test(line));
  if (foreign.length > 1 + lines.length / 10) return false;
  return TYPICAL.filter((pattern) => lines.some((line) => pattern.test(line))).length >= 2;
}
