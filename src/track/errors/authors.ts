// Whose error a line is. Only SGLang's own processes can be its cause, and they often share a log with others.
import type { PythonException } from '../../model/event.js';

const OUR_STACK =
  /sgl|scheduler(?: died|\.\w+\()|detokenizer|(?:Forward|Schedule)Batch|ModelRunner|ServerArgs|TokenizerManager|RadixCache|ForCausalLM|xgrammar|torch|cuda|[nrh]ccl|gloo|triton|flashinfer|flash_attn|transformers|huggingface|safetensors|mooncake|nixl|deep_?gemm|deep_?ep|aiter|\b(?:hip|npu|gpu)|\btensor/i;
/** The words of an LLM server's own errors. They are all that a line pasted without its frames has to show. */
const OUR_WORDS =
  /(?<![a-z])(?:kv|mla|moe|lora|[tdpe]p_(?:size|rank)|reqs?|rids?|swa|fp[48]|bf16)(?![a-z])|kv_?(?:cache|pool|manager|args)|radix|prefill|prefix.(?:cache|indices)|mamba|hicache|speculative|eagle|draft.(?:model|token|worker)|disagg|logits|logprob|attention|attn|experts?\b|quant(?:i[sz]|_)|tokenizer|(?:input|output|token)_ids|seq_lens?|(?:max|num|new)_\w{0,20}tokens|page.size|forward.(?:mode|batch)|batch.size|capture_bs|multimodal|vocab|hidden.s(?:tates|ize)|tree.cache/i;
/** SGLang's test wrapper passes through its utilities, so those show nothing. */
const SERVER_FRAME = /sglang\/srt\/(?!utils)|sglang_router\//;
/** Whole names of folders, files and modules: `retrieval` is no `eval`. */
const HARNESS =
  /\/(?:unittest|_pytest|lm_eval|sglang\/test|sglang\/benchmark)\/|(?:^|[/ ])(?:test_|bench_|run_eval)\w{0,80}\.py:|'sglang\.(?:bench|test)/;
/** What unittest and pytest print around a test's traceback. */
const HARNESS_REPORT = /^(?:ERROR|FAIL(?:ED)?):? (?:(?:test|setUp|tearDown)\w* \(|\((?:errors|failures)=|\S+\.py::)/;
const REQUEST_FRAME =
  /starlette\/|fastapi\/|uvicorn\/|entrypoints\/openai|multimodal\/processors|tokenizer_manager\.py:(?:generate_request|_tokenize|_validate|_wait_one)/;

export function namesOurStack(parts: readonly string[]): boolean {
  return parts.some((part) => OUR_STACK.test(part));
}

export function isOurBareError(exception: PythonException | null): boolean {
  return exception?.frames.length === 0 && OUR_WORDS.test(exception.text);
}

export function isHarnessReport(text: string): boolean {
  return HARNESS_REPORT.test(text);
}

/** It was raised in SGLang's code and nothing caught it, up to the top of the program. */
export function endsProgram(exception: PythonException | null): boolean {
  return (
    raisedInServer(exception) &&
    !exception?.handled &&
    /:(?:<module>|_run_module_as_main)$/.test(exception?.frames[0] ?? '')
  );
}

export function raisedInServer(exception: PythonException | null): boolean {
  return exception?.frames.some((frame) => SERVER_FRAME.test(frame)) ?? false;
}

export function raisedInRequest(exception: PythonException | null): boolean {
  return exception?.frames.some((frame) => REQUEST_FRAME.test(frame)) ?? false;
}

/** A test, a benchmark client or some other script, which can fail while the server is fine. */
export function isScriptError(text: string, exception: PythonException | null): boolean {
  const frames = exception?.frames ?? [];
  if (raisedInServer(exception) || raisedInRequest(exception) || exception?.fatal) return false;
  if (frames.length === 0) return HARNESS.test(text);
  return frames.some((frame) => HARNESS.test(frame)) || !namesOurStack([text, ...frames]);
}
