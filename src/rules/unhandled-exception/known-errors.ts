// Exceptions that fit no other cause, but have a known cure.
import { set } from '../../deployment/change.js';
import type { Matcher } from '../../model/rule.js';
import { fitted } from '../shared/cures.js';
import { all, figures, framesOf, ofType, passesThrough } from '../shared/exceptions.js';
import { lastResort, toRunClean } from '../shared/last-resort.js';
import { nanCrashCures } from '../shared/nan.js';

const DETOKENIZER_STATES = 65_536;

const moreStates = fitted((deployment, sighting) => {
  const [present = DETOKENIZER_STATES] = figures(sighting, /current value is (\d+)/);
  const more = set(deployment, 'SGLANG_DETOKENIZER_MAX_STATES', 4 * Number(present));
  const why = 'the detokenizer dropped the state of a request that was still running';
  return more ? toRunClean(`Set ${more.text}: ${why}.`, more) : toRunClean(`Upgrade SGLang: ${why}.`);
});

const known = { on: ['exception'], strength: 'generic', harm: 'fault' } as const;

export const KNOWN_ERRORS: readonly Matcher[] = [
  { ...known, phrases: ['Decode status not found for request'], advice: moreStates },
  // The same, before it had a message of its own.
  {
    ...known,
    when: all(ofType(/^KeyError$/), passesThrough(/detokenizer_manager\.py/, 1)),
    pattern: /'[\da-f]{32}'/,
    advice: moreStates,
  },
  {
    ...known,
    phrases: ['probability tensor contains either', 'NaN in the logits'],
    advice: fitted(nanCrashCures),
  },
  {
    ...known,
    phrases: ['out of resource: shared memory'],
    advice: fitted((deployment, sighting) => {
      const why = 'a Triton kernel needs more shared memory than this GPU has';
      const frames = framesOf(sighting).join();
      const backend = frames.includes('layers/attention') && set(deployment, '--attention-backend', 'flashinfer');
      if (backend && deployment.vendor !== 'other') return toRunClean(`Set ${backend.text}: ${why}.`, backend);
      return frames.includes('fused_moe')
        ? toRunClean(
            `Tune the MoE kernel for this GPU with benchmark/kernels/fused_moe_triton in SGLang's repository, or lower num_stages in its config file: ${why}.`,
          )
        : lastResort(sighting);
    }),
  },
  {
    ...known,
    phrases: ['Too many open files'],
    anyProgram: true,
    advice: {
      text: 'Raise the limit on open files to 1048576: LimitNOFILE= in a systemd unit, docker run --ulimit nofile=1048576, or ulimit -n. Each connection takes one.',
      verify: 'grep "open files" /proc/PID/limits shows the new limit, and the same load runs.',
      changes: [{ target: 'container', setting: 'nofile', value: '1048576' }],
    },
  },
  {
    // Python puts this on the line under a bare RuntimeError.
    ...known,
    when: passesThrough(/:_check_not_importing_main$/, 1),
    anyProgram: true,
    summary: 'a child process runs the script that started it all over again',
    advice: toRunClean(
      "Put the script's call of sgl.Engine() under if __name__ == '__main__': each of SGLang's processes imports the script anew.",
    ),
    restart: { answer: 'does-not-help', reason: 'it fails the same way at each start; mend the script first' },
  },
  {
    // CANN's codes from 161001 to 161999 refuse an operator's arguments before any kernel runs.
    ...known,
    phrases: ['call aclnn'],
    pattern: /error code is 161\d{3}/,
    advice: lastResort,
  },
];
