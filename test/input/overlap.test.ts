import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { Analysis } from '../../src/index.js';
import { SeenLines } from '../../src/input/overlap/ledger.js';
import { ENVELOPES } from '../support/envelopes.js';
import { access, at, crash, diagnose, diagnoseFiles, launch, prefill, serving, times } from '../support/lines.js';
import { essence, JOURNALS, messagesOf, recordsOf, shortLine, type JournalRecord } from '../support/records.js';
import { propertyRuns } from '../support/sample.js';

const journal = (records: JournalRecord[]) => records.map((record) => shortLine(record));
const overlapNotes = ({ notes }: Analysis) =>
  notes.filter(({ id }) => id === 'overlapping-input').map(({ text }) => text);
const figures = (analysis: Analysis) => ({
  ...essence(analysis),
  workers: analysis.workers.map(({ role, restarts, requests }) => [role, restarts, requests]).sort(),
});

const FORMS: Record<string, (records: JournalRecord[]) => string[]> = {
  journal,
  'journal JSON': ENVELOPES['journal JSON'],
  'kubectl --prefix': ENVELOPES['kubectl --prefix --timestamps'],
  bare: (records) => messagesOf(records, 'decode'),
};

test('exports that overlap give the diagnosis of the whole log, as files or joined in either order', async () => {
  const cut = fc.record({ from: fc.integer({ min: 0, max: 45 }), to: fc.integer({ min: 60, max: 100 }) });
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...JOURNALS),
      fc.constantFrom(...Object.keys(FORMS)),
      cut,
      fc.constantFrom('files', 'joined', 'thrice'),
      async (name, form, { from, to }, how) => {
        const whole = FORMS[form](recordsOf(name));
        const lineAt = (percent: number) => Math.floor((whole.length * percent) / 100);
        // Where a line has no time at all, nothing tells that it came before.
        const start = whole.findIndex((line, index) => index >= lineAt(from) && /\d\d:\d\d:\d\d|TIMESTAMP/.test(line));
        const [a, b] = [whole.slice(0, lineAt(to)), whole.slice(start)];
        const analysis = await (how === 'files'
          ? diagnoseFiles({ a, b })
          : diagnose(how === 'joined' ? [a, b] : [a, b, b]));
        expect([figures(analysis), overlapNotes(analysis).length]).toEqual([figures(await diagnose(whole)), 1]);
      },
    ),
    {
      seed: 20_260_618,
      numRuns: propertyRuns(30),
      endOnFailure: true,
      examples: [['aborts-without-backlog', 'kubectl --prefix', { from: 14, to: 60 }, 'joined']],
    },
  );
});

describe('an overlap', () => {
  const records = recordsOf('queue-meltdown');
  const whole = journal(records);

  test('is noted with its place and size', async () => {
    expect(overlapNotes(await diagnoseFiles({ a: whole.slice(0, 700), b: whole.slice(500) }))).toEqual([
      'The input overlaps itself from line 1 of b: 200 lines came twice and count once.',
    ]);
  });

  test.each<[string, Record<string, string[][]>]>([
    ['of a few seconds', { log: [whole.slice(0, 308), whole.slice(295)] }],
    [
      "of one unit's export and the whole journal",
      { a: [whole], b: [whole.filter((line) => line.includes('decode.sh'))] },
    ],
    [
      'of the errors alone and the whole journal',
      { a: [whole], b: [whole.filter((line) => /Error|INFO: /.test(line))] },
    ],
    ['of newest-first exports', { a: [whole.slice(0, 700).reverse()], b: [whole.slice(500).reverse()] }],
    // Out of order, the load cannot be replayed to confirm that no failure lacks a line.
    ['with the newer export first', { log: [whole.slice(200), whole.slice(0, 300)] }, { failedAtLeast: true }],
  ])('%s counts once', async (_, files, otherwise = {}) => {
    expect((await diagnoseFiles(files)).totals).toEqual({
      ...(await diagnose(whole)).totals,
      ...otherwise,
      lines: expect.any(Number),
      // Only a replay can show that a count is complete, and that needs the run in one piece.
      failedAtLeast: expect.any(Boolean),
    });
  });

  test('of a bare log that never served is known by its random seed', async () => {
    const log = [
      'a warning',
      launch(0, `random_seed=5, ${'a=1, '.repeat(60)}b=2`),
      times(5, (n) => at(n + 1, `step ${n}`)),
      crash(9, 'KeyError: 1'),
    ];
    const other = log.with(1, (log[1] as string).replace('seed=5', 'seed=6'));
    const [copies, replicas] = [await diagnoseFiles({ a: log, b: log }), await diagnoseFiles({ a: log, b: other })];
    expect([copies.workers.length, replicas.workers.length]).toEqual([1, 2]);
  });
});

describe('lines that really repeat all count', () => {
  const by = (host: string, lines: string[]) =>
    lines.map((line) => `Jun 18 ${line.slice(12, 20)} ${host} python3[5]: ${line}`);
  const steady = (from: number, to: number) => times(to - from + 1, (n) => times(3, () => prefill(from + n)));

  test.each<[string, Record<string, string[]>]>([
    ['in one second', { log: times(3000, () => prefill(0)) }],
    ['across a rotation in the middle of a second', { 'x.log.1': steady(0, 10), 'x.log': steady(10, 20) }],
    ['across two exports that meet in one second', { a: by('h', steady(0, 10)), b: by('h', steady(10, 20)) }],
    ['on two hosts', { a: by('h1', steady(0, 60)), b: by('h2', steady(0, 60)) }],
    ['in the files of two replicas', { a: serving(0, 200), b: serving(0, 200) }],
    [
      'on ranks that write late',
      { log: times(4, (rank) => times(5, (n) => prefill(n, { rank: `DP${rank} TP${rank}` }))) },
    ],
  ])('%s', async (_, files) => {
    const analysis = await diagnoseFiles(files);
    const batches = Object.values(files)
      .flat()
      .filter((line) => line.includes('Prefill batch')).length;
    expect([analysis.totals.prefillBatches, overlapNotes(analysis)]).toEqual([batches, []]);
  });

  test('on replicas that part ways after a like beginning', async () => {
    const start = times(50, (n) => prefill(n, { rate: 100 + n / 100 }));
    const { workers } = await diagnoseFiles({
      a: [start, access(50), serving(52)],
      b: [start, crash(50, 'KeyError: 1')],
    });
    expect(workers.map(({ health }) => health)).toEqual(['serving', 'down']);
  });
});

test.each([
  [true, 7],
  [false, -1],
])('past a million lines the ledger spills (%s) or forgets', (spills, position) => {
  const seenLines = new SeenLines(spills);
  onTestFinished(() => seenLines.close());
  const trail = seenLines.trailOf({ key: 'k', host: '', name: 'k', pid: 0 }, 'local', null)!;
  for (let line = 0; line < 1_200_000; line++) trail.push(line * 3, line >> 4);
  const inMemory = trail.blocks.filter(({ prints }) => prints).length;
  expect([inMemory, trail.find(21, 0, 0, trail.length), trail.at(1_000_000)]).toEqual([512, position, 3_000_000]);
});
