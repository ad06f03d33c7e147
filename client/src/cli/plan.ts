import { hideInPlan } from '#common/plan/secrets';
import { planText } from '#report/text/plan';
import { EXIT, print, printJson, type ProfileOptions } from './command';
import { openProfile, planOrFail } from './profile';

export async function plan(file: string, options: ProfileOptions): Promise<number> {
  const planned = hideInPlan(planOrFail(file, (await openProfile(file, options)).planning()));
  const { language, runs, totalSeconds, writes, commands, variables, rdDirectives } = planned;
  const { unlisted, fio } = planned;
  if (options.format === 'json') {
    const common = { runs, totalSeconds, writes, commands, unlisted, variables, rdDirectives };
    printJson({ file, language, ...common, fio });
  } else print(planText(planned));
  return EXIT.success;
}
