import { set } from '../deployment/change.js';
import { numberFlag, type Deployment } from '../deployment/deployment.js';
import type { Sighting } from '../model/observed.js';
import type { Advice } from '../model/rule.js';
import { deploymentAt, failsAgain, fitted, verifiedBy } from './shared/cures.js';
import { defineRule } from './shared/define.js';
import { figures, passesThrough } from './shared/exceptions.js';

/** Linux hands out ports from here up, and SGLang takes one of those when it is given none. */
const FIRST_EPHEMERAL = 32_768;

const cure = verifiedBy('The port is free before the start, and the server reaches "ready to roll".');

function portOf(sighting: Sighting): number {
  return Number(figures(sighting, /(?:port:? |port at |', |\d:|\]:)(\d{2,5})\b(?![:.]\d)/i)[0]);
}

function chosenBySglang(deployment: Deployment, sighting: Sighting): boolean {
  const port = portOf(sighting);
  const given = ['--port', '--nccl-port'].some((flag) => numberFlag(deployment, flag) === port);
  return (
    port >= FIRST_EPHEMERAL &&
    !given &&
    deployment.parallel.nodes === 1 &&
    !sighting.text.includes('attempting to bind')
  );
}

function free(flag: string): ReturnType<typeof fitted> {
  return fitted((deployment, sighting): Advice => {
    const port = portOf(sighting);
    if (chosenBySglang(deployment, sighting)) {
      const fixed = set(deployment, '--nccl-port', 29_600);
      return cure(
        `Start it again, if it is still down: another process took port ${port} just after SGLang picked it. If servers start together on this host, give each a ${fixed ? '--nccl-port' : '--port'} of its own below ${FIRST_EPHEMERAL}.`,
      );
    }
    const holder = port ? `port ${port} (ss -ltnp 'sport = :${port}')` : 'the port (ss -ltnp)';
    return cure(
      `Find what holds ${holder}. If it is an earlier server, stop it or let it drain. Otherwise choose another ${flag}.`,
    );
  });
}

export const portInUse = defineRule({
  id: 'port-in-use',
  title: 'Port in use',
  explanation: 'A network port that the server needs was already taken by another process.',
  kind: 'cause',
  family: 'fault',
  source: 'python/sglang/srt/utils/network.py',
  matchers: [
    {
      phrases: ['ddress already in use'],
      when: passesThrough(/disaggregation\/\w{1,20}\/conn\.py:_run_server$/),
      harm: 'fault',
      advice: free('--disaggregation-bootstrap-port, one for each prefill server'),
    },
    {
      phrases: ['error while attempting to bind on address'],
      pattern: /already in use/i,
      harm: 'fatal',
      advice: free('--port'),
    },
    {
      phrases: ['EADDRINUSE', 'The server socket has failed'],
      pattern: /already in use|EADDRINUSE/i,
      harm: 'fault',
      advice: free('--nccl-port or, on several nodes, port in --dist-init-addr'),
    },
    {
      phrases: ['engine_info_bootstrap_port '],
      pattern: /is already in use/,
      harm: 'fault',
      advice: free('--engine-info-bootstrap-port'),
    },
    {
      on: ['exception', 'other', 'router'],
      phrases: ['ddress already in use', 'is used by a process already', ' is not available in '],
      pattern: /Errno (?:98|48)|ZMQError|os error 98|used by a process already|[Pp]ort.{0,20}\d+ is not available/,
      harm: 'fault',
      advice: free('--port, from which this one is derived'),
    },
  ],
  restart(story) {
    const { sighting } = story.root;
    if (!sighting || !failsAgain(story)) return null;
    return chosenBySglang(deploymentAt(sighting), sighting)
      ? { answer: 'helps', reason: 'the next start picks another port' }
      : { answer: 'does-not-help', reason: 'each start fails until the port is free' };
  },
});
