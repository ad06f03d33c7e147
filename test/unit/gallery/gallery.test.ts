// Every template, checked and planned: as it is, at its limits, and in any place that is accepted.
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { detectByName } from '#common/languages';
import { listVisibleFindings, loadLanguage } from '#server';
import { parseSize, validatePlace, validateAnswers, fillTemplate } from '#gallery/templates';
import { readSummaryComment, TEMPLATES } from '#gallery/templates';
import { listPathUses } from '#run/preflight/uses';
import { createJob } from '#run/job';
import { suffixedSize } from '#common/words';
import { ROOT } from '#test/support/needs';

const adapters = {
  vdbench: await loadLanguage('vdbench'),
  molpro: await loadLanguage('molpro'),
  fio: await loadLanguage('fio'),
};
const named = (wanted) => TEMPLATES.find(({ name }) => name === wanted);
const sampleOf = ({ file }) => readFileSync(join(ROOT, 'samples', file), 'utf8');

/** On a machine where nothing exists yet. */
function made(template, answers = {}) {
  const text = fillTemplate(template, sampleOf(template), answers);
  const source = { path: `/bench/${template.file}`, text, encoding: 'utf-8' };
  const files = { read: () => ({ cause: 'missing' }), exists: () => false, list: () => [] };
  const adapter = adapters[detectByName(template.file) ?? 'molpro'];
  const analysis = adapter.createAnalyser()(source, { files });
  const doubts = listVisibleFindings(analysis, source.path, []).filter(({ severity }) =>
    /error|warning/.test(severity),
  );
  expect(
    doubts.map(({ message }) => message),
    text,
  ).toEqual([]);
  const { plan } = adapter.buildPlan(analysis);
  const uses = listPathUses(createJob(plan, {}));
  return { text, plan, uses, bytes: uses.reduce((sum, { size }) => sum + size, 0) };
}

