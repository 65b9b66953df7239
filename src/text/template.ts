const PLACEHOLDER = /\{(\w+|now --[\w-]+)(?:\|([^}]*))?\}/g;
const BUILT_IN = ['worker', 'text', 'set'];

export function unknownPlaceholder(text: string, captures: readonly string[]): string | null {
  const known = [...captures, ...BUILT_IN];
  const [, name] =
    [...text.matchAll(PLACEHOLDER)].find(([, each = '']) => !known.includes(each) && !each.includes(' ')) ?? [];
  return name ? `nothing fills {${name}}. Add it under capture, or use one of ${known.join(', ')}.` : null;
}

/** Null when a placeholder has neither a value nor a fallback. */
export function fill(text: string, valueOf: (name: string) => string | undefined): string | null {
  let whole = true;
  const filled = text.replace(PLACEHOLDER, (_, name: string, fallback: string | undefined) => {
    const value = valueOf(name) ?? fallback;
    whole &&= value !== undefined;
    return value ?? '';
  });
  return whole ? filled : null;
}
