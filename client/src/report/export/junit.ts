// A report in the JUnit XML that CI systems read: a suite for each group of checks.
import { groupBy } from '#common/lists';
import { tableAsText } from '#common/table';
import { paragraphs } from '#common/words';
import type { CiCheck } from '../model/checks';
import { toPlainTable } from '../model/tables';
import type { ReportView } from '../model/view';

type Attributes = Readonly<Record<string, string | number>>;

const ELEMENTS = { fail: 'failure', error: 'error', skipped: 'skipped' } as const;

export function renderJunit(view: ReportView, checks: readonly CiCheck[]): string {
  const suites = [...groupBy(checks, ({ group }) => group)].flatMap(([name, own], index) =>
    element('testsuite', { name, ...countChecks(own) }, [
      ...own.flatMap(testCase),
      // The format has no place for text that is about all suites.
      ...(index === 0 ? [textElement('system-out', {}, summarize(view))] : []),
    ]),
  );
  const { skipped: _, ...counts } = countChecks(checks);
  const root = element('testsuites', { name: view.title, ...counts }, suites);
  return ['<?xml version="1.0" encoding="UTF-8"?>', ...root, ''].join('\n');
}

function testCase({ group, name, status, message, warnings = [] }: CiCheck): string[] {
  const [firstLine = ''] = message.split('\n');
  return element('testcase', { classname: `BenchLens.${group}`, name }, [
    ...(status === 'pass' ? [] : [textElement(ELEMENTS[status], { message: firstLine }, message)]),
    textElement('system-out', {}, [message, ...warnings].join('\n')),
  ]);
}

function summarize({ conclusion, sides, datasheet }: ReportView): string {
  return paragraphs([
    [conclusion.text, ...conclusion.remarks],
    sides.map(({ name, source, when }) => `${name}: measured by ${source}, ${when}.`),
    datasheet ? [tableAsText(toPlainTable(datasheet.table)), datasheet.legend] : [],
  ]);
}

function countChecks(checks: readonly CiCheck[]): Attributes {
  const count = (wanted: CiCheck['status']): number =>
    checks.filter(({ status }) => status === wanted).length;
  return {
    tests: checks.length,
    failures: count('fail'),
    errors: count('error'),
    skipped: count('skipped'),
  };
}

function element(name: string, attributes: Attributes, children: readonly string[]): string[] {
  return [openingTag(name, attributes), ...children.map((child) => `  ${child}`), `</${name}>`];
}

function textElement(name: string, attributes: Attributes, text: string): string {
  return `${openingTag(name, attributes)}${escapeXml(text)}</${name}>`;
}

function openingTag(name: string, attributes: Attributes): string {
  const pairs = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${escapeXml(String(value))}"`,
  );
  return `<${name}${pairs.join('')}>`;
}

/** XML 1.0 has no way at all to write most control characters. */
function escapeXml(text: string): string {
  const entities: Record<string, string> = {
    '&': '&amp;',
    '<': '&lt;',
    '>': '&gt;',
    '"': '&quot;',
  };
  return text
    .replace(/[^\P{Cc}\n\t]|[\p{Cs}\ufffe\uffff]/gu, '\ufffd')
    .replace(/[&<>"]/g, (character) => entities[character] ?? character);
}
