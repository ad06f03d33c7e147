import { EXIT, type NewOptions } from './options';

export async function newProfile(
  _template: string | undefined,
  _options: NewOptions,
): Promise<number> {
  return EXIT.failure;
}
