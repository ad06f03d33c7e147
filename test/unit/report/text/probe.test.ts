import { expect, it } from 'vitest';
import { probeText } from '#report/text/probe';

it("shows a device's serial within the width of half a window", () => {
  const device = {
    path: '/dev/nvme10n1',
    size: 2 ** 40,
    model: 'EXAMPLE MZQL21T9HCJR-00A07',
    serial: 'S64GNE0R900123456789',
    uses: [],
  };
  const text = probeText('lab', { host: 'lab', os: 'Linux', programs: {}, devices: [device] });
  expect(text.slice(text.indexOf('Block devices')).split('\n')).toEqual([
    'Block devices:',
    '  /dev/nvme10n1: 1 TiB, no use seen',
    '    Model: EXAMPLE MZQL21T9HCJR-00A07',
    '    Serial: S64GNE0R900123456789',
  ]);
});
