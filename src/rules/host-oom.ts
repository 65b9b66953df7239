import { deploymentOf } from '../deployment/deployment.js';
import { timeOf } from '../model/entry.js';
import type { Observed, Sighting } from '../model/observed.js';
import type { Finding, Story } from '../model/finding.js';
import type { Advice, Matcher } from '../model/rule.js';
import { formatNumber } from '../text/wording.js';
import { sightingsIn } from '../track/lookup.js';
import { fitted, toStart, verifiedBy } from './shared/cures.js';
import { isFurtherNode } from '../track/nodes.js';
import { defineRule } from './shared/define.js';
import { figures, passesThrough } from './shared/exceptions.js';
import { hasKernelLog, diedOfSomethingElse, KERNEL_LINES, sameProcessServed } from './shared/exclusions.js';
import { scaleHicache } from './shared/hicache.js';
import { KILLED_CHILD, killedAllAtOnce } from './shared/kills.js';
import { factOf, isShortOfMemory, podMatcher, thePod } from './shared/pods.js';

const cure = verifiedBy('free -g and numastat -m keep headroom under the same load.');

/** HiCache is by far the largest use of RAM that one flag controls. */
function relieve(otherwise: string, first = ''): (sighting: Sighting, story: Story) => Advice[] {
  return (_, { findings, root }) => {
    const { worker, run } = findings.find((finding) => finding.run.config) ?? root;
    const deployment = deploymentOf(worker, run);
    const general = `${otherwise}. This is not GPU memory`;
    const numa = cure("If the server is bound to one NUMA node, it has only that node's share: check numastat -m.");
    if (deployment.flags.get('--enable-hierarchical-cache') !== true) return [cure(`${first}${general}.`), numa];
    const { text, change } = scaleHicache(deployment, 0.6);
    const each = `HiCache takes that much RAM on each of ${deployment.parallel.localRanks} ranks`;
    return [cure(`${first}${text}: ${each}.`, change), cure(`${general}.`), numa];
  };
}

const RAISE_LIMIT = 'Raise the memory limit of the container, unit or job, or add RAM';
const ADD_RAM = 'Free or add host RAM, or raise the memory limit';
const confirmFirst = relieve(ADD_RAM, 'Confirm it: journalctl -k | grep -i oom, or kubectl describe pod. ');

const PINNING: Pick<Matcher, 'harm' | 'advice' | 'restart' | 'summary'> = {
  harm: 'fault',
  summary: ({ text }) => `HiCache cannot pin its pool in host RAM: ${text}`,
  restart: { answer: 'does-not-help', reason: 'each start asks to pin the same amount' },
  advice: fitted((deployment) => {
    const { text, change } = scaleHicache(deployment, 0.6);
    return [
      toStart(`${text}: every rank pins a pool of that size in host RAM. This is not GPU memory.`, change),
      toStart(
        'Lift the limit on locked memory too: docker run --ulimit memlock=-1, or LimitMEMLOCK=infinity in the unit.',
      ),
    ];
  }),
};

function describeKill(sighting: Sighting): string {
  const [pid, name] = figures(sighting, /process (\d+) \(([^)]{1,40})\)/);
  const [kilobytes] = figures(sighting, /anon-rss:(\d+)kB/);
  const who = sighting.text.includes('cgroup') ? "the cgroup's memory limit" : 'the kernel OOM killer';
  return `${who} ends ${name} (pid ${pid})${kilobytes ? `, which held ${formatNumber(Number(kilobytes) / 1e6)} GB` : ''}`;
}

/** Kubernetes dates the container's end, and freeing much memory takes a while after the kill. */
const FREEING = 120_000;

/** It began with the first echo of the kill in the log. An error of the server's own before that keeps its place. */
function reviewOomKilled(finding: Finding, { run }: Sighting, log: Observed): Finding {
  const isNear = (time: number): boolean => time <= finding.begin && time >= finding.begin - FREEING;
  const errors = sightingsIn(log, run).filter((other) => !other.status && /^fa(?:tal|ult)$/.test(other.matcher.harm));
  if (errors.some(({ matcher, first }) => matcher.strength !== 'echo' && isNear(timeOf(first)))) return finding;
  const begin = Math.min(finding.begin, ...errors.map(({ first }) => timeOf(first)).filter(isNear));
  const silentFrom = Math.max(run.lastProgress ? timeOf(run.lastProgress) : -Infinity, begin - FREEING);
  return { ...finding, begin, causedBy: begin, explainsFrom: Math.min(finding.explainsFrom, begin, silentFrom) };
}

