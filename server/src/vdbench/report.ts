import { Collector } from '../common/report';
import { FINDINGS, type Code } from './findings';

export { LimitExceeded, replacement, type Details } from '../common/report';

export class Report extends Collector<Code> {
  constructor() {
    super(FINDINGS);
  }
}
