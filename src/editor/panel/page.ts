import { randomUUID } from 'node:crypto';

export interface PageAssets {
  readonly script: string;
  readonly style: string;
}

/** The page holds no text from a log, and may load nothing but its own two files. */
export function pageHtml({ script, style }: PageAssets): string {
  const nonce = randomUUID();
  // The toolkit reads `csp-nonce` to mark the style elements that it makes.
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'">
<meta property="csp-nonce" content="${nonce}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Manometer</title>
<link rel="stylesheet" nonce="${nonce}" href="${style}">
</head>
<body><script nonce="${nonce}" src="${script}"></script></body>
</html>`;
}
