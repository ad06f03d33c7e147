// The front door of the editing features. Each takes an analysed input and gives plain data.
export { fixesFor, rewritesIn } from './actions';
export { completionsAt } from './completion';
export { hoverAt } from './hover';
export { linksOf, targetsAt } from './navigation';
export { foldsOf, outlineOf, type Section } from './structure';
