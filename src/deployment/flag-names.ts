// Every flag of SGLang's server (server_args.py) and router (router_args.py), read at the release tags from v0.3.0 on.
// Each stands under the first release that has it. `!` marks one that takes no value, and `:509` the last release
// that accepts it.

export const SERVER_FLAGS: Readonly<Record<number, string>> = {
  300: `additional-ports:302 api-key chat-template chunked-prefill-size context-length disable-cuda-graph!
    disable-cuda-graph-padding! disable-custom-all-reduce! disable-disk-cache!:306 disable-flashinfer!:305
    disable-flashinfer-sampling!:305 disable-radix-cache! disable-regex-jump-forward!:305 dp-size dtype
    efficient-weight-load!:303 enable-mixed-chunk! enable-mla!:300 enable-p2p-check! enable-torch-compile!
    file-storage-pth:403 host is-embedding! kv-cache-dtype load-balance-method load-format log-level
    log-level-http log-requests! max-num-reqs:300 max-prefill-tokens max-running-requests max-total-tokens
    mem-fraction-static model-path nnodes node-rank port quantization random-seed schedule-conservativeness
    schedule-policy served-model-name show-time-cost! skip-tokenizer-init! stream-interval tokenizer-mode
    tokenizer-path tp-size triton-attention-reduce-in-fp32! trust-remote-code!`,
  302: `attention-backend constrained-json-whitespace-pattern disable-mla!:405 json-model-override-args lora-paths
    max-loras-per-batch max-torch-compile-bs:304 sampling-backend torchao-config:517`,
  303: `dist-init-addr`,
  304: `device disable-nan-detection!:400 disable-penalizer!:305 ds-channel-config-path:510 ds-heavy-channel-num:510
    ds-heavy-channel-type:510 ds-heavy-token-num:510 ds-sparse-decode-threshold:510 enable-cache-report!
    enable-double-sparsity!:510 enable-overlap-schedule!:305 num-continuous-decode-steps`,
  305: `cuda-graph-max-bs decode-log-interval grammar-backend torch-compile-max-bs watchdog-timeout`,
  306: `base-gpu-id delete-ckpt-after-loading! disable-jump-forward!:403 disable-overlap-schedule! download-dir
    enable-dp-attention! enable-metrics! enable-nan-detection!:512`,
  400: `cpu-offload-gb disable-outlines-disk-cache! revision`,
  401: `enable-ep-moe!:502 ep-size triton-attention-num-kv-splits`,
  402: `allow-auto-truncate! cuda-graph-bs enable-custom-logit-processor! enable-memory-saver!
    prefill-only-one-req:403 quantization-param-path speculative-algorithm speculative-draft-model-path
    speculative-eagle-topk speculative-num-draft-tokens speculative-num-steps stream-output! tool-call-parser`,
  403: `enable-flashinfer-mla!:405 enable-hierarchical-cache! enable-nccl-nvls! lora-backend return-hidden-states!:403`,
  404: `debug-tensor-dump-inject:513 debug-tensor-dump-input-file debug-tensor-dump-output-folder dist-timeout
    file-storage-path flashinfer-mla-disable-ragged! gpu-id-step log-requests-level page-size reasoning-parser
    speculative-accept-threshold-acc speculative-accept-threshold-single speculative-token-map warmups`,
  405: `completion-template deepep-mode disable-shared-experts-fusion! disaggregation-bootstrap-port
    disaggregation-mode enable-deepep-moe!:502 enable-flashmla!:405 hicache-ratio n-share-experts-fusion:406`,
  406: `disable-chunked-prefix-cache! disable-fast-image-processor! disaggregation-ib-device
    disaggregation-transfer-backend enable-multimodal! enable-tokenizer-batch-encode! hicache-size
    hicache-write-policy moe-dense-tp-size`,
  407: `bucket-e2e-request-latency bucket-inter-token-latency bucket-time-to-first-token collect-tokens-histogram!
    deepep-config enable-dp-lm-head! enable-eplb! enable-expert-distribution-metrics!:517 enable-mscclpp!
    enable-request-time-stats-logging! enable-two-batch-overlap! ep-dispatch-algorithm ep-num-redundant-experts
    eplb-algorithm eplb-rebalance-layers-per-chunk eplb-rebalance-num-iterations
    expert-distribution-recorder-buffer-size expert-distribution-recorder-mode impl:409 init-expert-location
    kv-events-config max-micro-batch-size:503 mm-attention-backend pdlb-url:501 pp-size preferred-sampling-params`,
  408: `custom-weight-loader debug-tensor-dump-prefill-only!:503 disable-overlap-cg-plan!:409
    disaggregation-decode-dp:509 disaggregation-decode-tp:509 disaggregation-prefill-pp:509
    enable-flashinfer-moe!:409 enable-profile-cuda-graph! enable-return-hidden-states! num-reserved-decode-tokens
    sleep-on-idle! weight-loader-disable-mmap!`,
  409: `crash-dump-folder enable-flashinfer-allreduce-fusion! hybrid-kvcache-ratio!:513 model-loader-extra-config
    nccl-port skip-server-warmup!`,
  410: `decode-attention-backend disable-hybrid-swa-memory! enable-flashinfer-cutlass-moe!:502
    enable-flashinfer-trtllm-moe!:502 enable-lora! enable-metrics-for-all-schedulers! enable-pdmux!
    enable-triton-kernel-moe!:502 hicache-io-backend hicache-storage-backend lora-target-modules max-lora-rank
    max-queued-requests model-impl prefill-attention-backend sm-group-num swa-full-tokens-ratio`,
  500: `enable-cudagraph-gc! enable-flashinfer-mxfp4-moe!:502 enable-symm-mem! hicache-mem-layout
    hicache-storage-prefetch-policy max-loaded-loras moe-a2a-backend scheduler-recv-interval
    tbo-token-distribution-threshold tool-server weight-version`,
  501: `disable-flashinfer-cutlass-moe-fp4-allgather! flashinfer-mxfp4-moe-precision gc-warning-threshold-secs
    moe-runner-backend offload-group-size offload-mode offload-num-in-group offload-prefetch-step`,
  502: `enable-lmcache! eplb-min-rebalancing-utilization-threshold generation-tokens-buckets
    hicache-storage-backend-extra-config mamba-ssm-dtype max-mamba-cache-size numa-node
    prefill-round-robin-balance! prompt-tokens-buckets speculative-attention-mode speculative-draft-model-revision
    tokenizer-worker-num`,
  503: `config disaggregation-decode-enable-offload-kvcache! disaggregation-decode-polling-interval
    dynamic-batch-tokenizer-batch-size dynamic-batch-tokenizer-batch-timeout enable-deterministic-inference!
    enable-dynamic-batch-tokenizer! enable-fp32-lm-head! enable-priority-scheduling! enable-single-batch-overlap!
    enable-torch-symm-mem! enable-trace! enable-weights-cpu-backup! keep-mm-feature-on-device!
    load-watch-interval:506 max-lora-chunk-size nsa-decode:503 nsa-prefill:503 oltp-traces-endpoint:504
    priority-scheduling-preemption-threshold radix-eviction-policy remote-instance-weight-loader-seed-instance-ip
    remote-instance-weight-loader-seed-instance-service-port
    remote-instance-weight-loader-send-weights-group-ports schedule-low-priority-values-first!
    speculative-ngram-branch-length:509 speculative-ngram-capacity speculative-ngram-match-type
    speculative-ngram-max-bfs-breadth speculative-ngram-max-match-window-size:509
    speculative-ngram-min-bfs-breadth speculative-ngram-min-match-window-size:509
    tokenizer-metrics-allowed-custom-labels tokenizer-metrics-custom-labels-header
    triton-attention-split-tile-size`,
  504: `abort-on-priority-when-disabled! checkpoint-engine-wait-weights-before-ready!
    constrained-json-disable-any-whitespace! disable-tokenizer-batch-decode! elastic-ep-backend
    enable-beta-spec!:504 enable-piecewise-cuda-graph!:513 grpc-mode! kt-amx-method:505 kt-amx-weight-path:505
    kt-cpuinfer kt-num-gpu-experts kt-threadpool-count lora-eviction-policy mamba-full-memory-ratio
    modelopt-checkpoint-restore-path modelopt-checkpoint-save-path modelopt-export-path modelopt-quant
    mooncake-ib-device multi-item-scoring-delimiter:510 nsa-decode-backend nsa-prefill-backend pdmux-config-path
    piecewise-cuda-graph-compiler piecewise-cuda-graph-max-tokens piecewise-cuda-graph-tokens
    pp-max-micro-batch-size quantize-and-serve! sampling-defaults speculative-draft-load-format`,
  505: `debug-tensor-dump-layers decrypted-config-file decrypted-draft-config-file kt-max-deferred-experts-per-token
    mm-max-concurrent-calls:509 mm-per-request-timeout:509 otlp-traces-endpoint rl-on-policy-target
    speculative-moe-runner-backend`,
  506: `dllm-algorithm dllm-block-size:506 enable-attn-tp-input-scattered! enable-broadcast-mm-inputs-process!
    enable-draft-weights-cpu-backup! enable-flashinfer-autotune!:506 enable-layerwise-nvtx-marker!
    enable-nsa-prefill-context-parallel! enable-torch-compile-debug-mode! export-metrics-to-file!
    export-metrics-to-file-dir fastapi-root-path forward-hooks kt-method kt-weight-path mm-enable-dp-encoder!
    mm-process-config`,
  507: `custom-sigquit-handler disable-flashinfer-autotune! disaggregation-decode-enable-fake-auto!:508
    dllm-algorithm-config enable-dynamic-chunking! enable-fused-qk-norm-rope! enable-multi-layer-eagle!
    enable-precise-embedding-interpolation! enable-prefix-mm-cache! enable-return-routed-experts! encoder-only!
    encoder-transfer-backend encoder-urls fp8-gemm-backend language-only! limit-mm-data-per-request
    log-requests-format mamba-scheduler-strategy mamba-track-interval pp-async-batch-depth prefill-max-requests
    remote-instance-weight-loader-backend remote-instance-weight-loader-start-seed-via-transfer-engine!
    rl-quant-profile soft-watchdog-timeout speculative-draft-attention-backend
    speculative-draft-model-quantization speculative-moe-a2a-backend`,
  508: `admin-api-key disable-hicache-numa-detect!:509 enable-lora-overlap-loading! enable-prefill-delayer!
    fp4-gemm-backend hf-chat-template-name log-requests-target model-checksum nsa-prefill-cp-mode
    prefill-delayer-forward-passes-buckets prefill-delayer-max-delay-passes
    prefill-delayer-token-usage-low-watermark prefill-delayer-wait-seconds-buckets
    uvicorn-access-log-exclude-prefixes`,
  509: `attn-cp-size extra-metric-labels mamba-backend moe-dp-size`,
  510: `default-priority-value disable-piecewise-cuda-graph! disable-priority-preemption!
    enable-adaptive-dispatch-to-encoder! enable-aiter-allreduce-fusion! enable-elastic-expert-backup!
    enable-fused-moe-sum-all-reduce! enable-hisparse! enable-mfu-metrics! enable-mm-global-cache!
    enable-prefill-context-parallel! enable-ssl-refresh! enable-streaming-session!
    enforce-disable-flashinfer-allreduce-fusion! enforce-piecewise-cuda-graph! engine-info-bootstrap-port
    experts-shared-outer-loras! gc-threshold hisparse-config incremental-streaming-output! linear-attn-backend
    linear-attn-decode-backend linear-attn-prefill-backend modelexpress-config pre-warm-nccl! prefill-cp-mode
    speculative-ngram-max-trie-depth ssl-ca-certs ssl-certfile ssl-keyfile ssl-keyfile-password
    stream-response-default-include-usage! use-ray!`,
  511: `batch-notify-size debug-cuda-graph! disaggregation-decode-enable-radix-cache! elastic-ep-rejoin!
    enable-breakable-cuda-graph! enable-dp-attention-local-control-broadcast! enable-http2! enable-mis!
    enable-quant-communications! enforce-shared-experts-fusion! lora-strict-loading! lora-use-virtual-experts!
    msprobe-dump-config record-nolora-graph:512 speculative-adaptive! speculative-adaptive-config
    speculative-dflash-block-size speculative-dflash-draft-window-size
    speculative-ngram-external-corpus-max-tokens speculative-ngram-external-corpus-path
    speculative-ngram-external-sam-budget speculative-skip-dp-mlp-sync! strip-thinking-cache! tokenizer-backend
    weight-loader-prefetch-checkpoints! weight-loader-prefetch-num-threads`,
  512: `detokenizer-worker-num enable-deepep-waterfill!:515 enable-forward-pass-metrics! enable-return-indexer-topk!
    enable-strict-thinking! forward-pass-metrics-ipc-name forward-pass-metrics-worker-id lora-drain-wait-threshold
    model-config-parser prefill-delayer-max-delay-ms prefill-delayer-queue-min-ratio
    prefill-only-disable-kv-cache! speculative-draft-window-size weight-loader-drop-cache-after-load!`,
  513: `asr-max-buffer-seconds asr-max-concurrent-sessions deepep-dispatcher-output-dtype disable-attn-tp-gather!
    dsa-decode-backend dsa-prefill-backend dsa-prefill-cp-mode dsa-topk-backend enable-deepseek-v4-fp4-indexer!
    enable-dsa-prefill-context-parallel! encoder-bootstrap-port encoder-register-urls kv-canary
    kv-canary-real-data kv-canary-sweep-interval lmcache-config-file load-snapshot-publish-interval
    optimistic-prefill-retries:515 radix-cache-backend trace-modules`,
  514: `cp-strategy cuda-graph-backend-decode cuda-graph-backend-prefill cuda-graph-bs-decode cuda-graph-bs-prefill
    cuda-graph-config cuda-graph-max-bs-decode cuda-graph-max-bs-prefill cuda-graph-tc-compiler
    disable-decode-cuda-graph! disable-prefill-cuda-graph! disaggregation-decode-extra-slots
    enable-int8-mamba-checkpoint! enable-prefill-cp! flashinfer-allreduce-fusion-backend int8-mamba-ckpt-size
    mamba-radix-cache-strategy speculative-use-rejection-sampling!`,
  515: `bf16-gemm-backend dcp-size decoupled-spec-bind-endpoint decoupled-spec-connect-endpoints decoupled-spec-rank
    decoupled-spec-role dsa-paged-mqa-logits-backend enable-linear-replayssm!
    enable-mamba-cache-stochastic-rounding! enable-page-major-kv-layout! enable-session-radix-cache!
    enable-tf32-matmul! enable-unified-memory! linear-replayssm-cache-len mamba-cache-philox-rounds
    min-free-slots-delay spec-trace-dir`,
  516: `default-chat-template-kwargs dllm-fdfo! elastic-ep-initial-size elastic-ep-join-mode
    elastic-ep-join-rank-offset elastic-ep-scale-timeout enable-dsa-cache-layer-split! enable-flexkv!
    enable-gdn-replayssm-spec! enable-scattered-sconv! enable-waterfill! flexkv-config-file fuseep-mode grpc-port
    max-ep-size mm-feature-transport optimistic-prefill-attempts retraction-policy sidecar sidecar-args
    smg-grpc-mode! smg-http-sidecar-port speculative-dspark-align-verify-tokens-to-graph-tier!
    speculative-dspark-block-size speculative-dspark-confidence-sts-path speculative-dspark-sps-table-path`,
  517: `dcp-comm-backend dcp-replicate-q-proj! dwdp-size enable-cp-decode-attn-tp! enable-linear-replayssm-spec!
    flashinfer-autotune-skip-ops linear-attn-verify-backend mamba-max-states-per-path mm-io-worker-num
    mm-processor-worker-num return-hidden-states-mode weight-cache-mode weight-cache-socket weight-cache-timeout`,
  518: `allowed-media-domains c128-page-size disaggregation-decode-retraction-backup enable-tp-lm-head-all-to-all!
    expert-balancedness-report-mode http2-max-concurrent-streams image-processor-backend language-model-only!
    media-url-max-file-size-mb mlx-enable-sampling! mm-global-cache-backend mm-preprocess-cache-size-mb
    speculative-draft-kv-cache-dtype startup-weight-load-mode trust-mm-content-hashes!`,
};

