// The command that starts the same server, as far as its arguments line shows it.
import type { ConfigValue } from '../../../model/event.js';
import { shellWord } from '../../../text/wording.js';

export type LaunchFlags = Readonly<Record<string, ConfigValue>>;

/** Flags that choose a code path or a pool's size, each with the values that SGLang has when it is not passed. */
const TELLING: Readonly<Record<string, readonly ConfigValue[]>> = {
  '--tp-size': [1],
  '--dp-size': [1],
  '--pp-size': [1],
  '--ep-size': [1],
  '--attn-cp-size': [1],
  '--dcp-size': [1],
  '--moe-dense-tp-size': [],
  '--nnodes': [1],
  '--node-rank': [0],
  '--disaggregation-mode': ['null'],
  '--device': ['cuda'],
  '--dtype': ['auto'],
  '--quantization': [],
  '--kv-cache-dtype': ['auto'],
  '--load-format': ['auto'],
  '--context-length': [],
  '--mem-fraction-static': [],
  '--max-total-tokens': [],
  '--max-running-requests': [],
  '--max-queued-requests': [2 ** 31 - 1, 2 ** 63],
  '--chunked-prefill-size': [],
  '--page-size': [1],
  '--schedule-policy': ['fcfs'],
  '--schedule-conservativeness': [1],
  '--attention-backend': [],
  '--prefill-attention-backend': [],
  '--decode-attention-backend': [],
  '--moe-a2a-backend': ['none'],
  '--moe-runner-backend': ['auto'],
  '--speculative-algorithm': [],
  '--cpu-offload-gb': [0],
  '--tokenizer-worker-num': [1],
  '--tool-call-parser': [],
  '--reasoning-parser': [],
  '--watchdog-timeout': [300],
};

/** These are printed whether or not their feature is on, and matter only when it is. */
const DETAILS: readonly [feature: string, flags: RegExp][] = [
  ['--disaggregation-mode', /^--disaggregation-(?:transfer-backend|ib-device)$/],
  ['--speculative-algorithm', /^--speculative-(?:num-steps|eagle-topk|num-draft-tokens)$/],
  ['--enable-hierarchical-cache', /^--hicache-(?:ratio|size|write-policy|io-backend|mem-layout|storage-backend)$/],
  ['--moe-a2a-backend', /^--deepep-mode$/],
];

const SWITCH = /^--(?:enable-(?!metrics|cache-report|request-time|trace)|disable-|trust-remote-code|is-embedding)/;
const WIDTH = 100;

/** A folder on the way to the weights can name a customer or a person. The model's own name is what is asked for. */
export function modelName(flags: LaunchFlags): string | null {
  const path = flags['--model-path'];
  if (typeof path !== 'string') return null;
  const [, owner, name] = /models--([^/]+?)--([^/]+)/.exec(path) ?? [];
  if (name) return `${owner}/${name}`;
  if (/^\w[\w.-]*\/[\w.-]+$/.test(path)) return path;
  return path.split('/').findLast(Boolean) ?? null;
}

/** `mentioned` is text in which a flag may be named, as an error names the one that it refuses. */
export function tellingFlags(flags: LaunchFlags, mentioned: string): string[] {
  const named = new Set(mentioned.match(/--[a-z][\w-]+/g));
  const isSet = (flag: string): boolean => {
    const value = flags[flag] ?? null;
    return value !== null && value !== false && !TELLING[flag]?.includes(value);
  };
  const isDetail = (flag: string): boolean =>
    flags[flag] !== 0 && DETAILS.some(([feature, pattern]) => isSet(feature) && pattern.test(flag));
  const others = Object.keys(flags).filter(
    (flag) => named.has(flag) || isDetail(flag) || (flags[flag] === true && SWITCH.test(flag)),
  );
  return [...new Set([...Object.keys(TELLING), ...others])]
    .filter((flag) => isSet(flag) && !/^--(?:model-path|served-model-name)$/.test(flag))
    .map((flag) => (flags[flag] === true ? flag : `${flag} ${shellWord(String(flags[flag]))}`));
}

export function launchLines(flags: LaunchFlags, mentioned: string): string[] {
  const lines = [`python3 -m sglang.launch_server --model-path ${shellWord(modelName(flags) ?? 'MODEL')}`];
  const passed = tellingFlags(flags, mentioned);
  // Very many flags make longer lines, and not more of them.
  const width = Math.max(WIDTH, passed.join(' ').length / 6);
  for (const flag of passed) {
    if (`${lines.at(-1)} ${flag}`.length > width) lines.push(`  ${flag}`);
    else lines.push(`${lines.pop()} ${flag}`);
  }
  return lines.map((line, index) => (index < lines.length - 1 ? `${line} \\` : line));
}
