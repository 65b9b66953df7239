// A simulated unified server that prints batch lines, for loads and speeds that no recording has.
import { at, launch, ready } from './lines.js';

/** Tokens in one piece of a streamed answer. */
const PIECE = 32;

interface Stream {
  from: number;
  to: number;
  perSecond: number;
  prompt: number;
  answer: number;
  /** The share of each prompt that the prefix cache has. */
  hit?: number;
}

/**
 * Prefill goes first. A step takes `stepMs` and `msPerRequest` for each running request. With `finishes`, an answer
 * goes on after its caller has left. From `slowsAt` on, steps take ten times as long.
 */
export function simulate(
  streams: Stream[],
  {
    speed = 12_000,
    stepMs = 15,
    msPerRequest = 0.1,
    slots = 2048,
    pool = 2_000_000,
    patience = 60,
    seed = 1,
    finishes = false,
    slowsAt = Infinity,
  } = {},
) {
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const about = (size: number) => Math.round(size * (0.7 + 0.6 * random()));
  const coming = streams
    .flatMap(({ from, to, perSecond, prompt, answer, hit = 0 }) => {
      const requests = [];
      for (let time = from; (time -= Math.log(random()) / perSecond) < to;)
        requests.push({ time, prompt: about(prompt), answer: about(answer), hit, computed: 0, decoded: 0 });
      return requests;
    })
    .sort((a, b) => a.time - b.time);
  const lines = [launch(0, `max_running_requests=${slots}, chunked_prefill_size=4096`), ready(1)];
  let [queue, running]: (typeof coming)[] = [[], []];
  let [now, steps, generated, lastPrefill, lastDecode, firstTimeOut] = [2, 0, 0, 0, 0, Infinity];
  const used = () => [...queue, ...running].reduce((sum, { computed, decoded }) => sum + computed + decoded, 0);
  const usage = () => `token usage: ${Math.min(used() / pool, 1).toFixed(2)}`;
  const stays = ({ time, decoded }: (typeof coming)[number]) => {
    const goesOn = finishes && decoded > 0;
    if (now - time < patience || (goesOn && decoded % PIECE > 0)) return true;
    firstTimeOut = Math.min(firstTimeOut, time + patience);
    lines.push(
      at(now, `Received output for rid='r${Math.round(time * 1e6)}' but the state was deleted in TokenizerManager.`),
    );
    return goesOn;
  };
  while (coming.length + queue.length + running.length > 0) {
    if (queue.length + running.length === 0) now = Math.max(now, coming[0].time);
    while (coming[0]?.time <= now) queue.push(coming.shift()!);
    [queue, running] = [queue.filter(stays), running.filter(stays)];
    const before = running.length;
    let [tokens, sequences, cached] = [0, 0, 0];
    while (queue.length > 0 && tokens < 4096) {
      const [next] = queue;
      const needed = used() + next.prompt + 0.5 * next.answer * running.length;
      if (next.computed === 0 && (running.length >= slots || needed > pool)) break;
      if (next.computed === 0) cached += next.computed = Math.floor(next.hit * next.prompt);
      const chunk = Math.min(next.prompt - next.computed, 4096 - tokens);
      [tokens, sequences, next.computed] = [tokens + chunk, sequences + 1, next.computed + chunk];
      if (next.computed === next.prompt) running.push(queue.shift()!);
    }
    const queued = `#queue-req: ${queue.filter(({ computed }) => computed === 0).length}`;
    if (tokens > 0) {
      now += tokens / speed;
      const pending = queue.reduce((sum, { prompt, computed }) => sum + prompt - computed, 0);
      const rate = (tokens / (now - lastPrefill)).toFixed(2);
      const fields = `#new-seq: ${sequences}, #new-token: ${tokens}, #cached-token: ${cached}, ${usage()}, #running-req: ${before}, ${queued}, #pending-token: ${pending}`;
      lines.push(at(now, `Prefill batch, ${fields}, cuda graph: False, input throughput (token/s): ${rate}`));
      lastPrefill = now;
    } else if (before > 0) {
      now += (stepMs + msPerRequest * before) / (now < slowsAt ? 1000 : 100);
      generated += before;
      running = running.filter((request) => ++request.decoded < request.answer);
      if (++steps % 40 > 0) continue;
      const rate = (generated / (now - lastDecode)).toFixed(2);
      const fields = `#running-req: ${before}, #token: ${used()}, ${usage()}, cuda graph: True`;
      lines.push(at(now, `Decode batch, ${fields}, gen throughput (token/s): ${rate}, ${queued}`));
      [generated, lastDecode] = [0, now];
    }
  }
  return { lines, firstTimeOut };
}
