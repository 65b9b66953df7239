// Kernels that fail to compile while the server starts or runs.
import { set } from '../../../deployment/change.js';
import type { Advice } from '../../../model/rule.js';
import type { Situation } from '../../advice/situation.js';
import { toStart } from '../../advice/wording.js';
import { figures } from '../../errors/exceptions.js';
import { defineDetector } from '../../findings/define.js';
import { reasonBelow, withReason } from '../../errors/neighbours.js';

interface Reason {
  phrases: string[];
  advice: (situation: Situation) => Advice;
}

const say = (text: string) => (): Advice => toStart(text);
const CACHES = '~/.cache/flashinfer, ~/.cache/tvm-ffi and ~/.triton';

/** Each is an error by itself, and is also found under a build tool's report of a failure. */
const REASONS: readonly Reason[] = [
  {
    phrases: ['cannot find -lcu', 'cannot find -lnv'],
    advice({ match }) {
      const [name = 'cudart'] = figures(match, /cannot find -l(\w{1,30})/);
      const usually = name === 'cuda' ? '$CUDA_HOME/lib64/stubs' : '$CUDA_HOME/lib64, or $CONDA_PREFIX/lib in conda';
      return toStart(
        `Add the folder of lib${name}.so to LIBRARY_PATH (usually ${usually}): the linker does not find it.`,
      );
    },
  },
  {
    phrases: ['Python.h: No such file'],
    advice: say(
      "Install the headers of the server's Python (apt-get install python3-dev): a kernel build needs Python.h.",
    ),
  },
  {
    phrases: [
      'Could not find nvcc',
      'CUDA_HOME environment variable is not set',
      'nvcc: not found',
      "directory: 'nvcc'",
      'cuda_runtime.h: No such file',
    ],
    advice: ({ deployment }) =>
      toStart(
        'Install the CUDA toolkit of the version in torch.version.cuda, and set CUDA_HOME=/usr/local/cuda (or where it is): kernels are compiled at run time.',
        set(deployment, 'CUDA_HOME', '/usr/local/cuda'),
      ),
  },
  {
    phrases: ['Unsupported gpu architecture', "is not defined for option 'gpu-name'"],
    advice: say(
      'Point CUDA_HOME at a newer CUDA toolkit (nvcc --version): its compiler does not know this GPU. Blackwell needs 12.8 or later, and B300 and GB10 need 13.',
    ),
  },
  {
    phrases: ['Ninja is required', "directory: 'ninja'"],
    advice: say(
      "Run python -m pip install ninja, and put that environment's bin folder on the server's PATH: kernels are compiled at run time.",
    ),
  },
  {
    phrases: ['Failed to find C compiler', "directory: 'gcc'", "directory: 'c++'", "cannot execute 'cc1plus'"],
    advice: say('Install a C++ compiler (apt-get install build-essential): kernels are compiled at run time.'),
  },
  {
    phrases: ['unsupported GNU version'],
    advice: say(
      'Point CC and CXX at the older gcc that the error allows, or use a newer CUDA toolkit: nvcc refuses this compiler.',
    ),
  },
  {
    phrases: ['Killed signal terminated program'],
    advice: ({ deployment }) =>
      toStart(
        'Set MAX_JOBS=4: the compilers ran out of RAM, with one job for each core.',
        set(deployment, 'MAX_JOBS', 4),
      ),
  },
];

function reasonIn(lines: readonly string[]): Reason | undefined {
  return REASONS.find(({ phrases }) => phrases.some((phrase) => lines.some((line) => line.includes(phrase))));
}

export function mendKernelBuild(situation: Situation): Advice {
  const { deployment, match } = situation;
  const reason = reasonIn([match.text]) ?? reasonIn(match.following);
  if (reason) return reason.advice(situation);
  const compiler =
    deployment.vendor === 'amd' ? 'hipcc --version match torch.version.hip' : 'nvcc --version match torch.version.cuda';
  const cut = reasonBelow(match) ? '' : " The compiler's reason is not in these lines.";
  return toStart(`Make ${compiler}, then delete ${CACHES}: a kernel could not be compiled.${cut}`);
}

export const missingDependencyDetector = defineDetector({ review: withReason });
