import type { Resolved } from '../../model/resolved.js';
import { copyString } from '../../privacy/copy.js';

const FIGURES: readonly [Exclude<keyof Resolved, 'modelClass' | 'listening'>, RegExp][] = [
  ['freeAtStartGb', /Load weight begin\. avail mem=([\d.]+)/],
  ['weightsGb', /Load weight end.{0,300}mem usage=([\d.]+)/],
  ['freeWhenBuiltGb', /available_gpu_mem=([\d.]+)/],
  ['poolTokens', /max_total_num_tokens=(\d+)/],
  ['maxRunningRequests', /max_running_requests=(\d+)/],
  ['contextLength', /context_len=(\d+)/],
];

/** The first figure stands: a speculative draft model is loaded second, and prints the same lines. */
export function noteResolved(resolved: Resolved, message: string): void {
  for (const [key, pattern] of FIGURES) {
    const figure = Number(pattern.exec(message)?.[1]);
    if (figure >= 0) resolved[key] ??= figure;
  }
  const modelClass = /Load weight end.{0,60} type=(\w{1,80})/.exec(message)?.[1];
  if (modelClass) resolved.modelClass ??= copyString(modelClass);
}
