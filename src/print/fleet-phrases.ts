// The fleet's wording, which the screen and the report share.
import type { Analysis, Fleet, PeerDifference } from '../model/analysis.js';
import { groupBy } from '../util/group-by.js';
import { formatDuration, formatNumber, listed, plural } from '../text/wording.js';
import { shortTime, zoneName } from './phrases.js';

/** Up to this many incidents are each told in full. */
export const FEW_INCIDENTS = 2;

/** `13 incidents on 6 of 15 workers. 1 is still broken.` */
export function describeFleet({ incidents, workers, unlisted, fleet: { groups, broken } }: Analysis): string {
  const struck = new Set(groups.map(({ worker }) => worker));
  const where =
    workers.length > 1
      ? `${formatNumber(struck.size)} of ${plural(Math.max(workers.length, struck.size), 'worker')}`
      : [...struck].join(', ');
  const unsure = incidents.filter(({ state }) => state !== 'recovered').length;
  const now =
    broken.length > 0
      ? `${plural(broken.length, 'worker is', 'workers are')} still broken.`
      : unsure > 0
        ? `Whether ${formatNumber(unsure)} of them ended is not in the log.`
        : 'All are over.';
  const more = unlisted?.crashes ? `, and ${plural(unlisted.crashes, 'crash', 'crashes')} too many to list` : '';
  return `${plural(incidents.length, 'incident')} on ${where}${more}. ${now}`;
}

/** `Down since 04:11:02 UTC, and not seen to come back.` */
export function describeBroken({ down, since }: Fleet['broken'][number], { clock }: Analysis): string {
  const when = since ? ` since ${shortTime(since, clock)} ${zoneName(clock)}` : '';
  return down ? `Down${when}, and not seen to come back.` : `Failing${when}, to the end of the log.`;
}

/** For a table's cell: `22`, `about 54`, `18 or more`, or `unknown`. */
export function failedIn({
  failedRequests,
  atLeast,
  estimatedFailedRequests,
}: Pick<Fleet['groups'][number], 'failedRequests' | 'atLeast' | 'estimatedFailedRequests'>): string {
  if (estimatedFailedRequests !== null) return `about ${formatNumber(estimatedFailedRequests)}`;
  if (!atLeast) return formatNumber(failedRequests);
  return failedRequests > 0 ? `${formatNumber(failedRequests)} or more` : 'unknown';
}

type Cause = Fleet['causes'][number];

/** For a table's cell: `4 min`, `4 min or more`, `none` or `unknown`. */
export function downIn({ downSeconds, downAtLeast }: Cause): string {
  if (!downSeconds) return downAtLeast ? 'unknown' : 'none';
  return `${formatDuration(downSeconds)}${downAtLeast ? ' or more' : ''}`;
}

/** `gpu05 (3 times), gpu09 and 4 more` */
export function describeStruck({ struck }: Cause, most: number): string {
  const names = struck.map(({ worker, incidents }) =>
    incidents > 1 ? `${worker} (${formatNumber(incidents)} times)` : worker,
  );
  return listed(names.length > most ? [...names.slice(0, most), `${formatNumber(names.length - most)} more`] : names);
}

/** `Only these workers have --page-size 64.`, or nothing. */
export function describeShared({ shared }: Cause, most: number): string {
  const rest = shared.length > most ? [plural(shared.length - most, 'more setting')] : [];
  return shared.length > 0 ? `Only these workers have ${listed([...shared.slice(0, most), ...rest])}.` : '';
}

/** `4 GPU OOMs`, or `PD peer lost (4 times)` where the title is no thing to count. */
function counted({ title, incidents: { length } }: Fleet['groups'][number]): string {
  if (length === 1) return title;
  const name = title.replace(/^[A-Z](?![A-Z])/, (letter) => letter.toLowerCase());
  return /(?:OOM|hang|fault|failure|exception|leak|queue|timeout|collapse)$/.test(title)
    ? plural(length, name)
    : `${title} (${formatNumber(length)} times)`;
}

/** One sentence for the workers that differ alike: `gpu03: 4 GPU OOMs; only it has --mem-fraction-static 0.9, the others 0.78`. */
export function describeDifferences({ groups, differences }: Fleet, most = Infinity): string[] {
  const byWorker = groupBy(differences, ({ worker }) => worker);
  const told = [...byWorker].map(([name, own]: [string, PeerDifference[]]) => {
    const tied = groups.filter(({ worker, cause }) => worker === name && own.some((each) => each.cause === cause));
    const rest = own.length > most ? [`and ${plural(own.length - most, 'more difference')}`] : [];
    return {
      name,
      text: [...tied.map(counted), ...own.slice(0, most).map(({ summary }) => summary), ...rest].join('; '),
    };
  });
  return [...groupBy(told, ({ text }) => text)].map(([text, alike]) => {
    const [first, ...others] = alike.map(({ name }) => name);
    return `${first}: ${text}${others.length > 0 ? ` (the same: ${others.slice(0, most).join(', ')}${others.length > most ? ' and more' : ''})` : ''}`;
  });
}
