import { timeOf } from '../model/entry.js';
import type { Episode, Observed, Reading } from '../model/observed.js';
import type { Advice, Finding, StepDraft, Story } from '../model/rule.js';
import { formatNumber } from '../text/wording.js';
import { BACKLOG, NOTICEABLE_SECONDS } from '../track/backlog.js';
import { numberSetting } from '../track/config.js';
import { hasPrefillBatches, isDisaggregated, quoteSettings } from '../track/history.js';
import { ACCEPTABLE_WAIT_SECONDS, limitAdmission } from './shared/admission.js';
import { defineRule } from './shared/define.js';
import { episodeFinding, episodesOf, sightingsOf } from './shared/findings.js';
import { hicacheProspects } from './shared/hicache.js';
import { timeOutStep } from './shared/time-outs.js';

const ID = 'unbounded-queue';
const BURST_SECONDS = 20;

function describe({ batch, waitingTokens, backlogSeconds }: Reading): string {
  if (!(backlogSeconds > 0)) return `${formatNumber(batch.queue)} queued behind ${formatNumber(batch.running)} running`;
  const about = batch.pendingTokens >= 0 ? '' : 'about ';
  return `${formatNumber(batch.queue)} queued, ${about}${formatNumber(waitingTokens)} tokens: ${formatNumber(backlogSeconds)} s of work`;
}

function toFinding(episode: Episode, log: Observed): Finding {
  const { peak, rises, queueBegan } = episode;
  const finding = episodeFinding(ID, episode, log, `the worst backlog is ${describe(peak.reading)}`);
  const halfway = rises.find(({ level }) => level >= peak.level / 2) ?? peak;
  return {
    ...finding,
    begin: Math.min(finding.begin, queueBegan ? timeOf(queueBegan.mark) : Infinity),
    // Whatever began before the backlog was half grown may be why it grew.
    causedBy: timeOf(halfway.reading.mark),
    asOf(time) {
      const { reading } = [...rises, peak].findLast((rise) => timeOf(rise.reading.mark) <= time) ?? rises[0] ?? peak;
      return { summary: describe(reading), marks: [reading.mark, peak.reading.mark] };
    },
    quiet: peak.reading.backlogSeconds < ACCEPTABLE_WAIT_SECONDS,
  };
}

/** The reading at which the queue was nearly at its deepest, if it got there within seconds. */
function burstIn({ queueBegan, peak, rises, before }: Episode): Reading | null {
  const { reading } = rises.find((rise) => rise.reading.batch.queue >= 0.7 * peak.reading.batch.queue) ?? peak;
  return before && queueBegan && timeOf(reading.mark) - timeOf(queueBegan.mark) <= BURST_SECONDS * 1000
    ? reading
    : null;
}

function trigger(episode: Episode): StepDraft<'load-rise' | 'no-admission-limit' | 'callers-time-out'>[] {
  const { queueBegan, peak, before } = episode;
  if (!queueBegan || !before) return [];
  const prompts =
    peak.reading.promptTokens > 0
      ? ` of about ${formatNumber(Number(peak.reading.promptTokens.toPrecision(2)))} tokens`
      : '';
  const burst = burstIn(episode)?.batch;
  const summary = burst
    ? `a burst of ${formatNumber(burst.queue + (burst.handshakeQueue || 0))} prompts${prompts}`
    : `prompts${prompts} arrive faster than they are served`;
  return [{ id: 'load-rise', role: 'trigger', summary, marks: [queueBegan.mark] }];
}

function narrate({ root, findings }: Story): StepDraft<'load-rise' | 'no-admission-limit' | 'callers-time-out'>[] {
  const { episode, run } = root;
  if (!episode) return [];
  const aborts = sightingsOf(findings.filter(({ harm }) => harm === 'cancelled'));
  const steps = trigger(episode);
  const limit = numberSetting(run.config, 'max_queued_requests');
  if (
    run.config &&
    (isDisaggregated(root.worker) || !(limit !== undefined && limit <= episode.peak.reading.batch.queue))
  ) {
    const summary =
      limit === undefined ? 'nothing limits admission' : `--max-queued-requests ${limit} does not hold the queue back`;
    steps.push({
      id: 'no-admission-limit',
      role: 'contributing',
      summary,
      marks: quoteSettings(run, ['max_queued_requests']),
    });
  }
  if (aborts.length > 0) {
    const busiest = aborts.reduce((most, sighting) => (sighting.requests > most.requests ? sighting : most));
    const waited = (timeOf(busiest.first) - root.begin) / 1000;
    const isBurst = !root.open && burstIn(episode) && waited >= 5 && waited <= episode.peak.level;
    const after = isBurst ? `after about ${Math.round(waited / 5) * 5} s` : 'waiting';
    steps.push(timeOutStep(`${isBurst ? 'most ' : ''}callers time out ${after}`));
  }
  return steps;
}

function advise({ root: { episode, worker } }: Story): Advice[] {
  if (!episode) return [];
  const hicache = hicacheProspects(worker);
  const actions = [
    limitAdmission(worker, episode.peak.reading),
    {
      text: 'To serve such load and not refuse it, add prefill capacity, shorten the prompts or share more of their prefixes.',
      verify: `Replay the load: sgltriage check --max-backlog ${ACCEPTABLE_WAIT_SECONDS}s passes.`,
    },
  ];
  if (isDisaggregated(worker)) {
    actions.push({
      text: 'Without a proxy, the router flags --max-concurrent-requests N --rate-limit-tokens-per-second 1 --queue-size 0 clip a burst. That is partial: they still admit one request a second.',
      verify: 'Replay the load: the router answers 429 during the burst.',
    });
  }
  if (hicache?.helps)
    actions.push({ text: `HiCache may help: ${hicache.because}.`, verify: '#cached-token rises under the same load.' });
  return actions;
}

export const unboundedQueue = defineRule({
  id: ID,
  title: 'Unbounded prefill queue',
  kind: 'cause',
  family: 'load',
  source: 'python/sglang/srt/managers/scheduler_components/metrics_reporter.py',
  find: (log) => episodesOf(log, BACKLOG.id).map((episode) => toFinding(episode, log)),
  steps: ['load-rise', 'no-admission-limit', 'callers-time-out'],
  explains: [{ effects: ['self'], scope: 'peers', withinSeconds: 15, only: 'root' }],
  lookalikes: [
    'gpu-oom',
    'host-oom',
    'unhandled-exception',
    'scheduler-hang',
    'kv-cache-exhausted',
    'throughput-collapse',
    'gpu-hardware',
  ],
  ruleOut({ log, begin, end, worker }) {
    const hadBacklog = episodesOf(log, BACKLOG.id).some(
      ({ peak, rises, last }) => timeOf((rises[0] ?? peak).reading.mark) <= end && timeOf(last) >= begin - 30_000,
    );
    if (!hasPrefillBatches(log))
      return { needs: `no prefill batch lines (add the ${isDisaggregated(worker) ? 'prefill ' : ''}server's log)` };
    return hadBacklog || !log.workers.some(({ stats }) => stats.prefillBatches >= 5)
      ? null
      : { reason: `under ${NOTICEABLE_SECONDS} s of work was waiting` };
  },
  narrate,
  advise,
});
