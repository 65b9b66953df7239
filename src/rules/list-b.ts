export { cudaFault as 'cuda-fault' } from './cuda-fault.js';
export { gpuHardware as 'gpu-hardware' } from './gpu-hardware.js';
export { gpuOom as 'gpu-oom' } from './gpu-oom.js';
export { hostOom as 'host-oom' } from './host-oom.js';
export {};
