const NAMES_AT_ONCE = 200

/** For a git that gets the names as arguments, whose length the system limits. */
export const inBatches = <File>(files: File[]): File[][] =>
  Array.from({length: Math.ceil(files.length / NAMES_AT_ONCE)}, (_, index) =>
    files.slice(index * NAMES_AT_ONCE, (index + 1) * NAMES_AT_ONCE),
  )
