import { set } from '../../deployment/change.js';
import { numberFlag, type Deployment } from '../../deployment/deployment.js';
import type { Match } from '../../model/observed.js';
import type { Advice } from '../../model/rule.js';
import type { Situation } from '../advice/situation.js';
import { deploymentAt, failsAgain, verifiedBy } from '../advice/wording.js';
import { defineDetector } from '../findings/define.js';
import { figures } from '../errors/exceptions.js';

/** Linux hands out ports from here up, and SGLang takes one of those when it is given none. */
const FIRST_EPHEMERAL = 32_768;

const cure = verifiedBy('The port is free before the start, and the server reaches "ready to roll".');

function portOf(match: Match): number {
  return Number(figures(match, /(?:port:? |port at |', |\d:|\]:)(\d{2,5})\b(?![:.]\d)/i)[0]);
}

function chosenBySglang(deployment: Deployment, match: Match): boolean {
  const port = portOf(match);
  const given = ['--port', '--nccl-port'].some((flag) => numberFlag(deployment, flag) === port);
  return (
    port >= FIRST_EPHEMERAL && !given && deployment.parallel.nodes === 1 && !match.text.includes('attempting to bind')
  );
}

/** The argument names the flag that moves the port. */
export function freePort({ deployment, match, argument: flag }: Situation): Advice {
  const port = portOf(match);
  if (chosenBySglang(deployment, match)) {
    const fixed = set(deployment, '--nccl-port', 29_600);
    return cure(
      `Start it again, if it is still down: another process took port ${port} just after SGLang picked it. If servers start together on this host, give each a ${fixed ? '--nccl-port' : '--port'} of its own below ${FIRST_EPHEMERAL}.`,
    );
  }
  const holder = port ? `port ${port} (ss -ltnp 'sport = :${port}')` : 'the port (ss -ltnp)';
  return cure(
    `Find what holds ${holder}. If it is an earlier server, stop it or let it drain. Otherwise choose another ${flag}.`,
  );
}

export const portInUseDetector = defineDetector({
  restart(problem) {
    const { match } = problem.root;
    if (!match || !failsAgain(problem)) return null;
    return chosenBySglang(deploymentAt(match), match)
      ? { answer: 'helps', reason: 'the next start picks another port' }
      : { answer: 'does-not-help', reason: 'each start fails until the port is free' };
  },
});
