import { describe, expect, it } from 'vitest';
import { detectByName, detectByText } from '#common/languages';
import { isSecretName } from '#common/secrets';
import { adapter } from '#server/languages/fio';
import { FIO_FINDINGS } from '#server/languages/fio/findings';
import { OPTIONS } from '#server/languages/fio/options/table';
import { readValue } from '#server/languages/fio/options/values';
import { listFixes } from '#server/languages/shared/suppression';
import {
  analysed,
  applied,
  expanded,
  findings,
  planned,
  planning,
  problems,
} from '#test/support/fioLanguage';
import { SOUND_JOB_FILES } from '#test/support/fioTexts';

const JOB = '[global] / size=1g / [a] / ';

/** The text after the first fix of the first finding with a code. */
function fixed(text, code, options) {
  const finding = findings(text, options).find((one) => one.code === code);
  return applied(expanded(text), finding.fixes[0]).replaceAll('\n', ' / ');
}

it.each(Object.entries(FIO_FINDINGS).filter(([, { example }]) => example))(
  'the example of %s has it',
  (code, { example }) => {
    expect(findings(example).map((finding) => finding.code)).toContain(code);
  },
);

it.each(SOUND_JOB_FILES)('a sound file has no warning: %#', (text) =>
  expect(problems(text)).toEqual([]),
);

describe('the table', () => {
  it('has only defaults and examples that fio takes', () => {
    const refused = OPTIONS.flatMap(({ name, type, initial, examples = [] }) =>
      [initial ?? [], examples]
        .flat()
        .flatMap((text) => (readValue(type, text, 1024).problem ? `${name}=${text}` : [])),
    );
    expect(refused).toEqual([]);
  });

  it('has only secrets that are hidden in a text too', () => {
    expect(OPTIONS.filter(({ name, isSecret }) => isSecret && !isSecretName(name))).toEqual([]);
  });
});

