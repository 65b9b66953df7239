// The entry of the scout's thread. It runs until the reader ends it.
import { workerData } from 'node:worker_threads';
import { BlockScanner } from './block-scanner.js';
import { Board } from './board.js';

const board = new Board(workerData as SharedArrayBuffer);
const scanner = new BlockScanner();
for (;;) {
  board.work((block, tape) => scanner.scan(block, tape));
  board.awaitOffers();
}
