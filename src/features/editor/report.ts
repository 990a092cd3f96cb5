// The answer of editor_context. To fit the budget, its lists and its excerpt shrink together.
import type {Answer, Pageable} from '../../base/answer.ts'
import {shortenedToFit} from '../../base/paging/pieces.ts'
import {clip, count, head, inline, lineRange} from '../../base/wording.ts'
import type {AdmittedBuffer} from '../../services/emacs/admit-buffer.ts'
import type {LineSpan, Selection} from '../../services/emacs/shapes.ts'
import {numbered, positionAfter, splitLines} from '../../services/text/lines.ts'
import type {Build} from './compilation.ts'
import type {Focus, FocusText} from './focus.ts'
import {describeProblem, SEVERITY_RANK, type ShownProblem} from './problems.ts'
import type {Scene} from './scene.ts'

const MAX_PROBLEMS = 10
const MAX_WINDOWS = 20
const MAX_NAME_LENGTH = 200
const LAST_LINES = 30

/** Each list gets one more item for so many characters of the excerpt. */
const LENGTH_PER_ITEM = 200

const EXCERPT_TITLES: Record<FocusText['of'], string> = {
  selection: 'Selected text',
  definition: 'Text of the definition',
  point: 'Text around point',
}

export interface EditorState {
  scene: Scene
  projectRoot: string | null
  focus: Focus | undefined
  build: Build | undefined
}

/** One part of the answer. */
interface Section<Data = object> {
  data: Data
  content: string
  /** What it has left out, each with the way to the rest. */
  cuts: string[]
}

export const reportEditor = (state: EditorState, budget: number): Pageable =>
  shortenedToFit(budget, (length) => answerWithin(state, length))

function answerWithin({scene, projectRoot, focus, build}: EditorState, length: number): Answer {
  const items = Math.floor(length / LENGTH_PER_ITEM)
  const windows = reportWindows(scene.windows, Math.min(items, MAX_WINDOWS))
  const buffer = focus && reportFocus(focus, length, Math.min(items, MAX_PROBLEMS))
  const compilation = build && reportBuild(build, Math.min(items, MAX_PROBLEMS))
  const sections = [windows, buffer, compilation].filter((section) => section !== undefined)
  const cuts = sections.flatMap((section) => section.cuts)
  return {
    summary: summarize(scene, focus),
    data: {
      project_root: projectRoot,
      visible: windows.data,
      buffer: buffer?.data ?? null,
      compilation: compilation?.data ?? null,
    },
    content: (projectRoot ? `Project: ${inline(projectRoot)}\n` : '') + sections.map(({content}) => content).join(''),
    warnings: cuts,
    truncated: cuts.length > 0,
  }
}

function summarize({current}: Scene, focus: Focus | undefined): string {
  if (!focus) return current ? "the user's buffer is withheld" : 'the user has been in no buffer but the chat'
  const {buffer, path, point} = focus
  const state = [buffer.modes[0], buffer.file && buffer.isModified && 'unsaved', buffer.isReadOnly && 'read-only']
  const name = `${buffer.file ? '' : 'the buffer '}${inline(path.shown)}`
  return `the user is in ${name} (${state.filter(Boolean).join(', ')}) at line ${point.line}, column ${point.column}`
}

const identify = ({buffer, path}: AdmittedBuffer): object => ({
  name: buffer.name,
  path: buffer.file && path.shown,
  mode: buffer.modes[0],
})

const spanData = ({first, last}: LineSpan): object => ({start_line: first, end_line: last})

const spanText = ({first, last}: LineSpan): string => lineRange(first, last - first + 1)

function reportWindows(windows: Scene['windows'], limit: number): Section {
  const shown = windows.slice(0, limit)
  const names = shown.map(({path, isChat, lines, selected}) => {
    const selection = selected ? `; ${spanText(selected)} selected` : ''
    return `${inline(path.shown)} (${isChat ? 'chat' : spanText(lines)}${selection})`
  })
  return {
    data: shown.map((window) => ({
      ...identify(window),
      chat: window.isChat,
      ...spanData(window.lines),
      selected: window.selected && spanData(window.selected),
    })),
    content: shown.length > 0 ? `Visible: ${names.join(', ')}\n` : '',
    cuts: shown.length < windows.length ? [`${count(windows.length - shown.length, 'window')} left out.`] : [],
  }
}

