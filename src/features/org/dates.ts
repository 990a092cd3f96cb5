// The dates that a model gives. Org reads any text as some date, mostly today, so they are checked here first.
import {ToolError} from '../../base/errors.ts'
import {localTime} from '../../base/time.ts'
import {quoteClipped} from '../../base/wording.ts'
import type {OrgDate} from '../../services/emacs/org-shapes.ts'

const DAY = String.raw`(?<day>\d{4}-\d\d-\d\d|today|tomorrow|yesterday|[+-]\d{1,4}[dw])(?: (?!exactly)(?<weekday>\p{L}{2,}\.?))?`
const CLOCK = String.raw`(?:[01]?\d|2[0-3]):[0-5]\d`
const TIME = `(?:[ T](?<start>${CLOCK})(?::00)?(?:-(?<end>${CLOCK}|24:00))?)?`
const REPEATER = String.raw`(?: (?<repeater>(?:\+\+?|\.\+)[1-9]\d*[hdwmy](?:/[1-9]\d*[dwmy])?))?`
const WARNING = String.raw`(?: (?<warning>--?\d+[hdwmy]))?`
const ORG_DATE = new RegExp(`^[<[]?${DAY}${TIME}${REPEATER}${WARNING}(?<bracket>[>\\]])?(?<exactly> exactly)?$`, 'u')

const DAYS_FROM_TODAY: Record<string, number> = {yesterday: -1, today: 0, tomorrow: 1}
const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday']
const DAY_MS = 86_400_000
const MAX_AGENDA_DAYS = 366

/** It takes an ISO date, a day from today such as +3d, or an Org timestamp. `argument` is its name, for an error. */
export function parseOrgDate(text: string, argument: string): OrgDate {
  const parts = ORG_DATE.exec(text.trim().replace(/\s+/g, ' '))?.groups
  const day = parts?.day && resolveDay(parts.day)
  // Only in a timestamp can a word that is no English weekday be one in the user's language.
  if (!parts || !day || (parts.weekday && !parts.bracket && !findWeekday(parts.weekday))) {
    const hint = `Write it as 2027-01-04, 2027-01-04 14:30-15:30, today or +3d. Today is ${nameDay(today())}.`
    throw new ToolError('invalid_input', `${argument}: ${quoteClipped(text)} is not a date`, hint)
  }
  refuseIfOtherWeekday(day, parts.weekday, argument)
  const time = [parts.start, parts.end].flatMap((clock) => clock?.padStart(5, '0') ?? []).join('-')
  return {
    day,
    time: time || undefined,
    repeater: parts.repeater,
    warning: parts.warning,
    ...(parts.exactly && {isExact: true}),
  }
}

/** The days of an agenda. What is left out, Org takes from its own idea of today. */
export function parseDayRange(given: {from?: string; to?: string}): {from?: string; to?: string} {
  const from = given.from && parseOrgDate(given.from, 'from').day
  const to = given.to && parseOrgDate(given.to, 'to').day
  if (to === undefined) return {from}
  const first = from ?? today()
  if (to < first)
    throw new ToolError('invalid_input', `to, ${to}, is before the first day, ${first}`, 'Pass an earlier day as from.')
  if (daysBetween(first, to) >= MAX_AGENDA_DAYS)
    throw new ToolError('too_large', `An agenda has at most ${MAX_AGENDA_DAYS} days`, 'Ask for a shorter span.')
  return {from, to}
}

const addDays = (day: string, days: number): string =>
  new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10)

export const daysBetween = (first: string, last: string): number => (Date.parse(last) - Date.parse(first)) / DAY_MS

/** "Monday 2027-01-04". */
export const nameDay = (day: string): string => `${weekdayOf(day)} ${day}`

const weekdayOf = (day: string): string => WEEKDAYS[new Date(day).getUTCDay()] ?? ''

export const today = (): string => localTime(new Date()).slice(0, 10)

/** Undefined for a day that the calendar lacks. */
function resolveDay(word: string): string | undefined {
  if (word in DAYS_FROM_TODAY) return addDays(today(), DAYS_FROM_TODAY[word] ?? 0)
  if (/^[+-]/.test(word)) return addDays(today(), Number.parseInt(word, 10) * (word.endsWith('w') ? 7 : 1))
  return !Number.isNaN(Date.parse(word)) && addDays(word, 0) === word ? word : undefined
}

const findWeekday = (word: string): string | undefined =>
  WEEKDAYS.find((name) => [name, name.slice(0, 3)].some((each) => each.toLowerCase() === word.toLowerCase()))

/** A model that names the wrong weekday has miscounted. A name in another language is not checked. */
function refuseIfOtherWeekday(day: string, weekday: string | undefined, argument: string): void {
  const named = findWeekday(weekday ?? '')
  if (named === undefined || named === weekdayOf(day)) return
  const hint = `Check which day is meant. Today is ${nameDay(today())}.`
  throw new ToolError('invalid_input', `${argument}: ${day} is a ${weekdayOf(day)}, not a ${named}`, hint)
}
