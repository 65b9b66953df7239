import { printable } from '../../../privacy/safe-text.js';
import { splitAtFlags } from '../document/wording.js';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** HTML that is safe as it stands. Anything else is escaped on its way into a template. */
export class Markup {
  constructor(readonly source: string) {}
}

type MarkupContent = Markup | string | number | readonly MarkupContent[];

function serialise(content: MarkupContent): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object') return content.map(serialise).join('');
  return printable(String(content)).replace(/[&<>"]/g, (character) => ENTITIES[character] as string);
}

/** Attributes must be in double quotes. Not named `html`, or Prettier would put white space into the templates. */
export function markup(parts: TemplateStringsArray, ...contents: MarkupContent[]): Markup {
  return new Markup(parts.map((part, index) => part + serialise(contents[index] ?? '')).join(''));
}

export function prose(text: string): Markup {
  return markup`${splitAtFlags(text).map((part, index) => (index % 2 === 1 ? markup`<code class="flag">${part}</code>` : part))}`;
}
