import { elapsed, timeOf, type LogLine } from '../../model/entry.js';
import type { Batch } from '../../model/event.js';
import type { Worker } from '../../model/observed.js';
import type { Finding } from '../../model/finding.js';
import { parseBatch } from '../../parse/batch.js';
import { formatDuration, formatNumber } from '../../text/wording.js';
import { servers } from '../../track/history/history.js';
import { SHORTEST_HANG } from './scheduler-hang/silences.js';
import { defineDetector } from '../findings/define.js';
import { makeFinding } from '../findings/findings.js';

const ID = 'long-pause';
/** A decode line comes every 40 steps, and speculative decoding gives a request a few tokens a step. */
const MOST_TOKENS_A_LINE = 200;

function batchOf({ text }: LogLine): Batch | null {
  const batch = parseBatch(text.slice(text.search(/(?:Prefill|Decode) batch/)));
  return batch === 'unparsed' ? null : batch;
}

/** A new request would have printed a prefill line, so a decode line after a silence is for those that were running. */
function pauses(worker: Worker): Finding[] {
  return worker.work.flatMap(({ to: before }, index) => {
    const next = worker.work[index + 1];
    const milliseconds = next ? elapsed(before, next.from) : 0;
    // On a slow server every line is far from the next.
    if (!next || !(milliseconds >= SHORTEST_HANG) || next.to.order === next.from.order) return [];
    const [prefill, decode] = [batchOf(before), batchOf(next.from)];
    if (prefill?.phase !== 'prefill' || decode?.phase !== 'decode' || decode.role) return [];
    // The throughput covers the whole silence, unless lines are missing from the log.
    const nothingMissing = (decode.throughput * milliseconds) / 1000 <= MOST_TOKENS_A_LINE * decode.running;
    const run = worker.runs.findLast(({ launch }) => !launch || timeOf(launch) <= timeOf(next.from));
    if (!run || !nothingMissing || !(decode.usedTokens >= prefill.newTokens)) return [];
    const summary = `answers stand still for ${formatDuration(milliseconds / 1000)} after a prefill of ${formatNumber(prefill.newTokens)} tokens, and then go on`;
    const finding = makeFinding({
      ruleId: ID,
      worker,
      run,
      summary,
      logLines: [before, next.from],
      end: timeOf(next.from),
    });
    return { ...finding, level: milliseconds / 1000 };
  });
}

export const longPauseDetector = defineDetector({
  find: (log) => servers(log).flatMap(pauses),
});
