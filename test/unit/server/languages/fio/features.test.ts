import { describe, expect, it } from 'vitest';
import { adapter } from '#server/languages/fio';
import { withoutPlaceholders } from '#server/languages/shared/completion';
import {
  analysed,
  applied,
  expanded,
  findings,
  JOB_FILE,
  planned,
  problems,
  withCursor,
} from '#test/support/fioLanguage';
import { SOUND_JOB_FILES } from '#test/support/fioTexts';
import { loadGrammar, syntaxFile } from '#test/support/textmate';

const ALL = { file: JOB_FILE, line: 1, column: 1, endLine: 1000, endColumn: 1 };

function offers(marked, options) {
  const { model, at } = withCursor(marked, options);
  return adapter.getCompletions(model, at).entries.map(({ label }) => label);
}

/** The text once the first offer is taken. */
function accepted(marked, options) {
  const { model, at, text } = withCursor(marked, options);
  const {
    entries: [first],
    span,
  } = adapter.getCompletions(model, at);
  return first ? applied(text, { edits: [{ span, text: first.text ?? first.label }] }) : text;
}

function hover(marked, options) {
  const { model, at } = withCursor(marked, options);
  return adapter.getHover(model, at)?.markdown.replaceAll('\\', '').replaceAll('&emsp;', ' ');
}

describe('completion', () => {
  it.each([
    ['[a] / iod¦', '[a] / iodepth='],
    ['[a] / b¦=4k', '[a] / bs=4k'],
    ['[a] / stone¦', '[a] / stonewall'],
    ['[a] / rw=randw¦', '[a] / rw=randwrite'],
    ['[a] / rw=r¦ead ; x', '[a] / rw=randread ; x'],
    ['[a] / ioengine=uring¦', '[a] / ioengine=io_uring'],
    ['[a] / [b] / wait_for=¦', '[a] / [b] / wait_for=a'],
    ['[gl¦', '[global]'],
    ['# benchlens-sweep QD=1 / [a] / iodepth=$¦', '# benchlens-sweep QD=1 / [a] / iodepth=${QD}'],
    ['# benchlens-sweep ¦ / [a] / iodepth=${QD}', '# benchlens-sweep QD= / [a] / iodepth=${QD}'],
    ['; benchlens-sw¦ / [a]', '; benchlens-sweep  / [a]'],
    ['[a] / # benchlens-ignore depth¦', '[a] / # benchlens-ignore depth-ignored'],
  ])('%s', (marked, wanted) => expect(accepted(marked)).toBe(expanded(wanted)));

  it('offers the options of the job’s engine and release that it does not have yet', () => {
    const labels = offers('[global] / ioengine=io_uring / [a] / buffered=0 / ¦', {
      settings: { fioVersion: '3.33' },
    });
    expect(labels).toEqual(expect.arrayContaining(['fixedbufs', 'ioengine', 'include']));
    expect(
      labels.filter((label) =>
        ['direct', 'userspace_reap', 'thinkcycles', 'rwmixcycle'].includes(label),
      ),
    ).toEqual([]);
  });

  it('never puts an existing file first', () => {
    const files = { 'precious.db': '', 'scratch.dat': '' };
    expect(offers('[a] / filename=¦', { files })[0]).toBe('scratch2.dat');
    expect(offers('[a] / filename=pre¦', { files })).toEqual(['pre', 'precious.db']);
  });

  it('leaves each finished line as it is, where Enter takes the first offer', () => {
    const more =
      'iodepth=1 / numjobs=1 / rw=rw / rw=readwrite / rw=trim / ioengine=aio / ioengine=spdk / ioengine=pvsync / verify=crc32 / exitall / thread / write_bw_log / wait_for_previous / bs=${B} / numjobs=$ncpus / filename=jobs / directory=. / [g] / # benchlens-sweep B=4k / # benchlens-prepare / # bench';
    for (const text of [...SOUND_JOB_FILES, expanded(`[a] / ${more}`)]) {
      const lines = text.split('\n');
      for (const [index, line] of lines.entries()) {
        const typed = lines.slice(0, index + 1).join('\n');
        if (line !== '') expect(accepted(`${typed}¦`)).toBe(typed);
      }
    }
  });

  it('makes a sound job from first offers alone', () => {
    let text = '[a]';
    for (let count = 0; count < 9; count++) {
      text = accepted(`${text}\n¦`);
      if (text.endsWith('=')) text = accepted(`${text}¦`);
    }
    expect(problems(text)).toEqual([]);
    expect(planned(text).runs[0].parameters.jobs[0]).toMatchObject({
      rw: 'randread',
      iodepth: 16,
      time_based: true,
      filename: ['scratch.dat'],
    });
  });

  it('offers whole files in an empty one, and each is sound', () => {
    const templates = Object.values(syntaxFile('fio.snippets.json')).filter(
      (one) => one.isFileTemplate,
    );
    expect(offers('¦')).toEqual(templates.map(({ label }) => label));
    for (const { body } of templates)
      expect(problems(withoutPlaceholders(body.join('\n')))).toEqual([]);
  });
});

