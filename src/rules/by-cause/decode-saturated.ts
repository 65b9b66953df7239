import { timeOf } from '../../model/entry.js';
import type { EpisodeFinding } from '../../model/finding.js';
import type { Episode, LogState } from '../../model/observed.js';
import type { Advice } from '../../model/rule.js';
import { bottleneckOf } from '../../replay/bottleneck.js';
import { formatNumber } from '../../text/wording.js';
import { SATURATED, SATURATED_SLOWDOWN, TELLING_SLOWDOWN } from '../../track/load/saturation.js';
import { restartUnderLoad } from '../advice/admission.js';
import { cureOverload, LAST_STEPS, lastSteps, replayOverload } from '../advice/overload.js';
import type { Situation } from '../advice/situation.js';
import { defineDetector } from '../findings/define.js';
import { episodeFinding } from '../findings/findings.js';
import { acceptableWait, CAUSES, overloadsBy, saturationsIn } from '../findings/overloads.js';

const ID = 'decode-saturated';

function describe({ level, reading: { batch } }: Episode['peak']): string {
  const times = level > TELLING_SLOWDOWN ? `${level.toFixed(1)} times` : 'over twice';
  return `requests come faster than decode finishes them: with ${formatNumber(batch.running)} running, a step takes ${times} as long as at light load`;
}

function toFinding(log: LogState, episode: Episode): EpisodeFinding[] {
  const { peak, rises } = episode;
  const finding = episodeFinding(ID, episode, log, describe(peak));
  const { resource, worker } = bottleneckOf(log, episode);
  // A running set also climbs on its way to a limit, and while prefill holds the answers up. A queue for a moment does not.
  const isHeldUp = (other: EpisodeFinding): boolean =>
    other.worker === worker && other.begin <= finding.end && other.holdsUntil >= finding.begin;
  // A full pool and a decode worker's slots are found without a backlog.
  if (resource === 'kv-pool' || (resource === 'slots' && worker.role === 'decode')) return [];
  if ((resource === 'slots' || resource === 'prefill') && overloadsBy(log, CAUSES[resource]).some(isHeldUp)) return [];
  return [
    {
      ...finding,
      logLines: [peak.reading.logLine, (rises[0] ?? peak).reading.logLine],
      // Its own words say more than those of a queue that it leads to.
      level: 1e6 * peak.level,
      // The answers that it slowed are still late for a while after it.
      holdsUntil: finding.end + 1000 * acceptableWait(log),
      asOf(time) {
        const then = [...rises, peak].findLast(({ reading }) => timeOf(reading.logLine) <= time) ?? peak;
        return { summary: describe(then), logLines: [then.reading.logLine, peak.reading.logLine] };
      },
      quiet: peak.level < SATURATED_SLOWDOWN,
    },
  ];
}

export function relieveDecode({ incident: problem }: Situation<unknown>): Advice[] {
  const cures = cureOverload(problem);
  const more = problem.worker.role === 'decode' ? 'a decode worker' : 'a replica';
  const text = `If answers must be faster, add ${more} or have callers ask for fewer tokens. More slots or a larger KV pool would not help.`;
  return cures.length > 0 ? cures : [{ text, verify: '#running-req levels off at the same load.' }];
}

export const decodeSaturatedDetector = defineDetector({
  conditions: [SATURATED],
  find: (log) => [...saturationsIn(log).flatMap((episode) => toFinding(log, episode)), ...overloadsBy(log, ID)],
  steps: LAST_STEPS,
  narrate: (problem) => lastSteps(problem, 'before their answers end'),
  replay: replayOverload,
  restart: restartUnderLoad,
});
