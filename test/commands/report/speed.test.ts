import { expect, test } from 'vitest';
import { analysisSchema, renderReport } from '../../../src/index.js';
import { decode, diagnose, launch, ready, text, times } from '../../support/lines.js';
import { chartData, report } from './support.js';

/** Half a minute of lines at each size. Batches above 16 run without a CUDA graph. */
function run(from: number, msBySize: Record<number, number>) {
  let second = from + 1;
  const lines = Object.entries(msBySize).map(([size, ms]) =>
    times(30, () =>
      decode((second += (40 * ms) / 1000), { running: +size, rate: (1000 * +size) / ms, pd: false }).replace(
        'True',
        +size > 16 ? 'False' : 'True',
      ),
    ),
  );
  return [launch(from), ready(from + 1), lines];
}
const USUAL = run(0, { 8: 25, 16: 25, 32: 50 });
const points = (page: string) => [...page.matchAll(/<circle.*?<title>(.*?), from/g)].map(([, title]) => title);

test('the page has step time by batch size, the end of the CUDA graphs and time per token', async () => {
  const page = await report(['-f', 'html'], { input: text(USUAL) });
  expect(points(page)).toEqual([
    'Batch of 8: 25.0 ms a step',
    'Batch of 16: 25.0 ms a step',
    'Batch of 32: 50.0 ms a step',
  ]);
  expect(page.match(/<line class="outgrown" x1="[^"]*"/g)).toEqual(['<line class="outgrown" x1="75.0%"']);
  const [{ values }] = chartData(page).charts.find(({ title }) => title === 'Time per output token').lines;
  expect([values[10], values.at(-1)]).toEqual([25, 50]);
});

test('a change of speed gives a curve before and one after', async () => {
  const page = await report(['-f', 'html'], { input: text([USUAL, run(600, { 8: 50, 16: 75, 32: 100 })]) });
  expect(points(page).map((title) => parseFloat(title.split(': ')[1]))).toEqual([25, 25, 50, 50, 75, 100]);
  expect(page).toMatch(/<\/i>before [^<]*20:10/);
});

test('an analysis that was saved without these figures renders without them', async () => {
  const saved = JSON.stringify(await diagnose(USUAL, { series: true }), (key, value) =>
    ['speed', 'speedChange', 'msPerToken'].includes(key) ? undefined : value,
  );
  for (const analysis of [JSON.parse(saved), analysisSchema.parse(JSON.parse(saved))]) {
    const page = renderReport(analysis, { format: 'html' });
    expect(points(page)).toEqual([]);
    expect(chartData(page).charts.map(({ title }) => title)).toEqual(
      expect.arrayContaining(['Decode throughput', 'KV usage']),
    );
    expect(page).not.toContain('Time per output token');
  }
});
