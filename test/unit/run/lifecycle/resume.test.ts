import { describe, expect, it } from 'vitest';
import { findResumable } from '#run/lifecycle/resume';
import { recorded } from '#test/support/records';

const TEXT = `sd=s,lun=a.dat,size=4m
wd=w,sd=s
rd=sweep,wd=w,iorate=max,elapsed=9,forthreads=(1,2,3)
rd=other,wd=w,iorate=9,elapsed=9`;

const cancelled = recorded(TEXT, [1, 2], { isCutShort: true });
const whole = (fields) => recorded(TEXT, [1, 2, 3, 4], fields);

describe('The run that Resume offers', () => {
  it.each([
    ['a smoke test', whole({ request: { smoke: true } })],
    ['half a smoke test', recorded(TEXT, [1, 2], { request: { smoke: true }, isCutShort: true })],
    ['a run of one rd', recorded(TEXT, [1], { request: { rds: ['other'] } })],
    ['a run on another target', whole({ target: 'lab' })],
    ['a run that was cancelled at once', recorded(TEXT, [1], { isCutShort: true })],
  ])('stays after %s', (_, later) => {
    expect(findResumable([later, cancelled])).toBe(cancelled);
  });

  it('is gone once its points have been measured', () => {
    expect(findResumable([whole(), cancelled])).toBeUndefined();
    expect(findResumable([whole({ resumes: cancelled.id }), cancelled])).toBeUndefined();
  });

  it('is the last part of a resumed run', () => {
    const part = recorded(TEXT, [1], { isCutShort: true, resumes: cancelled.id });
    expect(findResumable([part, cancelled])).toBe(part);
  });
});
