import path from 'node:path';
import { expect } from 'vitest';
import { scratch, sgltriage } from '../../support/cli.js';

export async function report(args: string[], options = {}) {
  const { status, stdout, stderr } = await sgltriage(['report', ...args], options);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return stdout;
}

export const headings = (markdown: string) => [...markdown.matchAll(/^## (.*)/gm)].map(([, title]) => title);
export const part = (markdown: string, title: string) => markdown.split(`# ${title}\n`)[1]?.split(/^#+ /m)[0] ?? '';
const tableLines = (markdown: string) => markdown.split('\n').filter((line) => line.startsWith('|'));
export const rows = (table: string) => tableLines(table).slice(2);
export const notesFlag = (notes: string) => ['--notes', path.join(scratch({ 'notes.txt': notes }), 'notes.txt')];

/** The rows of a table by the names of its columns, without code marks. */
export function records(table: string): Record<string, string>[] {
  const [head = [], , ...body] = tableLines(table).map((line) => line.replaceAll('`', '').slice(2, -2).split(' | '));
  return body.map((cells) => Object.fromEntries(head.map((name, column) => [name, cells[column] ?? ''])));
}

export const lead = (markdown: string) => part(markdown, 'Summary').trim().split('\n')[0]!;

export const chartData = (page: string) => JSON.parse(/id="chart-data">(.*?)<\/script>/.exec(page)![1]!);
