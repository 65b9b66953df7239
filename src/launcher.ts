#!/usr/bin/env node
// The command's first file. Compiling is much of a small log's time, so the build stores what V8 compiled for one.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire, Module } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';

const load = createRequire(import.meta.url);
const filename = fileURLToPath(new URL('diagnosis.js', import.meta.url));

/** It fits only the Node that made it. Any other finds no such file, and compiles as usual. */
export const cacheFile = `${filename}.${process.version}-${process.platform}-${process.arch}.cache`;
export const script = new Script(`(function (exports, require, __filename) {${readFileSync(filename, 'utf8')}\n})`, {
  filename,
  cachedData: existsSync(cacheFile) ? readFileSync(cacheFile) : undefined,
});

// Node 20 has no code cache for `require`, so the module is put where `require` will find it.
const diagnosis = (load.cache[filename] = new Module(filename));
(script.runInThisContext() as (...scope: unknown[]) => void)(diagnosis.exports, load, filename);
diagnosis.loaded = true;
load('./cli.js');
