import {inline} from '../../base/wording.ts'
import {splitLines} from '../../services/text/lines.ts'
import type {Match} from './matches.ts'

/** `path:line: text` for each match, and `line- text` for context. No line of context is printed twice. */
export function matchView(matches: Match[]): string {
  const rows: string[] = []
  let printed = {textId: '', line: 0}
  matches.forEach((match, index) => {
    const {path, line, text, end_line = line, before, after = []} = match
    if (textIdOf(match) !== printed.textId) printed = {textId: textIdOf(match), line: -1}
    const next = matches[index + 1]
    const leading = (before ?? []).filter((row) => row.line > printed.line)
    const trailing = after.filter((row) => !next || textIdOf(next) !== printed.textId || row.line < next.line)
    if (before && index > 0 && (leading[0]?.line ?? line) > printed.line + 1) rows.push('--')

    const [first, ...others] = splitLines(`${text}\n`, line)
    rows.push(
      ...leading.map((row) => `${row.line}- ${row.text}`),
      `${inline(path)}:${line}${describePlace(match)}: ${first?.text}`,
      ...others.map((row) => `${row.line}: ${row.text}`),
      ...trailing.map((row) => `${row.line}- ${row.text}`),
    )
    printed.line = trailing.at(-1)?.line ?? end_line
  })
  return rows.map((row) => `${row}\n`).join('')
}

/** It tells apart the files, and the members of an archive. */
const textIdOf = ({path, member}: Match): string => `${path}\0${member}`

/** Such as " (page 4)". */
function describePlace({member, page, slide, sheet}: Match): string {
  const parts = Object.entries({member, page, slide, sheet}).flatMap(([unit, name]) =>
    name === undefined ? [] : `${unit} ${inline(String(name))}`,
  )
  return parts.length === 0 ? '' : ` (${parts.join(', ')})`
}

export function remarksOn(matches: Match[]): string[] {
  const remarks: string[] = []
  if (matches.some(({cut}) => cut)) remarks.push('Long matches are cut at …; read_file shows them whole.')
  if (matches.some(({page, slide, sheet}) => page ?? slide ?? sheet))
    remarks.push(
      "A document's lines count from its start. Give read_file such a line, or the page or sheet, but not both.",
    )
  return remarks
}