describe('a line gets one finding, whose fix clears it', () => {
  it.each([
    ['bs = 8k', 'misread-value', 'bs=8k', '8 bytes'],
    ['io_size=1.5g', 'misread-value', 'io_size=1536m', '1 byte'],
    ['io_size=1,5g', 'misread-value', 'io_size=1536m', '5 GiB'],
    ['io_size=10 g', 'misread-value', 'io_size=10g', '10 bytes'],
    ['bs=4k, 8k', 'misread-value', 'bs=4k,8k', '8 bytes for writes'],
    ['bs=4k-64k', 'misread-value', 'bsrange=4k-64k', 'not as a range'],
    ['runtime=10min', 'misread-value', 'runtime=10m', '10 µs'],
    ['runtime=60sec', 'misread-value', 'runtime=60s', '60 µs'],
    ['runtime=1.5h', 'misread-value', 'runtime=90m', '1 s'],
    ['runtime=5 m', 'misread-value', 'runtime=5m', '5 s'],
    ['startdelay=1s-5s', 'misread-value', 'startdelay=1000ms-5s', '1 µs to 5 s'],
    ['rate_iops=10,000', 'misread-value', 'rate_iops=10000', '10 for reads'],
    ['dedupe_percentage=50%', 'misread-value', 'dedupe_percentage=50', 'without %'],
    ['percentile_list=50,99', 'misread-value', 'percentile_list=50:99', 'colons'],
    ['bssplit=4k/50,8k/50', 'misread-value', 'bssplit=4k/50:8k/50', 'add up to 50'],
    ['bs=4KiB', 'decimal-unit', 'bs=4k', '4,000 bytes'],
    ['kb_base=1000 / bs=4Ki', 'decimal-unit', 'kb_base=1000 / bs=4KiB', '4,000 bytes'],
    ['rw = write', 'bad-value', 'rw=write', 'space after ='],
    ['rw=randwirte', 'bad-value', 'rw=randwrite', 'takes randread'],
    ['direct=true', 'bad-value', 'direct=1', '0 or 1'],
    ['direct', 'bad-value', 'direct=1', 'needs a value'],
    ['stonewall=', 'bad-value', 'stonewall', 'needs a value'],
    ['dir=/mnt', 'ignored-option', 'directory=/mnt', 'built-in profiles'],
    ['threads=4', 'ignored-option', 'numjobs=4', 'Did you mean numjobs?'],
    ['Direct=1', 'unknown-option', 'direct=1', 'Did you mean direct?'],
    ['--bs=8k', 'unknown-option', 'bs=8k', 'Did you mean bs?'],
    ['bs 8k', 'unknown-option', 'bs=8k', 'Did you mean bs=8k?'],
    ['group_report', 'unknown-option', 'group_reporting', 'Did you mean'],
    ['ioengine=iouring', 'unknown-engine', 'ioengine=io_uring', 'Did you mean io_uring?'],
    ['filename="a b"', 'misread-path', 'filename=a b', 'quotes'],
    ['directory= d', 'misread-path', 'directory=d', 'space'],
    [
      'filename=$jobname.x',
      'misread-path',
      'filename_format=$jobname.x',
      'only in filename_format',
    ],
    ['filename=C:\\x:D:\\y', 'colon-in-path', 'filename=C\\:\\x:D\\:\\y', "'C'"],
    ['filename=/by/pci-00:1f:/b', 'colon-in-path', 'filename=/by/pci-00\\:1f:/b', "'1f'"],
    ['iodepth=8', 'depth-ignored', 'iodepth=8 / ioengine=io_uring', 'psync'],
    [
      'ioengine=libaio / iodepth=8',
      'buffered-libaio',
      'ioengine=libaio / direct=1 / iodepth=8',
      'depth of 1',
    ],
    ['time_based', 'time-based-without-runtime', 'time_based / runtime=60s', 'one pass'],
    ['rw=randread / rwmixwrite=30', 'mix-ignored', 'rw=randrw / rwmixwrite=30', 'only reads'],
    [
      'filename=x / numjobs=4',
      'clones-overlap',
      'size=256m / offset_increment=256m / filename=x / numjobs=4',
      '4 copies',
    ],
    [
      'numjobs=2 / filename_format=x',
      'clones-without-file',
      'numjobs=2 / filename_format=x.$jobnum',
      '$jobnum',
    ],
    ['bs=8k / bs=16k', 'repeated-option', 'bs=16k', 'line 5'],
    ['loops=1,2', 'list-is-no-sweep', undefined, 'measures once, with 1'],
  ])('%s', (line, code, wanted, words) => {
    expect(problems(JOB + line)).toEqual([code]);
    expect(findings(JOB + line).find((one) => one.code === code).message).toContain(words);
    const after = fixed(JOB + line, code);
    if (wanted) expect(after).toBe(JOB + wanted);
    expect(problems(after)).toEqual([]);
  });

  it.each([
    ['offset=50% / [b] / offset=0', []],
    ['[global] / offset=50% / [b] / offset=0', ['ignored-option']],
    ['[global] / offset=50% / [b] / offset=0% / offset=4k', []],
    ['size=50% / size=1m', ['ignored-option']],
    ['size=100% / size=1m', []],
  ])('says where a percentage outlasts a size: %s', (lines, wanted) => {
    const codes = problems(`${JOB}filename=x / ${lines}`);
    expect(codes.filter((code) => code.endsWith('-option'))).toEqual(wanted);
  });

  it('turns a list into a sweep', () => {
    const after = fixed(`${JOB}rw=read,write`, 'list-is-no-sweep');
    expect(planned(after).runs.map(({ loops }) => loops)).toEqual([
      { RW: 'read' },
      { RW: 'write' },
    ]);
  });

  it('separates jobs that compete', () => {
    const after = fixed(`${JOB}[b] / rw=write / [c] / bs=1m`, 'jobs-run-together');
    expect(planned(after).runs.map(({ rd }) => rd)).toEqual(['a', 'b', 'c']);
  });
});

