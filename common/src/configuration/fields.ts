import * as z from 'zod/mini';

/** An optional field, with the description that the editor shows for it. */
export function described<T extends z.ZodMiniType>(
  schema: T,
  description: string,
): z.ZodMiniOptional<T> {
  const optional = z.optional(schema);
  z.globalRegistry.add(optional, { description });
  return optional;
}

export const text = z.string().check(z.minLength(1));
