import { findSecrets } from '#common/plan/secrets';
import type { ActiveRun } from './lifecycle/active';
import type { Question } from './preflight/questions';
import { problemsOf } from './problems';
import { startRun, type Order, type User } from './lifecycle/start';

/** Starts a run, and keeps its secrets out of the questions, notes and refusals that name a path. */
export async function startHidingSecrets(order: Order, user: User): Promise<ActiveRun> {
  const secrets = findSecrets(order.job.plan);
  const hide = (text: string): string => secrets.hideValues(text);
  const hideInQuestion = (question: Question): Question => ({
    ...question,
    title: hide(question.title),
    details: question.details.map(hide),
  });
  try {
    return await startRun(order, {
      ...user,
      ask: (question, later) => user.ask(hideInQuestion(question), later.map(hideInQuestion)),
      warn: (message) => user.warn(hide(message)),
    });
  } catch (error) {
    if (secrets.values.length === 0 || !(error instanceof Error) || error === user.signal.reason)
      throw error;
    const problems = problemsOf(error).map((problem) => ({
      ...problem,
      message: hide(problem.message),
    }));
    throw Object.assign(error, { message: hide(error.message), problems });
  }
}
