// Against a real OpenSearch, with three shards to each index. It is slow to start, so all that needs it is in this file.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { analyse, type Analysis } from '../../src/index.js';
import { DUMMY_KEY, fixtureText, scratch, sgltriage } from '../support/cli.js';
import { hasOpenSearch, startOpenSearch } from '../support/opensearch.js';
import { journalOf, recordsOf, SHIPPERS, withCalm } from '../support/store-logs.js';

const SINCE = '2026-06-01';
const at = (minute: number) => Date.UTC(2026, 5, 18, 20) + minute * 60_000;
const journal = (name: string) => recordsOf(fixtureText(name));
/** The fixtures are all calm in these minutes. */
const lengthened = (name: string, lines: number) => withCalm(journal(name), at(2), at(4.5), lines);

const fromFile = (records) => analyse(`${scratch({ 'journal.log': journalOf(records) })}/journal.log`);
const fromStore = (url: string, store = {}, options = {}) =>
  analyse([], { since: SINCE, store: { url, ...store }, ...options });
const command = (name: string[], url: string, ...flags: string[]) =>
  sgltriage([...name, '--store', url, '--since', SINCE, ...flags]);
const json = async (call) => JSON.parse((await call).stdout);

const answerOf = ({ verdict, incidents, warnings }: Analysis) => ({
  verdict,
  incidents: incidents.map(({ rootCause, state, start, end, impact, restart, chain, actions }) => ({
    ...{ cause: rootCause.id, state, start, end, failed: impact.failedRequests, restart: restart.answer },
    steps: chain.map(({ id }) => id),
    changes: actions.flatMap(({ changes }) => changes.map(({ setting, value }) => [setting, value])),
  })),
  warnings: warnings.map(({ id }) => id),
});

