import { expect, it } from 'vitest';
import { planText } from '#report/text/plan';
import { FILE_RD, FSD, FWD, lines, planned, raw, RD, WD } from '#test/support/vdbenchLanguage';

const HOSTS = lines('hd=one,system=lab1', 'hd=two,system=lab2').trimEnd();

it('shows the lun of each host under Storage and under Writes', () => {
  const sd = 'sd=s,host=one,lun=/dev/sdc,host=two,lun=/dev/sdd,openflags=o_direct';
  const text = planText(planned(lines(HOSTS, sd, `${WD},rdpct=0`, RD)));
  expect(text).toContain('sd=s: /dev/sdc on host one, all of it, o_direct');
  expect(text).toContain('sd=s: /dev/sdd on host two, all of it, o_direct');
  expect(text).toContain('/dev/sdc on host one (s): written by the workloads');
  expect(text).toContain('/dev/sdd on host two (s): written by the workloads');
});

it('names all hosts that share a tree', () => {
  const text = planText(planned(lines(HOSTS, `${FSD},shared=yes`, FWD, FILE_RD)));
  expect(text).toContain('fsd=f: tree on hosts one and two, a tree of');
});

it('names no host where the profile has none', () => {
  expect(planText(planned(raw()))).toContain('sd=s: a.dat, 1 GiB, o_direct');
});
