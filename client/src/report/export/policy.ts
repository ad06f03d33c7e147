/** The tag that lets a page use its own script and style, and reach nothing else. */
export function policyTag(sources: { readonly script: string; readonly style: string }): string {
  const policy = [
    "default-src 'none'",
    `script-src ${sources.script}`,
    `style-src ${sources.style}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">`;
}
