// The front door for code that runs or shows a plan. It loads no parser.
export { fingerprint, identifyDefinitions } from './fingerprint';
export { IO_TESTS, ioTestOf, listEnvironmentVariables, WHOLE_JOB } from './molpro';
export type { Card, IoTest, IoTestCode, MolproInput, PathPart } from './molpro';
export type * from './fio';
export type * from './plan';
export { PLAN_REQUEST, PLANS_CHANGED, type PlanRequest } from './request';
export { fileCount, treeBytes, treeShape } from './tree';
export { isNumericFlag, findUnsafeBits } from './openFlags';
