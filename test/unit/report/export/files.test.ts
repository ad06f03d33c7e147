import { describe, expect, it } from 'vitest';
import { renderCsv } from '#report/export/csv';
import { maskInput } from '#report/export/mask';
import { buildReport } from '#report/model';
import { driveRecord } from '#test/support/drive';

const ONE = 'sd=s,lun=a,size=1g,openflags=o_direct\nwd=w,sd=s\nrd=one,wd=w,iorate=max,elapsed=6\n';

function maskedText(text, fields = {}, others = []) {
  const sides = [{ name: 'A', records: [driveRecord(ONE, fields)] }];
  return maskInput({ sides, profiles: [{ record: '', name: 'p', text }] }, others).profiles[0].text;
}

function sheet(...sides) {
  const named = sides.map((record, at) => ({ name: 'AB'[at], records: [record] }));
  return renderCsv(named, buildReport({ sides: named, profiles: [] }));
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
    ['* nas-prod01.corp.example.com, or nas-prod01', '* host-2, or host-2'],
    ['* see data.acme.org, not data.bin, or ACME.DE.', '* see host-2, not data.bin, or host-3.'],
    ['filer.site.acme and https://wiki.lan/a.html', 'host-3 and https://host-2/a.html'],
    ['nas_192.0.2.88.log, firmware 10.0.0.7', 'nas_host-2.log, firmware host-3'],
    ['[2001:db8::7]:4420 and ::ffff:192.0.2.1: down', '[host-2]:4420 and host-3: down'],
    ['00:1B:44:11:3A:B7, 00-1b-44-11-3a-b8, 001b.4411.3ab9', 'mac-1, mac-2, mac-3'],
    ['iqn.2001-04.com.acme:disk1 nqn.2014-08.org.nvmexpress:uuid:1-2.', 'id-1 id-2.'],
    ['50:06:01:60:3e:a0:12:34 0x5000c500a1b2c3d4 eui.0025385b71b07e2f', 'id-1 id-2 id-3'],
    ['lun=/dev/mapper/3600508b1001c4d41a1b2c3d4e5f60718', 'lun=/dev/mapper/id-1'],
    ['lun=/dev/disk/by-id/nvme-ACME_X1_S4EWNX0R1,size=1g', 'lun=/dev/disk/by-id/serial-1,size=1g'],
    ['* S/N: WD-WCC4N123, serial number 99887766', '* S/N: serial-1, serial number serial-2'],
    ['Vdbench 5.04.07 at 12:30:45', 'Vdbench 5.04.07 at 12:30:45'],
  ])('turns %j into %j', (text, expected) => {
    expect(maskedText(text)).toBe(expected);
  });

  it('knows the name by which ssh reaches a target, and keeps words that only hold a name', () => {
    expect(maskedText('gate is no gateway', {}, ['bench@gate'])).toBe('host-2 is no gateway');
  });

  it.each([
    'p.vdb, data.bin, run.sh, notes.md, backup.tar.gz and out/localhost-0.stdout.html',
    'lun=/mnt/test/vdb.1_1.dir/vdb_f0001.file,anchor=my.test.tree',
    'Linux 5.14.0-70.13.1.el9_0.x86_64, fio 3.33, v2.1.0.4, firmware 2.1.0.4, 1.2.3.4.5',
    'java.lang.RuntimeException, e.g. at 0.5 ms or 1.5GB',
    'size=1099511627776000,offset=2251799813685248 in a serial run',
    'system=localhost at 127.0.0.1',
  ])('leaves %j as it is', (text) => {
    expect(maskedText(text)).toBe(text);
  });

  it('masks serial numbers, and leaves versions and digests', () => {
    const device = {
      name: 'a',
      serial: 'S4EWNX0R123456',
      firmware: '2.1.0.4',
      identity: '5000c500a1b2c3d4',
    };
    const environment = { machine: '1f00c500a1b2c3d4', devices: [device] };
    const label = 'S4EWNX0R123456 at 192.0.2.88';
    const records = [{ ...driveRecord(ONE), environment, label }];
    const [record] = maskInput({ sides: [{ name: label, records }], profiles: [] }).sides[0]
      .records;
    expect(record.label).toBe('serial-1 at host-2');
    expect(record.environment).toEqual({
      ...environment,
      devices: [{ ...device, serial: 'serial-1' }],
    });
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
    const record = { ...plain, points, label: 'alpha on firmware 2.1.0.4' };
    const { sides } = maskInput({
      sides: [{ name: record.label, records: [record] }],
      profiles: [],
    });
    expect(JSON.stringify(sides)).not.toMatch(/lab1|example|bastion|alpha|beta|192\.168/);
    expect(sides[0].name).toBe('host-3 on firmware 2.1.0.4');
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
    expect(row).toMatchObject({
      verdict: 'worse',
      'runs a': '3',
      'caveats a': '',
      'caveats b': '',
    });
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
