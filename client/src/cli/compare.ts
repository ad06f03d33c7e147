import { counted } from '../../../server/src/common/words';
import { comparisonText } from '../report/comparisonText';
import { compareSides } from '../results/compare';
import { regressionsIn } from '../results/compare/gate';
import { EXIT, type ResultsOptions } from './options';
import { print, printJson, say } from './output';
import { requireSide, storeHere } from './stored';

export async function compare(
  nameOfA: string,
  nameOfB: string,
  { format, failOnRegression }: ResultsOptions & { readonly failOnRegression?: number },
): Promise<number> {
  const store = storeHere();
  for (const complaint of store.list().complaints) say(`benchlens: ${complaint}`);
  const [a, b] = [requireSide(store, nameOfA), requireSide(store, nameOfB)];
  const comparison = compareSides(a, b);
  const regressions =
    failOnRegression === undefined
      ? undefined
      : regressionsIn(comparison, { a, b }, failOnRegression);
  if (format === 'json') printJson({ ...comparison, regressions });
  else print(comparisonText(comparison));
  if (!regressions?.length) return EXIT.success;
  const count = counted(regressions.length, 'regression');
  say([`benchlens: ${count} of more than ${failOnRegression}%:`, ...regressions].join('\n  '));
  return EXIT.failure;
}
