export { invalidConfig as 'invalid-config' } from './invalid-config.js';
export { missingDependency as 'missing-dependency' } from './missing-dependency.js';
export { modelLoadFailure as 'model-load-failure' } from './model-load-failure.js';
export { portInUse as 'port-in-use' } from './port-in-use.js';
export {};
