// What the editor needs to know in order to ask for the values of variables.
import { spanKey } from '#common/span';
import type { VariableSupport } from '#server/languages/shared/adapter';
import type { JobFile } from '../model/jobFile';
import { isVariableName, lookUp } from '../model/variables';
import { getSecrets, listVariableUses } from '../secrets';

export const variables: VariableSupport<JobFile> = {
  findMissing(file, { code, span, origin = span }) {
    if (code !== 'undefined-variable') return undefined;
    const use = listVariableUses(file).find(
      (one) => one.value === undefined && spanKey(one.span) === spanKey(origin),
    );
    return use && isVariableName(use.name) ? use.name : undefined;
  },

  findUnsetUse: (file, name) =>
    listVariableUses(file).find((use) => use.name === name && use.value === undefined)?.span,

  isHidden(file, name) {
    const secrets = getSecrets(file);
    const value = lookUp(file.environment.variables, name) ?? '';
    return (
      secrets.isSecretVariable(name) || secrets.hideVariables({ [name]: value })[name] !== value
    );
  },
};
