// A report's figures must agree with the log and with each other. Each check reads the finished text or page.
import { readdirSync, readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { analyse, plan, renderReport, type Analysis } from '../../../src/index.js';
import { fixturePath, recording, ROOT } from '../../support/cli.js';
import { chartData, lead, part, records } from './support.js';

const folders = (folder: string) =>
  readdirSync(`${ROOT}/${folder}`, { withFileTypes: true }).flatMap((each) =>
    each.isDirectory() && !['recorded', 'faults'].includes(each.name) ? each.name : [],
  );
const FIXTURES = [
  ...folders('fixtures').map((name) => [name, [fixturePath(name)]] as const),
  ...folders('fixtures/recorded').map((name) => [`recorded/${name}`, recording(name)] as const),
];

const number = (text = '') => Number(text.replace(/,| s$/g, ''));
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const found = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, value]) => value!);
const distinct = <Value>(values: Value[]) => [...new Set(values)];
const secondOf = (time: string) => Date.parse(`1970-01-01T${time}Z`) / 1000;
const duration = (text: string) => Number(/(\d+)m/.exec(text)?.[1] ?? 0) * 60 + Number(/(\d+) ?s/.exec(text)![1]);

const PRINTED = {
  'Queue depths': /#queue-req: (\d+)/,
  'Prefill throughput': /Prefill batch.*input throughput \(token\/s\): ([\d.]+)/,
  'Decode throughput': /gen throughput \(token\/s\): ([\d.]+)/,
  'KV usage': /token usage: ([\d.]+)/,
};

