import { isVersion, type Version } from '../languages/vdbench';

/** The section of an editor's settings that is ours. */
export const SECTION = 'benchlens';

export interface Settings {
  readonly vdbenchVersion: Version | undefined;
  readonly disabledFindings: readonly string[];
}

/** What a client sends is unchecked, and anything of the wrong shape counts as not given. */
export function settingsIn(settings: unknown): Settings {
  const version = field(settings, 'vdbenchVersion');
  const disabled = field(settings, 'disabledFindings');
  return {
    vdbenchVersion: isVersion(version) ? version : undefined,
    disabledFindings: Array.isArray(disabled) ? disabled.map(String) : [],
  };
}

export function field(object: unknown, name: string): unknown {
  return typeof object === 'object' && object !== null ? Reflect.get(object, name) : undefined;
}
