import { describe, expect, test } from 'vitest';
import { checkFlags } from '../../src/deployment/check-flags.js';
import { namedRange } from '../../src/deployment/release.js';
import { explainUnknown } from '../../src/deployment/unknown-flag.js';
import { streamSource } from '../../src/sources/source.js';
import { Session } from '../../src/session/session.js';
import { readSources } from '../../src/input/read-sources.js';
import { BUILT_IN_RULES } from '../../src/rules/index.js';
import { at, launch, ready, serving, text } from '../support/lines.js';
import { deploymentIn, observe, wholeLine } from './support.js';

const check = async (settings: string, flags: string) =>
  checkFlags((await observe([launch(0, settings), ready(1)])).workers, flags);

test('a value must be one of the choices', async () => {
  const { objections } = await check(wholeLine(516), '--kv-cache-dtype fp8 --attention-backend flashinfr');
  expect(objections.map(({ cure }) => cure)).toEqual(['Use fp8_e5m2 or fp8_e4m3.', 'Use flashinfer.']);
  expect((await check(wholeLine(516), '--kv-cache-dtype fp8_e4m3')).objections).toEqual([]);
});

test('a newer build has the flags that it prints, and others are unchecked', async () => {
  const result = await check(wholeLine(518, 'some_new_size=1'), '--some-new-size 2 --attn-xp-size 2');
  expect(result.objections).toEqual([]);
  expect(result.unchecked.map(({ flag }) => flag)).toEqual(['--attn-xp-size']);
});

test('the flag of another feature is no replacement', async () => {
  const deployment = await deploymentIn([launch(0, wholeLine(516))]);
  expect(explainUnknown(deployment, '--attn-pp-size').use).toBeUndefined();
});

test('a line with only some of what a release brought is a build between two', async () => {
  const partial = wholeLine(513).replace('enable_dsa_prefill_context_parallel=False, ', '');
  const named = async (line: string) => namedRange((await deploymentIn([launch(0, line)])).release);
  expect(await named(partial)).toEqual({ from: 'v0.5.12', to: 'v0.5.13', between: true });
  expect(await named(wholeLine(513))).toEqual({ from: 'v0.5.13', to: 'v0.5.13' });
});

describe('a saved /server_info reply', () => {
  const KEY = 'hunter2hunter2';
  const reply = { model_path: '/m', tokenizer_path: '/m', api_key: KEY, tp_size: 4, version: '0.5.9' };
  const log = text([...serving(0, 6), at(6, `Error: could not use ${KEY}`)]);
  const read = async (json: string, ...names: string[]) => {
    const session = new Session({ rules: BUILT_IN_RULES });
    const sources = [...names.map((name) => streamSource(name, [log])), streamSource('info.json', [json])];
    return { analysis: session.analysis(await readSources(sources, session, {})), session };
  };

  test.each([JSON.stringify(reply), JSON.stringify(reply, Object.keys(reply).sort(), 2)])(
    'gives its flags and version, and no key',
    async (json) => {
      const { analysis } = await read(json, 'a.log');
      expect(analysis.workers).toMatchObject([{ config: { tp_size: 4 }, setup: { release: 'v0.5.9' } }]);
      expect(JSON.stringify(analysis)).not.toContain(KEY);
    },
  );

  test('that is cut short is called that', async () => {
    const { analysis } = await read(JSON.stringify(reply).slice(0, -5), 'a.log');
    expect(analysis.sources.map(({ error }) => error).join()).toContain('not one whole /server_info reply');
  });
});
