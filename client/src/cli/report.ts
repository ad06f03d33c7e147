import { EXIT, type ReportOptions } from './options';

export async function report(_names: readonly string[], _options: ReportOptions): Promise<number> {
  return EXIT.failure;
}
