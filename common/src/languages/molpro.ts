import snippets from '../../../syntaxes/molpro.snippets.json';

export const IO_TEST_STARTER = {
  title: 'Start a Molpro I/O test',
  glob: '**/*.inp',
  snippet: snippets['I/O test'].body.join('\n'),
};

/** Lines that other programs' inputs have, and scripts or outputs that quote a Molpro input. */
const FOREIGN = [
  /^#!|\0/,
  /^[ \t]*(%(chk|mem|nproc\w*|rwf|pal|maxcore)\b|#[pnt]?[ \t]+\S*\/|\*[ \t]*(xyz|int|gzmt)\w*[ \t]+-?\d)/im,
  /^[ \t]*([$&](end|contrl|data|rem|molecule|control|system|global)\b(?![ \t]*[=(])|\*(heading|node|element)\b)/im,
  /^[ \t]*(Variables initialized|Primary working directories|Working directory|Checking input)/m,
  /PROGRAM SYSTEM MOLPRO|^[ \t]*(PROGRAMS|CPU TIMES|REAL TIME) +\*|<\?xml|^```/m,
  /^[ \t]*(f?sd|f?wd|rd)=[^\s,]+,(lun|anchor|f?sd|f?wd)=/im,
  /^[ \t]*(import|from|def|class|const|function|package|export|cat|echo|#include)[ \t]+[^\s=]/m,
];

const METHODS =
  '(df-|ldf-|pno-)*([ru]?hf|[ru]?ks|[lru]?mp[234]|[lru]?ccsd|[ru]?q?cisd|fci|dcsd|bccd|nevpt2|caspt2|acpf|multi|mcscf|casscf|mrci|ci|rs2c?|optg|freq(uencies)?|forces?)(\\(t\\))?(-f12\\w?)?';

/** Typical cards, each with the weight that it adds to a text's score. */
const INDICATORS: readonly (readonly [RegExp, number])[] = [
  [/^\*{3} *,/, 2],
  [/^\*{3}(?!\*)[^*]*$/, 1],
  [/^memory *, *(\w+ *= *)?[\d$]/, 2],
  [/^geom(etry)? *=? *\{/, 2],
  [/^geom(etry)? *= *[\w$./-]*$/, 1],
  [/^(nosym|noorient|angstrom|endg|geomtyp *= *\w+|set *, *\w+ *=.*|memory +\d+ *,? *[kmg])$/, 1],
  [/^basis( *[=,] *[\w${]|$)/, 1],
  [/^(gprint|gthresh|gexpec|gdirect|wf|occ|closed|symmetry|orient|put|punch) *,/, 1],
  [/^file *, *\d *,/, 2],
  [/^\{? *io_?test *(,|\}|$)/, 3],
  [new RegExp(`^(\\{ *${METHODS} |\\{? *${METHODS} *(,|\\}|$))`), 1],
];

const THRESHOLD = 3;

/** Whether a text is an input: it has several typical cards, and no line of another format. */
export function looksLikeMolpro(sample: string): boolean {
  // Molpro reads nothing after `---`, and people keep notes and results there.
  const read = sample.split(/^[ \t]*---;?[ \t]*$/m, 1)[0] ?? '';
  const code = read.replace(/(?<!^#)!.*/g, '');
  // The title of an XYZ geometry is free text, and often a line of another program.
  const judged = code.replace(/(\{[\s;]*\d+[ \t;]*\r?\n).*/g, '$1');
  if (FOREIGN.some((pattern) => pattern.test(judged))) return false;
  const cards = code.split(/[\r\n;]+/).map((card) => card.trim().toLowerCase().slice(0, 200));
  const found = INDICATORS.filter(([pattern]) => cards.some((card) => pattern.test(card)));
  const settings = /^[ \t]*!io_test\b/m.test(read) ? 2 : 0;
  return found.reduce((sum, [, weight]) => sum + weight, settings) >= THRESHOLD;
}
