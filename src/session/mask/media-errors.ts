import type { Entry, Origin } from '../../model/entry.js';

/** SGLang's functions that open what a caller named. */
const LOADER_FRAME = /, in _?load_(?:image|audio|video|single_item)\w{0,40}$/;
const EXCEPTION = /^([\s|]{0,40}[\w.]{1,200}: )(.+)/;
const NAMES = /'[^']*'?|"[^"]*"?|(?<!\S)[^\s/]*\/\S+/g;
const MAX_OPEN = 256;

/** An exception under a loader of media quotes the caller's file or link, in the words of whichever library raised it. */
export class MediaErrors {
  private readonly loading = new Set<Origin>();

  /** Sees every line. A chain of exceptions is one message, so it lasts until the next stamp. */
  follow({ origin, prefix, message }: Entry): void {
    if (prefix !== 'none') {
      if (this.loading.size > 0) this.loading.delete(origin);
    } else if (LOADER_FRAME.test(message)) {
      if (this.loading.size >= MAX_OPEN) this.loading.clear();
      this.loading.add(origin);
    }
  }

  /** The message without what such an exception quotes. Its reason stays. */
  withoutNames({ origin }: Entry, message: string): string {
    const [, type, reason] = (this.loading.has(origin) && EXCEPTION.exec(message)) || [];
    return type && reason ? type + reason.replace(NAMES, '…') : message;
  }
}
