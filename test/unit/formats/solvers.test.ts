import { describe, expect, it } from 'vitest';
import { benchmarkView } from '#report/benchmark';
import { secondsBetween } from '#formats/dates';
import { read, recordOf, upTo } from '#test/support/importing';
import {
  abaqusCom,
  abaqusDat,
  abaqusLog,
  abaqusMsg,
  ansys,
  nastranF04,
  nastranLog,
} from '#test/support/formatTexts';

const GIB = 1024 ** 3;

const pointOf = async (files) => (await recordOf(files)).points[0];
const durationsOf = ({ benchmark }) =>
  benchmark.durations.map(({ code, seconds }) => [code, seconds]);
const error = (text) => ` *** ERROR ***          CP =       2.000   TIME= 10:00:06\n ${text}\n`;

describe('An Abaqus job', () => {
  it('is one record of all its files, and shows the wall-clock time of the analysis', async () => {
    const record = await recordOf({
      'bracket.com': abaqusCom,
      'bracket.dat': abaqusDat(),
      'bracket.log': abaqusLog(),
      'bracket.msg': abaqusMsg,
    });
    expect(record).toMatchObject({ engine: 'abaqus', engineVersion: '2023', status: 'completed' });
    const [point] = record.points;
    expect(point.metrics).toEqual({ elapsedSec: 1504, cpuSec: 2400 });
    expect(point.benchmark).toMatchObject({
      model: 'bracket',
      cores: 8,
      memoryLimit: '16 GiB',
      fitsInMemory: false,
    });
    expect(durationsOf(point)).toEqual([
      ['analysis', 1504],
      ['log', 1520],
      ['input', 9],
    ]);
    expect(benchmarkView(record).headline).toBe(
      'Abaqus bracket · 1,504 s (the wall-clock time of the analysis) · CPU 2,400 s',
    );
  });

  it('of Abaqus/Explicit has its end and its times in the .sta, dated in any locale', async () => {
    const sta = [
      'Abaqus/Explicit 2023    DATE 07-févr.-2024  TIME 08:00:00',
      '  EXPLICIT EXECUTABLE TIME SUMMARY',
      '  USER TIME (SEC)      =   100.50',
      '  SYSTEM TIME (SEC)    =   2.2500',
      '  WALLCLOCK TIME (SEC) =          120',
      '  THE ANALYSIS HAS COMPLETED SUCCESSFULLY\n',
    ];
    expect(await recordOf({ 'crash.sta': sta.join('\n') })).toMatchObject({
      status: 'completed',
      startedAt: new Date(2024, 1, 7, 8).toISOString(),
      points: [{ metrics: { elapsedSec: 120, cpuSec: 102.75 } }],
    });
  });

  it('is read from any one file, and kept apart from other jobs', async () => {
    const { records } = await read({ 'a.msg': abaqusMsg, 'b.log': abaqusLog() });
    expect(
      records.map(({ points: [point] }) => [point.metrics.elapsedSec, point.benchmark.cores]),
    ).toEqual([
      [1504, 8],
      [1520, undefined],
    ]);
  });

  it('is warned of where it fitted in memory, and where that is not known', async () => {
    const inMemory = [
      { code: 'in-memory', message: expect.stringMatching(/nothing about storage/) },
    ];
    expect((await pointOf(abaqusDat({ needs: 500 }))).verdicts).toMatchObject(inMemory);
    const files = { 'a.dat': abaqusDat({ needs: 8000 }), 'a.com': abaqusCom };
    expect((await pointOf(files)).verdicts).toMatchObject(inMemory);
    expect(benchmarkView(await recordOf(abaqusDat())).notes).toEqual([
      expect.stringMatching(/do not show whether/),
    ]);
  });

  it.each([
    ['after the input processing', upTo(abaqusDat(), 'NOTE:')],
    ['inside its wall clock time', upTo(abaqusDat(), ' 15')],
    ["after a part's time", upTo(abaqusMsg, '77\n')],
    ['in its log', upTo(abaqusLog(), '00:15:10\n')],
  ])('has no time if it is cut %s', async (_, text) => {
    const { status, points } = await recordOf(text);
    expect([status, points[0].metrics]).toEqual(['interrupted', {}]);
  });
});

describe('An ANSYS job', () => {
  it('has its times, cores, memory and I/O, and no I/O rate', async () => {
    const record = await recordOf(ansys());
    expect(record).toMatchObject({ engineVersion: '2022 R2', environment: { memory: 24 * GIB } });
    const [point] = record.points;
    expect(point.metrics).toEqual({ elapsedSec: 523, cpuSec: 900.5, bytes: 40 * GIB });
    expect(point.benchmark).toMatchObject({ cores: 4, fitsInMemory: false });
    expect((await pointOf(ansys({ mode: 'in-core' }))).verdicts[0].message).toMatch(/in core/);
  });

  it("has finished if it stopped at a benchmark model's number of iterations", async () => {
    const stop =
      "The number of iterations exceeds 1.  The run is terminated at the\n user's request.";
    expect((await recordOf(ansys({ messages: error(stop), errors: 1 }))).status).toBe('completed');
  });
});