function reportFocus(focus: Focus, length: number, limit: number): Section {
  const {buffer, path, point, narrowing, definition, selection} = focus
  const excerpt = focus.excerpt && reportExcerpt(focus.excerpt, buffer.name, length)
  const checks = reportChecks(focus, limit)
  const definitionName = definition?.name ? clip(definition.name, MAX_NAME_LENGTH) : null
  const facts = [
    buffer.name !== path.shown && `Buffer: ${inline(buffer.name)}\n`,
    narrowing && `Narrowed to ${spanText(narrowing)}\n`,
    definition && `Definition: ${definitionName ? `${inline(definitionName)}, ` : ''}${spanText(definition.lines)}\n`,
    `Selection: ${selection ? describeSelection(selection) : 'none'}\n`,
  ]
  return {
    data: {
      ...identify(focus),
      modified: buffer.isModified,
      ...point,
      narrowed_to: narrowing && spanData(narrowing),
      definition: definition && {name: definitionName, ...spanData(definition.lines)},
      selection: selection && {
        start_line: selection.start.line,
        start_column: selection.start.column,
        end_line: selection.end.line,
        end_column: selection.end.column,
        rectangle: selection.isRectangle,
        length: selection.length,
      },
      excerpt: excerpt?.data ?? null,
      ...checks.data,
    },
    content: [...facts, excerpt?.content, checks.content].filter(Boolean).join(''),
    cuts: [...(excerpt?.cuts ?? []), ...checks.cuts],
  }
}

function describeSelection({start, end, isRectangle, length}: Selection): string {
  const extent = `from ${start.line}:${start.column} up to ${end.line}:${end.column}`
  return `${isRectangle ? 'a rectangle' : count(length, 'character')} ${extent}`
}

function reportExcerpt({of, start, lastLine, text, isWhole}: FocusText, buffer: string, length: number): Section {
  const isCut = !isWhole || text.length > length
  // A cut falls at the end of a line, unless the first is too long.
  const opening = head(text, length)
  const shown = isCut ? opening.slice(0, opening.lastIndexOf('\n') + 1) || opening : text
  const next = positionAfter(start, shown)
  const rest = {
    buffer,
    start_line: next.line,
    start_column: next.column > 1 ? next.column : undefined,
    max_lines: lastLine - next.line + 1,
  }
  return {
    data: {of, start_line: start.line, text: shown},
    content: shown && `${EXCERPT_TITLES[of]}:\n${numbered(splitLines(shown, start.line))}`,
    cuts: isCut ? [`The text is cut to the budget. For the rest: read_buffer ${JSON.stringify(rest)}`] : [],
  }
}

function reportChecks({buffer, excerpt, checks, problems}: Focus, limit: number): Section {
  const shown = problems.slice(0, limit)
  const checkers = checks.map(({checker}) => checker).join(' and ')
  const heading = checkers ? `${checkers}: ${countProblems(problems)}` : 'Neither Flymake nor Flycheck is on'
  const remedy = buffer.file ? ' Call diagnostics for the whole file.' : ''
  return {
    data: {
      checkers: checks.map(({checker, state}) => ({name: checker, state})),
      diagnostics: shown,
      diagnostics_total: problems.length,
    },
    content: excerpt ? `${heading}\n${shown.map((problem) => `${describeProblem(problem)}\n`).join('')}` : '',
    cuts:
      shown.length < problems.length
        ? [`${count(problems.length - shown.length, 'diagnostic')} left out.${remedy}`]
        : [],
  }
}

function reportBuild({buffer, command, status, problems}: Build, limit: number): Section {
  const shown = problems?.slice(0, limit) ?? []
  const shownCommand = command && clip(command, MAX_NAME_LENGTH)
  const facts = [shownCommand && inline(shownCommand), status, problems ? countProblems(problems) : 'withheld']
  const lines = shown.map((problem) => `${describeProblem(problem)} (output line ${problem.output_line})\n`)
  // Many a failure, such as an exception or a test's, is told in lines that Emacs does not take for errors.
  if (problems && status !== null && status !== 'exit [0]')
    lines.push(`For the end of its output: read_buffer ${JSON.stringify({buffer, start_line: -LAST_LINES})}\n`)
  const unseenLines = problems?.slice(limit).map(({output_line}) => output_line) ?? []
  const rest = {buffer, start_line: Math.min(...unseenLines)}
  return {
    data: {buffer, command: shownCommand, status, errors: shown, errors_total: problems?.length ?? null},
    content: `Compilation in ${inline(buffer)}: ${facts.filter(Boolean).join('; ')}\n${lines.join('')}`,
    cuts: unseenLines.length > 0 ? [`The compilation has more: read_buffer ${JSON.stringify(rest)}`] : [],
  }
}

function countProblems(problems: ShownProblem[]): string {
  const counts = Object.keys(SEVERITY_RANK).flatMap((severity) => {
    const amount = problems.filter((problem) => problem.severity === severity).length
    return amount > 0 ? count(amount, severity) : []
  })
  return counts.join(', ') || 'no errors listed'
}
