import type { LogLine } from '../../model/entry.js';
import type { Match } from '../../model/observed.js';

const BUILD_BEGINS = /Loading JIT ops|start build \[|waiting for baton|DeepGEMM JIT|DeepGEMM warmup/;

/** A line that announced a kernel build, with no work between it and the timeout. */
export function buildBefore({ above, run }: Match): LogLine | undefined {
  const progress = run.lastProgress?.order ?? -1;
  const last = above.findLast(({ text }) => BUILD_BEGINS.test(text) || /inished loading JIT|finish build/.test(text));
  return last && last.order > progress && BUILD_BEGINS.test(last.text) ? last : undefined;
}

export const PRECOMPILE_DEEPGEMM = "run python3 -m sglang.compile_deep_gemm once, with the server's flags";
