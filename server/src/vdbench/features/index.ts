// The front door of the editing features. Each takes an analysed profile and gives plain data.
export { fixesFor } from './actions';
export { completionsAt, type Completion } from './completion';
export { formatEdits, spellOutEdits } from './format';
export { HIGHLIGHTS, highlightsOf } from './highlights';
export { hintsIn } from './hints';
export { hoverAt } from './hover';
export { referencesAt, targetsAt } from './navigation';
export { rename, renamedAt, type Refused } from './rename';
export { foldsOf, linksOf, outlineOf, type OutlineEntry } from './structure';
