import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { packageFile } from '../../util/package-files.js';
import type { PageAssets } from './html/index.js';

/** A browser reads CRLF as LF, so a checkout with CRLF would not match the script's hash. */
function read(file: string | URL): string {
  return readFileSync(file, 'utf8').replaceAll('\r\n', '\n');
}

export function pageAssets(): PageAssets {
  const require = createRequire(packageFile('package.json'));
  const uplot = (file: string): string => read(require.resolve(`uplot/${file}`));
  return {
    style: `${uplot('dist/uPlot.min.css')}\n${read(packageFile('assets/report.css'))}`,
    // Each report is a copy of uPlot, so it carries the licence.
    script: `/* uPlot\n${uplot('LICENSE')}*/\n${uplot('dist/uPlot.iife.min.js')}\n${read(packageFile('assets/report.js'))}`,
  };
}
