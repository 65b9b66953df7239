import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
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