describe.skipIf(!hasOpenSearch)('--store (needs OpenSearch)', () => {
  const meltdown = lengthened('queue-meltdown', 16_000);
  const calm = lengthened('planned-restart', 6000);
  let server, meltdownUrl: string, calmUrl: string;

  beforeAll(async () => {
    server = await startOpenSearch();
    meltdownUrl = await server.load('meltdown', meltdown.map(SHIPPERS.fluentBitJournal));
    calmUrl = await server.load('calm', calm.map(SHIPPERS.fluentBitJournal));
  }, 300_000);
  afterAll(() => server?.stop());

  test('a tenth of the lines gives the incident of the whole file, and cites their documents', async () => {
    const analysis = await fromStore(meltdownUrl);
    expect(answerOf(analysis)).toEqual(answerOf(await fromFile(meltdown)));
    expect(analysis.incidents.map(({ rootCause }) => rootCause.id)).toEqual(['unbounded-queue']);
    const [{ lines, skippedLines = 0 }] = analysis.sources;
    expect(lines).toBeLessThanOrEqual(meltdown.length / 10);
    expect(lines + skippedLines).toBe(meltdown.length);
    const [{ documentId, text }] = analysis.incidents[0].chain[0].evidence;
    expect((await server.call('GET', `/meltdown/_doc/${documentId}`))._source.MESSAGE).toContain(text.slice(0, 100));
    expect((await server.call('GET', '/_search/point_in_time/_all')).pits).toEqual([]);

    const { stdout } = await command(['report'], meltdownUrl, '--format', 'md');
    expect(stdout).toMatch(/Skipped [\d,]+ of [\d,]+ lines/);
    expect(stdout.replaceAll('\\', '')).toContain(`_id ${documentId}`);
    expect(stdout).not.toContain(DUMMY_KEY);
  });

  test('of more daily indexes than a node can hold, a window holds only its own, and the start is found in another', async () => {
    const records = journal('queue-meltdown');
    const since = new Date(at(2)).toISOString();
    const ship = (some) => some.map(SHIPPERS.fluentBitJournal);
    const [before, within] = [records.filter(({ time }) => time < at(2)), records.filter(({ time }) => time >= at(2))];
    // The default of 300 shards takes minutes to reach.
    const allow = (shards: number | null) =>
      server.call('PUT', '/_cluster/settings', { transient: { 'search.max_open_pit_context': shards } });
    await allow(10);
    onTestFinished(() => allow(null));
    const mappings = { properties: { '@timestamp': { type: 'date' } } };
    for (let day = 0; day < 2; day++)
      await server.load(`daily-${day}`, [{ '@timestamp': at(1440 * (day - 2)) }], mappings, 5);
    await server.load('daily-2', ship(before), {}, 5);
    await server.load('daily-3', ship(within), {}, 5);
    await server.call('PUT', '/daily-*/_alias/every-day');
    const whole = await fromStore(await server.load('undivided', ship(records)), {}, { since });
    expect(whole.incidents.map(({ rootCause }) => rootCause.id)).toEqual(['unbounded-queue']);
    for (const name of ['daily-*', 'every-day']) {
      const analysis = await fromStore(`${server.url}/${name}`, {}, { since });
      expect(analysis.sources).toMatchObject([{ error: null, lines: whole.sources[0].lines }]);
      expect([answerOf(analysis), analysis.totals]).toEqual([answerOf(whole), whole.totals]);
    }

    const all = await fromStore(`${server.url}/daily-*`, {}, { since: '2026-01-01' });
    expect(all.sources[0].error).toMatch(/\d+ of 20 shards failed .*Narrow --since/);
    expect(all.notes).toContainEqual(expect.objectContaining({ id: 'partial-store', unread: true }));
    await server.call('DELETE', '/daily-*');
  }, 300_000);

  test("an alias's filter holds", async () => {
    const filter = { range: { '@timestamp': { lt: at(1), format: 'epoch_millis' } } };
    await server.call('PUT', '/calm/_alias/first-minute', { filter });
    const { sources } = await fromStore(`${server.url}/first-minute`, { all: true });
    expect(sources[0].lines).toBeLessThan(calm.length);
    expect(sources).toMatchObject([{ error: null, lines: calm.filter(({ time }) => time < at(1)).length }]);
  });

  test('plan recommends what it does for the file', async () => {
    const whole = await json(sgltriage(['plan', '-f', 'json'], { input: journalOf(meltdown) }));
    const plan = await json(command(['plan'], meltdownUrl, '-f', 'json'));
    expect(plan.recommended.maxInFlight).toBe(whole.recommended.maxInFlight);
    expect(plan.outcome.timedOut).toBe(whole.outcome.timedOut);
    expect(plan.assumptions.at(-1)).toContain('--store-all');
  });

  test('a skipped stretch is no silence, and no proof that a budget was kept', async () => {
    const { status, stdout } = await command([], calmUrl);
    expect(stdout).toMatch(/^HEALTHY +No incident and no warning in the lines fetched[^]*Skipped [\d,]+ of/);
    expect(status).toBe(0);
    expect((await command(['check'], calmUrl, '--max-queue', '50')).status).toBe(3);
    expect((await command(['check'], calmUrl, '--max-queue', '50', '--store-all')).status).toBe(0);
  });

  test.each([
    ['scheduler-hang', 'fluentBit', 'scheduler-hang'],
    ['real-oom-under-backlog', 'filebeat', 'gpu-oom'],
    ['transport-failure', 'openTelemetry', 'kv-transport-failure'],
  ])('%s, shipped by %s', async (name, shipper, cause) => {
    const records = lengthened(name, 5000);
    const analysis = await fromStore(await server.load(shipper.toLowerCase(), records.map(SHIPPERS[shipper])));
    expect(analysis.incidents.map(({ rootCause }) => rootCause.id)).toEqual([cause]);
    expect(answerOf(analysis)).toEqual(answerOf(await fromFile(records)));
    expect(analysis.sources[0].skippedLines).toBeGreaterThan(4000);
  });

  test('--store-all pages through every line once', async () => {
    const analysis = await fromStore(calmUrl, { all: true });
    expect(analysis.totals).toEqual((await fromFile(calm)).totals);
    expect(analysis.notes.map(({ id }) => id)).not.toContain('store-order');
  });

  test('fields can be named, and a wrong name is answered with the right one', async () => {
    const records = journal('real-oom-under-backlog');
    const documents = records.map(({ time, unit, text }) => ({ seen: new Date(time), app: unit, content: text }));
    const url = await server.load('odd', documents);
    expect((await command([], url)).stderr).toContain('--store-field message=NAME. It has app and content.');
    expect((await command([], url, '--store-field', 'message=contnet')).stderr).toContain('mean "content"?');
    const named = await json(command([], url, '--store-field', 'message=content,time=seen,unit=app', '-f', 'json'));
    expect(named.incidents.map(({ rootCause }) => rootCause.id)).toEqual(['gpu-oom']);
  });

  test('a missing index, an empty window and a lost shard are never green', async () => {
    const missing = await command(['check'], `${server.url}/nothing-*`);
    expect([missing.status, missing.stderr]).toEqual([2, expect.stringContaining('there is no index nothing-*')]);
    const empty = await command([], calmUrl, '--until', '2026-06-02');
    expect([empty.status, empty.stdout]).toEqual([3, expect.stringContaining('No document has')]);

    const settings = { 'routing.allocation.require._name': 'no-such-node', number_of_replicas: 0 };
    await server.call('PUT', '/calm-lost?wait_for_active_shards=0', { settings });
    const partial = await command([], `${calmUrl}*`);
    expect(partial.stderr).toContain('1 of 4 shards failed');
    expect(partial.stdout).toMatch(/^CAN'T TELL/);
    expect(partial.status).not.toBe(0);
    expect((await command(['check'], `${calmUrl}*`)).status).not.toBe(0);
  });
});
