import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { totalIops } from '#common/observedLoad';
import { parseIostat } from '#formats/iostat';
import { ROOT } from '#test/support/needs';

const FOLDER = join(ROOT, 'test/data/recordings/iostat');
const recording = (name) => readFileSync(join(FOLDER, `${name}.txt`), 'utf8');
const NAMES = readdirSync(FOLDER).map((file) => file.replace('.txt', ''));
const loadOf = (text, name = 'loop0') => parseIostat(text).find(({ device }) => device === name);

/** Rounded to what fio was asked for. */
const outline = ({ requests }) =>
  requests.map(({ kind, iops, bytesPerSec }) => [
    kind,
    Math.round(iops / 10) * 10,
    Number((bytesPerSec / iops / 1024).toFixed(1)),
  ]);
const LOAD = [
  ['reads', 700, 8],
  ['writes', 300, 64],
];

describe("iostat's output", () => {
  it.each(NAMES.filter((name) => !/plain|xs/.test(name)))('gives the load from %s', (name) => {
    const load = loadOf(recording(name));
    expect(outline(load)).toEqual(LOAD);
    expect(load.requests[0].queueDepth + load.requests[1].queueDepth).toBeCloseTo(0.08, 1);
    expect(totalIops(loadOf(recording(name), 'loop1'))).toBeCloseTo(100, -1);
  });

  it.each(NAMES.filter((name) => /xs/.test(name)))('invents no read share for %s', (name) => {
    expect(outline(loadOf(recording(name)))).toEqual([['both', 1000, 24.8]]);
  });

  it.each([
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['a prompt', (text) => `root@db1:~# iostat -x 2 3\n${text}root@db1:~# `],
    ['a mail', (text) => `Here it is:\n\n${text.replace(/^/gm, '> ')}\nThanks`],
    ['no-break spaces', (text) => `\ufeff${text.replaceAll(' ', '\u00a0')}`],
    ['colours', (text) => text.replace(/ +\d+\.\d+/g, '\x1b[34;1m$&\x1b[0m')],
    ['no banner', (text) => text.slice(text.indexOf('avg-cpu'))],
    ['a cut in the last row', (text) => text.slice(0, text.lastIndexOf('loop0') + 3)],
    ['two calls', (text) => text + text],
  ])('reads the same with %s', (_, change) => {
    for (const name of ['12.6.1-x', '12.6.1-xh', '10.1.5-xh']) {
      expect(outline(loadOf(change(recording(name))))).toEqual(LOAD);
    }
  });

  it('reads rows that went through grep, under one header', () => {
    const lines = recording('12.6.1-x').split('\n');
    const rows = lines.filter((line) => line.startsWith('loop0'));
    const load = loadOf([lines.find((line) => line.startsWith('Device')), ...rows].join('\n'));
    expect([outline(load), load.rates.length]).toEqual([LOAD, 2]);
  });

  it('keeps the first report where the call shows -y, and warns where it is the only one', () => {
    const text = recording('12.6.1-xdyz');
    expect(loadOf(text).rates).toHaveLength(2);
    expect(loadOf(`$ iostat -xdyz 2 3\n${text}`)).toMatchObject({
      rates: { length: 3 },
      notes: [],
    });
    const [sinceBoot] = recording('12.6.1-x').split(/\n\n\n/);
    expect(totalIops(loadOf(sinceBoot))).toBeLessThan(2);
    expect(loadOf(sinceBoot).notes.join()).toMatch(/since boot, and there is no later one/);
  });

  it('counts a report without the device as idle, as -z means it', () => {
    const text = `$ iostat -xdyz 2 3\n${recording('12.6.1-xdyz').replace(/^loop0.*\n/m, '')}`;
    expect(loadOf(text).rates).toEqual([0, 1000, 1000]);
  });

  it('lists the busiest device first', () => {
    const devices = parseIostat(recording('12.6.1-x').replaceAll('loop0', 'sdz'));
    expect(devices.map(({ device }) => device)).toEqual(['sdz', 'loop1', 'loop2']);
  });

  it.each([
    [' \n', /is empty/],
    [recording('12.6.1-plain'), /Without -x/],
    [recording('12.6.1-x').replace(/^(.{80})/gm, '$1\n'), /wide enough/],
    [recording('12.6.1-x').replace(/^Device.*/gm, ''), /column titles/],
    ['{"sysstat": {"hosts": []}}', /JSON/],
  ])('says why a text cannot be used (%#)', (text, reason) => {
    expect(() => parseIostat(text)).toThrow(reason);
  });
});
