import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Analysis } from '../../src/index.js';
import { DUMMY_KEY, scratch, sgltriage } from '../support/cli.js';
import {
  at,
  crash,
  diagnose,
  diagnoseFiles,
  iso,
  launch,
  outline,
  ready,
  serving,
  sigquit,
  text,
} from '../support/lines.js';
import {
  ended,
  event,
  eventTable,
  inPod,
  listOf,
  NEW,
  OLD,
  OLD_PEER,
  pod,
  podTable,
  PROBE_FAILED,
  PROBE_KILL,
  running,
  sigterm,
  waiting,
} from '../support/pods.js';
import { propertyRuns } from '../support/sample.js';

const BEFORE = [launch(1), ready(10), serving(12, 40)];
const AFTER = [launch(101), ready(110), serving(112, 40)];
const LOG = inPod(OLD, [BEFORE, AFTER]);
const KILLED = pod(OLD, { state: running(100), lastState: ended('OOMKilled', 137, 0, 55), restarts: 1 });
const DESCRIPTION = `Name:             ${OLD}
Namespace:        prod
Status:           Running
Containers:
  sglang:
    Image:          lmsysorg/sglang:latest
    State:          Running
      Started:      Fri, 19 Jun 2026 04:01:40 +0800
    Last State:     Terminated
      Reason:       OOMKilled
      Exit Code:    137
      Started:      Fri, 19 Jun 2026 04:00:00 +0800
      Finished:     Fri, 19 Jun 2026 04:00:55 +0800
    Ready:          True
    Restart Count:  1
    Environment:
      ANY_NAME:  RuntimeError: ${DUMMY_KEY}
Events:           <none>`;
const PIECE = DESCRIPTION.split('\n').slice(6).join('\n');
const HEALTHY = { verdict: 'healthy', incidents: [], warnings: [] };

const told = ({ incidents }: Analysis) =>
  incidents.map(({ rootCause, state }) => `${rootCause.id} on ${rootCause.worker}, ${state}`);
const names = ({ workers }: Analysis) => workers.map(({ name }) => name);

describe('forms', () => {
  const FORMS = {
    'a description': DESCRIPTION,
    'a description saved on Windows': `\ufeff${DESCRIPTION.replaceAll('\n', '\r\n')}`,
    'a description pasted with an indent': DESCRIPTION.replace(/^/gm, '    '),
    'a piece of a description': PIECE,
    'a piece whose first line lost its indent': PIECE.trimStart(),
    'a list in JSON': listOf(KILLED),
    'one pod through jq': JSON.stringify(KILLED, null, 2),
    'JSON on one line': JSON.stringify(JSON.parse(listOf(KILLED))),
  };

  test.each(Object.entries(FORMS))('%s is evidence about its pod, and no worker', async (_, status) => {
    const analysis = await diagnoseFiles({ 'pod.log': LOG, 'status.txt': status });
    expect([told(analysis), names(analysis)]).toEqual([[`host-oom on ${OLD}, recovered`], [OLD]]);
    expect(analysis.incidents[0]).toMatchObject({ start: iso(55), recovery: { time: iso(110) } });
    expect(analysis.notes.filter(({ text }) => text.includes('status.txt'))).toEqual([]);
    expect(JSON.stringify(analysis)).not.toContain(DUMMY_KEY);
    for (const pasted of [
      [status, LOG],
      [LOG, status.replace('\ufeff', '')],
    ])
      expect(told(await diagnose(pasted))).toEqual(told(analysis));
  });

  test('a status that is cut short anywhere prints none of its environment', async () => {
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(DESCRIPTION, PIECE, listOf(KILLED)), fc.nat(), async (status, length) => {
        const analysis = await diagnose(status.slice(0, length % status.length));
        expect(JSON.stringify(analysis)).not.toContain(DUMMY_KEY);
      }),
      { seed: 20_260_618, numRuns: propertyRuns(60) },
    );
  });

  test('a table of events dates a kill by the SIGTERM in the log', async () => {
    const events = eventTable(
      `2m   Warning   Unhealthy   pod/${OLD}   ${PROBE_FAILED}`,
      `2m   Normal    Killing     pod/${OLD}   ${PROBE_KILL}`,
      '3m   Normal    ScalingReplicaSet   deployment/llm   Scaled up replica set llm-7d9f8c6b5 to 1',
    );
    const analysis = await diagnoseFiles({ 'pod.log': inPod(OLD, [BEFORE, sigterm(60), AFTER]), 'events.txt': events });
    expect([told(analysis), names(analysis)]).toEqual([[`external-stop on ${OLD}, recovered`], [OLD]]);
    expect(analysis.incidents[0].chain[0].summary).toMatch(/for failing its liveness probe: Get .* deadline exceeded$/);
  });

  test('a table of pods says why a log just ends', async () => {
    const table = podTable(`${OLD}   0/1   OOMKilled   2 (1m ago)   9m`);
    expect(told(await diagnoseFiles({ 'server.log': BEFORE, 'pods.txt': table }))).toEqual([
      'host-oom on server, ongoing',
    ]);
  });

  test('a status without a log is never an all-clear', async () => {
    const { verdict, workers, sample, notes } = await diagnose(listOf(pod(OLD)));
    expect([verdict, workers, sample, notes.map(({ id }) => id)]).toEqual(['inconclusive', [], null, ['status-only']]);
  });
});

