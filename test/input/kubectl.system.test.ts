import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { Analysis } from '../../src/index.js';
import { apiServer, type Namespace } from '../support/api-server.js';
import { DUMMY_KEY, scratch, sgltriage } from '../support/cli.js';
import { crash, diagnoseFiles, launch, outline, ready, serving, sigquit } from '../support/lines.js';
import { ended, event, inPod, NEW, OLD, OLD_PEER, pod, running, waiting } from '../support/pods.js';
import { describeWith } from '../support/programs.js';

const BEFORE = [launch(1), ready(10), serving(12, 40)];
const AFTER = [launch(71), ready(80), serving(82, 40)];
const KILLED: Namespace = {
  pods: [
    pod(OLD, {
      state: running(70),
      lastState: ended('OOMKilled', 137, 0, 55, `ValueError: ${DUMMY_KEY}\nKeyError: ${DUMMY_KEY}`),
      restarts: 1,
      sidecar: ended('Error', 1, 0, 20),
    }),
    pod(OLD_PEER),
  ],
  events: [
    event(OLD, 70, 'Started', 'Started container sglang'),
    event('sglang-other-0', 30, 'Evicted', 'The node was low on resource: memory.'),
  ],
  logs: { [`${OLD} previous`]: BEFORE, [OLD]: AFTER, [OLD_PEER]: [launch(1), ready(10), serving(12, 110)] },
};
const SELECT = ['-l', 'app=llm', '-n', 'prod'];

async function gathered(namespace: Namespace, args = SELECT) {
  const { env, requests } = await apiServer(namespace);
  const result = await sgltriage([...args, '--format', 'json'], { env });
  return { ...result, requests, analysis: JSON.parse(result.stdout || 'null') as Analysis };
}

