/** A copy of plain data with every string changed, but for those under the keys in `except`. */
export function mapStrings<Data>(data: Data, change: (text: string) => string, except: ReadonlySet<string>): Data {
  const visit = (value: unknown): unknown => {
    if (typeof value === 'string') return change(value);
    if (value === null || typeof value !== 'object') return value;
    if (Array.isArray(value)) return value.map(visit);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, except.has(key) ? item : visit(item)]));
  };
  return visit(data) as Data;
}
