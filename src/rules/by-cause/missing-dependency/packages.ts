// Python packages and shared libraries that are absent, or not the ones that SGLang was built with.
import type { Deployment } from '../../../deployment/deployment.js';
import type { Advice } from '../../../model/rule.js';
import { clip, shellWord } from '../../../text/wording.js';
import type { Situation } from '../../advice/situation.js';
import { toStart } from '../../advice/wording.js';
import { figures } from '../../errors/exceptions.js';

/** Modules whose package has another name. No command is made up for one that is not here: the name may be a stranger's. */
const PACKAGES: ReadonlyMap<string, string> = new Map([
  ['PIL', 'pillow'],
  ['cv2', 'opencv-python-headless'],
  ['mooncake', 'mooncake-transfer-engine'],
  ['sglang_router', 'sglang-router'],
  ['yaml', 'pyyaml'],
  ['zmq', 'pyzmq'],
  ...[
    'accelerate',
    'decord',
    'distro',
    'einops',
    'ninja',
    'nixl',
    'orjson',
    'sentencepiece',
    'setuptools',
    'tiktoken',
    'timm',
    'uvloop',
  ].map((name): [string, string] => [name, name]),
]);
/** These are built from source for a machine, and come with SGLang's images. */
const FROM_SOURCE = /^(?:deep_ep|aiter|mori|sgl_kernel_npu)$/;
const LIBRARIES: readonly [RegExp, (version: string) => string][] = [
  [/^libnuma\./, () => 'Run apt-get install libnuma1 (on Red Hat, numactl-libs)'],
  [/^lib(?:ibverbs|mlx5|rdmacm)\./, () => 'Run apt-get install libibverbs1 ibverbs-providers librdmacm1'],
  [/^libGL\./, () => 'Run apt-get install libgl1'],
  [/^libav(?:util|codec|format)\./, () => 'Run apt-get install ffmpeg'],
  [
    /^lib(?:cuda|nvidia-ml)\./,
    () => 'Give the process the NVIDIA driver (docker run --gpus all), and check it with nvidia-smi',
  ],
  [
    /^lib(?:cudart|nvrtc|cublas|cublasLt|nvJitLink)\./,
    (version) =>
      `Install the sgl-kernel, FlashInfer and Mooncake builds for the CUDA in torch.version.cuda, as one of them is for CUDA ${version || 'of another version'}`,
  ],
  [/^lib(?:ascend|hccl|acl|opapi)/, () => 'Run source /usr/local/Ascend/ascend-toolkit/set_env.sh before the server'],
];

/** Reinstalling from PyPI would put CUDA builds on another vendor's machine. */
function reinstall({ vendor }: Deployment): string {
  if (vendor === 'amd' || vendor === 'ascend')
    return `Use SGLang's ${vendor === 'amd' ? 'ROCm' : 'Ascend'} image unchanged`;
  return 'Install "sglang[all]" in a new virtual environment, or use its image';
}

