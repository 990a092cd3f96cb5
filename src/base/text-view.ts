import type {Reply} from './envelope.ts'

export type ViewPart = 'summary' | 'error' | 'content' | 'warning' | 'advice'

/** The reply as a model or a person reads it. The budget is measured on this text, unpainted. */
export function textView(
  {envelope, content}: Pick<Reply, 'envelope' | 'content'>,
  paint = (_part: ViewPart, text: string): string => text,
): string {
  const {tool, summary, warnings, error, next} = envelope
  const lines = [paint(error ? 'error' : 'summary', summary)]
  if (content !== '') lines.push(paint('content', content.replace(/\n$/, '')))
  for (const warning of warnings) lines.push(paint('warning', `warning: ${warning}`))
  if (error) lines.push(paint('advice', `hint: ${error.hint}`))
  if (next) lines.push(paint('advice', `next: ${tool} ${JSON.stringify(next)}`))
  return `${lines.join('\n')}\n`
}
