import { describe, expect, test } from 'vitest';
import type { Analysis } from '../../src/index.js';
import { ENVELOPES } from '../support/envelopes.js';
import {
  access,
  at,
  crash,
  diagnose,
  diagnoseFiles,
  iso,
  launch,
  outline,
  prefill,
  ready,
  serving,
  START,
  times,
  transferFailure,
} from '../support/lines.js';
import { essence, messagesOf, recordsOf, restamped, shortLine, type JournalRecord } from '../support/records.js';

const [MINUTE, HOUR] = [60_000, 3_600_000];
const journal = (records: JournalRecord[]) => records.map((record) => shortLine(record));
const bare = (records: JournalRecord[]) => messagesOf(records, 'prefill');
const remarks = ({ clock }: Analysis) => clock.assumptions.filter((text) => !text.startsWith('Stamps have no zone'));
/** All but when it happened. */
const story = (analysis: Analysis) => ({
  ...essence(analysis),
  incidents: essence(analysis).incidents.map((incident) => ({ ...incident, minute: null })),
});

describe('summer time', () => {
  const [END, BEGINNING] = [Date.UTC(2026, 9, 25, 1), Date.UTC(2026, 2, 29, 1)];
  /** As a host in Berlin prints it, when the clocks change so many seconds into the fixture. */
  const inBerlin = (name: string, change: number, second: number) =>
    restamped(recordsOf(name), (time) => {
      const instant = time - START - second * 1000 + change;
      return instant + (instant >= BEGINNING && instant < END ? 2 * HOUR : HOUR);
    }).filter(({ service }) => service !== 'router');
  const clean = (name: string) => recordsOf(name).filter(({ service }) => service !== 'router');

  describe.each([
    ['a journal', journal],
    ['a bare log', (records: JournalRecord[]) => records.filter(({ pid }) => pid > 1).map(({ message }) => message)],
  ])('in %s', (_, form) => {
    test.each<[string, string, number, number]>([
      ['ends under load', 'aborts-without-backlog', END, 872],
      ['ends in the middle of an incident', 'queue-meltdown', END, 500],
      ['ends before an incident', 'queue-meltdown', END, 300],
      ['begins in the middle of an incident', 'queue-meltdown', BEGINNING, 500],
    ])('%s', async (_, name, change, second) => {
      const expected = await diagnose(form(clean(name)));
      const log = form(inBerlin(name, change, second));
      const [guessed, told] = [await diagnose(log), await diagnose(log, { tz: 'Europe/Berlin' })];
      expect([story(guessed), story(told)]).toEqual([story(expected), story(expected)]);
      const moved = (time: string | null) => Date.parse(time!) - START - second * 1000 + change;
      expect([told.clock.start, told.clock.end].map((time) => Date.parse(time!))).toEqual(
        [expected.clock.start, expected.clock.end].map(moved),
      );
      expect([remarks(guessed), remarks(told)]).toEqual([
        [expect.stringMatching(/^Summer time seems to (end|begin) at line \d+ of server.log/)],
        change === END ? [expect.stringMatching(/^Summer time ends at line \d+/)] : [],
      ]);
    });
  });

  const wall = (time: string) => (Date.parse(`2026-10-25T${time}Z`) - START) / 1000;
  test.each([
    ['ends in the first pass', '01:59:00', '2026-10-24T23:59:00.000Z', '2026-10-25T00:00:59.000Z'],
    ['begins in the second pass', '02:59:00', '2026-10-25T01:59:00.000Z', '2026-10-25T02:00:59.000Z'],
  ])('a log that %s of the repeated hour has no gap', async (_, from, start, end) => {
    expect((await diagnose(serving(wall(from), 120), { tz: 'Europe/Berlin' })).clock).toMatchObject({ start, end });
  });

  test('a quiet log shows the change too', async () => {
    const { clock } = await diagnose(
      [serving(wall('02:40:00')), serving(wall('02:05:00')).slice(1)].flat().with(0, launch(wall('02:39:00'))),
      { tz: 'Europe/Berlin' },
    );
    expect([clock.start, clock.end]).toEqual(['2026-10-25T00:39:00.000Z', '2026-10-25T01:05:19.000Z']);
  });

  test('lines that are the same in both passes all count', async () => {
    const hour = times(360, (n) => prefill(wall('02:00:00') + 10 * n));
    expect((await diagnose([hour, hour])).totals.prefillBatches).toBe(720);
  });

  test('a real hang of an hour on another night stays one', async () => {
    const night = (Date.parse('2026-03-26T01:59:50Z') - START) / 1000;
    const { clock } = await diagnose([prefill(night), prefill(night + 3620)]);
    expect(Date.parse(clock.end!) - Date.parse(clock.start!)).toBe(3_620_000);
  });
});