describe('A Nastran job', () => {
  it('has three durations and two amounts of I/O, and says which is shown', async () => {
    const record = await recordOf({ 'wing.f04': nastranF04, 'wing.log': nastranLog });
    const [point] = record.points;
    expect(point.metrics).toEqual({
      elapsedSec: 7530,
      cpuSec: 3000.5,
      bytes: 400 * GIB,
      diskBytes: 100 * GIB,
    });
    expect(durationsOf(point)).toEqual([
      ['timeline', 7530],
      ['real', 7538.25],
      ['log', 7542],
    ]);
    expect(point.benchmark).toMatchObject({ model: 'wing', cores: 4, memoryLimit: '8 GiB' });
    expect(point.benchmark.volumes[1].bytes).toBe(200 * GIB);
    expect(benchmarkView(record).headline).toMatch(/7,530 s.*\.f04's last row/);
  });

  it("has the real time from its log alone, and never the machine's cores for its own", async () => {
    const point = await pointOf(nastranLog.replace('smp=4', ''));
    expect(point.metrics).toEqual({ elapsedSec: 7538.25, cpuSec: 3100.75 });
    expect([point.benchmark.cores, point.benchmark.memoryLimit]).toEqual([undefined, '8 GiB']);
    const unix = await pointOf(nastranLog.replace(/^Real:.*/m, 'real\t2m5.5s'));
    expect(unix.metrics.elapsedSec).toBe(125.5);
  });

  it('keeps the numbered files of an earlier run apart', async () => {
    const files = { 'wing.f04': nastranF04, 'wing.f04.1': nastranF04, 'wing.log.1': nastranLog };
    const { records } = await read(files);
    expect(records.map(({ points }) => points[0].benchmark.durations.length)).toEqual([1, 3]);
  });
});

describe('A job that went wrong', () => {
  it.each([
    [
      abaqusMsg.replace('THE ANALYSIS HAS BEEN COMPLETED', '***ERROR: TOO MANY\n ATTEMPTS'),
      /says: TOO MANY ATTEMPTS/,
    ],
    [
      abaqusLog().replace('Abaqus JOB bracket COMPLETED', 'Abaqus/Analysis exited with errors'),
      /with errors/,
    ],
    [
      abaqusDat().replace('THE ANALYSIS HAS BEEN COMPLETED', 'ANALYSIS DATACHECK COMPLETE'),
      /only a data check/,
    ],
    [ansys({ messages: error('The disk is full.'), errors: 1 }), /says: The disk is full\.$/],
    [
      ansys({ messages: error('No license on secret-host.') }),
      /^ANSYS could not get its licence\.$/,
    ],
    [ansys({ errors: 2 }), /reported errors/],
    [nastranLog.replace('EXIT(0)', 'EXIT(8)'), /status 8/],
    [
      { 'wing.log': nastranLog, 'wing.f06': ' *** USER FATAL MESSAGE 9050 (SEKRRS)\n' },
      /FATAL MESSAGE 9050/,
    ],
  ])('has failed, though it may have a closing time (%#)', async (files, message) => {
    const { status, problems, points } = await recordOf(files);
    expect([status, points[0].complete]).toEqual(['failed', false]);
    expect(problems[0].message).toMatch(message);
  });

  it.each([upTo(ansys(), ' 52'), upTo(nastranF04, '8192  MB'), upTo(nastranLog, ' 7538.2')])(
    'is interrupted without its end (%#)',
    async (text) => {
      const { status, points } = await recordOf(text);
      expect([status, points[0].metrics.elapsedSec]).toEqual(['interrupted', undefined]);
    },
  );
});

describe("The span of a log's time stamps", () => {
  it.each([
    ['2024-02-05 11:59:50 AM', '2024-02-05 12:00:10 PM', 20],
    ['2/28/2024 11:59:50 PM', '3/1/2024 12:00:10 AM', 86_420],
    ['01.02.2024 23:00:00', '02.02.2024 01:00:00', 7200],
    ['2024/2/5 上午 11:00:00', '2024/2/5 下午 01:00:00', 7200],
    ['Sun 31 Dec 2023 11:00:00 PM CET', 'Mon 01 Jan 2024 01:00:00 AM CET', 7200],
    ['Sun Mar 31 01:00:00 CET 2024', 'Sun Mar 31 04:00:00 CEST 2024', undefined],
    ['Mo 30 Okt 2023 23:00:00', 'Di 31 Okt 2023 01:00:00', 7200],
    ['mar. 31 déc. 2024 23:00:00', 'mer. 01 janv. 2025 01:00:00', 7200],
  ])('from %s to %s is %s s', (start, end, seconds) => {
    expect(secondsBetween(start, end)).toBe(seconds);
  });
});
