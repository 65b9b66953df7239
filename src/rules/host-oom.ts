import { timeOf } from '../model/entry.js';
import type { Observed, Sighting } from '../model/observed.js';
import type { Finding, Rule } from '../model/rule.js';
import { formatNumber } from '../text/wording.js';
import { figures } from './shared/exceptions.js';
import { diedOfSomethingElse, KERNEL_LINES, sameProcessServed } from './shared/exclusions.js';
import { localRanks } from './shared/hicache.js';
import { crashLinks } from './shared/links.js';

const ID = 'host-oom';
/** Only the number in brackets counts: SGLang's own advice mentions -9 and the OOM killer whatever the code was. */
const KILLED_CHILD =
  /crashed with exit code -9\b|\(exit code: -9\)|Exit code: -9\b|unexpectedly failed with (?:an exit code |exitcode=)-?9\b/;

function describeKill(sighting: Sighting): string {
  const [pid, name] = figures(sighting, /process (\d+) \(([^)]{1,40})\)/);
  const [kilobytes] = figures(sighting, /anon-rss:(\d+)kB/);
  const who = sighting.text.includes('cgroup') ? "the cgroup's memory limit" : 'the kernel OOM killer';
  return `${who} ends ${name} (pid ${pid})${kilobytes ? `, which held ${formatNumber(Number(kilobytes) / 1e6)} GB` : ''}`;
}

function reviewKill(finding: Finding, sighting: Sighting, log: Observed): Finding {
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
  // The OOM killer takes one process. Several children of a working server at once is a script's kill -9.
  const { matcher, lines, run } = sighting;
  const nobodyLeft = !run.death && finding.end - finding.begin < 1000;
  const allAtOnce = matcher.probable && lines > 1 && nobodyLeft && run.batches > 0 && !sighting.duringStart;
  return allAtOnce
    ? {
        ...finding,
        ruleId: 'external-stop',
        stepId: 'external-stop',
        harm: 'none',
        summary: 'its processes are all killed at once with SIGKILL',
      }
    : finding;
}

export const hostOom: Rule = {
  id: ID,
  title: 'Host OOM',
  kind: 'cause',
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
      when: ({ duringStart }) => duringStart,
      strength: 'echo',
      harm: 'fault',
      probable: true,
      summary: 'the shell reports "Killed" during start-up',
    },
  ],
  review(finding, sighting, log) {
    // After a sigquit, "Killed" is SGLang ending its own process tree.
    const { death } = sighting.run;
    const ownDoing =
      sighting.matcher.probable &&
      death !== null &&
      death.order < sighting.first.order &&
      !KILLED_CHILD.test(sighting.text);
    return ownDoing ? { ...finding, ruleId: 'process-died' } : reviewKill(finding, sighting, log);
  },
  explains: crashLinks(ID),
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
};
