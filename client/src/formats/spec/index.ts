// Only figures are taken. No file is copied, since a paste may hold the settings and their secrets.
import { groupBy } from '#common/lists';
import {
  readEach,
  readWholeText,
  type Importer,
  type TextSource,
  type ParsedRun,
} from '../importer';
import { isReport, parseReports } from './report';
import { isSummary, parseSummary, isXmlSummary, parseXmlSummary } from './summary';

const LARGEST_MIB = 4;

/** The XML comes first: it has the time of the run, which the text of the same run lacks. */
const FORMS = [
  { is: isXmlSummary, read: parseXmlSummary },
  { is: isReport, read: parseReports },
  { is: isSummary, read: parseSummary },
];

const SETTINGS = /^[ \t]*(CLIENT_MOUNTPOINTS|INCR_LOAD|NETMIST_LICENSE_KEY)\s*=/m;

const OPEN_END =
  'The last row may be cut short: the text ends where SPEC would mark that row as INVALID_RUN. Check the row in the original file.';

export const specImporter: Importer = {
  title: 'an sfssum file (text or XML) or a published report of SPEC SFS 2014 or SPECstorage 2020',
  async read(sources) {
    const byForm = groupBy(sources, ({ head }) => FORMS.find(({ is }) => is(head)));
    const results = [];
    for (const form of FORMS) {
      const own = byForm.get(form) ?? [];
      results.push(...(await readEach(own, (source) => readWhole(source, form.read))));
    }
    const settings = byForm.get(undefined)?.filter(({ head }) => SETTINGS.test(head)) ?? [];
    const reason = "contains only SPEC's settings, not a result. Import the run's sfssum file.";
    return [...results, ...settings.map((source) => ({ source, reason, isCompanion: true }))];
  },
};

async function readWhole(
  source: TextSource,
  read: (text: string) => ParsedRun[] | string,
): Promise<ParsedRun[] | string> {
  const text = await readWholeText(source, LARGEST_MIB * 1024 ** 2);
  if (text === undefined) {
    return `is larger than ${LARGEST_MIB} MiB, which is too large for a SPEC summary. Import only the table of results.`;
  }
  const runs = read(text);
  if (typeof runs === 'string' || source.endsInBreak) return runs;
  // A valid row has no mark, and so looks just like an invalid one that was cut before it.
  const last = runs.at(-1);
  const isOpen = text.trimEnd().endsWith(last?.points[0]?.name ?? '');
  return last && isOpen ? [...runs.slice(0, -1), { ...last, warnings: [OPEN_END] }] : runs;
}
