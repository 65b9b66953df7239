# yaml-language-server: $schema=../../schemas/cause.json
id: nan-logits
title: The model's output is NaN
explanation: The model computed values that are not numbers, so some answers may be nonsense.
kind: warning
source: python/sglang/srt/utils/async_probe.py
on: [other]
matches:
  - phrases: [values were sanitized before sampling, NaN in the logits]
    inWarnings: true
    summary: the model's output is NaN, so some answers are nonsense
    advice:
      - use: cureNanLogits
    examples:
      fires:
        - name: float16
          flags: dtype='float16'
          serving: true
          line: Detected errors during sampling! NaN in the logits.
          says: Set --dtype bfloat16
        - name: a quantised KV cache
          flags: kv_cache_dtype='fp8_e5m2'
          serving: true
          line: NaN detected in sampler; values were sanitized before sampling.
          says: Set --kv-cache-dtype auto
examples:
  silent:
    - name: NaN that is raised
      raises: 'ValueError: Detected errors during sampling! NaN in the logits.'
      is: unhandled-exception
page:
  about: The logits hold NaN, and SGLang has replaced it before sampling. The affected answers are nonsense.
  recognised: '`NaN in the logits` or `values were sanitized before sampling`. SGLang looks only with `--enable-nan-detection` (to v0.5.12) or `SGLANG_SANITIZE_NAN_LOGITS=1` (from v0.5.14). Without those, NaN can crash the sampler, as a `cuda-fault` or an `unhandled-exception`.'
  mistakenFor: A bad prompt, or a weak model.
  todo: Replace `--dtype float16` with `bfloat16`, and a quantised KV cache with `--kv-cache-dtype auto`. If the checkpoint is quantised, compare with the original. Otherwise try the last release that worked.
