import { EXIT, type ResultsOptions } from './options';

export async function compare(_a: string, _b: string, _options: ResultsOptions): Promise<number> {
  return EXIT.failure;
}
