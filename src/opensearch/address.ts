import { Login } from '../privacy/login.js';
import { UsageError } from '../util/errors.js';

const EXAMPLE = 'http://localhost:9200/logs-*';
export const LOGIN_VARIABLES = Login.variables('OPENSEARCH');

export interface Address {
  /** The cluster, with the path that a proxy may put in front of it. */
  node: string;
  index: string;
}

/** No message here repeats the text, which may have a password in it. */
export function parseAddress(text: string): Address {
  // Before parsing: a slash in a password would make it look like a path.
  if (text.includes('@')) throw new UsageError(`Take the login out of the --store URL, and set ${LOGIN_VARIABLES}.`);
  const [, node = '', index = ''] = /^(https?:\/\/[^?#\s]+)\/([^/?#\s]+)\/?$/i.exec(text.trim()) ?? [];
  if (!URL.canParse(node) || /^_(?!all$)|%(?![\da-f]{2})/i.test(index))
    throw new UsageError(`--store takes the cluster's URL and then an index, with nothing after it: ${EXAMPLE}`);
  return { node, index: decodeURIComponent(index) };
}
