import { describe, expect, test } from 'vitest';
import type { Analysis } from '../../src/index.js';
import { crash, diagnose, diagnoseFiles, launch, outline, ready, serving, sigquit } from '../support/lines.js';
import { inPod, listOf, NEW, NEW_PEER, OLD, OLD_PEER, pod, sigterm } from '../support/pods.js';

const OOM = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB';
const [GOOD, BAD] = ['mem_fraction_static=0.8', 'mem_fraction_static=0.95'];
const life = (from: number, seconds = 40, flags = GOOD) => [
  launch(from, flags),
  ready(from + 10),
  serving(from + 12, seconds),
];
const dies = (second: number) => [crash(second, OOM), sigquit(second)];
const badStart = (second: number) => [launch(second, BAD), dies(second + 8)];

const names = ({ workers }: Analysis) => workers.map(({ name }) => name);
const states = ({ incidents }: Analysis) => incidents.map(({ rootCause, state }) => `${rootCause.id} ${state}`);
const steps = ({ incidents }: Analysis) => incidents.flatMap(({ chain }) => chain.map(({ summary }) => summary));
const CHANGED = expect.stringMatching(/changed flags: --mem-fraction-static 0\.95/);

describe('pods', () => {
  test('a rollout is one service, and its changed flags are the trigger', async () => {
    const analysis = await diagnose([inPod(OLD, [life(0), sigterm(60)]), inPod(NEW, badStart(70))]);
    expect([names(analysis), outline(analysis).incidents]).toEqual([['llm'], ['gpu-oom']]);
    expect(steps(analysis)).toContainEqual(CHANGED);
    expect(analysis.notes).toContainEqual({ id: 'succession', text: `Read as one worker: ${OLD} → ${NEW}.` });
  });

  test.each([NEW, OLD_PEER])('a crash is over once %s has replaced the pod and serves', async (next) => {
    const files = { 'a.log': inPod(OLD, [life(0), dies(55)]), 'b.log': inPod(next, life(90)) };
    const analysis = await diagnoseFiles(files);
    expect([names(analysis), states(analysis)]).toEqual([['llm'], ['gpu-oom recovered']]);
    expect((await diagnoseFiles({ 'b.log': files['b.log'], 'a.log': files['a.log'] })).incidents).toEqual(
      analysis.incidents,
    );
  });

  test('a rolling update that goes well is healthy, and no restart', async () => {
    const analysis = await diagnose([inPod(OLD, [life(0, 100), sigterm(115)]), inPod(NEW, life(90, 100, BAD))]);
    expect(outline(analysis)).toEqual({ verdict: 'healthy', incidents: [], warnings: [] });
    expect(analysis.workers).toMatchObject([{ name: 'llm', health: 'serving', restarts: 0 }]);
  });

  test('a stuck rollout names the changed flags, and the old pod that serves on is no recovery', async () => {
    const analysis = await diagnose([inPod(OLD, life(0, 300)), inPod(NEW, [badStart(70), badStart(120)])]);
    expect([names(analysis).sort(), outline(analysis).incidents]).toEqual([[NEW, OLD], ['gpu-oom']]);
    expect(states(analysis)).not.toContain('gpu-oom recovered');
    expect(steps(analysis)).toContainEqual(CHANGED);
  });

  test.each([
    ['began before the crash', inPod(OLD_PEER, life(5, 200))],
    ['is first seen in the middle of its life', inPod(OLD_PEER, serving(90))],
    ['is of another Deployment', inPod('chat-66c4b9d77-zz9pl', life(90))],
    ['is listed beside the dead one', [inPod(OLD_PEER, life(90)), listOf(pod(OLD), pod(OLD_PEER))]],
  ])('a replica that %s stays apart, and is no recovery', async (_, peer) => {
    const analysis = await diagnose([inPod(OLD, [life(0), dies(55)]), peer]);
    expect([names(analysis).length, outline(analysis).incidents]).toEqual([2, ['gpu-oom']]);
    expect(states(analysis)).not.toContain('gpu-oom recovered');
  });

  test("a StatefulSet's pods stay apart", async () => {
    const analysis = await diagnose([inPod('llm-0', [life(0), dies(55)]), inPod('llm-1', life(90))]);
    expect(names(analysis)).toEqual(['llm-0', 'llm-1']);
  });

  test('two replicas are still two after a rollout', async () => {
    const analysis = await diagnose([
      inPod(OLD, [life(0, 100), sigterm(115)]),
      inPod(OLD_PEER, [life(1, 140), sigterm(155)]),
      inPod(NEW, life(100, 100)),
      inPod(NEW_PEER, life(140, 60)),
    ]);
    expect([names(analysis), analysis.verdict]).toEqual([['llm-m8n7b→q5w6r', 'llm-x2k4p→zz9pl'], 'healthy']);
  });
});

describe('files', () => {
  test.each([
    ['run1.log', 'run2.log'],
    ['server-20260618-2000.log', 'server-20260618-2001.log'],
    ['slurm-48211.out', 'slurm-48260.out'],
    ['nohup.out', 'with-hicache.log'],
  ])('a relaunch from %s into %s is one service', async (first, second) => {
    const changed = await diagnoseFiles({ [first]: [life(0), sigterm(60)], [second]: badStart(70) });
    expect(steps(changed)).toContainEqual(CHANGED);
    const mended = await diagnoseFiles({ [first]: [life(0), dies(55)], [second]: life(90) });
    expect([names(mended).length, states(mended)]).toEqual([1, ['gpu-oom recovered']]);
  });

  test.each([
    ['name two machines', 'gpu01.log', 'gpu02.log', life(90)],
    ['are in the folders of two machines', 'node-a/server.log', 'node-b/server.log', life(90)],
    ['overlap in time', 'run1.log', 'run2.log', life(20, 100)],
    ['have other ports', 'run1.log', 'run2.log', [launch(90).replace('30000', '30001'), ready(95), serving(96)]],
    ['have unlike names and are hours apart', 'alpha.log', 'beta.log', life(9000)],
  ])('files that %s stay apart', async (_, first, second, later) => {
    const analysis = await diagnoseFiles({ [first]: [life(0), dies(55)], [second]: later });
    expect([names(analysis).length, outline(analysis).incidents]).toEqual([2, ['gpu-oom']]);
    expect(states(analysis)).not.toContain('gpu-oom recovered');
  });

  test('idle replicas that were started one after the other stay apart', async () => {
    const analysis = await diagnoseFiles({ 'alpha.log': [launch(0), ready(10)], 'beta.log': [launch(20), ready(30)] });
    expect(names(analysis)).toEqual(['alpha', 'beta']);
  });

  test('a file of another name is no relaunch when the files are of several machines', async () => {
    const files = { 'alpha.log': [life(0), dies(55)], 'beta.log': life(90), 'gamma.log': life(1, 200) };
    expect(names(await diagnoseFiles(files))).toEqual(['alpha', 'beta', 'gamma']);
  });
});
