import { hideInPlan } from '#common/plan/secrets';
import { planText } from '#report/text/plan';
import { EXIT, print, printJson, type ProfileOptions } from './command';
import { openProfile, planOrFail } from './profile';

export async function plan(file: string, options: ProfileOptions): Promise<number> {
  const planned = hideInPlan(planOrFail(file, (await openProfile(file, options)).planning()));
  const { language, runs, totalSeconds, writes, commands, variables, rdDirectives } = planned;
  if (options.format === 'json') {
    printJson({ file, language, runs, totalSeconds, writes, commands, variables, rdDirectives });
  } else print(planText(planned));
  return EXIT.success;
}