/** A package that imports a part of SGLang which is not there was made for another SGLang. The newest would lack it too. */
function matchWrapper({ match }: Situation): Advice | undefined {
  const [wanted] = figures(match, /(?:No module named|from) '(sglang\.[\w.]{1,100})/);
  const [, wrapper] = /-packages\/(\w{1,60})\//.exec(match.exception?.frames.at(-1) ?? '') ?? [];
  if (!wanted || !wrapper || wrapper === 'sglang') return undefined;
  return toStart(
    `Install the release of ${wrapper} that is made for this SGLang, or the SGLang that ${wrapper} pins: it imports from ${clip(wanted, 50)} what is not there.`,
  );
}

export function enableSkippedImport({ match }: Situation): Advice {
  const [name = ''] = figures(match, /name '(\w{1,30})'/);
  const off = name === 'deep_gemm' ? ' SGLANG_ENABLE_JIT_DEEPGEMM=0 skips it too.' : '';
  return toStart(
    `Run python -c 'import ${name}' to see why SGLang skipped that import. Fix that, or turn off the feature that calls it.${off}`,
  );
}

/** The cure for a module that is missing, as far as its name tells. */
export function installByName(top: string): string {
  return PACKAGES.has(top)
    ? `Run python -m pip install ${PACKAGES.get(top)}`
    : `Install the package that has the module ${top}`;
}

export function installModule(situation: Situation): Advice {
  const { deployment, match } = situation;
  const [path = ''] = figures(match, /No module named '?([\w.]{1,100})/);
  const [top = ''] = path.split('.');
  const known = PACKAGES.get(top);
  if (path === 'sglang' || path === '')
    return toStart(
      'Activate the environment that has SGLang, or install it there: python -m pip install "sglang[all]". In a systemd unit, give that Python by its full path.',
    );
  if (path !== top)
    return (
      matchWrapper(situation) ??
      toStart(
        `${reinstall(deployment)}: the installed ${top} has no ${clip(path, 50)}, so it is not the version that the caller expects.`,
      )
    );
  if (known)
    return toStart(
      `Run python -m pip install ${known} with the Python that starts the server: the module ${top} is missing.`,
    );
  if (FROM_SOURCE.test(top))
    return toStart(
      `Use SGLang's image for this hardware, or build ${top} from source: the module ${top} is missing, and pip does not bring it with SGLang.`,
    );
  return toStart(`${reinstall(deployment)}: the module ${top} is missing from the Python that starts the server.`);
}

export function installLibrary({ match }: Situation): Advice {
  const [name = 'a library', version = ''] = figures(
    match,
    /\b(lib[\w+-]{1,60}\.so(?:\.(\d+))?)[\d.]{0,12}: cannot open/,
  );
  const cure = LIBRARIES.find(([library]) => library.test(name))?.[1](version);
  return toStart(
    `${cure ?? 'Install the system package that has it'}: ${name} is missing, or only off LD_LIBRARY_PATH.`,
  );
}

export function installPinnedVersions(situation: Situation): Advice {
  const { deployment, match } = situation;
  const name = figures(match, /from '(\w{1,60})|module '(\w{1,60})|metadata was found for ([\w-]{1,60})/).find(Boolean);
  const imported = /-packages\/(?!sglang\/)(\w{1,60})\//.exec(match.exception?.frames.at(-1) ?? '')?.[1];
  const which = name ?? imported ?? 'a package';
  return (
    matchWrapper(situation) ??
    toStart(
      `${reinstall(deployment)}: ${which} is not at the version that the rest expects. pip check lists the conflicts.`,
    )
  );
}

export function installMatchingBuilds({ deployment }: Situation): Advice {
  return toStart(
    `${reinstall(deployment)}, to get torch and the kernel packages as one matching set: one was built for another PyTorch or GPU.`,
  );
}

export function installAsAsked(situation: Situation): Advice {
  const { match } = situation;
  // Only plain package names and options are repeated: the log's text must not become a command of its own.
  const [words] = figures(match, /pip3? install((?: (?:-U|-{2}upgrade|["']?[a-z][\w.[\],=-]{1,60}["']?)){1,4})/);
  const command = words
    ?.replace(/ (?:to|or|and|if|in|for|first)\b.*/, '')
    .replace(/["']|[.,]$/g, '')
    .trim()
    .split(' ');
  if (command?.some((word) => /^[a-z]/.test(word)))
    return toStart(
      `Run python -m pip install ${command.map(shellWord).join(' ')} with the Python that starts the server, as the error asks.`,
    );
  const [name, least] = figures(
    match,
    /([\w-]{2,40}) is installed with version .{1,60} required version ([\w.]{0,20}\w)/,
  );
  if (least)
    return toStart(`Run python -m pip install ${name}==${least}, the least version that this SGLang release takes.`);
  const [wanted] = figures(
    match,
    /(?:[Pp]lease (?:install|upgrade) |\b(?=[\w-]{2,40} is not installed))[`'"]?([\w-]{2,40})/,
  );
  return wanted
    ? toStart(`Install or upgrade ${wanted} in the Python that starts the server, as the error asks.`)
    : installPinnedVersions(situation);
}

/** sgl-kernel's loader lists what each attempt failed on. */
export function mendCommonOps(situation: Situation): Advice {
  const lacksLibrary = figures(situation.match, /(cannot open shared)/).length > 0;
  return lacksLibrary ? installLibrary(situation) : installMatchingBuilds(situation);
}
