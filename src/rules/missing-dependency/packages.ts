// Python packages and shared libraries that are absent, or not the ones that SGLang was built with.
import type { Deployment } from '../../deployment/deployment.js';
import type { Sighting } from '../../model/observed.js';
import type { Advice, Matcher } from '../../model/rule.js';
import { clip, shellWord } from '../../text/wording.js';
import { fitted, toStart } from '../shared/cures.js';
import { figures, ofType, passesThrough } from '../shared/exceptions.js';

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

function installModule(deployment: Deployment, sighting: Sighting): Advice {
  const [path = ''] = figures(sighting, /No module named '?([\w.]{1,100})/);
  const [top = ''] = path.split('.');
  const known = PACKAGES.get(top);
  if (path === 'sglang' || path === '')
    return toStart(
      'Activate the environment that has SGLang, or install it there: python -m pip install "sglang[all]". In a systemd unit, give that Python by its full path.',
    );
  if (path !== top)
    return toStart(
      `${reinstall(deployment)}: the installed ${top} has no ${clip(path, 50)}, so it is not the version that the caller expects.`,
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

function installLibrary(sighting: Sighting): Advice {
  const [name = 'a library', version = ''] = figures(
    sighting,
    /\b(lib[\w+-]{1,60}\.so(?:\.(\d+))?)[\d.]{0,12}: cannot open/,
  );
  const cure = LIBRARIES.find(([library]) => library.test(name))?.[1](version);
  return toStart(
    `${cure ?? 'Add its folder to LD_LIBRARY_PATH, or install the system package that has it'}: ${name} is missing.`,
  );
}

const pinned = fitted((deployment, sighting) => {
  const name = figures(sighting, /from '(\w{1,60})|module '(\w{1,60})|metadata was found for ([\w-]{1,60})/).find(
    Boolean,
  );
  const imported = /-packages\/(?!sglang\/)(\w{1,60})\//.exec(sighting.exception?.frames.at(-1) ?? '')?.[1];
  const which = name ?? imported ?? 'a package';
  return toStart(
    `${reinstall(deployment)}: ${which} is not at the version that the rest expects. pip check lists the conflicts.`,
  );
});

const rebuilt = fitted((deployment) =>
  toStart(
    `${reinstall(deployment)}, to get torch and the kernel packages as one matching set: one was built for another PyTorch or GPU.`,
  ),
);

const ownCommand = fitted((deployment, sighting, story) => {
  // Only plain package names and options are repeated: the log's text must not become a command of its own.
  const [words] = figures(sighting, /pip3? install((?: (?:-U|-{2}upgrade|["']?[a-z][\w.[\],=-]{1,60}["']?)){1,4})/);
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
    sighting,
    /([\w-]{2,40}) is installed with version .{1,60} required version ([\w.]{0,20}\w)/,
  );
  if (least)
    return toStart(`Run python -m pip install ${name}==${least}, the least version that this SGLang release takes.`);
  const [wanted] = figures(
    sighting,
    /(?:[Pp]lease (?:install|upgrade) |\b(?=[\w-]{2,40} is not installed))[`'"]?([\w-]{2,40})/,
  );
  return wanted
    ? toStart(`Install or upgrade ${wanted} in the Python that starts the server, as the error asks.`)
    : pinned(sighting, story);
});

export const PACKAGE_FORMS: readonly Matcher[] = [
  {
    phrases: ['cannot open shared object file'],
    when: ({ event, text }) => event.kind === 'exception' || /error while loading|what\(\)/.test(text),
    harm: 'fault',
    advice: installLibrary,
  },
  {
    on: ['exception'],
    phrases: ['pip install', 'less than the minimum required version'],
    when: ofType(/^(?:ModuleNotFound|Import)Error$|^Exception$/),
    harm: 'fault',
    advice: ownCommand,
  },
  {
    on: ['exception'],
    phrases: ['No module named'],
    when: ofType(/^(?:ModuleNotFound|Import)Error$/),
    harm: 'fault',
    advice: fitted(installModule),
  },
  {
    phrases: ['Error while finding module specification', 'No module named sglang', 'sglang: command not found'],
    harm: 'fault',
    anyProgram: true,
    advice: fitted(installModule),
  },
  {
    on: ['exception'],
    phrases: ['GLIBCXX_', 'CXXABI_', '`GLIBC_'],
    harm: 'fault',
    advice: toStart(
      "Use a newer libstdc++ (in conda, install libstdcxx-ng from conda-forge), or SGLang's image: a compiled package needs newer system libraries than these.",
    ),
  },
  { on: ['exception'], phrases: ['undefined symbol'], harm: 'fault', advice: rebuilt },
  {
    phrases: ['Could not load any common_ops'],
    harm: 'fault',
    anyProgram: true,
    // The loader lists what each attempt failed on.
    advice: (sighting, story) =>
      figures(sighting, /(cannot open shared)/).length > 0 ? installLibrary(sighting) : rebuilt(sighting, story),
  },
  {
    on: ['exception'],
    phrases: ['does not match flashinfer version'],
    harm: 'fault',
    advice(sighting) {
      const [name = 'flashinfer-cubin', version] = figures(
        sighting,
        /(flashinfer-[a-z-]{1,20}) version .{1,60} flashinfer version \(([\w.]{1,20})/,
      );
      return toStart(
        `Run python -m pip uninstall ${name}, or install it at ${version ?? "FlashInfer's version"}: FlashInfer's packages must all have one version.`,
      );
    },
  },
  { on: ['exception'], phrases: ['CuDNN Compatibility Issue Detected'], harm: 'fault', advice: ownCommand },
  {
    on: ['exception'],
    when: ofType(/^(?:ModuleNotFoundError|ImportError)$|PackageNotFoundError$/),
    harm: 'fault',
    advice: pinned,
  },
  {
    on: ['exception'],
    pattern: /[Pp]lease (?:install|upgrade)|pip install|is not installed/,
    strength: 'placed',
    harm: 'fault',
    advice: ownCommand,
  },
  {
    on: ['exception'],
    pattern: /operator \S{1,80} does not exist|_OpNamespace/,
    strength: 'placed',
    harm: 'fault',
    advice: rebuilt,
  },
  {
    on: ['exception'],
    pattern:
      /module '(?!sglang)[\w.]{1,100}' has no attribute|already used by a Transformers config|numpy\.dtype size changed|name '(?:deep_gemm|deep_ep|aiter|flashinfer|sgl_kernel|vllm\w{0,9})' is not defined/,
    strength: 'placed',
    harm: 'fault',
    probable: true,
    advice: pinned,
  },
  // An error while a third-party package is being imported.
  {
    on: ['exception'],
    when: passesThrough(/-packages\/(?!sglang\/).{1,200}:<module>$/, 1),
    strength: 'placed',
    harm: 'fault',
    probable: true,
    advice: pinned,
  },
];
