// A server that starts again with no stop and no error before it was killed, or crashed without a word.
import { timeOf, type LogLine } from '../../../model/entry.js';
import type { LogState, Run, Worker } from '../../../model/observed.js';
import type { Finding } from '../../../model/finding.js';
import { plural } from '../../../text/wording.js';
import { changedFlags } from '../../../track/history/config.js';
import { servers } from '../../../track/history/history.js';
import { makeFinding } from '../../findings/findings.js';

/** A supervisor starts a server again within this time. Logs of separate runs in one file lie further apart. */
const PROMPTLY = 600_000;
/** Twice in a row can be someone at a terminal. */
const LOOP = 3;

interface Death {
  run: Run;
  last: LogLine;
  start: LogLine;
  inFlight: number;
  /** The same flags were started again at once. */
  retried: boolean;
}

function deathsOf({ runs }: Worker, explained: ReadonlySet<Run>): Death[] {
  return runs.flatMap((run, index) => {
    const next = runs[index + 1];
    if (!run.cutOff || explained.has(run) || !next?.launch || !(next.config ?? next.ready)) return [];
    const { last, running, queued } = run.cutOff;
    const prompt = timeOf(next.launch) - timeOf(last) <= PROMPTLY;
    // Decode lines are 40 steps apart, so the last one still has requests that went on to finish.
    const inFlight = queued > 0 || (prompt && running > 1) ? running + queued : 0;
    const retried = prompt && changedFlags(run.config ?? {}, next.config ?? {}).length === 0;
    return { run, last, start: next.launch, inFlight, retried };
  });
}

export function silentDeaths(log: LogState): Finding[] {
  const explained = new Set(
    log.matches.flatMap(({ run, last, matcher: { harm }, status }) =>
      ['fatal', 'fault', 'stop'].includes(harm) && (status || last.order > (run.lastProgress?.order ?? -1)) ? run : [],
    ),
  );
  return servers(log).flatMap((worker) => {
    const deaths = deathsOf(worker, explained);
    const loops = deaths.filter(({ retried }) => retried).length >= LOOP;
    return deaths.map(({ run, last, start, inFlight, retried }) =>
      makeFinding({
        ruleId: 'process-died',
        worker,
        run,
        summary: `its log breaks off${inFlight > 0 ? ` with ${plural(inFlight, 'request')} in flight` : ''}, and it starts again with no stop or error before`,
        logLines: [last, start],
        holdsUntil: timeOf(start),
        causedBy: timeOf(start),
        strength: 'secondary',
        harm: inFlight > 0 || (loops && retried) ? 'down' : 'none',
      }),
    );
  });
}
