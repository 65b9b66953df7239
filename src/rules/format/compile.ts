// From a cause's data to what the tracker and the engine use.
import type { Match } from '../../model/observed.js';
import type { Subject } from '../../model/recognition.js';
import type { Link, Problem } from '../../model/finding.js';
import type { RuleId } from '../../model/cause-id.js';
import type { Advice, Detector, Matcher, Rule } from '../../model/rule.js';
import { recordedFix } from '../advice/last-resort.js';
import { failsAgain } from '../advice/wording.js';
import { ofType, passesThrough, whileStarting } from '../errors/exceptions.js';
import { situationOf, type Situation } from '../advice/situation.js';
import { adviceOf, captured } from './advice.js';
import { thresholdDetector } from './metrics.js';
import type { Pattern } from './patterns.js';
import { requiredPhrases } from './required-phrases.js';
import type { CauseData, MatchData } from './schema.js';
import { fill } from '../../text/template.js';

type LineTest = (subject: Subject) => boolean;
type Tests = NonNullable<MatchData['any']>[number];
type Advisors<Matched> = Record<string, (situation: Situation<Matched>) => Advice | Advice[]>;

/** The functions that causes call, by the key under which each is named. */
export interface Functions {
  when: Record<string, LineTest>;
  amount: Record<string, (text: string) => number>;
  summary: Record<string, (match: Match, argument: string) => string>;
  matchAdvice: Advisors<Match>;
  causeAdvice: Advisors<Match | undefined>;
  detector: Record<string, Detector>;
}

export interface Compiler {
  pattern: (source: string) => Pattern;
  functions?: Functions;
}

/** What a match takes from its cause, unless it has its own. */
export interface MatchDefaults {
  harm: Matcher['harm'];
  on?: Matcher['on'];
  verify: string;
}

const DEFAULT_REACH_SECONDS = 120;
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

const harmOf = (harm: CauseData['harm']): Matcher['harm'] =>
  harm === 'requests' ? 'failed' : harm === 'crash' ? 'fatal' : harm;

function testsOf({ pattern, unless, type, frames, depth, starting, when }: Tests, compiler: Compiler): LineTest[] {
  const onText = (source: string, wanted: boolean): LineTest => {
    const compiled = compiler.pattern(source);
    return ({ text }) => compiled.test(text) === wanted;
  };
  const tests: (LineTest | '' | false | undefined)[] = [
    pattern && onText(pattern, true),
    unless && onText(unless, false),
    type && ofType(compiler.pattern(type)),
    frames && passesThrough(compiler.pattern(frames), depth),
    starting !== undefined && ((subject) => whileStarting(subject) === starting),
    when && compiler.functions?.when[when],
  ];
  return tests.filter((test) => typeof test === 'function');
}

function conditionOf(data: MatchData, compiler: Compiler): LineTest | undefined {
  const tests = testsOf({ ...data, pattern: undefined }, compiler);
  const options = data.any?.map((option) => testsOf(option, compiler));
  if (options) tests.push((subject) => options.some((option) => option.every((test) => test(subject))));
  return tests.length > 1 ? (subject) => tests.every((test) => test(subject)) : tests[0];
}

function advise<Matched extends Match | undefined>(
  advice: CauseData['advice'] = [],
  situation: Situation<Matched>,
  verify: string,
  pattern: Compiler['pattern'],
  advisors: Advisors<Matched> = {},
): Advice[] {
  return [advice].flat().flatMap((item) => {
    if (typeof item === 'string') return { text: item, verify };
    if ('use' in item) return advisors[item.use]?.({ ...situation, argument: item.with ?? '' }) ?? [];
    return adviceOf(item, situation, verify, pattern);
  });
}

function summaryOf({ summary }: MatchData, { pattern, functions }: Compiler): Matcher['summary'] {
  if (typeof summary !== 'object') return summary;
  if ('use' in summary) return (match) => functions?.summary[summary.use]?.(match, summary.with ?? '') ?? match.text;
  return (match) => {
    const values: Record<string, string> = { text: match.text, worker: match.worker.name };
    return (
      fill(summary.text, (name) => captured(summary.capture?.[name], match, pattern) ?? values[name]) ??
      match.text.trim()
    );
  };
}

