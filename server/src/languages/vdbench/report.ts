import { Collector } from '../shared/report';
import { FINDINGS, type Code } from './findings';

export { LimitExceeded, replacement, type Details } from '../shared/report';

export class Report extends Collector<Code> {
  constructor() {
    super(FINDINGS);
  }
}
