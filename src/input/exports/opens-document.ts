// Apart from the reader of JSON documents, which is loaded only for a source that needs it.
export const opensDocument = (line: string): boolean => /^\ufeff? {0,9}(?:\{|\[\s{0,9}(?:\{|$))/.test(line);
