// The front door of the editing features. Each takes an analysed profile and gives plain data.
export { fixesFor, missingVariableOf } from './actions';
export { completionsAt } from './completion/completion';
export { formatEdits } from './format';
export { HIGHLIGHTS, highlightsOf, type Highlight } from './highlights';
export { hintsIn, type Hint } from './hints';
export { hoverAt } from './hover/hover';
export { referencesAt, targetsAt, type References } from './navigation';
export { couldNameFile, hasOnlyParameters, listIncludeLines } from './rename/candidates';
export { locateRefusal, shownPath } from './rename/refusal';
export { rename, renamedAt } from './rename/rename';
export { refuseVariable } from './rename/unknowns';
export { spellOutEdits } from './spelling';
export { foldsOf, linksOf, outlineOf } from './structure';
