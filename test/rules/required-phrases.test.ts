import { expect, test } from 'vitest';
import { requiredPhrases } from '../../src/rules/format/required-phrases.js';

test.each([
  [String.raw`nfs: server \S+ not responding`, [' not responding']],
  [String.raw`(?i)(?:lustre|beegfs) e`, ['lustre', 'beegfs']],
  [String.raw`disk full|quota( was exceeded)?`, ['disk full', 'quota']],
  [String.raw`retries? left`, ['retrie']],
  [String.raw`[[:alpha:]\]longer text]+ \[mount\]`, [' [mount]']],
  [String.raw`\Qa.b(c)\E\d{3}`, ['a.b(c)']],
  [String.raw`timeout|\d+ms`, null],
])('a store is searched for %s by %j', (pattern, phrases) => {
  expect(requiredPhrases(pattern)).toEqual(phrases);
});
