import { UsageError } from '../util/errors.js';

const EXAMPLE = 'http://localhost:9200/logs-*';
export const LOGIN_VARIABLES = 'OPENSEARCH_USERNAME and OPENSEARCH_PASSWORD, or OPENSEARCH_TOKEN';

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

export interface Login {
  headers: Record<string, string>;
  /** What an answer from the cluster or a proxy must not be allowed to repeat. */
  secrets: string[];
}

export function loginFromEnvironment(): Login {
  const { OPENSEARCH_USERNAME: user = '', OPENSEARCH_PASSWORD: password = '' } = process.env;
  // A token that was read from a file ends in a newline.
  const token = process.env.OPENSEARCH_TOKEN?.trim();
  if (token) return { headers: { authorization: `Bearer ${token}` }, secrets: [token] };
  if (!user && !password) return { headers: {}, secrets: [] };
  if (!user || !password) throw new UsageError('Set both OPENSEARCH_USERNAME and OPENSEARCH_PASSWORD, or neither.');
  const encoded = Buffer.from(`${user}:${password}`).toString('base64');
  return { headers: { authorization: `Basic ${encoded}` }, secrets: [encoded, password] };
}
