import { describe, expect, test } from 'vitest';
import { analyse } from '../../src/index.js';
import { fixturePath } from '../support/cli.js';
import { ENVELOPES } from '../support/envelopes.js';
import { diagnose, diagnoseFiles } from '../support/lines.js';
import { essence, JOURNALS, recordsOf } from '../support/records.js';
import { sample } from '../support/sample.js';

describe.each(sample(JOURNALS, 2))('%s', (name) => {
  const records = recordsOf(name);
  const clean = analyse(fixturePath(name)).then(essence);
  const byService = (form: (typeof ENVELOPES)[string]) =>
    Object.fromEntries(
      ['router', 'decode', 'prefill'].map((service, index) => [
        `${index}.txt`,
        form(records.filter((record) => record.service === service)),
      ]),
    );

  test.each(Object.keys(ENVELOPES))('gives the same diagnosis as %s', async (envelope) => {
    expect(essence(await diagnose(ENVELOPES[envelope](records)))).toEqual(await clean);
  });

  test.each(['bare messages', 'Docker json-file', 'CRI', 'kubectl --timestamps'])(
    'gives the same diagnosis from a file of %s for each service',
    async (envelope) => {
      expect(essence(await diagnoseFiles(byService(ENVELOPES[envelope])))).toEqual(await clean);
    },
  );

  test('gives the same diagnosis when those files are concatenated', async () => {
    const { '0.txt': router, '1.txt': decode } = byService(ENVELOPES['bare messages']);
    expect(essence(await diagnose([byService(ENVELOPES['compose'])['2.txt'], decode, router]))).toEqual(await clean);
    expect(essence(await diagnose(Object.values(byService(ENVELOPES['bare messages']))))).toEqual(await clean);
  });
});
