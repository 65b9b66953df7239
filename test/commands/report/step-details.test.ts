import { expect, test } from 'vitest';
import { analyse, renderReport, type Analysis } from '../../../src/index.js';
import { ROOT } from '../../support/cli.js';

const title = (analysis: Analysis) => renderReport(analysis).split('\n')[0];
const fault = (name: string) => analyse(`${ROOT}/fixtures/faults/${name}/input.log`);

/** As `--format json` saves it. */
const saved = (analysis: Analysis) =>
  JSON.parse(JSON.stringify(analysis, (key, value) => (key === 'details' || key === 'series' ? undefined : value)));

test('a rank that failed alone is named, in a saved analysis too', async () => {
  const analysis = await fault('nccl-echo-of-index-error');
  expect(title(analysis)).toBe('# Postmortem: Unhandled exception on server, rank TP1');
  expect(title(saved(analysis))).toBe(title(analysis));
});

test('a report takes the count of ranks from the details, however the summary words it', async () => {
  const analysis = await fault('nccl-echo-of-index-error');
  const cause = analysis.incidents[0]!.chain.find(({ role }) => role === 'cause')!;
  Object.assign(cause, { summary: 'on four ranks: an index error', lines: 4 });
  Object.assign(cause.details!, { statement: 'an index error', ranks: 4, firstRank: 'TP1' });
  expect(renderReport(analysis)).toContain('reported by 4 ranks, TP1 first.');
  expect(title(analysis)).toBe('# Postmortem: Unhandled exception on server');
  expect(title(saved(analysis))).toBe(title(analysis));
});
