import type { Advice } from '../../model/rule.js';
import type { Situation } from '../advice/situation.js';
import { nanCures } from '../advice/nan.js';

export const cureNanLogits = ({ deployment }: Situation): Advice[] => nanCures(deployment);
