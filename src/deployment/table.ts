import { CRASH_SETTINGS } from './crash-settings.js';
import { ROUTER_FLAGS, SERVER_FLAGS } from './flag-names.js';
import { OLDEST, type Release, type Setting } from './setting.js';
import { VARIABLES } from './variables.js';

/** Other names that the newest release accepts for a flag. */
export const ALIASES: Readonly<Record<string, string>> = {
  '--attention-context-parallel-size': '--attn-cp-size',
  '--data-parallel-size': '--dp-size',
  '--decode-context-parallel-size': '--dcp-size',
  '--ep': '--ep-size',
  '--expert-parallel-size': '--ep-size',
  '--grpc-http-sidecar-port': '--smg-http-sidecar-port',
  '--hierarchical-sparse-attention-extra-config': '--hisparse-config',
  '--model': '--model-path',
  '--moe-data-parallel-size': '--moe-dp-size',
  '--nccl-init-addr': '--dist-init-addr',
  '--pipeline-parallel-size': '--pp-size',
  '--speculative-draft-model': '--speculative-draft-model-path',
  '--tensor-parallel-size': '--tp-size',
};

/** A flag, the release that deprecated or dropped it, and what takes its place. */
const DEPRECATED: readonly [string, Release, string][] = [
  ['--collect-tokens-histogram', 511, ''],
  ['--cuda-graph-bs', 514, '--cuda-graph-bs-decode'],
  ['--cuda-graph-max-bs', 514, '--cuda-graph-max-bs-decode'],
  ['--disable-cuda-graph', 514, '--cuda-graph-backend-decode disabled --cuda-graph-backend-prefill disabled'],
  ['--disable-disk-cache', 400, '--disable-outlines-disk-cache'],
  ['--disable-fast-image-processor', 518, '--image-processor-backend pil'],
  ['--disable-flashinfer', 306, '--attention-backend triton'],
  ['--disable-flashinfer-sampling', 306, '--sampling-backend pytorch'],
  ['--disable-piecewise-cuda-graph', 514, '--cuda-graph-backend-prefill disabled'],
  ['--dsa-prefill-cp-mode', 514, '--cp-strategy'],
  ['--elastic-ep-rejoin', 516, '--elastic-ep-join-mode recover'],
  ['--enable-breakable-cuda-graph', 514, '--cuda-graph-backend-prefill breakable'],
  ['--enable-deepep-moe', 500, '--moe-a2a-backend deepep'],
  ['--enable-dsa-prefill-context-parallel', 514, '--enable-prefill-cp'],
  ['--enable-ep-moe', 500, '--ep-size'],
  ['--enable-expert-distribution-metrics', 518, '--expert-balancedness-report-mode'],
  ['--enable-flashinfer-allreduce-fusion', 514, '--flashinfer-allreduce-fusion-backend auto'],
  ['--enable-flashinfer-cutlass-moe', 501, '--moe-runner-backend flashinfer_cutlass'],
  ['--enable-flashinfer-mla', 406, '--attention-backend flashinfer'],
  ['--enable-flashinfer-trtllm-moe', 501, '--moe-runner-backend flashinfer_trtllm'],
  ['--enable-flashmla', 406, '--attention-backend flashmla'],
  ['--enable-gdn-replayssm-spec', 517, '--enable-linear-replayssm-spec'],
  ['--enable-nsa-prefill-context-parallel', 514, '--enable-prefill-cp'],
  ['--enable-overlap-schedule', 306, ''],
  ['--enable-piecewise-cuda-graph', 510, ''],
  ['--enable-prefill-context-parallel', 514, '--enable-prefill-cp'],
  ['--enable-triton-kernel-moe', 501, '--moe-runner-backend triton_kernel'],
  ['--enforce-piecewise-cuda-graph', 514, '--cuda-graph-backend-prefill tc_piecewise'],
  ['--grpc-mode', 516, '--smg-grpc-mode'],
  ['--hybrid-kvcache-ratio', 508, '--swa-full-tokens-ratio'],
  ['--keep-mm-feature-on-device', 516, '--mm-feature-transport cuda_ipc'],
  ['--mamba-scheduler-strategy', 514, '--mamba-radix-cache-strategy'],
  ['--nsa-decode-backend', 513, '--dsa-decode-backend'],
  ['--nsa-prefill-backend', 513, '--dsa-prefill-backend'],
  ['--nsa-prefill-cp-mode', 514, '--cp-strategy'],
  ['--piecewise-cuda-graph-compiler', 514, '--cuda-graph-tc-compiler'],
  ['--piecewise-cuda-graph-max-tokens', 514, '--cuda-graph-max-bs-prefill'],
  ['--piecewise-cuda-graph-tokens', 514, '--cuda-graph-bs-prefill'],
  ['--prefill-cp-mode', 514, '--cp-strategy'],
  ['--prefill-round-robin-balance', 508, ''],
  ['--speculative-dflash-draft-window-size', 513, '--speculative-draft-window-size'],
  ['--stream-output', 510, '--incremental-streaming-output'],
  ['SGL_ENABLE_JIT_DEEPGEMM', 503, 'SGLANG_ENABLE_JIT_DEEPGEMM'],
];

function unpack(byRelease: Readonly<Record<number, string>>): Setting[] {
  return Object.entries(byRelease).flatMap(([since, words]) =>
    words.split(/\s+/).map((word) => {
      const [name = '', until] = word.split(':');
      return {
        name: `--${name.replace('!', '')}`,
        bare: name.endsWith('!'),
        ...(Number(since) > OLDEST && { since: Number(since) }),
        ...(until && { until: Number(until) }),
      };
    }),
  );
}

function build(): Map<string, Setting> {
  const settings = new Map<string, Setting>();
  // The router shares a few names, such as --port, with the server.
  for (const setting of unpack(ROUTER_FLAGS)) settings.set(setting.name, { ...setting, router: true });
  for (const setting of unpack(SERVER_FLAGS)) settings.set(setting.name, setting);
  const deprecations = DEPRECATED.map(([name, since, use]) => ({ name, deprecated: { since, use } }));
  for (const setting of [...VARIABLES, ...deprecations, ...CRASH_SETTINGS])
    settings.set(setting.name, { ...settings.get(setting.name), ...setting });
  return settings;
}

let table: Map<string, Setting> | undefined;

/** Every flag of the server and the router, and the variables that advice names. A healthy log never needs it. */
export function settingsTable(): ReadonlyMap<string, Setting> {
  return (table ??= build());
}
