import { describeNeeding, program } from '#test/support/needs';
import { sshd } from '#test/support/sshd';
import { casesDuringRun } from './duringRun';

describeNeeding(program('fio'), 'The guard of fio', () => {
  casesDuringRun('local', 'fio');
  describeNeeding(sshd, 'over SSH', () => casesDuringRun('ssh', 'fio'));
});
