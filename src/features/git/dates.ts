// Git takes any text for a date: `garbage` means now, and a bare date has the current time of day. So it gets seconds.
import {ToolError} from '../../base/errors.ts'
import {quoteClipped} from '../../base/wording.ts'

type Period = [start: Date, nextStart: Date]

/** The first second that `since` covers, or the last that `until` does. Without a time, a date is its whole period. */
export async function toSeconds(text: string | undefined, edge: 'since' | 'until'): Promise<number | undefined> {
  if (text === undefined) return undefined
  const period = calendarPeriod(text.trim()) ?? (await spokenPeriod(text.trim()))
  if (!period) {
    const hint = 'Write a date such as 2024-03-15, 2024-03-15T14:30:00Z, yesterday or 2 weeks ago.'
    throw new ToolError('invalid_input', `${edge} is not a date that can be read: ${quoteClipped(text)}`, hint, {
      argument: edge,
    })
  }
  const milliseconds = edge === 'since' ? period[0].getTime() : period[1].getTime() - 1000
  return Math.max(0, Math.floor(milliseconds / 1000))
}

function calendarPeriod(text: string): Period | undefined {
  const [, year, month] = /^([12]\d{3})(?:-(0[1-9]|1[0-2]))?$/.exec(text) ?? []
  if (year === undefined) return undefined
  return periodOfMonths(Number(year), Number(month ?? 1) - 1, month === undefined ? 12 : 1)
}

const periodOfMonths = (year: number, first: number, amount: number): Period => [
  new Date(year, first),
  new Date(year, first + amount),
]

async function spokenPeriod(given: string): Promise<Period | undefined> {
  // 01/02/2024 is January to some and February to others.
  if (/^\d\d?[./-]\d\d?\b/.test(given)) return undefined
  // The parser would take 2024-13-01 for the 13th of January.
  if (/^\d{4}[./-](1[3-9]|[2-9]\d)\b/.test(given)) return undefined
  // As in git: `2.weeks.ago`, and `2 weeks` for the same.
  const text = given.replace(/^(\d+)[. ]([a-z]+s|day|week|month|year|hour)(?:\.ago)?$/i, '$1 $2 ago')
  const {parse} = await import('chrono-node/en')
  const [result] = parse(text)
  if (result?.text !== text || result.end) return undefined

  const {start} = result
  const moment = start.date()
  // History lies behind: on a Friday, `monday` is four days ago, not in three.
  if (moment > new Date() && !start.isCertain('year') && moment.toDateString() !== new Date().toDateString()) {
    if (start.isCertain('month')) moment.setFullYear(moment.getFullYear() - 1)
    else if (start.isCertain('weekday')) moment.setDate(moment.getDate() - 7)
  }
  if (start.isCertain('hour')) return [moment, new Date(moment.getTime() + 1000)]
  const year = moment.getFullYear()
  const month = moment.getMonth()
  const day = moment.getDate()
  const namesMonth = start.isCertain('month') && !start.isCertain('day') && !/\b(ago|last|past)\b/i.test(text)
  return namesMonth ? periodOfMonths(year, month, 1) : [new Date(year, month, day), new Date(year, month, day + 1)]
}