describe('no warning', () => {
  it.each([
    'loops = 2',
    'ramp_time = 30',
    'bs=4KB',
    'bs=512b',
    'rate=10MB/s',
    'bs=,8k / bs=16k,',
    'offset=0x1000',
    'thinktime=10msec',
    'filename = x # why',
    'filename=/a:/b',
    'ioengine=libaio',
    'iodepth=8 / io_submit_mode=offload',
    'fixedbufs / ioengine=io_uring',
    'ioengine=./mine.so / mine_mode=7',
    'rwmixread=100',
    'direct=1 / buffered=0',
    'filename=x / numjobs=4 / rw=randread',
    'exec_prerun=echo $HOME',
    'ioengine=libiscsi / filename=iscsi\\://h/iqn.a\\:b/1',
  ])('%s', (line) => expect(problems(JOB + line)).toEqual([]));

  it('for a global line that some job uses', () => {
    expect(
      problems(
        '[global] / size=1g / iodepth=8 / rwmixread=70 / [a] / [b] / ioengine=io_uring / rw=rw',
      ),
    ).toEqual([]);
  });
});

describe('an error is what fio refuses', () => {
  it.each([
    ['Title / [a] / size=1g', ['outside-section']],
    ['[global] / hipri / [a] / size=1g / ioengine=io_uring', ['wrong-engine']],
    [`${JOB}iodepth=0`, ['bad-value']],
    [`${JOB}random_distribution=zipf:1`, ['bad-value']],
    [`${JOB}verify_pattern=deadbeef`, ['bad-value']],
    [`${JOB}numjobs=5000`, ['conflicting-options']],
    [`${JOB}bs=2g`, ['conflicting-options']],
    [`${JOB}wait_for=b / [b]`, ['bad-wait-for']],
    [`${JOB}description=${'x'.repeat(9000)}`, ['long-line']],
  ])('%#', (text, codes) => {
    expect(problems(text)).toEqual(codes);
    expect(planning(text).obstacles.map(({ code }) => code)).toEqual(codes);
  });

  it('in the release that is asked for', () => {
    const text = `${JOB}thinkcycles=1 / fadvise_hint=noreuse / log_max_value=1 / ioengine=io_uring`;
    expect(problems(text)).toEqual([]);
    expect(problems(text, { settings: { fioVersion: '3.33' } })).toEqual([
      'newer-fio',
      'newer-fio',
    ]);
  });

  it('and not what a flag in a comment makes right', () => {
    const text = '; fio x.fio --ioengine=xnvme --filename=f / [a] / iodepth=8 / xnvme_be=spdk';
    expect(findings(text).filter(({ severity }) => severity !== 'info')).toMatchObject([
      { severity: 'warning' },
    ]);
    expect(planning(text).plan).toBeUndefined();
  });
});

describe('an include', () => {
  it('is looked for beside the job file, and then beside its includer', () => {
    const files = {
      'sub/one': 'include two / include three',
      two: 'bs=8k',
      'sub/two': 'bs=1k',
      'sub/three': 'loops=2',
    };
    expect(planned(`${JOB}include sub/one`, { files }).runs[0].parameters.jobs[0]).toMatchObject({
      bs: 8192,
      loops: 2,
    });
  });

  it.each([
    ['include none / bs=8k', {}, 'error bad-include'],
    ['include none', {}, 'warning bad-include'],
    ['include  x / bs=8k', { x: '' }, 'error bad-include'],
    ['include x', { x: 'include x' }, 'error bad-include'],
    ['include x', { x: '[b]' }, 'error bad-section'],
  ])('%s %j', (line, files, wanted) => {
    const found = findings(`${JOB}direct=1 / ${line}`, { files });
    expect(found.map(({ severity, code }) => `${severity} ${code}`)).toEqual([wanted]);
    expect(planning(JOB + line, { files }).plan).toBeUndefined();
  });

  it('has no error when it is opened alone', () =>
    expect(problems('hipri / iodepth=8')).toEqual(['no-run']));
});

