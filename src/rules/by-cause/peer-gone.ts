import { timeOf } from '../../model/entry.js';
import type { LogState, Match } from '../../model/observed.js';
import type { Advice } from '../../model/rule.js';
import { LAST_WORDS } from '../../track/history/history.js';
import { matchesIn } from '../../track/history/lookup.js';
import type { Situation } from '../advice/situation.js';
import { defineDetector } from '../findings/define.js';
import { figures } from '../errors/exceptions.js';
import { nameRanks, silentRanks } from '../errors/ranks.js';

/** The ranks that reported nothing as the run ended, when all the others did. */
function silentlyEnded({ run, first, exception }: Match, log: LogState): string | null {
  // A fragment may simply lack a rank's lines, and PyTorch's own lines do not carry SGLang's rank tags.
  if (!run.launch || !exception?.fatal) return null;
  const reports = matchesIn(log, run).filter((each) => timeOf(each.last) >= timeOf(first) - LAST_WORDS);
  const silent = silentRanks(reports);
  return silent.length > 0 ? nameRanks(silent) : null;
}

export function findTheLostPeer({ match, incident: { log } }: Situation): Advice {
  const verify = 'sgltriage names a cause from the fuller logs.';
  const gone = silentlyEnded(match, log);
  if (gone) {
    const text = `Fetch this host's kernel lines (journalctl -k): ${gone} ended without a word, as a process does under SIGKILL. They show an OOM kill; with none, a person or a supervisor sent it.`;
    return { text, verify };
  }
  const [peer] = figures(match, /(?:peer|error) (\[[\w.:-]{1,60}\](?::\d+)?)/);
  const text = `This rank only saw its peer${peer ? ` at ${peer}` : ''} go away. Fetch that node's log and kernel lines from just before: the first rank to fail has the cause.`;
  return { text, verify };
}

export const peerGoneDetector = defineDetector({
  review(finding, match, log) {
    const gone = silentlyEnded(match, log);
    return gone
      ? { ...finding, rank: '', summary: `${gone} vanished with no error, and the other ranks lose their peer` }
      : finding;
  },
});
