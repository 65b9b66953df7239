/** Finds any of these texts, whatever their case. */
export function anyOf(texts: readonly string[]): RegExp {
  return new RegExp(texts.map((text) => text.replace(/[^\w ]/g, '\\$&')).join('|'), 'i');
}
