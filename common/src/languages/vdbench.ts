const DEFINITION = /^(f?sd|f?wd|rd|hd|rg)=[^\s=]/i;
const ITEM = /^"?([a-z_]\w+=|[$!]\w|[\w.*"%-]+[,)])/i;
const KEYWORD =
  /(?:^|,)(f?sd|f?wd|rd|hd|lun|anchor|size|xfersize|r(?:ea)?dpct|seekpct|iorate|fwdrate|elapsed|threads|system|operations?|include)=/gim;

/**
 * Whether a text is a profile: it has a definition and a further typical keyword, and most of
 * the lines that Vdbench would read are items. A script or manual that quotes a profile is not.
 */
export function looksLikeProfile(sample: string): boolean {
  if (/^#!|\0/.test(sample) || !/(^|,)[ \t\u00a0]*(f?sd|f?wd|rd|hd)=/im.test(sample)) return false;
  const lines = readLines(sample);
  const items = lines.filter((line) => ITEM.test(line));
  const keywords = new Set([...items.join('\n').matchAll(KEYWORD)].map((match) => match[1]));
  const hasDefinition = items.some((line) => line.split(',').some((item) => DEFINITION.test(item)));
  return hasDefinition && keywords.size >= 2 && items.length >= 0.75 * lines.length;
}

function readLines(sample: string): string[] {
  const lines = sample.split(/[\r\n]+/).map((line) => line.trim());
  const end = lines.findIndex((line) => line.startsWith('eof'));
  return lines.slice(0, end < 0 ? undefined : end).filter((line) => /^[^#*/]/.test(line));
}
