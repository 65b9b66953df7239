import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { packageFile } from '../../input/package-files.js';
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

/** The opening paragraph of each cause's page. A user's own rule has none. */
export function causeBackground(ids: readonly string[]): Map<string, string> {
  return new Map(
    ids.flatMap((id): [string, string][] => {
      const page = packageFile(`docs/causes/${encodeURIComponent(id)}.md`);
      const [, opening] = (id !== 'unknown' && existsSync(page) && /^## What it is\n+(.+)/m.exec(read(page))) || [];
      return opening ? [[id, opening]] : [];
    }),
  );
}
