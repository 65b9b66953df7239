// Parallel sizes that do not fit the machine or the model.
import { set } from '../../../deployment/change.js';
import { numberFlag } from '../../../deployment/deployment.js';
import type { Advice } from '../../../model/rule.js';
import type { Subject } from '../../../model/recognition.js';
import type { Situation } from '../../advice/situation.js';
import { now, toStart } from '../../advice/wording.js';
import { figures, passesThrough, whileStarting } from '../../errors/exceptions.js';

const TP = '--tp-size';

function commonDivisor(a: number, b: number): number {
  return b > 0 ? commonDivisor(b, a % b) : a;
}

export function tooFewDevices({ deployment }: Situation): Advice {
  const { flags, parallel, smi, visibleDevices } = deployment;
  const first = numberFlag(deployment, '--base-gpu-id');
  const needed = flags.has(TP) ? `${parallel.localRanks + (first ?? 0)} GPUs` : 'a GPU for each rank';
  return toStart(
    `Give the server ${needed}, or lower ${TP}${now(deployment, TP)}${first ? ` or --base-gpu-id (now ${first})` : ''}: it sees fewer. Check ${visibleDevices}, and count them with ${smi} where the server runs.`,
  );
}

export function divideHeads({ deployment, match }: Situation): Advice {
  const [size, ranks] = figures(match, /\b(\d{1,9}) is not divisible by (\d{1,4})\b/).map(Number);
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
export function wholeBlocks({ deployment, match, argument }: Situation): Advice {
  const [slice, block] = figures(match, /= ?(\d{1,9}) is not divisible by [\w ]{1,40}= ?(\d{1,5})/).map(Number);
  const factor = slice && block ? block / commonDivisor(slice, block) : 2;
  const why = "each rank's slice of the weights must be whole quantisation blocks";
  const tp = numberFlag(deployment, TP);
  const fits = tp !== undefined && tp % factor === 0;
  const change =
    argument === 'experts'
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

/** The checks of the arguments are left out: they say which settings they mean. */
export function aboutModelSizes(subject: Subject): boolean {
  return (
    !passesThrough(/server_args\.py/, 1)(subject) &&
    (whileStarting(subject) ||
      passesThrough(/:(?:__init__|load_model|divide)$/)(subject) ||
      /tp_size|TP size|\d is not divisible by \d/.test(subject.text))
  );
}

export function assertsDpDividesTp({ event }: Subject): boolean {
  return event.kind === 'exception' && event.statement.includes('tp_size % self.dp_size');
}

export function assertsRanksDivideModel({ event }: Subject): boolean {
  return (
    event.kind === 'exception' && /assert.{0,80}(?:% ?(?:self\.)?\w{0,12}[te]p_size|tp_size ?%)/.test(event.statement)
  );
}