describe('a variable', () => {
  it('without a value causes no further finding, and prevents a run', () => {
    const text =
      '[a] / ioengine=${E} / iodepth=8 / rw=${RW} / rwmixread=70 / size=${S} / time_based / runtime=${T}';
    expect(new Set(problems(text))).toEqual(new Set(['undefined-variable']));
    expect(planning(text).missingVariables).toEqual(['E', 'RW', 'S', 'T']);
  });

  it('is checked with each value of its sweep', () => {
    const [finding] = findings('# benchlens-sweep N=1,0 / [a] / size=1g / direct=1 / iodepth=${N}');
    expect(finding.message).toContain("the value is '0'");
  });

  it('must be used if it is given on the command line', () => {
    expect(problems(JOB, { variables: { X: '1' }, mustUse: ['X'] })).toEqual(['unused-variable']);
  });

  it('that is secret stays out of messages', () => {
    const found = findings(`${JOB}bs=\${PASSWORD}`, { variables: { PASSWORD: 'open-sesame' } });
    expect(JSON.stringify(found)).not.toContain('sesame');
  });
});

describe('a directive', () => {
  it.each([
    ['# benchlens-sweep N=1,2 / [b] / stonewall', 'bad-directive'],
    ['# benchlens-sweep N=1,1 / [b]', 'bad-directive'],
    ['# benchlens-sweep N=1 2 / [b]', 'bad-directive'],
    ['# benchlens-sweep N=0,1 / [b] / stonewall=${N}', 'bad-directive'],
    ['# benchlens-sweeps N=1,2 / [b]', 'misspelt-directive'],
    ['# benchlens-sweep N=1,2 / bs=8k', 'misplaced-directive'],
    ['# benchlens-require iops>=1 / [b]', 'misplaced-directive'],
    ['[b] # benchlens-prepare', 'misplaced-directive'],
    ['# benchlens-steady / [b] / stonewall', 'unsuitable-directive'],
    [
      '# benchlens-search p99<=1ms / [b] / stonewall / runtime=5 / time_based / rate_iops=5',
      'unsuitable-directive',
    ],
    ['# benchlens-require write.iops>=1 / [b] / stonewall', 'unanswerable-condition'],
    [
      '# benchlens-require p99.9<=1ms / [b] / stonewall / runtime=5 / time_based / rate_iops=5',
      'unanswerable-condition',
    ],
  ])('%s', (text, code) => expect(problems(JOB + text)).toEqual([code]));

  it('is not an ordinary comment', () =>
    expect(problems(`# sweep of sizes / # BenchLens sweeps are slow / ${JOB}`)).toEqual([]));
});

it('a comment switches a finding off', () => {
  const text = expanded(`${JOB}iodepth=8`);
  const finding = findings(text).find(({ code }) => code === 'depth-ignored');
  for (const fix of listFixes(analysed(text), finding, adapter.comments).slice(-2)) {
    expect(problems(applied(text, fix))).toEqual([]);
  }
  expect(problems(`${text} ; benchlens-ignore depth-ignored`)).toEqual([]);
});

it.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n'), []],
  ['indentation', (text) => text.replaceAll('\n', ' \n\t'), []],
  ['a byte-order mark', (text) => `\ufeff${text}`, ['encoding']],
  ['CR alone', (text) => text.replaceAll('\n', '\r'), ['encoding']],
])('a file with %s has the same plan', (_, change, codes) => {
  const [text] = SOUND_JOB_FILES;
  expect(problems(change(text))).toEqual(codes);
  expect(planned(change(text)).runs).toEqual(planned(text).runs);
});

describe('a job file is recognised', () => {
  it('by its name', () => expect(detectByName('/a/READ.FIO')).toBe('fio'));

  it.each([...SOUND_JOB_FILES, '#!/usr/bin/env fio\n[a]\nrw=read\nbs=4k'])(
    'by its content: %#',
    (text) => expect(detectByText(text)).toBe('fio'),
  );

  it.each([
    '[global] / workgroup = HOME / read only = no / [share] / path = /srv',
    '[mysqld] / innodb_flush_method=O_DIRECT / size=1g / direct=1 / thread',
    '[Unit] / Description=fio / [Service] / ExecStart=fio --rw=read --bs=4k',
    '[plot] / rw = randread / title = x / type =',
    '#!/bin/sh / cat <<END / [a] / rw=read / bs=4k / END',
    'Run this with fio. / It reads. / [a] / rw=read / bs=4k',
    'rw=read / bs=4k / iodepth=4',
  ])('but not %s', (text) => expect(detectByText(expanded(text))).toBeUndefined());
});
