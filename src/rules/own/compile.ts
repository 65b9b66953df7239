import { RE2JS } from 're2js';
import { timeOf } from '../../model/entry.js';
import type { Matcher, Rule, RuleId } from '../../model/rule.js';
import { formatDuration } from '../../text/wording.js';
import { episodeFinding, episodesOf } from '../shared/findings.js';
import { METRICS, type OwnRule } from './schema.js';

const DEFAULT_REACH_SECONDS = 120;
const MATCHER_HARM = { none: 'none', requests: 'failed', crash: 'fatal' } as const;
const FINDING_HARM = { none: 'none', requests: 'failed', crash: 'down' } as const;
const ANY_LINE: Matcher['on'] = [
  'other',
  'exception',
  'transfer',
  'router',
  'response',
  'kernel',
  'unit',
  'milestone',
  'batch',
];

function byPattern({ harm }: OwnRule, source: string): Pick<Rule, 'matchers'> {
  // RE2 runs in time linear in the line, whatever the pattern.
  const regex = RE2JS.compile(source);
  return {
    matchers: [
      {
        on: ANY_LINE,
        additive: true,
        inWarnings: true,
        pattern: { test: (text) => regex.test(text) },
        harm: MATCHER_HARM[harm],
      },
    ],
  };
}

function byMetric(
  id: RuleId,
  { harm }: OwnRule,
  metric: NonNullable<OwnRule['metric']>,
): Pick<Rule, 'detectors' | 'find'> {
  const { name, above, below, role } = metric;
  const read = METRICS[name];
  return {
    detectors: [
      {
        id,
        minSeconds: metric.for ?? 0,
        measure: (batch, gauges) =>
          role && batch.phase !== role
            ? NaN
            : Math.max(above === undefined ? (below ?? 0) - read(batch, gauges) : read(batch, gauges) - above, 0),
      },
    ],
    find: (log) =>
      episodesOf(log, id).map((episode) => {
        const { reading } = episode.peak;
        const held = formatDuration(
          (timeOf(episode.last) - timeOf((episode.rises[0] ?? episode.peak).reading.mark)) / 1000,
        );
        const limit = above === undefined ? `below ${below}` : `above ${above}`;
        const summary = `${name} stays ${limit} for ${held}, reaching ${Number(read(reading.batch, reading).toFixed(2))}`;
        return { ...episodeFinding(id, episode, log, summary), harm: FINDING_HARM[harm], strength: 'named' };
      }),
  };
}

/** Makes a user's rule into one like the built-in ones. */
export function compileRule(own: OwnRule): Rule {
  // Whoever loaded the file has checked its ids.
  const id = own.id as RuleId;
  const {
    title = id,
    explanation = `The server ran into what one of the team's own rules calls "${title}".`,
    explains,
    within = DEFAULT_REACH_SECONDS,
    advice,
    verify = `sgltriage no longer reports ${id}.`,
  } = own;
  return {
    id,
    title,
    explanation,
    kind: 'cause',
    family: own.harm === 'crash' ? 'fault' : undefined,
    source: 'Your rule file',
    own: { pattern: own.pattern },
    page: `# ${id}: ${title}\n## How it is recognised\n${own.pattern ?? JSON.stringify(own.metric)}\n## What to do\n${advice}`,
    ...(own.metric ? byMetric(id, own, own.metric) : byPattern(own, own.pattern ?? '')),
    explains: [
      { effects: ['self', ...(explains as RuleId[])], scope: 'peers', withinSeconds: within },
      // A built-in rule may know the same line only as some exception.
      ...(own.metric ? [] : [{ effects: ['unhandled-exception'], scope: 'run', withinSeconds: 0 } as const]),
    ],
    team: own.runbook ? { advice: null, runbook: own.runbook } : undefined,
    advise: () => [{ text: advice, verify }],
  };
}
