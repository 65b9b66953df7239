import { problemsOf, type GatedProblem } from '../../gate/problems.js';
import { buildReport, cannotTell, type GateReport, type Result } from '../../gate/report.js';
import type { Mask } from '../../session/mask/mask.js';
import type { Analysis } from '../../model/analysis.js';
import { formatDuration, listed } from '../../text/wording.js';
import { compareRuns, isNewSince } from './baseline.js';
import { checkBudgets } from './budgets.js';
import { checkCauses, Waivers } from './causes.js';
import { lighterLoad } from './load.js';
import { doubtForLostLines, doubtForSkippedLines } from './lost-lines.js';
import type { Figures } from './metrics.js';
import type { Baseline } from '../../gate/saved-analysis.js';
import type { CheckSettings } from './settings.js';
import { checkRoles, inputNotes, missingEvidence, showsWork } from './sufficiency.js';

/** A log as `check` sees it: diagnosed whole, and measured after its warm-up. */
export interface MeasuredRun {
  analysis: Analysis;
  figures: Figures & Pick<Analysis, 'workers'>;
  /** Null without a warm-up, or without a clock to place it by. */
  warmUpEnd: string | null;
  /** For what is cited beside the analysis. */
  mask: Mask;
}

function endedInWarmUp({ overAt }: GatedProblem, { warmUpEnd }: MeasuredRun): boolean {
  return overAt !== null && warmUpEnd !== null && overAt < warmUpEnd;
}

function checkWarmUp({ analysis, figures, warmUpEnd }: MeasuredRun, seconds = 0): Result[] {
  if (seconds === 0 || !showsWork(analysis)) return [];
  if (warmUpEnd === null)
    return [cannotTell('warmup', 'The log has no clock to place a warm-up by. Leave --warmup out.')];
  const swallowed = `No work is left after a warm-up of ${formatDuration(seconds)}. Shorten it, or run the load for longer.`;
  return showsWork(figures) ? [] : [cannotTell('warmup', swallowed)];
}

/** The run as one side of a comparison. */
export function afterWarmUp(run: MeasuredRun): Baseline & Figures {
  const counted = problemsOf(run.analysis).filter((problem) => !endedInWarmUp(problem, run));
  return {
    ...run.figures,
    verdict: run.analysis.verdict,
    clock: run.analysis.clock,
    incidents: counted.filter(({ kind }) => kind === 'incident').map(({ id }) => ({ rootCause: { id } })),
    warnings: counted.filter(({ kind }) => kind === 'warning'),
  };
}

export function checkRun(
  run: MeasuredRun,
  settings: CheckSettings,
  baseline: Baseline | null,
  notes: string[],
): GateReport {
  const { analysis, figures, warmUpEnd } = run;
  const problems = problemsOf(analysis);
  const waivers = new Waivers(settings.waivers);
  const gaps = [...missingEvidence(analysis), ...checkWarmUp(run, settings.warmup)];
  const compared = baseline && compareRuns(settings.baseline ?? '', baseline, afterWarmUp(run), settings.tolerance);
  const causes = checkCauses(
    problems.filter((problem) => !endedInWarmUp(problem, run)),
    settings.failOn ?? ['incident'],
    (problem) => baseline !== null && isNewSince(baseline, problem) && !compared?.speed?.excuses(problem),
    waivers,
  );
  const gatesWarnings = baseline !== null || settings.failOn?.some((id) => id !== 'incident');
  // Speeds compare under any load, but only the same load shows that an incident is cured.
  const lighter = baseline && (!compared?.speed || baseline.incidents.length > 0) && lighterLoad(baseline, figures);
  const excused = problems.filter((problem) => endedInWarmUp(problem, run)).map(({ kind, id }) => `the ${kind} ${id}`);
  const warmUpNote = `Left out as warm-up: ${listed([`the work before ${warmUpEnd}`, ...new Set(excused)])}.`;
  return buildReport(
    'check',
    [
      ...gaps,
      // "No incident" is not a finding when there was nothing to find one in.
      ...causes.results
        .filter(({ status }) => status !== 'passed' || gaps.length === 0)
        // A store is searched for every incident, but a warning can lie in lines that were not fetched.
        .map((result) =>
          result.status === 'passed' && gatesWarnings ? doubtForSkippedLines(result, analysis) : result,
        ),
      ...checkRoles(analysis, settings.requireRole ?? []),
      ...(lighter ? [waivers.excuse(lighter)] : []),
      ...[...checkBudgets(figures, settings), ...(compared?.results ?? [])].map((result) =>
        doubtForSkippedLines(doubtForLostLines(result, analysis), analysis),
      ),
    ],
    [
      ...(compared?.notes ?? []),
      ...notes,
      ...causes.notes,
      ...waivers.unusedNotes(),
      ...(warmUpEnd ? [warmUpNote] : []),
      ...inputNotes(analysis),
    ],
    compared?.comparison,
  );
}
