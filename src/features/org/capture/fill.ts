// Shares out a call's arguments among the prompts and places of a template. What has no place is refused here, before
// Org files anything.
import {ToolError} from '../../../base/errors.ts'
import {suggest} from '../../../base/nearest.ts'
import {quoteClipped} from '../../../base/wording.ts'
import type {CaptureAnswer, CaptureFields, CaptureNote, CapturePrompt} from '../../../services/emacs/capture-shapes.ts'
import type {OrgDate} from '../../../services/emacs/org-shapes.ts'
import {parseOrgDate, today} from '../dates.ts'
import {parseTags} from '../tag-names.ts'

/** The arguments of a call, checked as far as they can be without the template. */
export interface GivenNote {
  text: string
  title: string | undefined
  tags: string[]
  date: OrgDate | undefined
  answers: {prompt: string; value: string}[]
}

export interface Filling {
  note: CaptureNote
  /** The prompts without an answer, each with what it gets instead. */
  defaults: {prompt: string; value: string}[]
}

/** The answers so far, by the name of their prompt. */
type Answers = Map<string, CaptureAnswer>

export const takesTags = ({isEntry, prompts}: CaptureFields): boolean =>
  isEntry || prompts.some(({kind}) => kind === 'tags')

/** What the template keeps of a date, with the prompts that are not `answered`. */
export const datePartsOf = ({dateParts, prompts}: CaptureFields, answered: Answers = new Map()): string[] =>
  prompts.some(({kind, name}) => kind === 'date' && !answered.has(name)) ? ['day', 'time', 'rest'] : dateParts

/** A prompt with a default or choices, such as one for the priority, is the last place for a title. */
export function findTitlePrompt(
  {prompts, hasTitlePlace}: CaptureFields,
  answered: Pick<Set<string>, 'has'>,
): CapturePrompt | undefined {
  const texts = prompts.filter(({kind}) => kind === 'text')
  const inHeading = texts.filter(({isInHeading}) => isInHeading)
  const open = inHeading.find((prompt) => !answered.has(prompt.name) && !prompt.default && prompt.choices.length === 0)
  if (open || hasTitlePlace) return open
  const candidates = inHeading.length > 0 ? inHeading : texts.slice(0, 1)
  return candidates.some(({name}) => answered.has(name)) ? undefined : candidates[0]
}

export function fillTemplate(fields: CaptureFields, given: GivenNote): Filling {
  const answers = matchAnswers(fields, given)
  const {text, title} = placeTitle(fields, given, answers)
  if (!fields.takesText && (title || text.trim())) {
    const hint = 'Pass "" as text, and fill its cells with answers.'
    throw new ToolError('invalid_input', 'The template is a row of a table, with no cell for text', hint)
  }
  const tags = placeTags(fields, given.tags, answers)
  const {date} = given
  if (date) refuseIfDateHasNoPlace(fields, date, answers)
  else if (fields.hasDateTree) refuseIfDayIsInDoubt(answers)

  const open = fields.prompts.filter(({name}) => !answers.has(name))
  const dated = date ? open.filter(({kind}) => kind === 'date') : []
  if (date) for (const {name} of dated) answers.set(name, {name, date})
  // The date is meant for the first of them. For the others it is only a better default than today.
  const defaults = open
    .filter((prompt) => prompt !== dated[0])
    .map((prompt) => ({prompt: prompt.name, value: describeDefault(prompt, date)}))
  if (fields.asksForDay && !date) defaults.push({prompt: 'date', value: 'today'})
  const inOrder = fields.prompts.flatMap(({name}) => answers.get(name) ?? [])
  return {note: {text, title, tags, date, answers: inOrder}, defaults}
}

function matchAnswers({prompts}: CaptureFields, given: GivenNote): Answers {
  const answers: Answers = new Map()
  for (const {prompt: spelt, value} of given.answers) {
    const {name, kind} = findPrompt(spelt, prompts)
    if (answers.has(name))
      throw new ToolError('invalid_input', `answers: ${quoteClipped(name)} is answered twice`, 'Answer it once.')
    const argument = `The answer for ${quoteClipped(name)}`
    if (kind === 'date') answers.set(name, {name, date: parseOrgDate(value, argument)})
    else answers.set(name, {name, text: kind === 'tags' ? parseTags(value, argument).join(' ') : value})
  }
  return answers
}