describe('whose status it is', () => {
  const OOM = { state: running(30), lastState: ended('OOMKilled', 137, 0, 25), restarts: 1 };

  test.each([
    ["another program's pod", pod('redis-0', { ...OOM, image: 'redis' })],
    ['an exporter that is named after the server', pod('sglang-exporter-0', { ...OOM, image: 'prom/exporter' })],
    ['a sidecar', pod(OLD, { sidecar: OOM.lastState })],
  ])('the kill of %s is not an incident', async (_, other) => {
    expect(outline(await diagnose([inPod(OLD, BEFORE), listOf(other)]))).toEqual(HEALTHY);
  });

  test.each(['server.log', `${OLD}.log`, `${OLD}/logs.txt`])('%s is the log of the only pod', async (file) => {
    const analysis = await diagnoseFiles({ [file]: [BEFORE, AFTER], 'status.json': listOf(KILLED) });
    expect([analysis.workers.length, analysis.incidents.map(({ state }) => state)]).toEqual([1, ['recovered']]);
  });

  test("a peer's log is no recovery for a pod whose own is missing", async () => {
    const dead = { state: waiting('CrashLoopBackOff'), lastState: OOM.lastState, restarts: 3 };
    expect(told(await diagnoseFiles({ 'llm-1.log': AFTER, 'status.json': listOf(pod('llm-0', dead)) }))).toEqual([
      'host-oom on llm-0, ongoing',
    ]);
  });

  test('a piece without a name goes to the one server that started again, and else to none', async () => {
    const steady = inPod(OLD_PEER, [launch(1), ready(10), serving(12, 140)]);
    expect(told(await diagnose([LOG, steady, PIECE]))).toEqual([`host-oom on ${OLD}, recovered`]);
    expect(told(await diagnose([LOG, inPod(OLD_PEER, [BEFORE, AFTER]), PIECE]))).toEqual([
      'host-oom on the pod, unknown',
    ]);
  });
});

describe('a status beside the log', () => {
  const exited = pod(OLD, { state: running(100), lastState: ended('Error', 137, 0, 58), restarts: 1 });

  test('exit code 137 after a crash is the teardown, and no host OOM', async () => {
    const log = [BEFORE, crash(53, 'torch.OutOfMemoryError: CUDA out of memory.'), sigquit(53), AFTER];
    expect(told(await diagnose([inPod(OLD, log), listOf(exited)]))).toEqual([`gpu-oom on ${OLD}, recovered`]);
  });

  test('a probe that kills a hung server is an effect', async () => {
    const failed = at(
      80,
      "Health check failed. Server couldn't get a response from detokenizer for last 20 seconds. tic start time: 20:01:00. last_heartbeat time: 20:00:51",
    );
    const analysis = await diagnose([
      inPod(OLD, [BEFORE, failed, sigterm(85), AFTER]),
      listOf(event(OLD, 85, 'Killing', PROBE_KILL)),
    ]);
    expect(told(analysis)).toEqual([`scheduler-hang on ${OLD}, recovered`]);
  });

  test('a pod that is deleted, and killed for draining too long, has not failed', async () => {
    const status = listOf(
      pod(OLD, { state: ended('Error', 137, 0, 90) }),
      event(OLD, 60, 'Killing', 'Stopping container sglang'),
    );
    expect(outline(await diagnose([inPod(OLD, [BEFORE, sigterm(60)]), status]))).toEqual(HEALTHY);
  });

  test('an evicted pod has recovered when its replacement serves', async () => {
    const evicted = event(OLD, 60, 'Evicted', 'The node was low on resource: memory.');
    const analysis = await diagnose([inPod(OLD_PEER, AFTER), listOf(pod(OLD_PEER, { state: running(100) }), evicted)]);
    expect(told(analysis)).toEqual(['host-oom on llm, recovered']);
  });

  test('a pod was not down for the days that were rotated out of its log', async () => {
    const { incidents } = await diagnose([inPod(OLD, serving(900_000)), listOf(KILLED)]);
    expect(incidents).toMatchObject([
      { recovery: { time: iso(100) }, impact: { restarts: 1, workers: [{ downSeconds: null }] } },
    ]);
  });

  test('--since keeps a pod that has been waiting since before it', async () => {
    const status = listOf(pod(NEW, { state: waiting('ImagePullBackOff') }));
    const analysis = await diagnose([inPod(OLD, serving(4000)), status], { since: iso(3600) });
    expect(told(analysis)).toEqual([`unknown on ${NEW}, ongoing`]);
  });
});

describe('other commands', () => {
  test('check accepts a status as an input, and fails on what it shows', async () => {
    const cwd = scratch({
      'steady.log': text(inPod(OLD, [launch(1), ready(10), serving(12, 400)])),
      'pod.log': text(LOG),
      'well.json': listOf(pod(OLD)),
      'events.txt': text(eventTable()),
      'killed.txt': DESCRIPTION,
    });
    const check = async (...files: string[]) => (await sgltriage(['check', ...files], { cwd })).status;
    expect([
      await check('steady.log', 'well.json', 'events.txt'),
      await check('pod.log', 'killed.txt'),
      await check('well.json'),
    ]).toEqual([0, 1, 3]);
  });

  test('a captured case keeps what a status means, and none of its environment', async () => {
    const cwd = scratch({ 'pod.log': text(LOG), 'status.json': listOf(KILLED) });
    const captured = await sgltriage(['capture', 'pod.log', 'status.json', '-o', 'case'], { cwd });
    expect(captured.stdout).toContain('Same diagnosis: host-oom (recovered)');
    const kept = readdirSync(`${cwd}/case`).map((file) => readFileSync(`${cwd}/case/${file}`, 'utf8'));
    expect([kept.join().includes('OOMKilled'), kept.join().includes(DUMMY_KEY)]).toEqual([true, false]);
    expect((await sgltriage(['test', 'case'], { cwd })).status).toBe(0);
  });
});
