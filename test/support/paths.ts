// Reads one log on the plain path, on the fast paths, and behind a scout.
import { expect } from 'vitest';
import { Session } from '../../src/session/session.js';
import { accelerator } from '../../src/fast/index.js';
import { BlockScanner } from '../../src/fast/scout/block-scanner.js';
import { Board, SLOTS } from '../../src/fast/scout/board.js';
import type { Scout } from '../../src/fast/scout/scout.js';
import { readSources } from '../../src/input/read-sources.js';
import { streamSource } from '../../src/sources/source.js';
import { BUILT_IN_RULES } from '../../src/rules/index.js';

/** The real scout without its thread. `pace` says, in turn, whether it gets to work after an offer. */
export function pacedScout(pace = [true]): Scout {
  const board = new Board();
  const scanner = new BlockScanner();
  let offers = 0;
  return {
    lead: SLOTS,
    offer(block) {
      const offer = board.offer(block);
      const works = pace[offers++ % pace.length];
      if (works) board.work((bytes, tape) => scanner.scan(bytes, tape));
      else offer?.report();
      return offer;
    },
  };
}

/** The analysis, and every event on the way to it: a wrong field can hide in an analysis. */
export async function read(
  log: string,
  { fastPaths = true, scout = undefined as Scout | undefined, chunkBytes = Infinity } = {},
) {
  const session = new Session({ rules: BUILT_IN_RULES, accelerator: fastPaths ? accelerator(scout ?? null) : null });
  const events: unknown[] = [];
  session.tracker.listen(({ line, stamp, rank, text, message, origin, prefix }, event, placement) => {
    if (!placement) return;
    const what = event.kind === 'exception' ? [event.text, event.fatal, event.header?.line] : event;
    events.push([line, stamp, rank, text, message, origin.key, origin.pid, prefix, what]);
  });
  function* chunks() {
    for (let rest = Buffer.from(log); rest.length > 0; rest = rest.subarray(chunkBytes))
      yield rest.subarray(0, chunkBytes);
  }
  const sources = await readSources([streamSource('log', chunks())], session, {});
  return { events, analysis: session.analysis(sources) };
}

export async function expectSameOnEveryPath(log: string, pace = [true, true, false]) {
  const plain = await read(log, { fastPaths: false });
  expect(await read(log)).toEqual(plain);
  expect(await read(log, { scout: pacedScout() })).toEqual(plain);
  expect(await read(log, { scout: pacedScout(pace), chunkBytes: 3001 })).toEqual(plain);
  return plain;
}
