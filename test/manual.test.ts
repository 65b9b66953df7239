import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { referencePage } from '../scripts/reference.js';
import { ROOT, sgltriage } from './support/cli.js';

const PAGES = ['README.md', ...readdirSync(`${ROOT}/docs`, { recursive: true }).map((name) => `docs/${name}`)]
  .filter((page) => page.endsWith('.md'))
  .map((page) => ({ page, text: readFileSync(path.join(ROOT, page), 'utf8') }));
const EXAMPLE = /^(```console\n\$ sgltriage (.*fixtures\/.*)\n)[^]*?^```$/gm;

test.each(PAGES.filter(({ text }) => text.match(EXAMPLE)))(
  'the examples in $page are real output',
  async ({ page, text }) => {
    const outputs: string[] = [];
    for (const [, , command] of text.matchAll(EXAMPLE)) {
      const args = command.match(/(?:[^ ']|'[^']*')+/g)!.map((word) => word.replaceAll("'", ''));
      outputs.push((await sgltriage(args)).stdout);
    }
    expect(outputs).not.toContain('');
    const rewritten = text.replace(EXAMPLE, (_, opening) => `${opening}${outputs.shift()}\`\`\``);
    await expect(rewritten).toMatchFileSnapshot(path.join(ROOT, page));
  },
);

test('every link in the manual leads to a file, and to a heading in it', () => {
  const anchorsOf = (file: string) =>
    [...readFileSync(file, 'utf8').matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const links = PAGES.filter(({ page }) => !page.endsWith('sample-report.md')).flatMap(({ page, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)].map(([, target, anchor]) => ({
      page,
      file: path.resolve(ROOT, path.dirname(page), target || path.basename(page)),
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(50);
  expect(
    links.filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor))),
  ).toEqual([]);
});

test('the reference is current (node scripts/reference.js rewrites it)', async () => {
  const page = await referencePage();
  expect(readFileSync(`${ROOT}/docs/reference.md`, 'utf8')).toBe(page);
  for (const part of ['--store-all', '--max-backlog', '3 no such request', '`documentId`', 'does-not-help'])
    expect(page).toContain(part);
});
