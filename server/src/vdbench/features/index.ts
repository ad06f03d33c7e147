// The front door of the editing features. Each takes an analysed profile and gives plain data.
export { fixesFor, missingVariableOf } from './actions';
export { completionsAt } from './completion/completion';
export { formatEdits } from './format';
export { HIGHLIGHTS, highlightsOf, type Highlight } from './highlights';
export { hintsIn, type Hint } from './hints';
export { hoverAt } from './hover/hover';
export { referencesAt, targetsAt, type References } from './navigation';
export type { Refused } from './rename/change';
export { rename, renamedAt } from './rename/rename';
export { spellOutEdits } from './spelling';
export { foldsOf, linksOf, outlineOf } from './structure';
