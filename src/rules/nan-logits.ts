import type { Advice } from '../model/rule.js';
import type { Situation } from './shared/situation.js';
import { nanCures } from './shared/nan.js';

export const cureNanLogits = ({ deployment }: Situation): Advice[] => nanCures(deployment);
