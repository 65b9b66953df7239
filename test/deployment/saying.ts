import { crash, launch, type Lines } from '../support/lines.js';
import type { RuleCases } from '../support/rule-cases.js';

/** Cases for `fires`, each as a log and what must be said of it. */
export const saying = (cases: Record<string, [Lines, string]>, as?: 'warning'): RuleCases['fires'] =>
  Object.fromEntries(Object.entries(cases).map(([name, [log, says]]) => [name, { log, says, as }]));

/** A start with these settings that dies of an exception, raised in frames below sglang/srt. */
export const dies = (settings: string, exception: string, ...frames: string[]) => [
  launch(0, settings),
  crash(5, exception, { frames: frames.map((frame) => `sglang/srt/${frame}`) }),
];
