// The lines of a transcript. Each node carries its own, so the text view and the buffer in Emacs only have to join them.

const INDENT = '  '
const BODY_INDENT = '    '

interface DrawnFacts {
  marker: string
  title: string
  duration_ms: number
}

/** The line of a call that lies in `depth` other nodes, with its body below. */
export function drawCall(call: DrawnFacts & {body?: string; undone: boolean}, depth: number): string {
  const line = drawLine(call, call.undone ? '[undone] ' : '', depth)
  if (!call.body) return line
  return `${line}${call.body.trimEnd().replace(/^/gm, INDENT.repeat(depth) + BODY_INDENT)}\n`
}

/** The line of a group, as it is when open and when folded. */
export const drawGroup = (group: DrawnFacts, depth: number): {text: string; folded_text: string} => ({
  text: drawLine(group, '▾ ', depth),
  folded_text: drawLine(group, '▸ ', depth),
})

const drawLine = ({marker, title, duration_ms}: DrawnFacts, sign: string, depth: number): string =>
  `${INDENT.repeat(depth)}${marker} ${sign}${title} (${describeDuration(duration_ms)})\n`

const describeDuration = (milliseconds: number): string =>
  milliseconds < 1000 ? `${milliseconds} ms` : `${(milliseconds / 1000).toFixed(1)} s`
