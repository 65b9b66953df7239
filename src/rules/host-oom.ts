import { timeOf } from '../model/entry.js';
import type { Observed, Sighting } from '../model/observed.js';
import type { Finding } from '../model/rule.js';
import { formatNumber } from '../text/wording.js';
import { defineRule } from './shared/define.js';
import { figures } from './shared/exceptions.js';
import { diedOfSomethingElse, KERNEL_LINES, sameProcessServed } from './shared/exclusions.js';
import { localRanks } from './shared/hicache.js';
import { KILLED_CHILD, killedAllAtOnce } from './shared/kills.js';

function describeKill(sighting: Sighting): string {
  const [pid, name] = figures(sighting, /process (\d+) \(([^)]{1,40})\)/);
  const [kilobytes] = figures(sighting, /anon-rss:(\d+)kB/);
  const who = sighting.text.includes('cgroup') ? "the cgroup's memory limit" : 'the kernel OOM killer';
  return `${who} ends ${name} (pid ${pid})${kilobytes ? `, which held ${formatNumber(Number(kilobytes) / 1e6)} GB` : ''}`;
}

function reviewKill(finding: Finding, sighting: Sighting, log: Observed): Finding | null {
  if (sighting.worker.role === 'host') {
    // dmesg counts from boot, but the pid ties its line to the server's own report of the death.
    const [pid] = figures(sighting, /process (\d+)/);
    const report =
      finding.begin < 0
        ? log.sightings.find(({ text }) => KILLED_CHILD.test(text) && new RegExp(`pid=${pid}\\b`).test(text))
        : undefined;
    const time = report ? timeOf(report.first) : finding.begin;
    const harm = /\(sglang/.test(sighting.text) ? 'down' : finding.harm;
    return { ...finding, harm, begin: time, end: time, explainsFrom: time, causedBy: time, holdsUntil: time + 60_000 };
  }
  return killedAllAtOnce(sighting) ? null : finding;
}

export const hostOom = defineRule({
  id: 'host-oom',
  title: 'Host OOM',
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
    },
    {
      on: ['unit', 'other'],
      phrases: ['killed by the OOM killer', "result 'oom-kill'", 'systemd-oomd killed'],
      harm: 'fatal',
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
    },
    {
      phrases: ['Cannot allocate memory', "can't allocate memory", 'std::bad_alloc', 'MemoryError'],
      pattern: /DefaultCPUAllocator|Errno 12|unable to mmap|std::bad_alloc|^(?:[\w.]{1,60}_Array)?MemoryError/,
      harm: 'fault',
    },
    {
      stepId: 'process-died',
      phrases: ['exit code', 'Exit code', 'exitcode='],
      pattern: KILLED_CHILD,
      strength: 'echo',
      harm: 'fault',
      probable: true,
      inWarnings: true,
      summary: 'a child process dies of SIGKILL (exit code -9) with no error of its own',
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
    },
  ],
  review: reviewKill,
  lookalikes: ['gpu-oom', 'gpu-hardware'],
  ruleOut(story) {
    const { root, log, findings } = story;
    if (root.harm === 'down' && root.strength !== 'echo' && root.ruleId !== 'nccl-failure') {
      const killed = findings.some(({ sighting }) => /9\/KILL|code:? -9\b|Killed/.test(sighting?.text ?? ''));
      if (killed) return { reason: 'the SIGKILL is only the teardown after the failure' };
      if (root.sighting?.exception) return diedOfSomethingElse(story);
    }
    return (
      sameProcessServed(story) ??
      (log.hasKernelLines ? { reason: 'the kernel lines show no OOM kill' } : { needs: KERNEL_LINES })
    );
  },
  advise({ root, findings }) {
    const config = findings.find(({ run }) => run.config)?.run.config ?? null;
    const hicache =
      config?.enable_hierarchical_cache === true
        ? ` HiCache is on, and each of the ${localRanks(config)} local ranks takes its own host pool: shrink it first.`
        : '';
    const limit = root.sighting?.text.includes('cgroup')
      ? "Raise the container's or unit's memory limit"
      : 'Free or add host RAM, or raise the memory limit';
    return [
      ...(root.probable
        ? [
            {
              text: 'Exit code -9 is SIGKILL, most often from the OOM killer. Confirm it: journalctl -k | grep -i oom, or kubectl describe pod.',
              verify: 'A kernel line names the same pid.',
            },
          ]
        : []),
      {
        text: `${limit}. This is not GPU memory. A server bound to one NUMA node can use only that node's share.${hicache}`,
        verify: 'free -g and numastat -m keep headroom under the same load.',
      },
    ];
  },
});
