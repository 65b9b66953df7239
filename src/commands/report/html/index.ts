import { createHash } from 'node:crypto';
import { composeReport } from '../content/compose.js';
import type { Material } from '../document/document.js';
import { renderBlock } from './blocks.js';
import { Markup, markup } from './markup.js';

export interface PageAssets {
  style: string;
  script: string;
}

export function renderHtml(material: Material, { style, script }: PageAssets): string {
  const { kind, title, status, subtitle, sections } = composeReport(material);
  // A second guard behind the escaping: the page runs this one script and can fetch nothing.
  const hash = createHash('sha256').update(script).digest('base64');
  const policy = `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash}'`;
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${kind}: ${title}</title>
<style>${new Markup(style)}</style>
</head>
<body>
<main>
<header><p class="kind">${kind} <span class="badge ${status.tone}">${status.text}</span></p>
<h1>${title}</h1>
<p class="hint">${subtitle}</p></header>
${sections.map((section) => renderBlock(section, 2, material))}</main>
<script>${new Markup(script)}</script>
</body>
</html>
`.source;
}
