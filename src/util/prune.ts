/** Halves a full list. The newest quarter stays, and of the rest the items that weigh most, all in their order. */
export function prune<Item>(items: readonly Item[], weight: (item: Item) => number): Item[] {
  const quarter = Math.ceil(items.length / 4);
  const older = items.slice(0, -quarter);
  const heavy = new Set([...older].sort((a, b) => weight(b) - weight(a)).slice(0, quarter));
  return [...older.filter((item) => heavy.has(item)), ...items.slice(-quarter)];
}