describe('a clock that is set back', () => {
  const setBack = (name: string, second: number, minutes: number) =>
    restamped(recordsOf(name), (time) => (time < START + second * 1000 ? time : time - minutes * MINUTE));

  describe.each([
    ['a journal', journal],
    ['journal JSON', ENVELOPES['journal JSON']],
    ['a bare log', bare],
  ])('in %s', (_, form) => {
    test.each([
      [345, 2],
      [370, 4],
      [390, 10],
      [440, 60],
    ])('leaves a crash loop ongoing: at %i s, by %i min', async (second, minutes) => {
      const analysis = await diagnose(form(setBack('hicache-crash-loop', second, minutes)));
      expect(story(analysis)).toEqual(story(await diagnose(form(recordsOf('hicache-crash-loop')))));
      expect([analysis.incidents[0].state, remarks(analysis)]).toEqual([
        'ongoing',
        [expect.stringMatching(/^The clock was set back at line \d+ of server.log.*, so earlier lines are shown/)],
      ]);
    });
  });

  test("is known in a router's file by the servers' files", async () => {
    const files = (records: JournalRecord[]) =>
      Object.fromEntries(['prefill', 'decode', 'router'].map((name) => [name, messagesOf(records, name)]));
    expect(story(await diagnoseFiles(files(setBack('hicache-crash-loop', 200, 20))))).toEqual(
      story(await diagnoseFiles(files(recordsOf('hicache-crash-loop')))),
    );
  });

  test('leaves the later lines at their stamps', async () => {
    const analysis = await diagnose(journal(setBack('queue-meltdown', 300, 3)));
    expect([outline(analysis).incidents, analysis.incidents[0].start]).toEqual([['unbounded-queue'], iso(464 - 180)]);
  });

  test('does not put work after a crash', async () => {
    const { incidents } = await diagnose([launch(0), ready(10), serving(20, 600), crash(300, 'KeyError: 1')]);
    expect(incidents.map(({ state }) => state)).toEqual(['ongoing']);
  });

  test('applies to another file of the host that was silent meanwhile', async () => {
    const server = [
      serving(0, 600),
      serving(400, 400).map((line) => line.replace('300', '301').replace('50000', '61111')),
    ].flat();
    const { incidents } = await diagnoseFiles({
      kernel: [
        `Jun 18 19:00:00 h kernel: eth0: link up`,
        'Jun 18 20:13:30 h kernel: Out of memory: Killed process 5 (sglang::schedul)',
      ],
      server: server.map((line) => `Jun 18 ${line.slice(12, 20)} h python3[5]: ${line}`),
    });
    expect(incidents.map(({ start }) => start)).toEqual([iso(810)]);
  });

  const meltdown = recordsOf('queue-meltdown');
  const [older, newer] = [meltdown.slice(0, 500), meltdown.slice(500)];
  test.each<[string, string[][]]>([
    ["two servers' logs", [messagesOf(meltdown, 'decode'), messagesOf(meltdown, 'prefill')]],
    ["the ends of two servers' logs", [messagesOf(older, 'decode').slice(30), messagesOf(older, 'prefill').slice(60)]],
    [
      "two units' journals",
      ['decode', 'prefill'].map((name) => journal(meltdown.filter(({ service }) => service === name))),
    ],
    [
      'standard error and then standard output',
      [times(50, (n) => prefill(10 * n)), times(40, (n) => access(100 + 10 * n))],
    ],
    ['a late line', [serving(0, 200), [prefill(50, { tokens: 7 })], serving(200, 200)]],
    ['a library that stamps in UTC', [serving(0), ['2026-06-18 12:00:20,000 INFO tuned'], serving(900)]],
  ])('is not seen in %s', async (_, parts) => {
    expect(remarks(await diagnose(parts))).toEqual([]);
  });

  test.each<[string, string[][]]>([
    ['rotated files, newest first', [bare(newer), bare(older)]],
    ['rotated journals, newest first', [journal(newer), journal(older)]],
    ['two replicas that started together', [0, 5].map((second) => [launch(second), serving(second + 60, 200)].flat())],
  ])('is only a doubt in %s', async (_, parts) => {
    expect(remarks(await diagnose(parts))).toEqual([expect.stringContaining('read as two logs joined')]);
  });
});

