import { shortTime, zoneName } from '../../print/phrases.js';
import type { FlagCheck } from '../../deployment/objection.js';
import type { PlanRow } from '../../model/analysis.js';
import { printable } from '../../privacy/safe-text.js';
import { Screen, wrap, type TerminalOptions } from '../../text/screen.js';
import { formatNumber, listed, plural } from '../../text/wording.js';
import type { Plan } from './schema.js';
import { significant } from '../../util/significant.js';

const STRETCHES = { whole: 'The whole run', overload: 'The overload', busiest: 'The busiest stretch' };
const COLUMNS = ['served', 'timed\nout', 'refused', 'usual\nfailed', 'worst\nwait'];
/** The five columns of figures, with their padding and the mark of the recommended row. */
const FIGURES_WIDTH = 46;

function showDemand(screen: Screen, { stretch, demand, clock }: Plan): void {
  if (!stretch?.start || !stretch.end || !demand) return;
  const {
    requests,
    longPrompts,
    longPromptTokens,
    peakTokensPerSecond: peak,
    capacityTokensPerSecond: capacity,
  } = demand;
  const span = `${shortTime(stretch.start, clock)}–${shortTime(stretch.end, clock)} ${zoneName(clock)}`;
  const extra = longPromptTokens
    ? `, ${formatNumber(longPrompts)} of them beyond the normal traffic, of about ${formatNumber(significant(longPromptTokens, 2))} tokens`
    : '';
  screen.section('REPLAYED', [
    `${STRETCHES[stretch.kind]} of ${printable(stretch.worker)}, ${span}: ${plural(requests, 'request')}${extra}.`,
  ]);
  screen.section('DEMAND', [
    `${formatNumber(peak)} prompt tokens/s in the worst half minute, ${formatNumber(demand.meanTokensPerSecond)} on average.`,
  ]);
  const share = `${demand.capacityMeasured ? '' : 'at most '}${formatNumber((100 * peak) / capacity)}%`;
  screen.section('CAPACITY', [
    `${demand.capacityMeasured ? '' : 'At least '}${formatNumber(capacity)} tokens/s. The peak is ${share} of that.`,
  ]);
}

function showRows(screen: Screen, rows: readonly PlanRow[]): void {
  const { bold, dim } = screen.colours;
  const cells = rows.map(
    ({ kind, label, recommended, outcome: { served, timedOut, refused, normalHurt, worstWaitSeconds } }) =>
      [
        recommended && kind !== 'as-logged' ? '*' : '',
        wrap(kind === 'what-if' ? `what if: ${label}` : label, Math.max(screen.width - FIGURES_WIDTH - 2, 12)).join(
          '\n',
        ),
        ...[served, timedOut, refused, normalHurt].map(formatNumber),
        `${formatNumber(worstWaitSeconds)} s`,
      ].map((cell) => (recommended ? cell.replace(/.+/g, (line) => bold(line)) : cell)),
  );
  screen.gap();
  screen.table([['', '', ...COLUMNS.map((title) => title.replace(/.+/g, (line) => dim(line)))], ...cells]);
  screen.gap();
}

function describeFit({ replayed, logged, measuredFailures }: NonNullable<Plan['fit']>): string {
  const beside = (key: keyof typeof logged, lead = '', unit = ''): string =>
    `${formatNumber(replayed[key])}${unit} (log: ${logged[key] > 0 ? lead : ''}${formatNumber(logged[key])}${unit})`;
  return `As logged: ${beside('timedOut', 'at least ')} timed out, ${beside('refused', 'at least ')} refused, longest in the queue ${beside('longestQueueSeconds', '', ' s')}.${measuredFailures === undefined ? '' : ` The metrics count ${formatNumber(measuredFailures)} failed in all.`}`;
}

export function renderPlan(plan: Plan, options: TerminalOptions): string {
  const { status, reason, rows, recommended, headroom, fit, assumptions } = plan;
  const screen = new Screen(options);
  if (reason) screen.section("CAN'T TELL", [reason], { paint: screen.colours.yellow });
  showDemand(screen, plan);
  if (rows.length > 0) showRows(screen, rows);
  if (recommended?.advice) screen.section('DO', [`* ${printable(recommended.advice)}`]);
  else if (status === 'overloaded')
    screen.section('DO', ['No setting, cap or number of workers gets this load through.']);
  else if (status === 'healthy' && headroom === null)
    screen.section('DO', ['Nothing failed, so change nothing. To shorten the wait, give a target: --wait 20s.']);
  if (headroom !== null) {
    const text =
      headroom > 1
        ? `${plan.demand?.capacityMeasured ? 'About' : 'At least'} ${headroom} times this load would still be served in time.`
        : 'Hardly any: a quarter more load would not be served in time.';
    screen.section('HEADROOM', [text], { paint: screen.colours.green });
  }
  if (fit) screen.section('FIT', [describeFit(fit)]);
  if (assumptions.length > 0) screen.section('ASSUMED', [assumptions.join(' ')], { paint: screen.colours.dim });
  return screen.toString();
}

export function renderFlagCheck({ objections, unchecked }: FlagCheck, options: TerminalOptions): string {
  const screen = new Screen(options);
  const { red, green, dim } = screen.colours;
  for (const { id, flag, reason, cure, workers } of objections) {
    screen.section('OBJECTION', [printable(`${flag}: ${reason} (${listed(workers)})`)], { paint: red, tag: id });
    screen.section('DO', [printable(cure)]);
  }
  if (objections.length === 0) screen.section('FLAGS', ['No objection, as far as the log shows.'], { paint: green });
  const gaps = unchecked.map(({ flag, reason }) => printable(flag ? `${flag}: ${reason}` : reason));
  if (gaps.length > 0) screen.section('UNCHECKED', gaps, { paint: dim });
  return screen.toString();
}
