import { describe, expect, it } from 'vitest';
import { csvOf } from '../../client/src/report/file/csv';
import { masked } from '../../client/src/report/file/mask';
import { viewOf } from '../../client/src/report/view';
import { driveRecord } from '../support/drive';

const ONE = 'sd=s,lun=a,size=1g,openflags=o_direct\nwd=w,sd=s\nrd=one,wd=w,iorate=max,elapsed=6\n';

function maskedText(text, fields = {}, others = []) {
  const sides = [{ name: 'A', records: [driveRecord(ONE, fields)] }];
  return masked({ sides, profiles: [{ record: '', name: 'p', text }] }, others).profiles[0].text;
}

function sheet(...sides) {
  const named = sides.map((record, at) => ({ name: 'AB'[at], records: [record] }));
  return csvOf(named, viewOf({ sides: named, profiles: [] }));
}

/** Of a sheet that has no comma inside a cell. */
function rowsOf(csv) {
  const [keys, ...rows] = csv
    .trim()
    .split('\r\n')
    .map((line) => line.split(','));
  return rows.map((cells) => Object.fromEntries(keys.map((key, at) => [key, cells[at]])));
}

describe('Masking', () => {
  it.each([
    ['on LAB1 and lab1.storage.example.com', 'on host-1 and host-1'],
    ['lun=/mnt/lab1_data/sdlab1.dat', 'lun=/mnt/host-1_data/sdhost-1.dat'],
    ['lab10 is another', 'lab10 is another'],
    ['* ask nas7.storage.example.com', '* ask host-2'],
    [
      'hd=default,shell=ssh\nhd=one,system=db.corp.net\nsd=a,host=(one,two)',
      'hd=default,shell=ssh\nhd=host-2,system=host-3\nsd=a,host=(host-2,host-4)',
    ],
    ['system=db.east.net system=db.west.net', 'system=host-2 system=host-3'],
    ['hd=localhost,jvms=2', 'hd=localhost,jvms=2'],
    [
      'anchor=\\\\filer\\share,lun=\\\\.\\PhysicalDrive1',
      'anchor=\\\\host-2\\share,lun=\\\\.\\PhysicalDrive1',
    ],
    ['* filer:/export on c:/data, by root@jump', '* host-2:/export on c:/data, by root@host-3'],
    ['at 10.0.0.1, 10.0.0.12 and fe80::1:2.', 'at host-2, host-3 and host-4.'],
    ['Vdbench 5.04.07 at 12:30:45', 'Vdbench 5.04.07 at 12:30:45'],
  ])('turns %j into %j', (text, expected) => {
    expect(maskedText(text)).toBe(expected);
  });

  it('knows the name by which ssh reaches a target, and keeps words that only hold a name', () => {
    expect(maskedText('gate is no gateway', {}, ['bench@gate'])).toBe('host-2 is no gateway');
  });

  it('leaves out passwords and tokens', () => {
    const records = [driveRecord(ONE, { variables: { token: 'SEKRET', size: '4g' } })];
    const profiles = [{ record: '', name: 'p', text: '# login password: hunter2' }];
    const text = JSON.stringify(masked({ sides: [{ name: 'A', records }], profiles }));
    expect(text).not.toMatch(/SEKRET|hunter2/);
    expect(text).toContain('"size":"4g"');
  });

  it('uses no mask that is the name of a host', () => {
    expect(maskedText('host-1', { target: 'host-1' })).toBe('machine-1');
  });

  it("leaves no name in a record, and leaves BenchLens's own words", () => {
    const plain = driveRecord(ONE, {
      target: 'fio',
      variables: { peer: '192.168.7.7' },
      problems: [{ code: 'ssh', message: 'ssh: connect to host bastion port 22: refused' }],
    });
    const points = [{ ...plain.points[0], hosts: { alpha: { iops: 1 }, beta: { iops: 2 } } }];
    const record = { ...plain, points, label: 'alpha on 2.1.0.4' };
    const { sides } = masked({ sides: [{ name: record.label, records: [record] }], profiles: [] });
    expect(JSON.stringify(sides)).not.toMatch(/lab1|example|bastion|alpha|beta|192\.168/);
    expect(sides[0].name).toBe('host-3 on 2.1.0.4');
    expect(sides[0].records[0]).toMatchObject({ engine: 'fio', target: 'host-1' });
    expect(sides[0].records[0].points[0].metrics).toEqual(plain.points[0].metrics);
  });
});

describe('The sheet', () => {
  it('has a row for each run, with every digit, and an empty cell for what was not measured', () => {
    const plain = driveRecord(ONE, { request: { repeat: 2 } });
    const bounds = { latencyP99Ms: { fromMs: 2, toMs: 4 } };
    const points = [plain.points[0], { ...plain.points[1], metrics: { iops: 7 }, bounds }];
    const [first, second] = rowsOf(sheet({ ...plain, points }));
    expect(first).toMatchObject({
      iops: String(points[0].metrics.iops),
      measuredBy: 'fio 3.33 on lab1',
    });
    expect(second).toMatchObject({
      repeat: '2',
      latencyMs: '',
      latencyP99Ms: '',
      'latencyP99Ms to': '4',
    });
  });

  it('keeps a negative change a number', () => {
    const request = { repeat: 3 };
    const [row] = rowsOf(
      sheet(driveRecord(ONE, { request }), driveRecord(ONE, { request, factor: () => 0.5 })),
    );
    expect(Number(row['iops changePct'])).toBeCloseTo(-50);
    expect(row).toMatchObject({ verdict: 'worse', 'runs a': '3' });
  });

  it.each([
    ['=1+1', "'=1+1"],
    ['+1', "'+1"],
    ['-1', "'-1"],
    ['@SUM(A1)', "'@SUM(A1)"],
    ['  =1', "'  =1"],
    ['＝1', "'＝1"],
    ['\tx', '"\'\tx"'],
    ['a;=1', '"a;\'=1"'],
    ['a,"b"', '"a,""b"""'],
    ['Größe-1', 'Größe-1'],
  ])('writes the label %j as %j', (label, cell) => {
    expect(sheet({ ...driveRecord(ONE), label })).toContain(`,${cell},1,`);
  });
});
