// The front door for code that runs or shows a plan. It loads no parser.
export { fingerprint, identitiesOf } from './fingerprint';
export type * from './plan';
export { PLAN_REQUEST, PLANS_CHANGED, type PlanRequest } from './request';
export { treeBytes } from './tree';
