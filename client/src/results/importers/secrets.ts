// A record's folder gets shared and committed, so what opens a door must not get into it.

export const LEFT_OUT = '[left out]';

/** The name of a setting such as `PASSWORD=` or `License server:`, and the rest of its line. */
const SETTING =
  /((?:pass(?:word|wd|phrase)|secret|licen[cs]e[ _-]?(?:key|token|number|server|file)|entitlement|\b(?:auth|ceid|token)\b)[\w ()-]{0,24}["']?[ \t]*[=:]).*/gi;

/** FlexNet's way of naming a licence server. */
const PORT_AT_HOST = /\b\d{2,5}@[\w.-]+/g;

export function withoutSecrets(text: string): string {
  return text.replace(SETTING, `$1 ${LEFT_OUT}`).replace(PORT_AT_HOST, LEFT_OUT);
}

/** A licence manager names its servers in free prose, so such a text cannot be quoted at all. */
export function isAboutLicence(text: string): boolean {
  return /licen[cs]|flex(lm|net)|ansysli|\bdsls\b|authori[sz]ation|entitlement/i.test(text);
}
