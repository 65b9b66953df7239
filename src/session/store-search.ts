// What a log store is asked for, made of the rules' and the parser's own phrases.
import { LIMITS } from '../model/limits.js';
import type { ReadOptions } from '../input/read-sources.js';
import { readStore, type StoreOptions } from '../opensearch/read.js';
import type { Wanted, Weight } from '../opensearch/signs.js';
import type { SourceSummary } from '../model/analysis.js';
import type { Matcher } from '../model/rule.js';
import { parseAccess } from '../parse/access.js';
import { parseBatch } from '../parse/batch.js';
import { KERNEL_PHRASES } from '../parse/kernel.js';
import { isRequestLog } from '../parse/request-log.js';
import { looksLikeRouter, parseRouter } from '../parse/router.js';
import { MILESTONE_PHRASES } from '../parse/startup.js';
import { TRACEBACK_PHRASES } from '../parse/traceback.js';
import { parseTransferFailure } from '../parse/transfer.js';
import { UsageError } from '../util/errors.js';
import { beforePrompt } from '../privacy/safe-text.js';
import { NOTICEABLE_SECONDS } from '../track/load/backlog.js';
import { carriesOn } from '../track/errors/matcher-set.js';
import { mentionsError } from '../track/errors/templates.js';
import type { Session, SessionSettings } from './session.js';

const STARTS = ['server_args=', ...MILESTONE_PHRASES];
const UNIT_NEWS = ['Main process exited', 'Scheduled restart job', 'Start request repeated', 'Failed with result'];
const ERROR_WORDS = ['error', 'failed', 'failure', 'fatal', 'critical', 'exception', 'panicked'];
/** The inside of a traceback is fetched with the stretch around its first and last line. */
const EXCEPTIONS = TRACEBACK_PHRASES.filter((phrase) => phrase !== 'File "');
/** Nanosecond dates end in 2262, and the cluster refuses a later bound for those. */
const END_OF_TIME = Date.UTC(2200, 0);
const WEIGHTS: readonly Weight[] = ['trouble', 'start', 'failure', 'remark', 'mention'];

function weightOf({ harm, strength }: Matcher): Weight {
  if (harm === 'none') return 'remark';
  return harm === 'cancelled' || (harm === 'failed' && strength === 'secondary') ? 'failure' : 'trouble';
}

/** The tracker judges a line by what came before it too. Without that, this errs on the side of trouble. */
function weigh(line: string, matchers: readonly Matcher[]): Weight | null {
  const whole = line.slice(0, LIMITS.matchChars);
  if (isRequestLog(whole.slice(whole.indexOf('] ') + 2))) return null;
  const text = beforePrompt(whole);
  const has = (phrases: readonly string[] = []): boolean => phrases.some((phrase) => text.includes(phrase));
  const reply =
    parseAccess(text) ?? (looksLikeRouter(text) || text.includes('http_request{') ? parseRouter(text) : null);
  const transfer = parseTransferFailure(text);
  // A user's pattern may be anchored at the start of the message, behind SGLang's stamp.
  const message = text
    .replace(/^.{0,300}?\d\d:\d\d:\d\d[^\]]{0,80}\] |^.{0,300}?:\d\d {1,2}(?=[A-Z]{4,5} )/, '')
    .trimEnd();
  const found = matchers.flatMap((matcher): Weight | [] => {
    const { additive, phrases, pattern, on, inWarnings } = matcher;
    if (additive) return pattern?.test(message) || pattern?.test(text) ? weightOf(matcher) : [];
    if (!has(phrases) || (transfer && !on?.includes('transfer'))) return [];
    return carriesOn(text) && !inWarnings ? 'remark' : weightOf(matcher);
  });
  if (reply?.kind === 'response' && reply.status >= 400) found.push(reply.inference ? 'failure' : 'remark');
  if (transfer) found.push(found.length > 0 ? 'failure' : 'trouble');
  else if (has(EXCEPTIONS) && !carriesOn(text)) found.push('trouble');
  if (has(KERNEL_PHRASES) || has(UNIT_NEWS)) found.push('remark');
  // A batch line is found only when it is too long to be indexed, and then it is missing from the counts.
  if (has(STARTS) || (found.length === 0 && parseBatch(text))) found.push('start');
  if (mentionsError(text)) found.push('mention');
  return WEIGHTS.find((weight) => found.includes(weight)) ?? null;
}

function wantedBy({ rules, waitSeconds = Infinity }: SessionSettings): Wanted {
  const matchers = rules.flatMap((rule) => rule.matchers);
  const phrasesOf = (common: boolean): string[] =>
    matchers.flatMap(({ phrases = [], anyProgram = false }) => (anyProgram === common ? phrases : []));
  const unsearchable = rules.find(
    (rule) => rule.byThreshold || rule.matchers.some(({ required }) => required === null),
  );
  const lacks = unsearchable?.byThreshold ? 'tests a figure of each batch line' : 'has no literal text to search for';
  return {
    phrases: [...phrasesOf(false), ...KERNEL_PHRASES, ...STARTS, ...UNIT_NEWS],
    commonPhrases: [...phrasesOf(true), ...EXCEPTIONS, ...ERROR_WORDS],
    ownPhrases: matchers.flatMap(({ required }) => required ?? []),
    weigh: (line) => weigh(line, matchers),
    waitSeconds: Math.min(waitSeconds, NOTICEABLE_SECONDS),
    needsAll: unsearchable && `the rule ${unsearchable.id} ${lacks}`,
  };
}

export function searchStore(store: StoreOptions, session: Session, options: ReadOptions): Promise<SourceSummary> {
  const { from = -Infinity, to = Infinity } = session.settings.window?.span() ?? {};
  if (from === -Infinity) throw new UsageError('--store needs the time to start from. Add --since, as in --since -2h.');
  if (Number.isNaN(from + to))
    throw new UsageError('With --store, a time needs its date. Write it as "2026-06-18 20:05", or as -2h.');
  // A stamp that is exactly --until is inside the window.
  const window = { from: Math.max(Math.floor(from), 0), to: Math.min(Math.floor(to) + 1, END_OF_TIME) };
  return readStore(store, { window, wanted: wantedBy(session.settings) }, session, options);
}
