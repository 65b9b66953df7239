import type { LogLine } from '../../../model/entry.js';
import type { Match } from '../../../model/observed.js';
import type { PodFact } from '../../../model/pod.js';
import type { Subject } from '../../../model/recognition.js';
import type { Finding } from '../../../model/finding.js';
import type { Advice } from '../../../model/rule.js';
import { shellWord } from '../../../text/wording.js';
import type { Situation } from '../../advice/situation.js';
import { innermostFrames, isSegfault } from '../../findings/cut-short.js';
import { defineDetector } from '../../findings/define.js';
import { figures, raisedIn } from '../../errors/exceptions.js';
import { fetchCommand } from '../../findings/exclusions.js';
import { matchesOf } from '../../findings/findings.js';
import { KILLED_CHILD } from '../../errors/kills.js';
import { lastResort } from '../../advice/last-resort.js';
import { factOf, previousLog } from '../../errors/pods.js';
import { silentDeaths } from './silent-death.js';

const FINISHED_RUN = 100;
const SIGNALS: Record<string, string> = {
  6: 'SIGABRT: native code gave up, and its reason is on the lines before',
  7: 'SIGBUS: often a full /dev/shm, or a mapped file that was cut short',
  9: 'SIGKILL: the OOM killer, a supervisor, or SGLang ending its own process tree',
  11: 'SIGSEGV: a crash in native code',
  4: 'SIGILL: a binary built for another CPU',
  15: 'SIGTERM: something told it to stop',
};

function exitMeaning(code: number): string {
  // A shell adds 128 to a signal. 2025 builds print the raw wait status, where 256 is exit 1.
  const signal = SIGNALS[Math.abs(code) % 128];
  return ` Exit code ${code} is ${signal ?? (code % 256 === 0 || code === 1 ? 'an ordinary error exit' : 'not one that names a cause')}.`;
}

/** What native code says as it aborts. Too many harmless lines look like these for them to be matched alone. */
const LAST_WORDS =
  /(?:^|\s)F\d{4} \d\d:|Assertion .{1,300} failed|(?:free|malloc)\(\): |double free|corrupted (?:size|double)/;

/** A failed check has a matcher of its own. */
function lastWords({ above }: Match): LogLine | undefined {
  return above.findLast(({ text }) => LAST_WORDS.test(text) && !text.includes('Check failed'));
}

function review(finding: Finding, match: Match): Finding {
  const { exception, text, run, worker } = match;
  if (match.status) return finding;
  if (exception) return { ...finding, quiet: finding.harm === 'none' };
  const said = lastWords(match);
  if (said)
    return { ...finding, summary: `${finding.summary}, after: ${said.text}`, logLines: [...finding.logLines, said] };
  const [frame] = innermostFrames(match);
  if (frame) {
    const summary = `${finding.summary.replace(/^!+ | !+$/g, '')}, in ${frame.function || raisedIn(match)}`;
    return { ...finding, summary, logLines: [...finding.logLines, frame.logLine] };
  }
  // Scripts end a server this way when their benchmark is done.
  const drained =
    run.batches >= FINISHED_RUN && worker.latest().every(({ batch }) => !(batch.queue > 0 || batch.running > 1));
  return text.includes('Killed') && drained && !run.death ? { ...finding, harm: 'none' } : finding;
}

function fetchPrevious(fact: PodFact): Advice {
  const meaning = fact.exitCode ? exitMeaning(fact.exitCode) : '';
  const describe = fact.sign === 'unseen' ? `, and kubectl describe pod ${shellWord(fact.pod)}` : '';
  return {
    text: `Fetch ${previousLog(fact)}${describe}: the reason is not in these lines.${meaning}`,
    verify: 'sgltriage names a cause from that log.',
  };
}

export function findWhyItDied({ incident: { findings, worker } }: Situation<Match | undefined>): Advice[] {
  const matches = matchesOf(findings);
  const said = matches.map(lastWords).find(Boolean);
  if (said && matches[0]) return lastResort({ ...matches[0], text: said.text });
  const crash = matches.find((match) => innermostFrames(match).length > 0);
  if (crash) return lastResort({ ...crash, text: isSegfault(crash) ? 'Segmentation fault' : crash.text });
  if (matches.length === 0)
    return [
      {
        text: `Ask what ended ${worker.name}: its supervisor (docker inspect, kubectl describe pod or systemctl status) has the exit code, and journalctl -k shows an OOM kill. A process that gets SIGKILL prints nothing.`,
        verify: 'sgltriage names a cause from those lines.',
      },
    ];
  const reported = matches.find(({ status }) => status);
  if (reported?.run.unlogged || (reported && factOf(reported).what === 'restarted'))
    return [fetchPrevious(factOf(reported))];
  const exitCode = reported && factOf(reported).exitCode;
  const code = exitCode
    ? String(exitCode)
    : matches.map((match) => figures(match, /(?:(?:exit ?|with )code[:= ]{1,2}|status[= ])(-?\d+)/)[0]).find(Boolean);
  return [
    {
      text: `Fetch the whole log of ${worker.name}${fetchCommand(worker)} with standard error, and journalctl -k: the reason is not in these lines.${code ? exitMeaning(Number(code)) : ''}`,
      verify: 'sgltriage names a cause from the fuller log.',
    },
  ];
}

export const childNotKilled = ({ text }: Subject): boolean => !KILLED_CHILD.test(text);
export const pastStartOrDead = ({ duringStart, hasDied }: Subject): boolean => !duringStart || hasDied;
export const notYetDead = ({ hasDied }: Subject): boolean => !hasDied;

export function childExitSummary({ text }: Match): string {
  return text.replace(/\. (?:If exit|Triggering|Please check).*/, '');
}

export const processDiedDetector = defineDetector({ review, find: silentDeaths });
