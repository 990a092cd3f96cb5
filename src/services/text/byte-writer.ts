/** Collects bytes in one buffer that doubles, as a list of millions of pieces would cost far more than they hold. */
export class ByteWriter {
  length = 0
  #buffer: Buffer

  constructor(expectedLength: number) {
    this.#buffer = Buffer.allocUnsafe(expectedLength + 4096)
  }

  get bytes(): Buffer {
    return this.#buffer.subarray(0, this.length)
  }

  write(source: Buffer, start = 0, end = source.length): void {
    const needed = this.length + end - start
    if (needed > this.#buffer.length) {
      const larger = Buffer.allocUnsafe(Math.max(needed, 2 * this.#buffer.length))
      this.bytes.copy(larger)
      this.#buffer = larger
    }
    this.length += source.copy(this.#buffer, this.length, start, end)
  }
}
