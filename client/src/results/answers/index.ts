export { judgeCondition, type Judgement } from './conditions';
export { answerRequirements, type PlannedPoint } from './requirements';
export { isSteady, judgeRounds, mergeWindow, type Steadiness } from './steady';