describe.each(FIXTURES)('%s', (_, files) => {
  let analysis: Analysis;
  let whole: string;
  let page: string;
  /** A report for each incident alone. */
  let parts: string[];
  beforeAll(async () => {
    analysis = await analyse([...files]);
    [whole, page] = [renderReport(analysis), renderReport(analysis, { format: 'html' })];
    parts = analysis.incidents.map((_, index) => renderReport(analysis, { incident: index + 1 }));
  });

  test('parts add up to totals', () => {
    const totals = parts.map((markdown) => {
      // A warning has a count of its own.
      const stated = distinct(found(markdown, /([\d,]+) requests? failed(?! meanwhile)/g));
      expect(stated).toHaveLength(1);
      const shares = records(part(markdown, 'Impact')).map((row) => number(row['Failed requests']));
      expect(sum(shares)).toBe(number(stated[0]));

      const ranks = part(markdown, 'Error lines and ranks');
      const tagged = sum(found(ranks, /(?:TP|rank)\d+: ([\d,]+)/g).map(number));
      if (tagged > 0) expect(tagged).toBe(number(found(ranks, /([\d,]+) (?:error lines?|of them)/g).at(-1)));
      for (const row of records(part(markdown, 'What would have helped')))
        expect(sum([row.Served, row['Timed out'], row.Refused].map(number))).toBe(
          number(/The ([\d,]+) requests around/.exec(markdown)![1]),
        );
      return number(stated[0]);
    });
    const inAll = /([\d,]+|none)(?: requests?)? failed/.exec(lead(whole))?.[1]?.replace('none', '0');
    expect(number(inAll)).toBe(parts.length > 0 ? sum(totals) : analysis.totals.failedRequests);
  });

  test('times are in order, and durations match them', () => {
    for (const markdown of parts) {
      const [began, ended = Infinity] = found(lead(markdown), /(?:began|ended) at (\S+) UTC/g).map(secondOf);
      const detection = part(markdown, 'Detection');
      const failure = secondOf(/first failure at (\S+)/.exec(detection)![1]!);
      const sign = found(detection, /first sign in the log came at (\S+)/g).map(secondOf)[0] ?? failure;
      const earlier = found(detection, /(?:from|began) (\d[^.]*?) before that sign/g).map(duration)[0] ?? 0;
      if (sign < failure) expect(Math.abs(sign - earlier - began!)).toBeLessThanOrEqual(1);
      const order = [began!, sign, failure, ended!];
      expect(order).toEqual(order.toSorted((a, b) => a - b));
      for (const text of found(detection, /That was (.*?) before/g))
        expect(Math.abs(duration(text) - (failure - sign))).toBeLessThanOrEqual(1);
      for (const text of found(part(markdown, 'Resolution'), /, after (.*?)\./g))
        expect(Math.abs(duration(text) - (ended! - began!))).toBeLessThanOrEqual(1);
      expect(duration(/ for (?:at least )?(\d.*?s)\b/.exec(lead(markdown))![1]!)).toBeLessThanOrEqual(
        ended! - began! + 1,
      );
      const down = records(part(markdown, 'Timeline')).filter((row) => row['What happened'] === 'Down');
      for (const row of down) expect(secondOf(row['Time (UTC)']!)).toBeGreaterThanOrEqual(began!);
    }
    const stamps = records(part(parts[0] ?? whole, 'Timeline')).map((row) => row['Time (UTC)']);
    expect(stamps).toEqual(stamps.toSorted());
  });

  test('one quantity has one value', async () => {
    const workers = records(part(whole, 'Workers'));
    const worst = Math.max(...workers.map((row) => number(row['Peak backlog'])));
    const told = found(whole, /(?<!under) ([\d,]+) s of work/g).map(number);
    expect(told.filter((seconds) => seconds > worst)).toEqual([]);
    for (const seconds of found(whole, /(?:worst backlog is [^|]*?|at most |Backlog peaks at )([\d,]+) s of work/g))
      expect(number(seconds)).toBe(worst);
    for (const markdown of parts) {
      for (const row of records(part(markdown, 'Impact'))) {
        const seen = number(row['Failed requests']) + number(row['Also seen here']);
        const inAppendix = number(workers.find(({ Worker }) => Worker === row.Worker)!['Failures seen']);
        expect(inAppendix).toBeGreaterThanOrEqual(seen);
        if (parts.length === 1) expect(inAppendix).toBe(seen);
        if (row['Time down'])
          expect(lead(markdown)).toMatch(new RegExp(`(was down|did no work) for (at least )?${row['Time down']}`));
      }
    }

    const replay = records(part(whole, 'What would have helped'));
    if (replay.length === 0) return;
    expect(replay.map((row) => [row.Served, row['Timed out'], row.Refused, row['Worst wait']].map(number))).toEqual(
      (await plan([...files])).rows.map(({ outcome }) => [
        outcome.served,
        outcome.timedOut,
        outcome.refused,
        outcome.worstWaitSeconds,
      ]),
    );
    const refusals = replay.map((row) => row.Refused);
    for (const refused of found(whole, /([\d,]+) of [\d,]+ are refused at once/g)) expect(refusals).toContain(refused);
  });

  test('chart values match the batch lines', () => {
    if (analysis.clock.start === analysis.clock.end) return expect(page).toContain('There are no charts');
    const { charts, from, to } = chartData(page);
    const batches = files.flatMap((file) => readFileSync(file, 'utf8').match(/(?:Prefill|Decode) batch.*/g) ?? []);
    const chart = (name: string) => charts.find(({ title }) => title === name);
    const drawn = (name: string): number[] =>
      chart(name)?.lines.flatMap(({ dash, values }) => (dash ? [] : values.filter((value) => value !== null))) ?? [];
    for (const [name, pattern] of Object.entries(PRINTED)) {
      const printed = batches.flatMap((line) => found(line, new RegExp(pattern, 'g')).map(Number));
      expect(
        drawn(name).filter((value) => !printed.includes(value)),
        name,
      ).toEqual([]);
      expect(Math.max(...drawn(name)), name).toBe(Math.max(...printed));
    }
    const peaks = records(part(whole, 'Workers')).map((row) => number(row['Peak backlog']));
    expect(Math.round(Math.max(0, ...drawn('Backlog')))).toBe(Math.max(...peaks));
    expect(sum(drawn('Failures'))).toBe(sum(analysis.workers.map(({ failedRequests }) => failedRequests)));
    for (const { lines, barSeconds = 0 } of charts)
      for (const { time } of lines) expect([time[0] >= from, time.at(-1) + barSeconds <= to]).toEqual([true, true]);
  });

  test('a shortened list says so', () => {
    for (const step of page
      .split('<details')
      .slice(1)
      .map((rest) => rest.split('</details>')[0]!)) {
      const label = /class="opener">(.*?)</.exec(step)![1]!;
      const stated = label === 'no log line' ? 0 : Number(/^(\d+) (?:of|log)/.exec(label)?.[1] ?? 1);
      expect(found(step, /(<dd>)/g)).toHaveLength(stated);
    }
    const cut = analysis.incidents
      .flatMap(({ chain }) => chain)
      .filter(({ lines, evidence }) => lines > evidence.length);
    for (const { lines, evidence } of cut)
      expect(page).toContain(`>${evidence.length} of ${lines.toLocaleString('en-US')} log lines<`);

    for (const markdown of parts.length > 0 ? parts : [whole]) {
      const [began = 0, ended = Infinity] = found(lead(markdown), /(?:began|ended) at (\S+) UTC/g).map(secondOf);
      const timeline = part(markdown, 'Timeline');
      const cited = found(timeline, /(\d+) \|$/gm).map(Number);
      const missing = analysis.workers
        .flatMap(({ healthChanges }) => healthChanges)
        .filter(({ time }) => secondOf(time!.slice(11, 19)) >= began && secondOf(time!.slice(11, 19)) <= ended)
        .filter(({ evidence }) => !cited.includes(evidence.line));
      expect(number(found(timeline, /Not shown: (\d+) more change/g)[0])).toBe(missing.length);
    }
  });

  test('the summary is three or four plain sentences', () => {
    for (const markdown of [whole, ...parts]) {
      expect([3, 4]).toContain(lead(markdown).split(/(?<=\.) /).length);
      expect(lead(markdown)).not.toMatch(/Error|\brank|\blines?\b|--|#queue|undefined|null|NaN/);
      expect(markdown.split('\n## Appendix')[0]).not.toMatch(/\d error lines|\(\d+ ranks/);
    }
  });
});
