import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { findSecretsInFiles, hideInFile, hideInRecord } from '#results/store/secrets';
import { Store } from '#results/store';
import { Secrets } from '#common/secrets';
import { bench } from '#test/support/cli';
import { driveRecord } from '#test/support/drive';
import { ROOT } from '#test/support/needs';
import { filesHolding } from '#test/support/secrets';

const TEXT = `sd=s,lun=a,size=1g,openflags=o_direct
wd=w,sd=s,xfersize=4k
rd=one,wd=w,iorate=max,elapsed=6,startcmd="login --api-key Literal7key"
`;

describe('An output file', () => {
  const secrets = findSecretsInFiles(
    [Buffer.from('auth_token: X-Auth-Token:AUTH_tk77\n')],
    new Secrets(['Größe-77', '12']),
  );

  it('keeps every other byte, whatever its encoding', () => {
    const [before, after] = [Buffer.from([0xff, 0xa0, 0x20]), Buffer.from(' à 12\r\n')];
    const bytes = Buffer.concat([before, Buffer.from('Größe-77 AUTH_tk77'), after]);
    expect(hideInFile(bytes, secrets)).toEqual(
      Buffer.concat([before, Buffer.from('[left out] [left out]'), after]),
    );
  });

  it('keeps its length where it is binary', () => {
    const hidden = hideInFile(Buffer.from('\0cmd 12 pw=x AUTH_tk77\0'), secrets);
    expect(hidden.toString()).toBe('\0cmd 12 pw=x *********\0');
  });
});

describe('A record that holds secrets in clear', () => {
  it('opens whole without them, matches its profile, and is not rewritten', async () => {
    const here = bench({ 'p.vdb': TEXT.replace('login', 'login $password') });
    const record = driveRecord(TEXT, {
      variables: { password: 'Given7word', p: 'Placed7word', size: '4g' },
      problems: [{ code: 'engine-failed', message: 'It said Cloud7word and Placed7word.' }],
    });
    record.points[0].parameters.rd.startcmd = ['login Given7word --api-key Literal7key'];
    const text = `${TEXT}* Given7word\ncloud=(u,me,Cloud7word)\ncloud=(u,me,$p)`;
    const store = new Store(here.folder);
    store.create(record, { sources: [{ path: 'p.vdb', text }], label: 'token=Label7word' });
    const stored = readFileSync(join(store.folderOf(record.id), 'result.json'));

    const [read] = (await here.json('results')).answer;
    const plan = (await here.json('plan', 'p.vdb', '--var', 'password=New7word')).answer;
    expect(JSON.stringify(read)).not.toMatch(/7word|7key/);
    expect(read.variables).toEqual({ password: '[left out]', p: '[left out]', size: '4g' });
    expect(read.points[0].intervals).toEqual(record.points[0].intervals);
    expect(read.points[0].fingerprint).toBe(plan.runs[0].fingerprint);

    await here.start(['report', '--out', 'plain.html']);
    await here.start(['report', '--mask-hosts', '--out', 'masked.html']);
    for (const name of ['plain.html', 'plain.csv', 'masked.html', 'masked.csv'])
      expect(readFileSync(here.path(name), 'utf8').match(/.{0,40}7(word|key)/g), name).toBeNull();
    expect(readFileSync(join(store.folderOf(record.id), 'result.json'))).toEqual(stored);
  });
});

it("An import keeps no variable's secret value, wherever Vdbench has put it", async () => {
  const recorded = (name) =>
    readFileSync(join(ROOT, 'test/data/recordings/folders/extras', name), 'utf8');
  const scanned = "12:00:00.000 input argument scanned: 'access_token=Given7word'\n";
  const here = bench({
    'out/logfile.html': recorded('logfile.html').replace(/^(?=.*input argument)/m, scanned),
    'out/parmfile.html': recorded('parmfile.html').replace(
      /^rd=.*/m,
      '$&\nstartcmd="go $access_token"',
    ),
  });
  const [record] = (await here.json('import', 'out')).answer;
  expect(record.variables).toMatchObject({ access_token: '[left out]' });
  expect(filesHolding(here.path('.benchlens'), /go \[left out\]/)).not.toEqual([]);
  expect(filesHolding(here.path('.benchlens'), /7word/)).toEqual([]);
});

it('A fingerprint that was made from a secret is made again, also as the base of the next', () => {
  const text =
    'sd=s,lun=a,size=1g\nwd=w,sd=s\nrd=r,wd=w,iorate=(100,50%),elapsed=6,startcmd="go §"';
  const [one, other] = ['Given7word', 'Other7word'].map((token) => {
    const record = driveRecord(text.replace('§', token));
    return hideInRecord(record, Secrets.find([], { token })).points;
  });
  const digests = (points) =>
    points.map(({ fingerprint, parameters }) => [fingerprint, parameters.base]);
  expect(one[1].parameters.base).toBe(one[0].fingerprint);
  expect(digests(one)).toEqual(digests(other));
});

it('Only a new .benchlens folder gets a .gitignore', () => {
  const here = bench();
  const create = () =>
    new Store(here.folder).create(driveRecord(TEXT), { sources: [], label: undefined });
  create();
  expect(readFileSync(here.path('.benchlens/.gitignore'), 'utf8')).toMatch(/^\*$/m);
  rmSync(here.path('.benchlens/.gitignore'));
  create();
  expect(existsSync(here.path('.benchlens/.gitignore'))).toBe(false);
});
