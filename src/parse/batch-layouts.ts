import { detach } from '../model/entry.js';
import type { Batch } from '../model/event.js';
import { beforePrompt } from '../model/safe-text.js';
import { fieldFor, type NumericField } from './batch.js';

const NUMBER = String.raw`\d{1,10}(?:\.\d{1,5})?`;
const VALUE = `${NUMBER}|True|False`;
const HEAD = String.raw`^(?:Prefill|Decode) batch(?: \[\d+\])?[.,] `;
/** Only a line this regular gets a layout. Any other takes the plain parser every time. */
const REGULAR = new RegExp(String.raw`${HEAD}(?:[#\w][\w ()/-]{0,60}: (?:${VALUE})(?:, | ?$)){1,40}$`);
const MAX_LAYOUTS = 12;

interface Layout {
  pattern: RegExp;
  like: Batch;
  /** The capture group of each field, or 0 when the layout lacks it. */
  groups: Record<NumericField, number>;
  usageGroups: number[];
}

function escaped(text: string): string {
  return text.replace(/[.()[\]]/g, '\\$&');
}

/** As `Number` but faster, and as exact: with at most 15 digits, both sides of the division are whole doubles. */
function valueOf(match: RegExpExecArray, group: number): number {
  if (group === 0) return NaN;
  const text = match[group] as string;
  let digits = 0;
  let scale = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    scale *= 10;
    if (code === 46) scale = 1;
    else digits = digits * 10 + code - 48;
  }
  return scale === 0 ? digits : digits / scale;
}

/** A server prints the same keys in the same order on every line, so one pattern made from the first reads the rest. */
export class BatchLayouts {
  private readonly layouts: Layout[] = [];

  read(message: string): Batch | null {
    for (const { pattern, like, groups, usageGroups } of this.layouts) {
      const match = pattern.exec(message);
      if (!match) continue;
      let kvUsage = NaN;
      for (const group of usageGroups) {
        const usage = valueOf(match, group);
        if (!(kvUsage > usage)) kvUsage = usage;
      }
      return {
        kind: 'batch',
        phase: like.phase,
        role: like.role,
        timesOwnPass: like.timesOwnPass,
        newSequences: valueOf(match, groups.newSequences),
        newTokens: valueOf(match, groups.newTokens),
        cachedTokens: valueOf(match, groups.cachedTokens),
        running: valueOf(match, groups.running),
        queue: valueOf(match, groups.queue),
        pendingTokens: valueOf(match, groups.pendingTokens),
        kvUsage,
        preallocatedUsage: valueOf(match, groups.preallocatedUsage),
        usedTokens: valueOf(match, groups.usedTokens),
        handshakeQueue: valueOf(match, groups.handshakeQueue),
        transferQueue: valueOf(match, groups.transferQueue),
        throughput: valueOf(match, groups.throughput),
      };
    }
    return null;
  }

  /** `batch` is what the plain parser made of the message. */
  learn(message: string, batch: Batch): void {
    if (
      this.layouts.length >= MAX_LAYOUTS ||
      message.length > 1000 ||
      !REGULAR.test(message) ||
      beforePrompt(message) !== message
    )
      return;
    const [head = ''] = new RegExp(HEAD).exec(message) ?? [];
    const fields = [...message.slice(head.length).matchAll(/([^:]{1,61}): ([\w.]{1,16})(, | ?$)/g)];
    if (new Set(fields.map(([, key]) => key)).size < fields.length) return;

    const groups = Object.fromEntries(Object.keys(batch).map((field) => [field, 0])) as Layout['groups'];
    const usageGroups: number[] = [];
    let source = escaped(head).replace(/\d+/, '\\d+');
    let count = 0;
    for (const [, key = '', , separator] of fields) {
      const field = fieldFor(key);
      source += `${escaped(key)}: ${field ? `(${NUMBER})` : `(?:${VALUE})`}${separator}`;
      if (field === 'kvUsage') usageGroups.push(++count);
      else if (field) groups[field] = ++count;
    }
    const pattern = new RegExp(detach(`^${source}$`));
    if (pattern.test(message)) this.layouts.push({ pattern, like: batch, groups, usageGroups });
  }
}
