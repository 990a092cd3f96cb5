// TRAMP gives a process a terminal, which a login shell may print to as well. So each message is one line of ASCII with
// a mark at its start: the mark, its kind, the number of its exchange, and its parts in base64. The side of Emacs is in
// lisp/gtools-link.el.

const MARK = 'gtools-relay'

/** A text is sent as UTF-8. */
export type FramePart = Buffer | string

export interface Frame {
  kind: string
  id: number
  parts: Buffer[]
}

/** Each part starts with a dot, so that an empty one is there too. */
export const encodeFrame = (kind: string, id: number, parts: FramePart[]): string =>
  `${[MARK, kind, id, ...parts.map((part) => `.${Buffer.from(part).toString('base64')}`)].join(' ')}\n`

/** Undefined for any other line. */
export function decodeFrame(line: string): Frame | undefined {
  const [mark, kind = '', id, ...parts] = line.trim().split(' ')
  return mark === MARK
    ? {kind, id: Number(id), parts: parts.map((part) => Buffer.from(part.slice(1), 'base64'))}
    : undefined
}
