// What the editor needs to know in order to ask for the values of variables.
import { findVariableNames } from '#common/secrets';
import { spanInLine, spanKey } from '#common/span';
import type { VariableSupport } from '#server/languages/shared/adapter';
import type { Profile } from '../model/profile';
import { getSecrets } from '../secrets';

export const variables: VariableSupport<Profile> = {
  findMissing({ text }, finding) {
    if (finding.code !== 'undefined-variable') return undefined;
    const place = spanKey(finding.origin ?? finding.span);
    const use = text.variableUses.find(
      ({ span, value }) => value === undefined && spanKey(span) === place,
    );
    return use && /^\w+$/.test(use.name) ? use.name : undefined;
  },

  findUnsetUse({ text, environment }, name) {
    if (name in environment.variables) return undefined;
    const line = [...text.lines, ...text.directiveBlocks.flatMap(({ comments }) => comments)].find(
      (each) => findVariableNames(each.text).includes(name),
    );
    return line && spanInLine(line.file, line.number, 1, 1);
  },

  isHidden(profile, name) {
    const secrets = getSecrets(profile);
    const value = profile.environment.variables[name] ?? '';
    return (
      secrets.isSecretVariable(name) || secrets.hideVariables({ [name]: value })[name] !== value
    );
  },
};
