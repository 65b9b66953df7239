import { timeOf } from '../../model/entry.js';
import type { Match, Worker } from '../../model/observed.js';
import type { Finding, Problem } from '../../model/finding.js';
import type { Advice, Restart } from '../../model/rule.js';
import { isDisaggregated } from '../../track/history/history.js';
import type { Situation } from '../advice/situation.js';
import { verifiedBy } from '../advice/wording.js';
import { defineDetector } from '../findings/define.js';
import { figures } from '../errors/exceptions.js';

const NOTHING_LOST = /\b0 (?:requests|transfers) affected|affected 0 |Attempting to reconnect/;

/** A log that ends longer before the loss than this may only have been cut there. */
const NOTICED_WITHIN = 60_000;

const toReach = verifiedBy('A test request through the router completes.');
const THE_PEER: Restart = {
  answer: 'unknown',
  reason: 'restart the peer if it is down. Restarting this side changes nothing',
};

function at(match: Match): string {
  const [address, host, port] = figures(
    match,
    /(?:bootstrap_addr: |_url=|url \(|info from |to prefill )((?:\w{1,5}:\/\/)?[\w.:-]{3,100}\d)|host='([\w.-]{1,100})', port=(\d+)/,
  );
  return address ? ` at ${address}` : host ? ` at ${host}:${port}` : '';
}

/** The peer whose log is here, and ends as it is lost. A killed process prints nothing. */
function silentPeer({ log, root, worker }: Problem): Worker | undefined {
  return log.workers.find(
    (peer) =>
      isDisaggregated(peer) &&
      peer.role !== worker.role &&
      timeOf(peer.lastLine) <= root.begin + 1000 &&
      timeOf(peer.lastLine) >= root.begin - NOTICED_WITHIN,
  );
}

/** `with` names the side that was lost. Without it, the router's line does. */
export function fetchPeerLog({ match, incident, argument }: Situation): Advice {
  const side = argument || /^(?:Decode|Prefill)/.exec(match.text)?.[0].toLowerCase();
  const peer = silentPeer(incident);
  return toReach(
    peer
      ? `Start ${peer.name} again, and if it is still there, kill it first: it stopped printing with no error, as a killed process does. journalctl -k on its host shows whether the OOM killer did it.`
      : `Fetch the log of the ${side ? `${side} ` : ''}server${at(match)} from before this time: it went away, and the reason is there.`,
  );
}

function restart(problem: Problem): Restart | null {
  if (problem.findings.some(({ run }) => run.death)) return null;
  const peer = silentPeer(problem);
  return peer
    ? { answer: 'helps', reason: `${peer.name} only, which has printed nothing since it was lost` }
    : THE_PEER;
}

function review(finding: Finding, { text, run }: Match): Finding {
  // An idle decode server says this whenever a prefill server is taken away, as at the end of every test run.
  if (NOTHING_LOST.test(text) && run.batches > 0) return { ...finding, harm: 'none' };
  // A connect with no timeout blocks the scheduler, and is logged only when the kernel gives up on it.
  return text.includes('ConnectTimeout') ? { ...finding, explainsFrom: finding.begin - 140_000 } : finding;
}

/** The words in `with`, where {at} stands for the peer's address if the line has one. */
export function withPeerAddress({ match, argument }: Situation): Advice {
  return toReach(argument.replace('{at}', () => at(match)));
}

export const pdPeerLostDetector = defineDetector({
  review,
  restart,
});
