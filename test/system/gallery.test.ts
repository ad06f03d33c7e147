import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { TEMPLATES } from '#gallery/templates';
import { suffixedSize } from '#common/words';
import { bench, measured } from '#test/support/cli';
import { describeIf, linux } from '#test/support/needs';

const AT_ONCE = 5;

/** The ends of each long sweep stand for all of it. */
const FEWER_POINTS = [
  ['(100,95,65,50,35,5,0)', '(100,65,0)'],
  ['(1m,128k,64k,32k,16k,8k,4k)', '(1m,64k,4k)'],
  ['(1-32,d)', '(1,32)'],
  ['(4k,16k,64k,256k,1m)', '1m'],
  ['(1,4,16,64)', '(1,64)'],
  ['(10,30,50,70,80,90,95)', '50'],
  ['(100-1000,100)', '(100,1000)'],
  ['(getattr,setattr,open,read)', '(getattr,read)'],
];

describe('benchlens new', () => {
  it('lists the templates, for people and as JSON', async () => {
    const place = bench();
    const [{ stdout }, { answer }] = await Promise.all([place.start(['new']), place.json('new')]);
    expect(stdout).toMatch(/^oltp +4g +OLTP: random 8k/m);
    expect(answer.map(({ name }) => name)).toEqual(TEMPLATES.map(({ name }) => name));
  });

  it('overwrites nothing, and writes nothing for a bad answer', async () => {
    const place = bench({ 'oltp.vdb': 'mine' });
    const cases = {
      'oltp.vdb already exists, and was not changed': ['oltp'],
      'Did you mean oltp?': ['otlp'],
      'is not a valid size': ['winsat', '--size=big'],
      'oltp.vdb is not a folder': ['winsat', '--place=oltp.vdb'],
      'its folder does not exist': ['winsat', '--out=nowhere/p.vdb'],
      'The name of a template is missing': ['--size=1g'],
    };
    const checks = Object.entries(cases).map(async ([reason, words]) => {
      const { answer, exitCode } = await place.json('new', ...words);
      expect([exitCode, answer.error]).toEqual([2, expect.stringContaining(reason)]);
    });
    await Promise.all(checks);
    expect(readdirSync(place.folder)).toEqual(['oltp.vdb']);
    expect(readFileSync(place.path('oltp.vdb'), 'utf8')).toBe('mine');
  });
});

describeIf(linux, 'The gallery', () => {
  it('has templates that all pass a smoke test on the built-in engine', async () => {
    const waiting = TEMPLATES.filter(
      ({ name }) => name !== 'multi-host' && !name.startsWith('fio-'),
    );
    const smoke = async ({ name, file, leastBytes }) => {
      const place = bench({ 'my data/keep': '' });
      const size = suffixedSize(leastBytes);
      const { text } = (await place.json('new', name, '--place=my data', `--size=${size}`)).answer;
      expect(readFileSync(place.path(file), 'utf8')).toBe(text);
      place.write(
        file,
        FEWER_POINTS.reduce((all, [long, short]) => all.replaceAll(long, short), text),
      );
      const { answer, stderr } = await place.json('run', file, '--smoke', '--engine=builtin');
      expect(answer.status, `${name}: ${stderr}`).toBe('completed');
      expect(measured(answer).length).toBeGreaterThan(0);
      expect(new Set(readdirSync(place.folder))).toEqual(new Set(['.benchlens', file, 'my data']));
    };
    const worker = async () => {
      while (waiting.length > 0) await smoke(waiting.shift());
    };
    await Promise.all(Array.from({ length: AT_ONCE }, worker));
  }, 300_000);
});
