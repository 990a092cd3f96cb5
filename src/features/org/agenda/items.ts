import {clip, count, inline} from '../../../base/wording.ts'
import type {Boundary} from '../../../services/access/boundary.ts'
import type {AgendaLine} from '../../../services/emacs/org-shapes.ts'
import {daysBetween, nameDay} from '../dates.ts'

const MAX_TITLE_LENGTH = 300

/** By Org's word for the line. Any other, such as `closed` in the log, stays as it is. */
const KINDS: Record<string, string> = {
  'past-scheduled': 'scheduled',
  'upcoming-deadline': 'deadline',
  block: 'range',
  sexp: 'diary',
}

export interface AgendaItem extends Pick<AgendaLine, 'day' | 'time' | 'line' | 'todo' | 'priority' | 'title' | 'tags'> {
  kind: string
  path: string | null
  category: string | null
  /** The day that it is planned for, if it is listed today for being overdue or near. */
  due: string | null
  repeater: string | null
  /** For a range of days: which of them this is, and how many there are. */
  range: {day: number; of: number} | null
  habit: boolean
  blocked: boolean
}

export function toItem(line: AgendaLine, today: string, boundary: Boundary): AgendaItem {
  const {day, time, todo, priority, tags, category, repeater, plannedDay} = line
  const kind = KINDS[line.type] ?? line.type
  const isPlanned = kind === 'scheduled' || kind === 'deadline'
  return {
    day,
    time,
    kind,
    path: line.file && boundary.show(line.file),
    line: line.line,
    todo,
    priority,
    title: clip(line.title, MAX_TITLE_LENGTH),
    tags,
    category,
    due: isPlanned && day === today && plannedDay !== day ? plannedDay : null,
    repeater,
    range: kind === 'range' ? parseRange(line.leader ?? '') : null,
    habit: line.isHabit,
    blocked: line.isBlocked,
  }
}

/** Org puts `(2/3):` before the second day of three. */
function parseRange(leader: string): AgendaItem['range'] {
  const [, position, length] = /(\d+)\/(\d+)/.exec(leader) ?? []
  return length ? {day: Number(position), of: Number(length)} : null
}

/** Each day that has items is a heading. */
export const itemsView = (items: AgendaItem[], today: string): string =>
  items
    .map((item, index) => {
      const heading = `${nameDay(item.day)}${item.day === today ? ' (today)' : ''}\n`
      return `${item.day === items[index - 1]?.day ? '' : heading}  ${itemView(item)}\n`
    })
    .join('')

function itemView(item: AgendaItem): string {
  const {path, line, todo, priority, title, tags} = item
  const place = path === null ? '' : `${inline(path)}${line === null ? '' : `:${line}`}: `
  // Org takes a priority from anywhere in a heading, and then leaves it in the title.
  const cookie = priority && !title.includes(`[#${priority}]`) && `[#${priority}]`
  const heading = [todo, cookie, title, tags.length > 0 && `:${tags.join(':')}:`]
  return `${place}${heading.filter(Boolean).join(' ')} (${describeTiming(item)})`
}

function describeTiming({day, time, kind, due, repeater, range, habit, blocked}: AgendaItem): string {
  const isLastOfSeveral = range !== null && range.day > 1 && range.day === range.of
  const facts = [
    [habit ? 'habit' : kind, due, time && isLastOfSeveral ? `until ${time}` : time].filter(Boolean).join(' '),
    range && `day ${range.day} of ${range.of}`,
    due && describeDistance(daysBetween(day, due)),
    repeater && `repeats ${repeater}`,
    blocked && 'blocked',
  ]
  return facts.filter(Boolean).join(', ')
}

const describeDistance = (days: number): string =>
  days > 0 ? `in ${count(days, 'day')}` : `${count(-days, 'day')} overdue`
