import * as fc from 'fast-check';

const CARDS = [
  '***,t|text,|title a|---|memory,|file,2,|include a|include |iotest|iotset',
  '!io_test |length=|jobs=2|scratch="|geometry={|geometry|geometry=|endg|basis={|basis',
  'end|do i=1,|enddo|if (|if (a) then|else|endif|proc p|endproc|p={',
  'hf|{hf;|wf,|r=|a:|2\n|1.d-8|.gt.|m|$x',
].flatMap((row) => row.split('|'));

const PLAIN_SIGNS = '\n\n\n\n;;,, \t{}()[]=!\'"\\+-*/'.split('');
const SIGNS = [...PLAIN_SIGNS, '\r\n', '\r', '\u00a0', '\u2028', 'İ', '😀', '‘', '–', '\u200b'];

/** Mostly pieces of the language, in any order. */
export const TEXTS = fc
  .array(
    fc.oneof(
      { weight: 5, arbitrary: fc.constantFrom(...CARDS) },
      { weight: 6, arbitrary: fc.constantFrom(...SIGNS) },
      { weight: 1, arbitrary: fc.string({ maxLength: 4 }) },
    ),
    { maxLength: 40, size: 'max' },
  )
  .map((pieces) => pieces.join(''));
