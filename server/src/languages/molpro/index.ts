// The front door of the Molpro language: text in, plain data out.
export { analyse, type Analysis, type Options } from './analyse';
export { hasMolproName, looksLikeMolpro } from './detect';
export { MOLPRO_FINDINGS } from './findings';
export type { Input } from './model/input';
export { planOf } from './planning/plan';
export { findingsIn } from './visible';
