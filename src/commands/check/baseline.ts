import type { GatedProblem } from '../../gate/problems.js';
import { cannotTell, type Comparison, type Result } from '../../gate/report.js';
import { isOtherModel } from '../../speed/setup.js';
import { listed } from '../../text/wording.js';
import { changedFlags } from '../../track/history/config.js';
import { sum } from '../../util/sum.js';
import { holdToLimit, neverAppears } from './budgets.js';
import { METRICS, type Figures, type Measurement, type Metric } from './metrics.js';
import type { Baseline } from '../../gate/saved-analysis.js';
import { gateSpeed, type SpeedGate } from './speed.js';
import { showsWork } from './sufficiency.js';

/** A backlog of 0.2 s that doubles is noise, so growth must also exceed this many seconds. */
const BACKLOG_SLACK = 2;
/** Fewer steady decode lines than one in so many are no sample. A short run is not held to that. */
const [ONE_STEADY_IN, FEW_LINES] = [20, 5];
const DEFAULT_TOLERANCE = 0.1;
const SETUP_KEY = /^(?:(?:tp|pp|dp|ep)_size|nnodes)$/;

const GATED = [
  { id: 'baseline-backlog', metric: METRICS.backlog, bound: 'max', batches: 'prefillBatches' },
  { id: 'baseline-prefill-throughput', metric: METRICS.prefillThroughput, bound: 'min', batches: 'prefillBatches' },
  { id: 'baseline-decode-throughput', metric: METRICS.decodeThroughput, bound: 'min', batches: 'decodeBatches' },
] as const;

type ComparedRun = Baseline & Figures;

const causesOf = ({ incidents }: Baseline): string[] => [...new Set(incidents.map(({ rootCause }) => rootCause.id))];
const warningsOf = ({ warnings }: Baseline): string[] => [...new Set(warnings.map(({ id }) => id))];

/** A warning that became an incident is new. An incident that shrank to a warning is not. */
export function isNewSince(baseline: Baseline, { kind, id }: GatedProblem): boolean {
  return !causesOf(baseline).includes(id) && (kind === 'incident' || !warningsOf(baseline).includes(id));
}

function metricRow(metric: Metric, ...runs: [Figures, Figures]): Comparison['rows'][number] {
  const [before, after] = runs.map((run) => metric.measure(run));
  const shown = (found?: Measurement | null): string =>
    found ? `${metric.format(found.value)}${found.atLeast ? ' or more' : ''}` : '-';
  const comparable = before?.value && after && !before.atLeast && !after.atLeast;
  const percent = comparable ? Math.round((after.value / before.value - 1) * 100) : 0;
  const change = percent === 0 ? '' : `${percent > 0 ? '+' : ''}${percent}%`;
  return { label: metric.label, before: shown(before), after: shown(after), change };
}

/** Pod and file names differ from run to run, so a worker without a namesake is paired by its role. */
function flagChanges(before: Baseline, after: Baseline): (Comparison['flags'][number] & { key: string })[] {
  const configured = ({ workers }: Baseline): Baseline['workers'] => workers.filter(({ config }) => config);
  const earlier = configured(before);
  // From one server to a PD pair no role is shared, and the model is still worth comparing.
  const sharesRole = configured(after).some(({ role }) => earlier.some((worker) => worker.role === role));
  return configured(after).flatMap(({ name, role, config }) => {
    const inRole = earlier.filter((worker) => worker.role === role || !sharesRole);
    const twin = inRole.find((worker) => worker.name === name) ?? inRole[0];
    return changedFlags(twin?.config ?? {}, config ?? {}).map(({ key, flag, from, to }) => ({
      key,
      worker: name,
      flag,
      before: from,
      after: to,
    }));
  });
}

/** The mean of so few lines is that of whichever moments happened to be calm. An old baseline has no curve to show it. */
function isMostlyInterrupted(before: Baseline, after: Baseline): boolean {
  const hasFewSteady = ({ workers, totals }: Baseline): boolean => {
    const steady = sum(workers, ({ speed }) => sum(speed?.decode ?? [], ({ lines }) => lines));
    const isUnified = workers.every(({ role }) => role !== 'decode');
    return isUnified && totals.decodeBatches > ONE_STEADY_IN * Math.max(steady, FEW_LINES);
  };
  return before.workers.some(({ speed }) => speed) && [before, after].some(hasFewSteady);
}

