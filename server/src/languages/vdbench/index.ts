// The front door of the Vdbench language: text in, plain data out.
export { analyse, type Analysis, type Options } from './analyse';
export { hasVdbenchName, looksLikeProfile } from './detect';
export { FINDINGS } from './findings';
export type { Profile } from './model/profile';
export { planOf } from './planning/plan';
export { SyntaxCache } from './syntax/cache';
export { isVersion, type Version } from '#common/configuration/vdbenchVersions';
export { findingsIn } from './visible';
