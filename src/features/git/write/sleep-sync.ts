/** Sleeps without giving anything else a turn, for what must be finished before a stopped call is answered. */
export function sleepSync(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds)
}
