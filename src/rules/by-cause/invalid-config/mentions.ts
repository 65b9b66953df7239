// Finds the settings that a refusal names: as a flag, as a Python name, or in words.
import { ALIASES, settingsTable } from '../../../deployment/table.js';

export interface Mention {
  name: string;
  /** Its sentence up to the name, and the text from there on. */
  before: string;
  after: string;
  /** It is named as a feature, which for a `--disable-` flag is the flag's absence. */
  inWords: boolean;
}

/** SGLang's words for a feature, where they are not those of its flag. */
const FEATURES: readonly [RegExp, string][] = [
  [/speculative decoding|\bspec(?:ulative)? (?:decode|algorithm)|\bEAGLE3?\b|\bMTP\b/i, '--speculative-algorithm'],
  [/[Pp]ipeline[ -][Pp]arallel(?:ism)?|\bPP\b(?! size)/, '--pp-size'],
  [/context[ -]parallel(?:ism)?/i, '--attn-cp-size'],
  [/\bDCP\b/, '--dcp-size'],
  [/\bDWDP\b/, '--dwdp-size'],
  [/elastic EP/i, '--elastic-ep-backend'],
  [/\bHiCache\b/, '--enable-hierarchical-cache'],
  [/extra_config/, '--hicache-storage-backend-extra-config'],
  [/PD.Multiplexing/i, '--enable-pdmux'],
  [/\bPD\b(?!.Multi)|disaggregation\b(?![-_])/, '--disaggregation-mode'],
  [/chunked prefill/i, '--chunked-prefill-size'],
  [/\b(?:TRTLLM|CuteDSL|Cutlass) MOE/i, '--moe-runner-backend'],
  [/\bDeepEP\b|\bA2A\b/, '--moe-a2a-backend'],
  [/\btrtllm_m[hl]a\b|\bfa[34]\b/, '--attention-backend'],
  [/\b(?:FP[48]|NVFP4|MXFP8) KV/i, '--kv-cache-dtype'],
];

/** The most words that a sentence spends on a flag's name. */
const LONGEST_NAME = 5;
/** Flags of one word that sentences use for other things. */
const EVERYDAY = /^(?:host|port|device|dtype|config|model|revision|trace|metrics|multimodal|backend|policy)$/;

function flagFor(words: string, prefixes: readonly string[]): string | undefined {
  const stem = words.toLowerCase().replace(/[ ._]/g, '-');
  if (EVERYDAY.test(stem)) return undefined;
  const known = prefixes
    .flatMap((prefix) => settingsTable().get(ALIASES[prefix + stem] ?? prefix + stem) ?? [])
    .filter(({ router }) => !router);
  // A feature that came to be on by default has had both an `--enable-` and a `--disable-` flag.
  return (known.find(({ until }) => until === undefined) ?? known[0])?.name;
}

/** In the order of the text. Where two overlap, the more literal or the longer one stands. */
export function mentionsIn(text: string): Mention[] {
  const found: { name: string; from: number; to: number; inWords: boolean }[] = [];
  const add = (name: string | undefined, from: number, { length }: string, inWords: boolean): void => {
    const to = from + length;
    if (name && !found.some((each) => each.from < to && from < each.to)) found.push({ name, from, to, inWords });
  };
  for (const { 0: typed, index } of text.matchAll(/(?<![\w-])--[a-z][\w-]{1,80}|\bSGLANG_\w{1,80}/g))
    add(ALIASES[typed] ?? typed, index, typed, false);
  const words = [...text.matchAll(/[A-Za-z][\w-]{0,80}/g)];
  for (const { 0: word, index } of words) if (/[-_]/.test(word)) add(flagFor(word, ['--']), index, word, false);
  for (let count = LONGEST_NAME; count > 0; count--)
    for (const [at, { index }] of words.entries()) {
      const last = words[at + count - 1];
      const phrase = last ? text.slice(index, last.index + last[0].length) : '';
      if (phrase)
        add(flagFor(phrase, ['--', '--enable-', '--disable-']), index, phrase, !/^(?:en|dis)able/.test(phrase));
    }
  for (const [pattern, flag] of FEATURES) {
    const said = pattern.exec(text);
    if (said) add(flag, said.index, said[0], !said[0].includes('_config'));
  }
  return found
    .sort((a, b) => a.from - b.from)
    .map(({ name, from, to, inWords }) => ({
      name,
      inWords,
      before:
        text
          .slice(0, from)
          .split(/[.;:] /)
          .at(-1) ?? '',
      after: text.slice(to).replace(/^[`'"]/, ''),
    }));
}
