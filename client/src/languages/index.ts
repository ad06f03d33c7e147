// The registry of languages. Code outside this folder and the engines never asks which one it has.
import { isLanguage } from '#common/languages';
import { memoize } from '#common/lists';
import type { Language, Parameters, Place, Plan } from '#common/plan';
import { loopsText } from '#common/plan/valueText';
import type { Point } from '#common/record';
import { listed } from '#common/words';
import type { ClientAdapter, MessageTerms } from './adapter';
import type { PointDescription } from './description';
import { fio } from './fio';
import { molpro } from './molpro';
import { vdbench, VDBENCH_TERMS } from './vdbench';

export const LANGUAGES: Readonly<Record<Language, ClientAdapter>> = { vdbench, molpro, fio };

/** Importers store what a benchmark did in this language's form, and name no language. */
export const DEFAULT_LANGUAGE: Language = 'vdbench';

/** "a Vdbench profile or a Molpro input". */
export const FILE_KINDS = listed(
  Object.values(LANGUAGES).map(({ fileKind }) => `a ${fileKind}`),
  'or',
);

interface HasParameters {
  readonly parameters: Parameters;
}

const describe = memoize((parameters: Parameters) =>
  adapterForPoint({ parameters }).describe(parameters),
);

/** Takes a plan or a record. A record from a later release may name an unknown language. */
export function adapterFor({ language = '' }: { readonly language?: string }): ClientAdapter {
  return LANGUAGES[isLanguage(language) ? language : DEFAULT_LANGUAGE];
}

/** Takes a planned run or a measured point. */
export function adapterForPoint({ parameters }: HasParameters): ClientAdapter {
  const own = Object.values(LANGUAGES).find((adapter) => adapter.recognises?.(parameters));
  return own ?? LANGUAGES[DEFAULT_LANGUAGE];
}

export function describePoint(point: HasParameters): PointDescription {
  return describe(point.parameters);
}

export function termsFor(point?: HasParameters): MessageTerms {
  return (point && adapterForPoint(point).terms) ?? VDBENCH_TERMS;
}

export function rateUnit(point: HasParameters): string {
  return describePoint(point).rateUnit;
}

/** "sweep threads=4", or "SW on 10 GiB". */
export function pointTitle(point: Pick<Point, 'name' | 'loops' | 'parameters'>): string {
  const parts = [point.name, loopsText(point.loops), describePoint(point).qualifier];
  return parts.filter(Boolean).join(' ');
}

/** The definitions that can be run alone. `places` may be the plan's own, moved by later edits. */
export function listRunnable(plan: Plan, places = plan.places): Place[] {
  const { roles } = adapterFor(plan);
  return places.filter(({ section }) => roles[section] === 'run');
}