describe('The gallery', () => {
  it('has every sample', () => {
    const samples = readdirSync(join(ROOT, 'samples')).filter((name) =>
      /\.(vdb|inp|fio)$/.test(name),
    );
    expect(TEMPLATES.map(({ file }) => file).toSorted()).toEqual(samples.toSorted());
    const page = readFileSync(join(ROOT, 'docs', 'gallery.md'), 'utf8');
    expect(TEMPLATES.filter(({ name }) => !page.includes(`\`${name}\``))).toEqual([]);
  });

  it.each(TEMPLATES)('has $name free of warnings, at any size that it takes', (template) => {
    const { text, plan, uses, bytes } = made(template);
    expect(text).toBe(sampleOf(template));
    expect(readSummaryComment(text)).not.toBe('');
    expect(text).toMatch(/approximates[^]*not the official benchmark/);
    expect(plan.commands.filter(({ command }) => !/^ssh \w+\.example /.test(command))).toEqual([]);
    expect(uses.filter(({ path }) => path.includes('/'))).toEqual([]);
    expect(bytes).toBe(template.bytes);

    for (const asked of [template.leastBytes, 1.5 * 1024 ** 3, template.mostBytes]) {
      const moved = made(template, { place: '/mnt/my disk', size: suffixedSize(asked) });
      expect(moved.bytes).toBeLessThanOrEqual(asked);
      expect(moved.bytes).toBeGreaterThan(0.75 * asked);
      expect(moved.uses.filter(({ path }) => !path.startsWith('/mnt/my disk'))).toEqual([]);
    }
  });

  it('has the workloads that it names', () => {
    const patternsOf = (name) =>
      made(named(name)).plan.runs.map(({ workloads: [wd], parameters: { sds } }) =>
        [wd.xfersize / 1024, wd.seekpct, wd.rdpct, sds[0].threads].join(),
      );
    expect(patternsOf('ssd-suite')).toEqual([
      '4,100,100,32',
      '4,100,0,32',
      '4,100,50,32',
      '512,0,100,32',
      '512,0,0,32',
    ]);
    expect(patternsOf('winsat')).toEqual(['64,0,100,1', '64,0,0,1', '16,100,100,1']);
    expect(
      made(named('solver-scratch')).plan.runs.map(({ parameters }) => parameters.sds.length),
    ).toEqual([1, 6]);

    const steps = made(named('video-capture')).plan.runs.filter(({ kind }) => kind === 'measure');
    expect(steps).toHaveLength(10);
    const mix = steps[0].parameters.fwds[0].xfersize;
    const mean = mix.reduce(
      (sum, size, at) => (at % 2 ? sum : sum + (size * mix[at + 1]) / 100),
      0,
    );
    expect((10 * mean) / 1e6).toBeCloseTo(4.6, 1);

    const kinds = (name) =>
      made(named(name)).plan.rdDirectives.map(({ steady }) => steady?.figure ?? 'prepare');
    expect(kinds('steady-state')).toEqual(['prepare', 'prepare', 'prepare', 'iops']);
    expect(kinds('pts-latency')).toEqual(['prepare', 'prepare', 'mean']);
    expect(made(named('pts-iops')).plan.rdDirectives.at(-1).steady.tracked).toEqual([
      { rdpct: 0, xfersize: 4096 },
      { rdpct: 65, xfersize: 65_536 },
      { rdpct: 100, xfersize: 1024 ** 2 },
    ]);
  });

  it.each(TEMPLATES)('puts $name on a device, if it has one sd', (template) => {
    const place = '/dev/disk/by-id/no-such-drive';
    const hasOneSd = sampleOf(template).match(/^(sd|filename)=/gm)?.length === 1;
    expect(validatePlace(place, template) === undefined).toBe(hasOneSd);
    if (!hasOneSd) return;
    const usesOf = (size) => made(template, { place, size }).uses;
    expect(usesOf().map(({ path, size }) => [path, size])).toEqual([[place, undefined]]);
    expect(usesOf('1g')).toMatchObject([{ path: place, size: 1024 ** 3 }]);
  });

  it('keeps any place that it accepts as the text that it is', () => {
    const pieces = [
      ...' ,=-()\'"/\\.:;%*&|<>`~$!#[^{é盘0\t\n'.split(''),
      'size=1',
      'lun=x',
      '$&',
      'host',
      'eof',
      '(a,b)',
    ];
    const places = fc.oneof(
      fc
        .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 })
        .map((all) => all.join('')),
      fc.string({ unit: 'binary', minLength: 1, maxLength: 4 }),
    );
    const templates = fc.constantFrom(
      ...['database', 'small-files', 'io-test-200mb', 'fio-database'].map(named),
    );
    const staysText = (template, place) => {
      fc.pre(validatePlace(place, template) === undefined && !/^(\\\\|[a-z]:)/i.test(place));
      for (const { path } of made(template, { place, size: '1g' }).uses) {
        const folder = template.file.endsWith('.inp') ? path : posix.dirname(path);
        expect(posix.resolve('/bench', folder)).toBe(posix.resolve('/bench', place));
      }
    };
    fc.assert(fc.property(templates, places, staysText), {
      seed: 8,
      numRuns: 100,
    });
  });

  it('joins a Windows folder in its own way', () => {
    expect(made(named('oltp'), { place: 'D:\\My Data' }).uses[0].path).toBe(
      'D:\\My Data\\oltp.dat',
    );
  });

  it('reads a size however it is spelled', () => {
    const sizes = ['1.5g', '1536m', '1.5G', '1.5 GiB', ' 1.5GB '];
    expect(sizes.map(parseSize)).toEqual(sizes.map(() => 1.5 * 1024 ** 3));
  });

  it.each([
    [{ size: '1,5g' }, "'1,5g' is not a valid size"],
    [{ size: '4' }, "'4' is not a valid size"],
    [{ size: ' ' }, 'A size is required.'],
    [{ size: '1g,threads=9' }, 'is not a valid size'],
    [{ size: '1m' }, 'oltp needs a size from 16m to 1024t'],
    [{ place: '/dev/' }, 'whole name of the device'],
    [{ place: 'a\nstartcmd=x' }, 'U+000A'],
    [{ place: '/mnt/$disk' }, 'contain $.'],
    [{ place: '~/data' }, 'does not expand ~'],
  ])('refuses %j', (answers, reason) => {
    expect(validateAnswers(answers, named('oltp'))).toContain(reason);
  });
});
