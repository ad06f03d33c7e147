import { expect, it } from 'vitest';
import { buildDeviceSummary, deviceSentence } from '#report/devices';
import { recorded } from '#test/support/records';

it('says when the device was sampled for only a part of the point', () => {
  const record = recorded(
    'sd=s,lun=a.dat,size=1g\nwd=w,sd=s\nrd=r,wd=w,iorate=max,elapsed=2',
    [100],
  );
  const devices = [
    { name: 'sda', iops: 100, mibPerSec: 1, requestKiB: 4, queueDepth: 1, utilPct: 50 },
  ];
  const points = [1.5, 1.9].map((seconds) => ({
    ...record.points[0],
    metrics: { iops: 100, elapsedSec: 2 },
    devices,
    machines: [{ seconds }],
  }));
  const note = " (sampled for only 1.5 s of the point's 2.0 s)";
  expect(points.map((point) => deviceSentence({ point, record }).split('busy')[1])).toEqual([
    note,
    '',
  ]);
  expect(buildDeviceSummary(points).rows.map((row) => row[1])).toEqual([`sda${note}`, 'sda']);
});
