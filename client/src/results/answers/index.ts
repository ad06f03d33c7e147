export { judgeCondition, type ConditionResult } from './conditions';
export { answerRequirements, type PlannedPoint } from './requirements';
export { isSteady, judgeRounds, mergeWindow, type Steadiness } from './steady';
