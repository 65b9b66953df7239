import { clip } from '../text/wording.js';
import { UsageError } from '../util/errors.js';
import { MASK } from './secrets.js';

/** The login for a store, from the environment variables that begin with its name. */
export class Login {
  readonly headers: Record<string, string> = {};
  private readonly secrets: string[] = [];

  constructor(store: string) {
    const { [`${store}_USERNAME`]: user = '', [`${store}_PASSWORD`]: password = '' } = process.env;
    // A token that was read from a file ends in a newline.
    const token = process.env[`${store}_TOKEN`]?.trim();
    if (!token && !user !== !password)
      throw new UsageError(`Set both ${store}_USERNAME and ${store}_PASSWORD, or neither.`);
    if (token && /[^ -~]/.test(token))
      throw new UsageError(`${store}_TOKEN has a line break or a character that is not ASCII. Copy it again.`);
    if (!token && !user) return;
    this.secrets = token ? [token] : [Buffer.from(`${user}:${password}`).toString('base64'), password];
    this.headers.authorization = `${token ? 'Bearer' : 'Basic'} ${this.secrets[0]}`;
  }

  static variables(store: string): string {
    return `${store}_USERNAME and ${store}_PASSWORD, or ${store}_TOKEN`;
  }

  /** What the store or a proxy said, in brackets. It must not be allowed to repeat the login. */
  quote(reason: unknown): string {
    if (typeof reason !== 'string' || reason === '') return '';
    const masked = this.secrets.reduce((text, secret) => text.replaceAll(secret, MASK), reason);
    return ` (${clip(masked.trim(), 200)})`;
  }
}
