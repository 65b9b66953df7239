/** A file that ships with the package. src/util/, dist/chunks/ and dist/cli/ are all two folders below the root. */
export function packageFile(path: string): URL {
  return new URL(`../../${path}`, import.meta.url);
}
