// The adapter for Molpro inputs. A point is one test of an `iotest` card, or the whole job.
import { ioTestOf, IO_TESTS, WHOLE_JOB, type Parameters, type Run } from '#common/plan';
import { sizeText } from '#common/words';
import type { ClientAdapter } from '../adapter';
import type { PointDescription } from '../description';
import { commonSettingsText, without } from '../settings';
import { matchSteps, selectPoints, smokeTest } from './match';
import { details, figureText, inlineText, stepsText, TEST_NAMES } from './text';

const SETTINGS = ['length', 'transfer', 'seeks', 'jobs', 'scratch', 'cache'];
const SIZES_ARE_MOLPROS = 'With Molpro, only scratch and jobs of the !io_test settings apply.';

export const molpro: ClientAdapter = {
  fileKind: 'Molpro input',
  tool: 'molpro',
  roles: { iotest: 'run' },
  loadLoops: [],
  recognises: (parameters) => (ioTestOf(parameters) ?? parameters.rd.scratch) !== undefined,
  describe,
  comparable(parameters) {
    const sizes = ioTestOf(parameters) ? ['length', 'seeks', 'input'] : [];
    return { ...parameters, rd: without(parameters.rd, ['scratch', ...sizes]) };
  },
  smokeTest,
  definitionTitle: (name) => name,
  partSections: () => ({ workloads: 'job', storage: 'scratch' }),
  planWorkloads(runs) {
    const versions = runs.map(({ parameters }) => parameters.rd);
    return [commonSettingsText(versions, SETTINGS)];
  },
  customResults: {
    measures: 'Molpro measures its own I/O tests and jobs',
    extentText,
    findWholeResult({ molpro: input }) {
      const [first] = input?.cards ?? [];
      return first && { name: WHOLE_JOB, span: first.span };
    },
    selectPoints,
    figureText,
    explainName: (name) => TEST_NAMES.get(name)?.short,
    progressText({ rd: name, parameters }, metrics, bytes) {
      const { scratch, mainFigure } = describe(parameters);
      const rate = figureText({ name, metrics });
      if (mainFigure === 'iops') return rate;
      return `${rate} · ${sizeText(bytes)} of ${sizeText(scratch?.bytes ?? bytes)}`;
    },
    inlineText,
    listLineFigures: ({ molpro: input }, { timing }) =>
      [...matchSteps(input?.cards ?? [], timing?.steps ?? [])]
        .filter(([{ word }]) => word !== 'iotest')
        .map(([{ span }, steps]) => ({ span, text: stepsText(steps) })),
    details,
    hoverNotes: ({ record, points: [first] }) =>
      record.engine === 'molpro' && !first?.timing ? [SIZES_ARE_MOLPROS] : [],
  },
};

/** An imported test has no `jobs` and no `scratch`, since Molpro prints neither. */
function describe(parameters: Parameters): PointDescription {
  const { scratch: folder, input } = parameters.rd;
  const { test, length = 0, jobs = 1 } = ioTestOf(parameters) ?? {};
  return {
    rateUnit: test === 'SL' ? 'seeks/s' : 'IOPS',
    mainFigure: test === 'SW' || test === 'SR' ? 'mibPerSec' : 'iops',
    qualifier: length ? `on ${sizeText(length)}${jobs > 1 ? ` × ${jobs} jobs` : ''}` : undefined,
    workloads: [],
    storage: [],
    paths: folder === undefined ? [] : [folder],
    scratch: folder === undefined ? undefined : { path: folder, bytes: test && length * jobs },
    warmupIntervals: 0,
    needsPrevious: test === 'SR' || test === 'SL',
    inputDigest: input,
  };
}

/** An I/O test has no duration, so its size stands for one. */
function extentText(runs: readonly Run[]): string {
  const tests = runs.flatMap(({ parameters }) => ioTestOf(parameters) ?? []);
  const written = tests.filter(({ test }) => test === 'SW');
  const bytes = written.reduce((sum, { length, jobs }) => sum + length * jobs, 0);
  return tests.length === 0 ? 'the whole job' : `${IO_TESTS.join(', ')} · ${sizeText(bytes)}`;
}
