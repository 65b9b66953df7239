// Parallel sizes that do not fit the machine or the model.
import { set } from '../../deployment/change.js';
import { numberFlag, type Deployment } from '../../deployment/deployment.js';
import type { Sighting } from '../../model/observed.js';
import type { Advice, Matcher } from '../../model/rule.js';
import { fitted, now, toStart } from '../shared/cures.js';
import { figures, passesThrough, whileStarting } from '../shared/exceptions.js';

const TP = '--tp-size';

function commonDivisor(a: number, b: number): number {
  return b > 0 ? commonDivisor(b, a % b) : a;
}

function tooFewDevices(deployment: Deployment): Advice {
  const { flags, parallel, smi, visibleDevices } = deployment;
  const first = numberFlag(deployment, '--base-gpu-id');
  const needed = flags.has(TP) ? `${parallel.localRanks + (first ?? 0)} GPUs` : 'a GPU for each rank';
  return toStart(
    `Give the server ${needed}, or lower ${TP}${now(deployment, TP)}${first ? ` or --base-gpu-id (now ${first})` : ''}: it sees fewer. Check ${visibleDevices}, and count them with ${smi} where the server runs.`,
  );
}

function divideHeads(deployment: Deployment, sighting: Sighting): Advice {
  const [size, ranks] = figures(sighting, /\b(\d{1,9}) is not divisible by (\d{1,4})\b/).map(Number);
  const tp = numberFlag(deployment, TP) ?? ranks;
  const change = size && ranks && tp === ranks ? set(deployment, TP, commonDivisor(size, ranks)) : null;
  return toStart(
    change
      ? `Set ${change.text}: a layer of size ${size} cannot be split among ${ranks} ranks. --dp-size can use the other GPUs.`
      : `Choose a ${TP}${now(deployment, TP)} that divides num_attention_heads in the model's config.json: try half. --dp-size can use the other GPUs.`,
    change,
  );
}

/** A rank's slice must be whole quantisation blocks. Expert parallelism slices each expert among fewer ranks. */
function wholeBlocks(deployment: Deployment, sighting: Sighting, experts: boolean): Advice {
  const [slice, block] = figures(sighting, /= ?(\d{1,9}) is not divisible by [\w ]{1,40}= ?(\d{1,5})/).map(Number);
  const factor = slice && block ? block / commonDivisor(slice, block) : 2;
  const why = "each rank's slice of the weights must be whole quantisation blocks";
  const tp = numberFlag(deployment, TP);
  const fits = tp !== undefined && tp % factor === 0;
  const change = experts
    ? tp === undefined || fits
      ? set(deployment, '--ep-size', factor * (numberFlag(deployment, '--ep-size') ?? 1))
      : null
    : fits
      ? set(deployment, TP, tp / factor)
      : null;
  if (change) return toStart(`Set ${change.text}: ${why}.`, change);
  return toStart(
    tp === undefined ? `Divide ${TP} by ${factor}: ${why}.` : `Use ${TP} 1 or an unquantised checkpoint: ${why}.`,
  );
}

export const PARALLEL: readonly Matcher[] = [
  {
    on: ['exception'],
    phrases: ['invalid device ordinal', 'Duplicate GPU detected', 'Invalid device id'],
    harm: 'fault',
    advice: fitted(tooFewDevices),
  },
  {
    on: ['exception'],
    phrases: ["of gate's and up's weight", "input_size of down's weight", 'For quantized MoE models, please make sure'],
    harm: 'fault',
    advice: fitted((deployment, sighting) => wholeBlocks(deployment, sighting, true)),
  },
  {
    on: ['exception'],
    phrases: [
      'is not divisible by weight quantization',
      'is not divisible by min_thread',
      'not aligned with the quantized weight',
    ],
    harm: 'fault',
    advice: fitted((deployment, sighting) => wholeBlocks(deployment, sighting, false)),
  },
  {
    on: ['exception'],
    phrases: ['tp_size must be divisible by number of nodes'],
    harm: 'fault',
    advice: toStart(`Set ${TP} to the number of GPUs on all nodes together, which is a multiple of --nnodes.`),
  },
  {
    on: ['exception'],
    phrases: ['multi-node data parallel is not supported'],
    harm: 'fault',
    advice: fitted((deployment) =>
      toStart(
        'Start one server on each node, behind a router. Or, for a model that supports it, add --enable-dp-attention.',
        set(deployment, '--enable-dp-attention'),
      ),
    ),
  },
  {
    on: ['exception'],
    phrases: ['is not divisible by', 'must be divisible by'],
    // The checks of the arguments say which settings they mean.
    when: (subject) =>
      !passesThrough(/server_args\.py/, 1)(subject) &&
      (whileStarting(subject) ||
        passesThrough(/:(?:__init__|load_model|divide)$/)(subject) ||
        /tp_size|TP size|\d is not divisible by \d/.test(subject.text)),
    harm: 'fault',
    advice: fitted(divideHeads),
  },
  {
    on: ['exception'],
    when: ({ event }) => event.kind === 'exception' && event.statement.includes('tp_size % self.dp_size'),
    harm: 'fault',
    summary: 'an assertion fails: --tp-size is no multiple of --dp-size',
    advice: toStart(
      `Set ${TP} to the number of GPUs in all, a multiple of --dp-size: DP attention divides those GPUs.`,
    ),
  },
  {
    on: ['exception'],
    when: ({ event }) =>
      event.kind === 'exception' &&
      /assert.{0,80}(?:% ?(?:self\.)?\w{0,12}[te]p_size|tp_size ?%)/.test(event.statement),
    harm: 'fault',
    summary: "an assertion fails: the model's sizes do not divide among this many ranks",
    advice: fitted(divideHeads),
  },
];