export function compileMatch(data: MatchData, defaults: MatchDefaults, compiler: Compiler): Matcher {
  const { phrases, probable, anyProgram, inWarnings, fallback, stacks, restart, advice } = data;
  const { pattern, functions } = compiler;
  return {
    phrases,
    probable,
    anyProgram,
    inWarnings,
    fallback,
    stacks,
    restart,
    fixedIn: data.fixedIn,
    on: data.on ?? defaults.on,
    pattern: data.pattern === undefined ? undefined : pattern(data.pattern),
    required: functions || phrases ? undefined : requiredPhrases(data.pattern ?? ''),
    when: conditionOf(data, compiler),
    strength: data.strength,
    harm: data.harm ? harmOf(data.harm) : defaults.harm,
    stepId: data.step,
    countsAs: data.countsAs,
    amount: data.amount === undefined ? undefined : functions?.amount[data.amount],
    summary: summaryOf(data, compiler),
    advice: (match, incident) => [
      ...advise(advice, situationOf(match, incident), defaults.verify, pattern, functions?.matchAdvice),
      ...recordedFix(match),
    ],
  };
}

function linksOf({ pattern, metric, explains, within = DEFAULT_REACH_SECONDS, links = [] }: CauseData): Link[] {
  // Whoever loaded the file has checked its ids.
  const given = links.map(({ within: withinSeconds, ...link }) => ({ ...link, withinSeconds }) as Link);
  if (pattern ?? metric ?? explains[0])
    given.push({ effects: ['self', ...(explains as RuleId[])], scope: 'peers', withinSeconds: within });
  // Another cause may know the same line only as some exception.
  if (pattern) given.push({ effects: ['unhandled-exception'], scope: 'run', withinSeconds: 0 });
  return given;
}

function detectorOf({ id, metric, harm, detector: name, restartFails }: CauseData, { functions }: Compiler): Detector {
  const metricHarm = harm === 'none' ? 'none' : harm === 'crash' ? 'down' : 'failed';
  const detector = metric
    ? thresholdDetector(id as RuleId, metric, metricHarm)
    : (functions?.detector[name ?? ''] ?? {});
  if (typeof restartFails !== 'string') return restartFails ? { restart: failsAgain, ...detector } : detector;
  const restart = (problem: Problem): ReturnType<typeof failsAgain> =>
    problem.root.probable || !failsAgain(problem) ? null : { answer: 'does-not-help', reason: restartFails };
  return { restart, ...detector };
}

export function compileCause(data: CauseData, compiler: Compiler): Rule {
  const { id, title = id, kind, harm, pattern, metric, runbook, verify = `sgltriage no longer reports ${id}.` } = data;
  const defaults = { harm: harmOf(harm), on: data.on, verify };
  const matchers = (data.matches ?? []).map((match) => compileMatch(match, defaults, compiler));
  if (pattern) {
    const required = requiredPhrases(pattern);
    matchers.push({
      on: ANY_LINE,
      additive: true,
      required,
      inWarnings: true,
      pattern: compiler.pattern(pattern),
      harm: defaults.harm,
    });
  }
  return {
    id: id as RuleId,
    title,
    explanation: data.explanation ?? `The server ran into what one of the team's own rules calls "${title}".`,
    kind,
    family: data.family ?? (harm === 'crash' || harm === 'fault' ? 'fault' : undefined),
    matchers,
    byThreshold: metric !== undefined,
    detector: detectorOf(data, compiler),
    explains: linksOf(data),
    followsOutage: data.followsOutage,
    showsWithinSeconds: data.showsWithin,
    lookalikes: data.lookalikes as RuleId[] | undefined,
    team: runbook ? { advice: null, runbook } : undefined,
    advise: (incident) =>
      advise(
        data.advice,
        situationOf(incident.root.match, incident),
        verify,
        compiler.pattern,
        compiler.functions?.causeAdvice,
      ),
  };
}