function reviewKill(finding: Finding, sighting: Sighting, log: Observed): Finding | null {
  if (sighting.status) return reviewOomKilled(finding, sighting, log);
  if (sighting.worker.role === 'host') {
    // dmesg counts from boot, but the pid ties its line to the server's own report of the death.
    const [pid] = figures(sighting, /process (\d+)/);
    const report =
      finding.begin < 0
        ? log.sightings.find(({ text }) => KILLED_CHILD.test(text) && new RegExp(`pid=${pid}\\b`).test(text))
        : undefined;
    const time = report ? timeOf(report.first) : finding.begin;
    const harm = /\(sglang/.test(sighting.text) ? 'down' : finding.harm;
    const end = time + finding.end - finding.begin;
    return { ...finding, harm, begin: time, end, explainsFrom: time, causedBy: time, holdsUntil: end + 60_000 };
  }
  return killedAllAtOnce(sighting) ? null : finding;
}

export const hostOom = defineRule({
  id: 'host-oom',
  title: 'Host OOM',
  explanation: 'The server needed more main memory than its machine or container could give.',
  kind: 'cause',
  family: 'fault',
  source: 'Linux: mm/oom_kill.c',
  matchers: [
    {
      on: ['kernel'],
      phrases: ['ut of memory: Kill'],
      pattern: /process \d+ \((?:sgl|python|pt_main|ray::)/,
      harm: 'fault',
      summary: describeKill,
      advice: (sighting, story) => relieve(sighting.text.includes('cgroup') ? RAISE_LIMIT : ADD_RAM)(sighting, story),
    },
    {
      on: ['unit', 'other'],
      phrases: [
        'killed by the OOM killer',
        "result 'oom-kill'",
        'systemd-oomd killed',
        'OOM killer killed some processes',
      ],
      harm: 'fatal',
      advice: relieve('Raise MemoryMax in the unit, or free or add host RAM'),
    },
    {
      phrases: [
        'OOMKilled',
        'oom_kill event',
        'oom-kill event',
        'node running low on memory',
        'low on resource: memory',
        'Exceeded job memory limit',
      ],
      pattern: /^(?!.*OOMKilled"?: ?false)/,
      harm: 'fatal',
      advice: relieve(RAISE_LIMIT),
    },
    podMatcher(
      ({ what }) => what === 'oom-killed',
      (fact) => `${thePod(fact)} is OOMKilled`,
      {
        harm: 'fatal',
        advice(sighting, story) {
          const { memoryLimit } = factOf(sighting);
          const raise = `Raise the container's resources.limits.memory${memoryLimit ? ` above ${memoryLimit}` : ", or with no limit free the node's RAM"}. A /dev/shm with medium: Memory counts against the limit`;
          return relieve(raise)(sighting, story);
        },
      },
    ),
    podMatcher(isShortOfMemory, ({ pod, detail }) => `pod ${pod} is evicted: ${detail}`, {
      harm: 'fatal',
      advice: relieve(
        'Set resources.requests.memory to what the server really uses: a node that is short of RAM first evicts the pods that use more than they asked for',
      ),
    }),
    { phrases: ['cudaHostRegister failed'], ...PINNING },
    {
      // The driver reports a refused host allocation in the words of a GPU fault.
      phrases: ['CUDA error: out of memory', 'CUDA error: invalid argument', 'HIP error: out of memory'],
      when: passesThrough(
        /(?:memory_pool_host|pool_host\/\w{1,30})\.py:(?:init_kv_buffer|alloc_with_\w{1,30}|__init__)$/,
        3,
      ),
      ...PINNING,
    },
    {
      phrases: ['Cannot allocate memory', "can't allocate memory", 'std::bad_alloc', 'MemoryError'],
      pattern: /DefaultCPUAllocator|Errno 12|unable to mmap|std::bad_alloc|^(?:[\w.]{1,60}_Array)?MemoryError/,
      harm: 'fault',
      advice: relieve(ADD_RAM),
    },
    {
      stepId: 'process-died',
      phrases: ['exit code', 'Exit code', 'exitcode=', 'terminated with -9'],
      pattern: KILLED_CHILD,
      strength: 'echo',
      harm: 'fault',
      probable: true,
      inWarnings: true,
      summary: 'a child process dies of SIGKILL (exit code -9) with no error of its own',
      advice: confirmFirst,
    },
    {
      stepId: 'process-died',
      phrases: ['Killed'],
      pattern: /^Killed\s*$|\d Killed {2}/,
      // After a sigquit it is SGLang ending its own process tree.
      when: ({ duringStart, hasDied }) => duringStart && !hasDied,
      strength: 'echo',
      harm: 'fault',
      probable: true,
      summary: 'the shell reports "Killed" during start-up',
      advice: confirmFirst,
    },
  ],
  review: reviewKill,
  // Without the first node's log, a further node of an older release never shows that it came up.
  restart: ({ root: { run }, findings }) =>
    isFurtherNode(run) && !run.ready && findings.some(({ harm }) => harm === 'down')
      ? { answer: 'unknown', reason: 'only if it had been serving, and then all its nodes must restart together' }
      : null,
  lookalikes: ['gpu-oom', 'gpu-hardware'],
  ruleOut(story) {
    const { root, findings } = story;
    if (root.harm === 'down' && root.strength !== 'echo' && root.ruleId !== 'nccl-failure') {
      const killed = findings.some(({ sighting }) => /9\/KILL|code:? -9\b|Killed/.test(sighting?.text ?? ''));
      if (killed) return { reason: 'the SIGKILL is only the teardown after the failure' };
      if (root.sighting?.exception) return diedOfSomethingElse(story);
    }
    return (
      sameProcessServed(story) ??
      (hasKernelLog(story) ? { reason: 'the kernel lines show no OOM kill' } : { needs: KERNEL_LINES })
    );
  },
});