/** By the SGLang release whose tree has them. The router is also released by itself, so these are only a guide. */
export const ROUTER_FLAGS: Readonly<Record<number, string>> = {
  401: `balance-abs-threshold balance-rel-threshold cache-threshold eviction-interval:501 host max-payload-size
    max-tree-size policy port verbose!:408 worker-urls`,
  402: `worker-startup-check-interval worker-startup-timeout-secs`,
  407: `log-dir prometheus-host prometheus-port selector service-discovery! service-discovery-namespace
    service-discovery-port`,
  408: `decode decode-selector pd-disaggregation! prefill prefill-selector`,
  409: `log-level`,
  410: `api-key cors-allowed-origins decode-policy dp-aware! max-concurrent-requests prefill-policy request-id-headers
    request-timeout-secs`,
  500: `cb-failure-threshold cb-success-threshold cb-timeout-duration-secs cb-window-duration-secs
    disable-circuit-breaker! disable-retries! retry-backoff-multiplier retry-initial-backoff-ms
    retry-jitter-factor retry-max-backoff-ms retry-max-retries`,
  501: `health-check-endpoint health-check-interval-secs health-check-timeout-secs health-failure-threshold
    health-success-threshold`,
  502: `eviction-interval-secs mini-lb! model-path queue-size queue-timeout-secs rate-limit-tokens-per-second
    tokenizer-path`,
  503: `enable-igw!`,
  504: `backend chat-template history-backend oracle-connect-descriptor oracle-password oracle-pool-max
    oracle-pool-min oracle-pool-timeout-secs oracle-tns-alias oracle-username oracle-wallet-path reasoning-parser
    tokenizer-cache-enable-l0! tokenizer-cache-enable-l1! tokenizer-cache-l0-max-entries
    tokenizer-cache-l1-max-memory tool-call-parser`,
  505: `ca-cert-paths client-cert-path client-key-path enable-trace! mcp-config-path otlp-traces-endpoint`,
  506: `bucket-adjust-interval-secs postgres-db-url postgres-pool-max`,
  507: `control-plane-api-keys control-plane-audit-enabled! jwt-audience jwt-issuer jwt-jwks-uri jwt-role-mapping
    prometheus-duration-buckets shutdown-grace-period-secs tls-cert-path tls-key-path`,
  508: `assignment-mode disable-health-check! max-idle-secs redis-pool-max redis-retention-days redis-url`,
  510: `json-log! test-external-dp-routing!`,
  512: `bootstrap-port-annotation connect-timeout-secs enable-wasm! jwt-role-claim pool-idle-timeout-secs
    pool-max-idle-per-host tcp-keepalive-secs`,
};