function findPrompt(spelt: string, prompts: CapturePrompt[]): CapturePrompt {
  const prompt = prompts.find(({name}) => name.toLowerCase() === spelt.trim().toLowerCase())
  if (prompt) return prompt
  const names = prompts.map(({name}) => name)
  const advice = names.length > 0 ? `Its prompts are: ${names.join(', ')}.` : 'It has none, so put that in the text.'
  const message = `The template has no prompt ${quoteClipped(spelt)}`
  throw new ToolError('invalid_input', message, suggest(spelt, names, advice), {prompts: names})
}

/** The title answers a prompt, or is left to Emacs, which puts it in the heading or before the text. */
function placeTitle(fields: CaptureFields, given: GivenNote, answers: Answers): Pick<CaptureNote, 'text' | 'title'> {
  const isAnAnswer = [...answers.values()].some((answer) => 'text' in answer && answer.text === given.title)
  if (isAnAnswer && !fields.hasTitlePlace) return {text: given.text}
  const prompt = findTitlePrompt(fields, answers)
  const isInHeading = prompt ? prompt.isInHeading : fields.hasTitlePlace
  const {title, text} = given.title === undefined && isInHeading ? splitOffTitle(given.text) : given
  if (!title) return {text}
  if (!prompt) return {title, text}
  answers.set(prompt.name, {name: prompt.name, text: title.replace(/\r?\n/g, ' ')})
  return {text}
}

function splitOffTitle(whole: string): {title: string; text: string} {
  const [first = '', title = ''] = /^\s*([^\r\n]*)[\r\n]*/.exec(whole) ?? []
  return {title, text: whole.slice(first.length)}
}

/** Returns the tags that go to the heading, as no prompt takes them. */
function placeTags(fields: CaptureFields, tags: string[], answers: Answers): string | undefined {
  if (tags.length === 0) return undefined
  if (!takesTags(fields)) {
    const hint = 'Leave out tags, or choose a template that makes an entry.'
    throw new ToolError('invalid_input', 'The template makes no heading, so it has no place for tags', hint)
  }
  const name = fields.prompts.find(({kind}) => kind === 'tags')?.name
  if (name === undefined) return tags.join(' ')
  const answer = answers.get(name)
  const answered = answer && 'text' in answer ? answer.text.split(' ') : []
  answers.set(name, {name, text: [...new Set([...answered, ...tags])].join(' ')})
  return undefined
}

function refuseIfDateHasNoPlace(fields: CaptureFields, date: OrgDate, answers: Answers): void {
  const isRepeated = [...answers.values()].some(
    (answer) => 'date' in answer && spellDate(answer.date).startsWith(spellDate(date)),
  )
  if (isRepeated) return
  const parts = datePartsOf(fields, answers)
  const wanted = [
    {part: 'day', isGiven: true, words: 'a date'},
    {part: 'time', isGiven: date.time, words: 'a time of day'},
    {part: 'rest', isGiven: date.time?.includes('-'), words: 'the end of a time range'},
    {part: 'rest', isGiven: date.repeater ?? date.warning, words: 'a repeater or a warning'},
  ]
  const unplaced = wanted.find(({part, isGiven}) => isGiven && !parts.includes(part))
  if (!unplaced) return
  const remedy = unplaced.part === 'day' ? 'Leave out date' : `Pass only ${date.day} as date`
  const hint = `${remedy}, and write <${spellDate(date)}> in the text. Or choose another template.`
  throw new ToolError('invalid_input', `The template has no place for ${unplaced.words}`, hint)
}

/** The answer may be the day of the note, or only its deadline. */
function refuseIfDayIsInDoubt(answers: Answers): void {
  const [day] = [...answers.values()].flatMap((answer) =>
    'date' in answer && answer.date.day !== today() ? answer.date.day : [],
  )
  if (day === undefined) return
  const message = `The template files by day, and the note would go under today, not under ${day}`
  throw new ToolError('invalid_input', message, `Pass date too: ${day}, or today if that is meant.`)
}

export const spellDate = ({day, time, repeater, warning}: OrgDate): string =>
  [day, time, repeater, warning].filter(Boolean).join(' ')

function describeDefault(prompt: CapturePrompt, date: OrgDate | undefined): string {
  if (prompt.kind !== 'date') return prompt.default ?? ''
  return date ? spellDate(date) : 'today'
}

/** The arguments as they are, where the template is not known. */
export const fillWithoutTemplate = ({text, title, tags, date, answers}: GivenNote): Filling => ({
  note: {
    text,
    title,
    tags: tags.join(' '),
    date,
    answers: answers.map(({prompt, value}) => ({name: prompt, text: value})),
  },
  defaults: [],
})
