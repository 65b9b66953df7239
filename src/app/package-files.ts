/** A file that ships with the package. Both src/ and dist/ keep this module two folders below the root. */
export function packageFile(path: string): URL {
  return new URL(`../../${path}`, import.meta.url);
}
