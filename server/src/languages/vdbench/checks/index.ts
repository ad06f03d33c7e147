import type { Reporter } from '../findings';
import type { Profile } from '../model/profile';
import { checkNames, checkClashes, checkTemplates } from './definitions';
import { checkFileRuns, checkFormats } from './fileRuns';
import { checkGeneral } from './general';
import { checkHosts } from './hosts';
import { checkItems } from './items';
import { checkRawRuns } from './rawRuns';
import { checkReferences, checkUnused } from './references';
import { checkRuns, checkCaching } from './runs';
import { checkHasRun, checkPdm, checkVariables } from './text';
import { checkTrees, checkAnchorsOnDisk } from './trees';

export const CHECKS: readonly ((profile: Profile, report: Reporter) => void)[] = [
  checkItems,
  checkVariables,
  checkPdm,
  checkHasRun,
  checkNames,
  checkClashes,
  checkTemplates,
  checkGeneral,
  checkReferences,
  checkHosts,
  checkRuns,
  checkRawRuns,
  checkTrees,
  checkAnchorsOnDisk,
  checkFormats,
  checkFileRuns,
  checkUnused,
  checkCaching,
];
