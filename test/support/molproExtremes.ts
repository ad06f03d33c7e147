const line = (text, times) => `${text}\n`.repeat(times);

/** Texts past a limit, each with the one finding that it gets. */
export const EXTREMES = [
  ['a binary file', () => 'hf\0\0\0\u0001', 'unreadable-file'],
  ['a huge file', () => line('hf', 3_000_000), 'unreadable-file'],
  ['too many characters', () => line(`!${'x'.repeat(999)}`, 5_000), 'limit-exceeded'],
  ['a huge line', () => 'x'.repeat(3_000_000), 'limit-exceeded'],
  ['a huge card', () => line(`${'1,'.repeat(500)}\\`, 3_000), 'limit-exceeded'],
  ['a million line breaks', () => line('', 1_000_000), 'limit-exceeded'],
  ['too many cards', () => line('hf', 120_000), 'limit-exceeded'],
  ['chains of conditions', () => line('if(a)'.repeat(10_000), 60), 'limit-exceeded'],
  ['deep braces', () => line('{', 50_000), 'limit-exceeded'],
  ['deep loops', () => line('do i=1,2', 50_000), 'limit-exceeded'],
  ['deep parentheses', () => `x=${'('.repeat(30_000)}1${')'.repeat(30_000)}`, 'limit-exceeded'],
  ['endless expressions', () => line(`x=${'1+'.repeat(400)}1`, 4_000), 'limit-exceeded'],
  ['too many includes', () => line('include gone', 5_000), 'limit-exceeded'],
  ['too many tests', () => line('iotest', 5_000), 'limit-exceeded'],
  ['endless settings', () => line(`!io_test ${'a '.repeat(400)}`, 4_000), 'limit-exceeded'],
].map(([what, make, code]) => ({ what, make, code }));
