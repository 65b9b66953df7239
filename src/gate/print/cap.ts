/** The first items, up to `most` of them and as far as their text fits `room` characters, and how many are left. */
export function capped(items: readonly string[], most: number, room: number): { shown: string[]; rest: number } {
  let used = 0;
  const shown = items.slice(0, most).filter((item) => (used += item.length) <= room);
  return { shown, rest: items.length - shown.length };
}
