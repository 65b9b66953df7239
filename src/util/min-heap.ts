/** Gives back the item with the lowest key first. */
export class MinHeap<Item> {
  private readonly items: Item[] = [];

  constructor(private readonly keyOf: (item: Item) => number) {}

  get first(): Item | undefined {
    return this.items[0];
  }

  push(item: Item): void {
    const { items, keyOf } = this;
    let index = items.length;
    for (
      let parent;
      index > 0 && keyOf((parent = items[(index - 1) >> 1] as Item)) > keyOf(item);
      index = (index - 1) >> 1
    )
      items[index] = parent;
    items[index] = item;
  }

  shift(): void {
    const { items, keyOf } = this;
    const last = items.pop();
    if (last === undefined || items.length === 0) return;
    let index = 0;
    for (let child; (child = 2 * index + 1) < items.length; index = child) {
      if (child + 1 < items.length && keyOf(items[child + 1] as Item) < keyOf(items[child] as Item)) child++;
      if (keyOf(items[child] as Item) >= keyOf(last)) break;
      items[index] = items[child] as Item;
    }
    items[index] = last;
  }
}
