// Writes docs/sample-report.md and its screenshot, docs/report.png. Run `npm run build` first.
// It needs Chromium: set CHROMIUM to its path when that is not /usr/bin/chromium.
import { writeFileSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { format, resolveConfig } from 'prettier';
import { analyse, renderReport } from '../dist/index.js';

const analysis = await analyse('fixtures/queue-meltdown/journal.log');

const filepath = 'docs/sample-report.md';
writeFileSync(filepath, await format(renderReport(analysis), { ...(await resolveConfig(filepath)), filepath }));

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' });
try {
  const page = await browser.newPage({ viewport: { width: 1120, height: 2000 }, colorScheme: 'light' });
  await page.setContent(renderReport(analysis, { format: 'html' }));
  const { y, height } = await page.locator('.chart').nth(2).boundingBox();
  await page.screenshot({ path: 'docs/report.png', clip: { x: 0, y: 0, width: 1120, height: y + height + 8 } });
} finally {
  await browser.close();
}
