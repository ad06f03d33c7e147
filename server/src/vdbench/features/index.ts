// The front door of the editing features. Each takes an analysed profile and gives plain data.
export { fixesFor } from './actions';
export { completionsAt, type Completions } from './completion/completion';
export type { Completion } from './completion/entry';
export { formatEdits } from './format';
export { HIGHLIGHTS, highlightsOf, type Highlight } from './highlights';
export { hintsIn, type Hint } from './hints';
export { hoverAt, type Hover } from './hover';
export { referencesAt, targetsAt } from './navigation';
export { rename, renamedAt, type Refused } from './rename';
export { spellOutEdits } from './spelling';
export { foldsOf, linksOf, outlineOf, type Fold, type Link, type OutlineEntry } from './structure';