function gateMetrics(
  before: ComparedRun,
  after: ComparedRun,
  tolerance: number,
  speed: SpeedGate | null,
): { results: Result[]; notes: string[] } {
  const results: Result[] = [...(speed?.results ?? [])];
  const notes: string[] = [];
  for (const { id, metric, bound, batches } of GATED) {
    const [earlier, now] = [metric.measure(before), metric.measure(after)];
    if (results.some((result) => result.id === id)) continue;
    // Mean throughput moves with the mix of load, so it is the gate only where there are no curves to compare.
    if (speed && bound === 'min' && earlier && now)
      notes.push(`Not compared: ${metric.label}, as the runs have too few steady lines at any like batch size.`);
    else if (metric === METRICS.decodeThroughput && earlier && now && isMostlyInterrupted(before, after))
      results.push(
        cannotTell(
          id,
          "Prefill interrupts nearly every decode line, so decode's speed cannot be compared. Add a stretch with longer answers or fewer new requests to both runs.",
        ),
      );
    else if (earlier && now) {
      const byShare = earlier.value * (bound === 'max' ? 1 + tolerance : 1 - tolerance);
      const bySlack = bound === 'max' && earlier.value + BACKLOG_SLACK > byShare;
      const margin = bySlack ? `${BACKLOG_SLACK} s` : `${Number((tolerance * 100).toFixed(2))}%`;
      const origin = `the baseline's ${metric.format(earlier.value)} ${bound === 'max' ? 'plus' : 'less'} ${margin}`;
      const value = Math.round((bySlack ? earlier.value + BACKLOG_SLACK : byShare) * 100) / 100;
      const result = holdToLimit(id, metric, now, { bound, value, origin });
      if (result.status === 'failed' && speed?.loadExplains) {
        const message = `${metric.label} ${metric.format(now.value)}, up from ${metric.format(earlier.value)} with the load: the server is no slower and has no less room`;
        results.push({ id, status: 'passed', message, worker: now.worker, observed: now.value, evidence: [] });
      } else results.push(result);
    } else if (earlier && after.totals[batches] === 0) results.push(neverAppears(id, metric));
    // A server that no longer queues has no busy speed, and that is what a fix looks like.
    else if (earlier || now)
      notes.push(`Not compared: ${earlier ? 'this run' : 'the baseline'} does not show ${metric.label}.`);
  }
  if (before.verdict === 'inconclusive' || (before.incidents.length === 0 && !showsWork(before)))
    results.push(cannotTell('baseline', 'The baseline shows no server at work. Use one from a complete run.'));
  else if (results.length === 0 && before.incidents.length === 0)
    results.push(cannotTell('baseline', 'The two runs have no backlog or throughput in common. Pass the same logs.'));
  return { results, notes };
}

export function compareRuns(
  name: string,
  before: ComparedRun,
  after: ComparedRun,
  tolerance = DEFAULT_TOLERANCE,
): { results: Result[]; notes: string[]; comparison: Comparison; speed: SpeedGate | null } {
  const speed = gateSpeed(before, after, tolerance);
  const { results, notes } = gateMetrics(before, after, tolerance, speed);
  const flags = flagChanges(before, after);
  const otherModel = after.workers.some(
    (is) => is.config && before.workers.every((was) => !was.config || isOtherModel(was, is)),
  );
  const setup = flags
    .filter(({ key }) => SETUP_KEY.test(key) || (key === 'model_path' && otherModel))
    .map((each) => `${each.flag} ${each.before} → ${each.after}`);
  if (setup.length > 0)
    notes.unshift(
      `The baseline is from another model or parallel size (${listed([...new Set(setup)])}), so its figures may not be comparable.`,
    );
  if (![before, after].every(({ workers }) => workers.some(({ config }) => config)))
    notes.push('Flags and models are not compared: that needs the server_args line in both runs.');

  const idRow = (label: string, ids: (run: Baseline) => string[]): Comparison['rows'][number] => ({
    label,
    before: ids(before).join(', ') || 'none',
    after: ids(after).join(', ') || 'none',
    change: '',
  });
  const rows = [
    idRow('incidents', causesOf),
    idRow('warnings', warningsOf),
    ...Object.values(METRICS).map((metric) => metricRow(metric, before, after)),
    ...(speed?.rows ?? []),
  ];
  const shownFlags = flags.map(({ worker, flag, before, after }) => ({ worker, flag, before, after }));
  return { results, notes, speed, comparison: { baseline: name, rows, flags: shownFlags } };
}
