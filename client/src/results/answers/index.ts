export { judgeCondition, type Judgement } from './conditions';