describe('hosts in different zones', () => {
  const meltdown = recordsOf('queue-meltdown');
  const logOf = (service: string, hours: number) =>
    messagesOf(
      restamped(meltdown, (time) => time + hours * HOUR),
      service,
    );
  const filesAt = (prefill: number, decode: number) => ({
    prefill: logOf('prefill', prefill),
    decode: logOf('decode', decode),
    router: logOf('router', 0),
  });

  test.each<[number, number, string | undefined]>([
    [8, 0, undefined],
    [0, 5.5, undefined],
    [-7, 2, undefined],
    [13, -8, undefined],
    [8, 0, 'Asia/Shanghai'],
    [8, 2, 'Europe/Berlin'],
    [8, 0, 'UTC'],
  ])('are aligned by their rooms: prefill at %d, decode at %d, --tz %s', async (prefill, decode, tz) => {
    const analysis = await diagnoseFiles(filesAt(prefill, decode), { tz });
    expect(essence(analysis)).toEqual(essence(await diagnoseFiles(filesAt(0, 0))));
    expect(remarks(analysis)).toContainEqual(expect.stringContaining('as the rooms that both sides name show'));
  });

  test('are aligned behind prefixes in one file, and against stamps in UTC', async () => {
    const expected = essence(await diagnoseFiles({ prefill: logOf('prefill', 0), decode: logOf('decode', 0) }));
    const pods = [
      logOf('decode', 0).map((line) => `[pod/d/main] ${line}`),
      logOf('prefill', 8).map((line) => `[pod/p/main] ${line}`),
    ];
    const decode = ENVELOPES.CRI(meltdown.filter(({ service }) => service === 'decode'));
    expect([
      essence(await diagnose(pods)),
      essence(await diagnoseFiles({ decode, prefill: logOf('prefill', -5) })),
    ]).toEqual([expected, expected]);
  });

  test('bring along a log that names no room', async () => {
    const kernel = 'Jun 19 04:12:00 p kernel: Out of memory: Killed process 5 (sglang::schedul)';
    const { incidents } = await diagnoseFiles({ ...filesAt(8, 0), kernel });
    expect(incidents.find(({ rootCause }) => rootCause.id === 'host-oom')?.start).toBe(iso(720));
  });

  test('are named when one bare input hides which line is whose', async () => {
    expect(remarks(await diagnose([logOf('decode', 0), logOf('prefill', 8)]))).toEqual([
      expect.stringContaining('name the same rooms 8h 00m apart'),
    ]);
  });

  test.each([
    ['a time-out of half an hour', 'Request timed out after 1800.0s in KVPoll.Bootstrapping', (line: string) => line],
    [
      'rooms that a script numbered',
      'Aborted by AbortReq.',
      (line: string) => line.replaceAll('700000000000000000', ''),
    ],
  ])('are not inferred from %s', async (_, reason, edit) => {
    const analysis = await diagnoseFiles({
      decode: [at(0, 'up'), edit(transferFailure(10, 1))],
      prefill: [at(0, 'up'), edit(transferFailure(1810, 1, reason, { head: 'Prefill bootstrap' }))],
    });
    expect([remarks(analysis), analysis.clock.end]).toEqual([[], iso(1810)]);
  });
});
