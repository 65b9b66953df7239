/** A file that ships with the package. Both src/input/ and dist/chunks/ are two folders below the root. */
export function packageFile(path: string): URL {
  return new URL(`../../${path}`, import.meta.url);
}