describeWith(['kubectl'], '-l, with the real kubectl and a mock API server', () => {
  test('gathers current and previous logs, status and events, and only reads', async () => {
    const { status, stdout, stderr, analysis, requests } = await gathered(KILLED);
    expect([status, stderr, outline(analysis)]).toEqual([
      1,
      '',
      { verdict: 'incident', incidents: ['host-oom'], warnings: [] },
    ]);
    expect(analysis.incidents[0]).toMatchObject({ state: 'recovered', rootCause: { worker: OLD } });
    expect(analysis.workers).toMatchObject([
      { name: OLD_PEER, restarts: 0 },
      { name: OLD, restarts: 1 },
    ]);
    expect(analysis.sources.map(({ name }) => name).sort()).toEqual([
      'get events',
      'get pods',
      OLD_PEER,
      OLD,
      `${OLD} --previous`,
    ]);
    expect(new Set(requests.map(({ method }) => method))).toEqual(new Set(['GET']));
    expect(stdout).not.toContain(DUMMY_KEY);
  });

  test("finds a stuck rollout's changed flags in the log of a container that waits to start again", async () => {
    const { analysis } = await gathered({
      pods: [
        pod(OLD),
        pod(NEW, { state: waiting('CrashLoopBackOff'), lastState: ended('Error', 137, 70, 82), restarts: 5 }),
      ],
      logs: {
        [OLD]: [launch(1, 'mem_fraction_static=0.8'), ready(10), serving(12, 200)],
        [`${NEW} previous`]: [
          launch(71, 'mem_fraction_static=0.95'),
          crash(80, 'torch.OutOfMemoryError: CUDA out of memory.'),
          sigquit(80),
        ],
      },
    });
    expect(analysis.incidents).toMatchObject([{ rootCause: { id: 'gpu-oom', worker: NEW }, state: 'ongoing' }]);
    expect(analysis.incidents[0].chain[0].summary).toContain('--mem-fraction-static 0.95');
  });

  test('--since leaves out a kill that came before it', async () => {
    const { status, analysis } = await gathered(KILLED, [...SELECT, '--since', '2026-06-18 20:01:25 UTC']);
    expect([status, outline(analysis)]).toEqual([0, { verdict: 'healthy', incidents: [], warnings: [] }]);
  });

  test("a deleted pod's eviction is read, and its wait for a node is not", async () => {
    const { analysis } = await gathered({
      pods: [pod(OLD_PEER, { state: running(70) })],
      events: [
        event(OLD, 60, 'Evicted', 'The node was low on resource: memory.'),
        event(NEW, 100, 'FailedScheduling', '0/4 nodes are available: 4 Insufficient nvidia.com/gpu.'),
      ],
      logs: { [OLD_PEER]: AFTER },
    });
    expect(analysis.incidents).toMatchObject([{ rootCause: { id: 'host-oom' }, state: 'recovered' }]);
  });

  test('a pod that kept crashing and was rolled back is noted, and is not still down', async () => {
    const events = [event(NEW, 30, 'BackOff', 'Back-off restarting failed container')];
    const namespace = { pods: [pod(OLD)], events, logs: { [OLD]: BEFORE } };
    const { analysis } = await gathered(namespace);
    expect(analysis).toMatchObject({
      incidents: [],
      notes: [{ id: 'pod-gone', text: expect.stringContaining(NEW), unread: true }],
    });
    expect((await gathered(namespace, [...SELECT, '--since', '2026-06-18 20:00:35 UTC'])).status).toBe(0);
  });

  test('a node that does not answer costs only its own pods, and is not put down to KUBECONFIG', async () => {
    const { stderr, analysis } = await gathered({
      pods: [pod(OLD), pod(OLD_PEER)],
      logs: { [OLD]: BEFORE },
      onDeadNode: [OLD_PEER],
    });
    expect([stderr, analysis.workers.map(({ name }) => name)]).toEqual(['', [OLD]]);
    expect(analysis.notes).toMatchObject([
      { id: 'node-silent', text: expect.stringContaining(`${OLD_PEER}: its node did not answer`), unread: true },
    ]);
  });

  test("the kubelet's excuse in place of a log is a lost log, unless that ended before the window", async () => {
    const body = 'unable to retrieve container logs for containerd://0123abcd';
    const namespace = { ...KILLED, logs: { ...KILLED.logs, [`${OLD} previous`]: { body } } };
    const { analysis } = await gathered(namespace);
    expect(outline(analysis).incidents).toEqual(['host-oom']);
    expect(analysis.notes).toMatchObject([
      { id: 'log-gone', text: expect.stringContaining('--previous'), unread: true },
    ]);
    expect((await gathered(namespace, [...SELECT, '--since', '2026-06-18 20:01:25 UTC'])).status).toBe(0);
  });

  test('a selector reaches the server as typed, and no shell sees it', async () => {
    const marker = `${scratch()}/ran`;
    const selector = `app=$(touch ${marker}); --help`;
    const { status, stderr, requests } = await gathered(KILLED, ['-l', selector]);
    expect([status, existsSync(marker)]).toEqual([2, false]);
    expect(requests.map(({ url }) => url.searchParams.get('labelSelector'))).toContain(selector);
    expect(stderr.replace(/\s+/g, ' ')).toContain("in kubectl's current namespace (-n sets another)");
  });

  test.each<[string, Namespace['refuses'], string]>([
    ['a refused login', [/./, 401], 'the cluster refused the login'],
    ['pods that may not be listed', [/pods$/, 403], 'It needs get and list on pods'],
  ])('%s is named', async (_, refuses, says) => {
    const { status, stderr } = await gathered({ ...KILLED, refuses });
    expect([status, stderr.replace(/\s+/g, ' ')]).toEqual([2, expect.stringContaining(says)]);
  });

  test('a cluster that is down is named', async () => {
    const { env, close } = await apiServer(KILLED);
    await close();
    const { status, stderr } = await sgltriage(SELECT, { env });
    expect([status, stderr]).toEqual([2, expect.stringContaining('the cluster cannot be reached')]);
  });

  test('a cluster that says nothing is given up after a minute', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const { status, stderr } = await gathered({ ...KILLED, hangs: () => void vi.advanceTimersByTime(60_000) });
    expect([status, stderr]).toEqual([2, expect.stringContaining('the cluster did not answer for 60 s')]);
  });

  test('without the right to read logs, the status is still diagnosed', async () => {
    const { stderr, analysis } = await gathered({ ...KILLED, refuses: [/log$/, 403] });
    expect(outline(analysis).incidents).toEqual(['host-oom']);
    expect(stderr.replace(/\s+/g, ' ')).toMatch(/and 2 more.*get on pods\/log/);
  });

  test('events that may not be read and a log that is gone are noted', async () => {
    const { analysis } = await gathered({
      ...KILLED,
      logs: { [OLD]: AFTER, [OLD_PEER]: BEFORE },
      refuses: [/events$/, 403],
    });
    expect(outline(analysis).incidents).toEqual(['host-oom']);
    expect(analysis.notes.map(({ id }) => id).sort()).toEqual(['log-gone', 'no-events']);
  });

  test.each([
    ['describe', 'pods'],
    ['get', 'pods', '--output=json'],
    ['get', 'pods', '--output=yaml'],
  ])('what kubectl %s %s %s prints is evidence, and its environment is not', async (...args) => {
    const { env } = await apiServer(KILLED);
    const { stdout } = await promisify(execFile)('kubectl', [...args, '--namespace=prod'], {
      env: { ...process.env, ...env },
    });
    const analysis = await diagnoseFiles({ 'status.txt': stdout, 'pod.log': inPod(OLD, [BEFORE, AFTER]) });
    expect(outline(analysis)).toEqual({ verdict: 'incident', incidents: ['host-oom'], warnings: [] });
    expect([analysis.incidents[0].state, analysis.workers.map(({ name }) => name)]).toEqual(['recovered', [OLD]]);
    const [{ line, text }] = analysis.incidents[0].chain[0].evidence;
    expect([stdout.split('\n')[line - 1].trim(), text]).toEqual([text, expect.stringContaining('OOMKilled')]);
    expect([stdout.includes(DUMMY_KEY), JSON.stringify(analysis).includes(DUMMY_KEY)]).toEqual([true, false]);
  });
});

test.each([
  [['-l', 'app=llm'], 'kubectl was not found'],
  [['-l', ' '], 'The selector is empty'],
  [['-n', 'prod'], '-n only says where to look'],
  [['watch', '-l', 'app=llm'], 'stern --timestamps -l app=llm | sgltriage watch'],
])('%j without kubectl says: %s', async (args, says) => {
  const { status, stderr } = await sgltriage(args, { env: { PATH: scratch() } });
  expect([status, stderr]).toEqual([2, expect.stringContaining(says)]);
});
