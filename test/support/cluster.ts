// A small queueing model of a PD pair, to try the load rules at other sizes, speeds, timeouts and log dialects.
import { at, times, transferFailure } from './lines.js';

export interface Cluster {
  trouble: 'none' | 'burst' | 'sustained' | 'slowdown' | 'hang' | 'cancels';
  ranks: number;
  tokensPerSecond: number;
  chunk: number;
  /** How long a caller waits for its first token, in seconds. */
  patience: number;
  dialect: '2026' | 'late 2025' | 'mid 2025';
  seed: number;
}

const TROUBLE_AT = 400;

export function arrivalsIn({ trouble, tokensPerSecond, patience, seed }: Cluster) {
  const end = TROUBLE_AT + 6 * patience + 420;
  let state = seed;
  const random = () => (state = (Math.imul(state, 1103515245) + 12345) >>> 0) / 2 ** 32;
  // A prompt is about three seconds of work, and they keep prefill half busy.
  const request = (time: number, waits = patience) => ({
    time,
    leaves: time + waits,
    tokens: Math.round(tokensPerSecond * (2 + 2 * random())),
  });
  const arrivals = times(Math.floor(end / 6), (n) => request(6 * n + 5 * random()));
  if (trouble === 'burst') arrivals.push(...times(Math.ceil(patience * 0.7) + 4, (n) => request(TROUBLE_AT + n / 100)));
  // Twice the capacity, for three times the callers' patience, so that arrivals and departures overlap.
  if (trouble === 'sustained') arrivals.push(...times(1.5 * patience, (n) => request(TROUBLE_AT + 2 * n + random())));
  if (trouble === 'cancels')
    arrivals.push(...times(12, (n) => ({ ...request(TROUBLE_AT + 5 * n, 0.01), tokens: 300 })));
  return arrivals.sort((a, b) => a.time - b.time).map((each, id) => ({ ...each, id }));
}

function prefillLine(
  { dialect }: Cluster,
  batch: { sequences: number; tokens: number; queue: number; pending: number; rate: number },
) {
  const head = `#new-seq: ${batch.sequences}, #new-token: ${batch.tokens}, #cached-token: 0, token usage: 0.02`;
  const rate = `input throughput (token/s): ${batch.rate.toFixed(2)}`;
  if (dialect === 'mid 2025')
    return `Prefill batch. ${head}, #unbootstrapped-req: 0, #queue-req: ${batch.queue}, #transferring-req: 0, ${rate} `;
  if (dialect === 'late 2025')
    return `Prefill batch, ${head}, #running-req: 0, #queue-req: ${batch.queue}, #prealloc-req: 0, #inflight-req: 0, ${rate}, `;
  return `Prefill batch, ${head}, #running-req: 0, #queue-req: ${batch.queue}, #pending-token: ${batch.pending}, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, ${rate}`;
}

export function simulate(cluster: Cluster): string[] {
  const { trouble, ranks, tokensPerSecond, chunk, patience, dialect } = cluster;
  const troubleEnds = TROUBLE_AT + 3 * patience + 120;
  const arrivals = arrivalsIn(cluster);
  const lines: [number, string][] = [];
  let waiting: typeof arrivals = [];
  let last = { time: 0, tokens: 0 };

  for (let now = 0; arrivals.length > 0 || waiting.length > 0;) {
    if (waiting.length === 0) now = Math.max(now, arrivals[0].time);
    const troubled = now >= TROUBLE_AT && now < troubleEnds;
    if (trouble === 'hang' && troubled) now = troubleEnds;
    while (arrivals[0]?.time <= now + 0.02) waiting.push(arrivals.shift()!);
    for (const { id, leaves } of waiting.filter(({ leaves }) => leaves <= now + 0.02)) {
      lines.push(
        ...times(ranks, (rank) => ({ rank })).map(({ rank }): [number, string] => [
          leaves,
          transferFailure(leaves, id, undefined, { rank }),
        ]),
      );
    }
    waiting = waiting.filter(({ leaves }) => leaves > now + 0.02);

    let [tokens, sequences] = [0, 0];
    for (const request of waiting) {
      const taken = Math.min(request.tokens, chunk - tokens);
      if (taken > 0) [tokens, sequences, request.tokens] = [tokens + taken, sequences + 1, request.tokens - taken];
    }
    if (tokens === 0) continue;
    const queue = waiting.length - sequences;
    const finished = waiting.some((request) => request.tokens === 0);
    waiting = waiting.filter((request) => request.tokens > 0);
    const done = now + tokens / (trouble === 'slowdown' && troubled ? tokensPerSecond / 5 : tokensPerSecond);
    // 2026 builds print when the pass is over. Older ones print when it begins, with the speed of the one before.
    const time = dialect === '2026' ? done : now;
    const rate = (dialect === '2026' ? tokens : last.tokens) / Math.max(time - last.time, 0.001);
    const pending = waiting.reduce((sum, request) => sum + request.tokens, 0);
    lines.push([
      time,
      at(time, prefillLine(cluster, { sequences, tokens, queue, pending, rate }), ranks > 1 ? 'TP0' : ''),
    ]);
    if (finished)
      lines.push([
        done + 0.5,
        at(
          done + 0.5,
          'Decode batch, #running-req: 1, #token: 900, token usage: 0.05, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, gen throughput (token/s): 9.00, #queue-req: 0',
        ),
      ]);
    last = { time, tokens };
    now = done;
  }
  return lines.sort(([a], [b]) => a - b).map(([, line]) => line);
}
