// The text of a workbook. xlsx.ts and ods.ts stream its cells into a `WorkbookText`.
import {ToolError} from '../../../base/errors.ts'
import {suggest} from '../../../base/nearest.ts'
import {byteSize, clip, count, inline, quoteClipped} from '../../../base/wording.ts'
import {type Conversion, type DocumentJob, type DocumentSection, MAX_TEXT_LENGTH} from './conversion.ts'

/** After more empty cells than this, a cell is labelled with its column. */
const LONGEST_GAP = 3

export const HIDDEN_COLUMNS = 'Some columns are hidden in the spreadsheet. They are shown here like the others.'

const PRINT_HEADER = 'print header or footer'

const LINES_PER_BLOCK = 1000

export class WorkbookText {
  readonly #sheetNames: string[] = []
  readonly #sections: DocumentSection[] = []
  readonly #omissions = new Map<string, number>()
  readonly #remarks = new Set<string>()
  /** Joined lines take a fraction of the memory of their pieces. */
  readonly #blocks: string[] = []
  #lines: string[] = []
  #lineCount = 0
  #length = 0
  #isWanted = false
  #row = ''
  #nextColumn = 0

  constructor(private readonly job: Pick<DocumentJob, 'name' | 'sheet'>) {}

  /** Whether cells are of use now: the job asks for this sheet, and the text is not full. */
  get takesCells(): boolean {
    return this.#isWanted && this.#length < MAX_TEXT_LENGTH
  }

  startSheet(name: string, {isHidden}: {isHidden: boolean}): void {
    this.#sheetNames.push(name)
    this.#isWanted = this.job.sheet === undefined || foldSheetName(this.job.sheet) === foldSheetName(name)
    if (!this.#isWanted) return
    if (this.#sections.length > 0) this.#addLine('')
    this.#sections.push({name, line: this.#lineCount + 1})
    this.#addLine(`[sheet ${inline(name)}]${isHidden ? ' (hidden)' : ''}`)
  }

  /** Columns count from 0. */
  addCell(column: number, value: string): void {
    if (value === '' || !this.takesCells) return
    const gap = column - this.#nextColumn
    const separator = this.#row === '' ? ' ' : ' | '
    const lead = gap > LONGEST_GAP || gap < 0 ? `[${columnName(column)}] ` : '| '.repeat(gap)
    const cell = separator + lead + value.replaceAll('|', '\\|').replace(/\r\n?|\n/g, '<br>')
    this.#row += cell
    this.#length += cell.length
    this.#nextColumn = column + 1
  }

  /** Rows count from 1. An empty one is left out. */
  endRow(number: number, {isHidden, repeats = 1}: {isHidden: boolean; repeats?: number}): void {
    for (let index = 0; this.#row !== '' && index < repeats && (index === 0 || this.takesCells); index++) {
      this.#addLine(`row ${number + index}${isHidden ? ' (hidden)' : ''}:${this.#row}`)
      if (index > 0) this.#length += this.#row.length
    }
    if (this.#row !== '' && !this.takesCells) {
      const limit = `${byteSize(MAX_TEXT_LENGTH)} of text`
      this.remark(`The conversion stops at ${limit}, in sheet ${inline(this.#sheetNames.at(-1) ?? '')}.`)
      if (this.job.sheet === undefined) this.remark('To read a later sheet, pass its name as member.')
    }
    this.#row = ''
    this.#nextColumn = 0
  }

  leaveOut(noun: string, amount = 1): void {
    if (this.#isWanted && amount > 0) this.#omissions.set(noun, (this.#omissions.get(noun) ?? 0) + amount)
  }

  remark(sentence: string): void {
    if (this.#isWanted) this.#remarks.add(sentence)
  }

  /**
   * Most have only the sheet's name and "Page 1", which come from codes. `words` is the rest. Unlike `leaveOut`, this
   * counts whichever sheet is being read, as an ods file keeps its headers apart from its sheets.
   */
  leaveOutPrintHeader(words: string): void {
    if (/\p{L}/u.test(words.replaceAll('Page', '')))
      this.#omissions.set(PRINT_HEADER, (this.#omissions.get(PRINT_HEADER) ?? 0) + 1)
  }

  /** A program that writes workbooks often leaves their formulas for the spreadsheet to compute. */
  valueOfFormula(formula: string, storedValue: string | undefined): string {
    if (storedValue === undefined) {
      this.remark('A cell that starts with = has a formula that was never computed, so the file holds no value for it.')
      return `=${formula || '(a formula shared with another cell)'}`
    }
    this.remark('Formulas are not shown, only the values that they had when the file was saved.')
    return storedValue
  }

  finish(): Conversion {
    const {sheet, name} = this.job
    if (sheet !== undefined && this.#sections.length === 0) {
      const hint = suggest(sheet, this.#sheetNames, `It has: ${clip(this.#sheetNames.map(inline).join(', '), 1000)}`)
      throw new ToolError('not_found', `${name} has no sheet ${quoteClipped(sheet)}`, hint, {sheets: this.#sheetNames})
    }
    return {
      text: [...this.#blocks, ...this.#lines].join(''),
      lineCount: this.#lineCount,
      sections: this.#sections,
      sectionCount: this.#sheetNames.length,
      leftOut: [...this.#omissions].map(([noun, amount]) => ({what: count(amount, noun)})),
      remarks: [...this.#remarks],
      isCutShort: this.#length >= MAX_TEXT_LENGTH,
    }
  }

  #addLine(line: string): void {
    this.#lineCount++
    if (this.#lines.push(`${line}\n`) < LINES_PER_BLOCK) return
    this.#blocks.push(this.#lines.join(''))
    this.#lines = []
  }
}

/** A spreadsheet keeps 15 digits, and the file shows the noise of binary fractions beyond them. */
export const formatNumber = (value: number): string =>
  String(Number.isInteger(value) ? value : Number(value.toPrecision(15)))

export const formatPercentage = (value: number): string => `${formatNumber(value * 100)}%`

const columnName = (column: number): string =>
  (column >= 26 ? columnName(Math.floor(column / 26) - 1) : '') + String.fromCharCode(65 + (column % 26))

/** No two sheets may differ only in case. */
const foldSheetName = (name: string): string => name.normalize().toLowerCase()
