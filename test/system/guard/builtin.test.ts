import { allTests, describeIf, describeNeeding, linux } from '#test/support/needs';
import { sshd } from '#test/support/sshd';
import { casesDuringRun } from './duringRun';

describeIf(linux, 'The guard of the built-in engine', () => casesDuringRun('local', 'builtin'));
if (allTests) describeNeeding(sshd, 'The same over SSH', () => casesDuringRun('ssh', 'builtin'));