describe('hover', () => {
  it.each([
    ['[a] / b¦locksize=8k', '**bs** = 8 KiB (8,192 bytes)'],
    ['[a] / bs=4k,¦1m', '4 KiB for reads, 1 MiB for writes'],
    ['[a] / runtime=9¦0', '= 1 min 30 s'],
    ['[a] / rw=¦randrw', 'randrw: random reads and writes'],
    ['[global] / bs=4k / [a] / b¦s=8k', 'It replaces 4 KiB (4,096 bytes) ([global], line 2).'],
    ['[global] / b¦s=4k / [a] / bs=8k', 'It is replaced in [a], line 4.'],
    [
      '[a] / ioengine=io_uring / register¦files',
      'Available only with io_uring and io_uring_cmd. Since fio 3.16.',
    ],
    ['# benchlens-sweep N=1,2 / [a] / numjobs=${¦N}', '**N** is swept over 1 and 2.'],
    ['# benchlens-require io¦ps>=5k / [a]', 'at least **5,000 IOPS**'],
  ])('%s', (marked, wanted) => expect(hover(marked)).toContain(wanted));

  it('on a job gives its effective options with their origin', () => {
    const text = hover('[global] / size=1g / include more / [¦a] / numjobs=2 / [b]', {
      files: { more: 'buffered=0' },
    });
    expect(text).toContain(
      '**[a]** runs together with [b]. It has 2 outstanding I/Os, 2 GiB of data.',
    );
    expect(text).toContain('It uses the files a.0.0 and a.1.0.');
    expect(text).toContain(
      '| numjobs | 2 | line 5 |\n| size | 1 GiB (1,073,741,824 bytes) | [global], line 2 |\n| buffered | off | [global], more, line 1 |\n| rw | read | default |',
    );
  });

  it('shows no secret, and a user’s text as text', () => {
    const variables = { TOKEN: 'abc' };
    const text =
      '[¦a] / ioengine=http / http_pass=1234 / http_user=${TOKEN} / description=[x](command:y)';
    const { model, at } = withCursor(text, { variables });
    expect(adapter.getHover(model, at).markdown).not.toMatch(/1234|abc|\]\(command/);
  });
});

it.each([
  ['[a] / iodepth=32 / numjobs=4 / size=1g', '4 outstanding I/Os, 4 GiB of data'],
  ['[a] / ioengine=libaio / iodepth=32', '1 outstanding I/O'],
  [
    '[a] / ioengine=io_uring / iodepth=32 / numjobs=4 / filename=x / size=1g',
    '128 outstanding I/Os, 1 GiB of data, 4 GiB of I/O',
  ],
  [
    '[a] / numjobs=4 / filename=x / size=1g / offset_increment=1g',
    '4 outstanding I/Os, 4 GiB of data',
  ],
  ['# benchlens-sweep N=1,8 / [a] / numjobs=${N}', '1 to 8 outstanding I/Os'],
  ['[a] / numjobs=${N} / size=1g', undefined],
])('the hint of %s', (text, wanted) => {
  expect(adapter.getHints(analysed(text).model, ALL)[0]?.text).toBe(wanted && `→ ${wanted}`);
});

it('the outline and the folds follow the sections', () => {
  const { model } = analysed('# a / # b / [global] / bs=8k /  / [a] / rw=write / # last');
  expect(
    adapter
      .getOutline(model, JOB_FILE)
      .map(({ label, detail, span }) => [label, detail, span.endLine]),
  ).toEqual([
    ['global', '', 4],
    ['a', 'rw=write bs=8k', 7],
  ]);
  expect(adapter.getFolds(model, JOB_FILE).map(({ line, endLine }) => [line, endLine])).toEqual([
    [3, 4],
    [6, 7],
    [1, 2],
  ]);
});

it.each([
  ['[a] / include mo¦re', 'more:1'],
  ['[x] / [a] / [b] / wait_for=¦a', 'jobs.fio:2'],
  ['[x] / # benchlens-sweep N=1 / [a] / loops=${¦N}', 'jobs.fio:2'],
])('the definition at %s', (marked, wanted) => {
  const { model, at } = withCursor(marked, { files: { more: '' } });
  expect(
    adapter
      .findDefinitions(model, at)
      .map(({ file, line }) => `${file.split(/[\\/]/).at(-1)}:${line}`),
  ).toEqual([wanted]);
});

it('each refactoring leaves a sound file', () => {
  const text = expanded('[a] / size=1g / direct=1 / runtime=10 / time_based / bs=4k');
  const fixes = [1, 6].flatMap((line) =>
    adapter.getRewrites(analysed(text).model, { ...ALL, line }),
  );
  expect(fixes).toHaveLength(5);
  for (const fix of fixes) expect(findings(applied(text, fix))).toEqual([]);
});

const grammar = await loadGrammar('fio');

it.each([
  ['[global] ; x', ['keyword.other [global]', 'comment.line ; x']],
  ['[Global]', ['entity.name [Global]']],
  [
    'rw=randread:8',
    ['support.type rw', 'keyword.operator =', 'constant.language randread', 'constant.numeric 8'],
  ],
  [
    'filename=${D}/read#1',
    [
      'support.type filename',
      'keyword.operator =',
      'variable.other ${D}',
      'string.unquoted /read',
      'comment.line #1',
    ],
  ],
  ['time_based', ['support.type time_based']],
  ['bsx=4', []],
  ['include a b', ['keyword.control include', 'string.unquoted a b']],
])('the grammar colours %s', (line, wanted) => {
  const coloured = grammar
    .tokenizeLine(line, null)
    .tokens.flatMap(({ startIndex, endIndex, scopes }) => {
      const role = scopes.at(-1).split('.').slice(0, 2).join('.');
      return role.startsWith('source') ? [] : `${role} ${line.slice(startIndex, endIndex).trim()}`;
    });
  expect(coloured).toEqual(wanted);
});
