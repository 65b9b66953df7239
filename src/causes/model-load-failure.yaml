# yaml-language-server: $schema=../../schemas/cause.json
id: model-load-failure
title: Model failed to load
explanation: The server could not fetch or read the model's files.
family: fault
source: python/sglang/srt/model_loader/loader.py
harm: fault
on: [exception]
verify: Every rank prints "Load weight end".
lookalikes: [gpu-oom, host-oom]
restartFails: true
matches:
  - phrases: [No space left on device, Disk quota exceeded]
    frames: &loading :_?(?:load_weights?\w*|\w*weight_loader\w*|load_model|from_pretrained|get_tokenizer|get_processor|get_config|process_weights_after_loading)$|model_loader/|huggingface_hub/|safetensors/|modelscope/|configs/model_config\.py|models/registry\.py
    advice: 'Free disk space, or set HF_HOME (or --download-dir) to a larger disk: the download filled this one. The cache is in ~/.cache/huggingface by default.'
    examples:
      fires:
        - name: a full disk
          flags: ''
          raises: 'OSError: [Errno 28] No space left on device'
          frames: [sglang/srt/model_loader/loader.py:load_model]
          says: Free disk space
        - flags: ''
          raises: 'OSError: [Errno 122] Disk quota exceeded'
          frames: [sglang/srt/model_loader/loader.py:load_model]
  - phrases: [Permission denied, Read-only file system]
    frames: *loading
    advice: Let the server's user read the model's folder and write to the cache, or set HF_HOME to a folder that it owns.
    examples:
      fires:
        - flags: ''
          raises: 'OSError: [Errno 13] Permission denied'
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: 'OSError: [Errno 30] Read-only file system'
          frames: [sglang/srt/model_loader/loader.py:load_model]
  # A caller's image URL is refused with the same statuses.
  - phrases: [gated repo, GatedRepoError, 401 Client Error, 403 Client Error]
    any: &aboutTheHub [{ frames: *loading }, { pattern: 'huggingface|[Gg]ated' }]
    advice: "Set HF_TOKEN for the server, from an account that has accepted the model's licence. Check the spelling of --model-path too: the Hub answers a wrong name in the same way."
    examples:
      fires:
        - name: a gated repository
          log: 'OSError: You are trying to access a gated repo.'
          says: HF_TOKEN
        - flags: ''
          raises: 'OSError: GatedRepoError'
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: 'OSError: 401 Client Error'
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: 'OSError: 403 Client Error'
          frames: [sglang/srt/model_loader/loader.py:load_model]
  - phrases: [trust_remote_code=True]
    advice:
      - text: 'Add --trust-remote-code if you trust the publisher: the checkpoint brings Python code of its own.'
        set: { --trust-remote-code: '' }
    examples:
      fires:
        - name: remote code
          flags: ''
          raises: 'ValueError: Please pass the argument `trust_remote_code=True`'
          frames: []
          says: Add --trust-remote-code
  - phrases: [SafetensorError, deserializing header, PytorchStreamReader failed]
    advice: 'Download the checkpoint again (in a git clone, run git lfs pull): a weight file is cut, or is only a pointer.'
    examples:
      fires:
        - name: a damaged file
          log: 'safetensors_rust.SafetensorError: Error while deserializing header: HeaderTooLarge'
          says: Download the checkpoint again
        - flags: ''
          raises: 'OSError: PytorchStreamReader failed reading zip archive'
          frames: [sglang/srt/model_loader/loader.py:load_model]
  - phrases:
      - does not recognize this architecture
      - Unrecognized configuration class
      - Model architectures [
      - has no SGlang implementation
      - Unsupported architectures
      - untagged enum ModelWrapper
      - No processor registered for architecture
    advice: &upgrade
      - use: mendIgnoredImport
      - text: "Upgrade SGLang, and with it transformers, to the release that the model's page names: this one does not know {name|the architecture}."
        capture:
          name: 'model type `([\w-]{1,40})|\[''(\w{1,60})''|^KeyError: ''([\w-]{1,40})''|: (\w{1,60}) has no SG'
    examples:
      fires:
        - name: an unknown architecture
          log: "ValueError: Model architectures ['NewForCausalLM'] are not supported for now."
          says: Upgrade
        - name: a processor that failed to import
          log: |-
            [2026-06-18 20:00:00] Ignore import error when loading sglang.srt.multimodal.processors.new_vl: No module named 'decord'
            [2026-06-18 20:00:00] Ignore import error when loading sglang.srt.multimodal.processors.other: No module named 'timm'
            ValueError: No processor registered for architecture: ['NewVLForCausalLM'].
          says: pip install decord
        - flags: ''
          raises: 'OSError: Transformers does not recognize this architecture.'
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: 'OSError: Unrecognized configuration class'
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: 'OSError: M has no SGlang implementation'
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: 'OSError: Unsupported architectures: M.'
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: 'OSError: data did not match any variant of untagged enum ModelWrapper'
          frames: [sglang/srt/model_loader/loader.py:load_model]
  - phrases:
      - couldn't connect to 'https://huggingface
      - 429 Client Error
      - LocalEntryNotFoundError
      - OfflineModeIsEnabled
    any: *aboutTheHub
    advice: 'Download the model beforehand and give --model-path its folder, or set https_proxy or HF_ENDPOINT: the Hub cannot be reached, and the cache lacks the files.'
    restart: &mayPass
      answer: unknown
      reason: the next start succeeds only if this was a passing fault
    examples:
      fires:
        - name: a Hub that cannot be reached
          flags: ''
          raises: "OSError: We couldn't connect to 'https://huggingface.co' to load the files"
          frames: []
          says: Download the model beforehand
        - flags: ''
          raises: 'OSError: 429 Client Error: Too Many Requests'
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: 'huggingface_hub.errors.LocalEntryNotFoundError: no files'
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: 'huggingface_hub.errors.OfflineModeIsEnabled: no files'
          frames: [sglang/srt/model_loader/loader.py:load_model]
  - phrases:
      - huggingface_hub.
      - Repo id must
      - is not a local folder
      - Incorrect path_or_model_id
      - does not appear to have a file named
      - Unrecognized model in
      - Can't load tokenizer
      - Cannot find any model weights
      - Can't load the configuration
      - Failed to load the tokenizer
    advice:
      - use: pointAtModelFolder
    examples:
      fires:
        - flags: ''
          raises: 'OSError: Repo id must be in the form'
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: 'OSError: /m is not a local folder'
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: "OSError: Incorrect path_or_model_id: '/m'."
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: 'OSError: /m does not appear to have a file named config.json.'
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: 'OSError: Unrecognized model in /m.'
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: "OSError: Can't load tokenizer for '/m'."
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: 'OSError: Cannot find any model weights with `/m`'
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: "OSError: Can't load the configuration of '/m'."
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: 'OSError: Failed to load the tokenizer.'
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: 'huggingface_hub.errors.RevisionNotFoundError: no files'
          frames: [sglang/srt/model_loader/loader.py:load_model]
  - phrases: [ranks that didn't finish loading]
    advice: "Read the other ranks' logs, and journalctl -k, for an OOM. If they were only slow, copy the model to a local disk: ranks wait eight minutes for each other."
    restart: *mayPass
    examples:
      fires:
        - flags: ''
          raises: "OSError: TP rank 0 could finish the model loading, but there are other ranks that didn't finish loading."
          frames: [sglang/srt/model_loader/loader.py:load_model]
  - phrases: [loaded_weight.shape, Attempted to load weight]
    advice: &wrongShape
      - &mismatch
        text: "The checkpoint does not match SGLang's code for this model: start without --quantization if you pass it. Otherwise upgrade SGLang, or use the publisher's own checkpoint in place of a converted one."
        if: { flag: --quantization }
        remove: [--quantization]
        else: "The checkpoint does not match SGLang's code for this model: upgrade SGLang, or use the publisher's own checkpoint in place of a converted one."
      - use: splitAmongFewerRanks
    examples:
      fires:
        - name: a shape that may not split
          flags: tp_size=8
          raises: 'AssertionError: Attempted to load weight (torch.Size([8])) into parameter'
          frames: []
          says: try --tp-size 4
        - flags: ''
          raises: 'OSError: param_data.shape=(1,), loaded_weight.shape=(2,)'
          frames: [sglang/srt/model_loader/loader.py:load_model]
  - phrases: [not initialized from checkpoint, in loading state_dict]
    advice: [*mismatch]
    examples:
      fires:
        - flags: ''
          raises: 'OSError: Some weights are not initialized from checkpoints'
          frames: [sglang/srt/model_loader/loader.py:load_model]
        - flags: ''
          raises: 'OSError: Error(s) in loading state_dict for M'
          frames: [sglang/srt/model_loader/loader.py:load_model]
  - pattern: '^KeyError: '
    frames: configuration_auto\.py
    depth: 1
    strength: byFrames
    advice: *upgrade
    examples:
      fires:
        - name: a model type that transformers lacks
          raises: "KeyError: 'new_moe'"
          frames: [transformers/models/auto/configuration_auto.py:__getitem__]
          says: does not know new_moe
  - pattern: '^KeyError: [''"][\w.]{1,200}\.(?:\w{0,20}weight\w{0,20}|bias|\w{0,20}scales?|qzeros|g_idx)[''"]'
    strength: byFrames
    advice: [*mismatch]
    examples:
      fires:
        - name: a tensor name under a forced quantisation
          flags: quantization='awq'
          raises: "KeyError: 'model.layers.0.w2_qweight'"
          frames: []
          says: without --quantization
  - pattern: ^(?:FileNotFound|OS)Error.{0,400}(?:\.safetensors|\.gguf|config\.json|tokenizer\.(?:json|model))
    strength: byFrames
    advice:
      - use: pointAtModelFolder
    examples:
      fires:
        - name: a path with 403 in it
          raises: "FileNotFoundError: No such file or directory: '/m/20250403/model-1.safetensors'"
          says: The files were not found
        - name: a missing shard, with no frames
          log: 'FileNotFoundError: No such file or directory: "/m/model-00002.safetensors"'
          says: --model-path
  - frames: weight_loader\w*$|:_?load_\w{1,30}_weight$
    depth: 2
    strength: byFrames
    advice: *wrongShape
    examples:
      fires:
        - name: a tensor size with 401 in it
          raises: 'RuntimeError: The size of tensor a (14016) must match the size of tensor b (7168)'
          frames: [sglang/srt/layers/linear.py:weight_loader]
          says: The checkpoint does not match
        - name: any error in the weight loader
          raises: 'RuntimeError: start (0) + length (64) exceeds dimension size (32).'
          frames: [sglang/srt/layers/linear.py:weight_loader]
          says: 'RuntimeError: start (0) + length (64) exceeds dimension size (32).'
  - frames: *loading
    strength: byFrames
    advice: [*mismatch]
    examples:
      fires:
        - name: any other error while loading
          flags: ''
          raises: 'TypeError: bad operand'
          frames: [sglang/srt/model_loader/loader.py:load_model]
          says: does not match
examples:
  silent:
    - name: a caller's image that is refused
      raises: 'requests.exceptions.HTTPError: 403 Client Error: Forbidden'
      is: unhandled-exception
    - name: a full disk outside the loader
      raises: 'OSError: [Errno 28] No space left on device'
      is: unhandled-exception
    - name: a missing generation config
      log: |-
        [2026-06-18 20:00:00] Failed to load generation config for m: m does not appear to have a file named generation_config.json.
        [2026-06-18 20:00:09] The server is fired up and ready to roll!
    - name: an OOM in the loader
      raises: 'torch.OutOfMemoryError: CUDA out of memory.'
      frames: [sglang/srt/models/x.py:load_weights]
      is: gpu-oom
page:
  title: The model could not be loaded
  about: The checkpoint is missing, gated or damaged, cannot be downloaded, or does not match SGLang's code for its architecture.
  recognised: Errors from Hugging Face's libraries, or any exception whose frames pass through the weight, config or tokenizer loader and that names no other cause.
  mistakenFor: |-
    - `gpu-oom` while loading, which has its own cure.
    - `Parameter … not found in params_dict`, which is only a warning.
  todo: |-
    - Not found: point `--model-path` at the folder with `config.json`, as the container sees it.
    - Gated: set `HF_TOKEN`. Own code: read it, then add `--trust-remote-code`.
    - A full or read-only disk: free space, or move the cache with `HF_HOME`.
    - The Hub cannot be reached: download the model beforehand.
    - A damaged file: download it again.
    - An unknown architecture: upgrade SGLang and transformers.
    - A tensor of an unknown name or shape: drop `--quantization`, upgrade, use the publisher's checkpoint, or try half the `--tp-size`.

    A restart can help only when the Hub or another rank was slow.
