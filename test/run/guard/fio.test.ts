import { describeNeeding, program } from '../../support/needs';
import { sshd } from '../../support/sshd';
import { casesDuringRun } from './duringRun';

describeNeeding(program('fio'), 'The guard of fio', () => {
  casesDuringRun('local', 'fio');
  describeNeeding(sshd, 'over SSH', () => casesDuringRun('ssh', 'fio'));
});
