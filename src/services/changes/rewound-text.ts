// The content of one file or buffer, as changes are taken out of it, the latest first. Changes that follow each other
// with nothing in between are taken out as one. Where somebody else has edited the text, they are merged out.
import type {NamedPath} from '../../base/paths.ts'
import {BEYOND_ASCII} from '../../base/unicode.ts'
import type {BufferPlace} from '../emacs/shapes.ts'
import {type Codec, codecFor} from '../text/codec.ts'
import {type Content, Document} from '../text/document.ts'
import {GUESSABLE_ENCODINGS} from '../text/guess.ts'
import {withoutWarnings} from '../text/source.ts'
import {splicesBetween} from '../text/splices.ts'
import {guessOf, opaque} from './contents.ts'
import type {ChangeContext} from './context.ts'
import {keptContent, keptResult, lostContent, MAX_MERGED_BYTES, type StoredChange} from './journal.ts'
import type {LineRange} from './lists.ts'
import {digestOf} from './steps.ts'
import {findEdits, findLines, mergeBack} from './three-way.ts'

/** The content before or after a step. A null digest stands for none. */
export interface Version {
  change: StoredChange
  digest: string | null
  /** It is the text of a buffer in UTF-8, not the bytes of a file. */
  isOfBuffer: boolean
}

/** Why a change cannot be taken out whole. */
export interface Obstacle {
  /** It follows the name of the file or buffer. */
  problem: string
  lines: LineRange[]
}

type TextContext = Pick<ChangeContext, 'boundary' | 'compute' | 'warn'>

export class RewoundText {
  /** The content with the changes taken out. Undefined where there would be no file or buffer. */
  bytes: Buffer | undefined
  isMerged = false
  readonly obstacles: Obstacle[] = []
  /** The steps that `takeOut` has put off, as one. */
  #putOff: {base: Version; former: Version} | undefined
  /** In place of a guess that has turned out wrong. */
  #codec: Codec | undefined

  /** `present` is the content as it is, which for a `buffer` is its text in UTF-8. */
  constructor(
    readonly path: NamedPath,
    readonly present: Buffer | undefined,
    readonly buffer: BufferPlace | undefined,
    private readonly context: TextContext,
  ) {
    this.bytes = present
  }

  get isChanged(): boolean {
    return this.bytes && this.present ? !this.bytes.equals(this.present) : this.bytes !== this.present
  }

  /** Takes out the step that made `base` of `former`. It may be put off until `settle`. */
  async takeOut(base: Version, former: Version): Promise<void> {
    if (this.#putOff?.former.digest !== base.digest) await this.settle()
    this.#putOff = {base: this.#putOff?.base ?? base, former}
    if (former.digest === null || base.digest === null) await this.settle()
  }

  async settle(): Promise<void> {
    const putOff = this.#putOff
    this.#putOff = undefined
    if (!putOff || putOff.base.digest === putOff.former.digest) return
    const {base, former} = putOff
    const digest = this.bytes ? digestOf(this.bytes) : null
    const isOfSameKind = former.digest === null || former.isOfBuffer === (this.buffer !== undefined)
    if (digest === base.digest && isOfSameKind) this.bytes = formerBytes(former)
    else if (this.bytes && base.digest !== null) await this.#merge(this.bytes, base, former)
    else if (this.bytes) this.#note('exists again')
    else if (former.digest !== null) this.#note('is gone')
  }

  /** The content as it is and as it would be, each with the text that a diff shows, unless it is only summed up. */
  async contents(isSummarised: boolean): Promise<{present: Content | undefined; former: Content | undefined}> {
    const {path, buffer, context} = this
    if (buffer) {
      const open = (bytes: Buffer | undefined) => bytes && Document.inBuffer(buffer, path, bytes.toString())
      return {present: open(this.present), former: open(this.bytes)}
    }
    if (isSummarised) return {present: this.present && opaque(this.present), former: this.bytes && opaque(this.bytes)}
    // Bytes come back whatever they are, even if they no longer pass for text.
    const open = async (bytes: Buffer | undefined, codec: Codec | undefined, {warns}: {warns: boolean}) =>
      bytes && ((await this.#open(bytes, codec, warns ? context : undefined)) ?? opaque(bytes))
    const former = await open(this.bytes, this.#codec, {warns: true})
    // Two guesses could differ, and the diff would then show changes in lines whose bytes stay.
    const guess = former instanceof Document ? guessOf(former) : undefined
    return {present: await open(this.present, this.#codec ?? guess, {warns: guess === undefined}), former}
  }

  async #merge(bytes: Buffer, base: Version, former: Version): Promise<void> {
    const baseBytes = base.digest === null ? undefined : keptResult(base.change, base.digest)
    const [now, then] = await this.#openBoth(bytes, baseBytes, base)
    const before = await this.#openVersion(formerBytes(former) ?? Buffer.alloc(0), former, then && guessOf(then))
    if (!now || !before) return this.#note('has changed since, and is no text that can be merged')
    if (digestOfText(now) === base.digest || (then && textOf(then) === textOf(now))) {
      this.bytes = former.digest === null ? undefined : this.#rewrite(now, textOf(before), before, false)
      return
    }
    if (!then || Math.max(bytes.length, before.bytes.length) > MAX_MERGED_BYTES)
      return this.#note(`has changed since, and is over ${MAX_MERGED_BYTES / 1e6} MB or has no copy to merge with`)

    // Between files with the same kind of line ends, each line comes back with its own.
    const isRaw = [now, then, before].every(
      ({buffer, lineEnding}) => !buffer && lineEnding === now.lineEnding && lineEnding !== 'cr',
    )
    const read = (document: Document): string => (isRaw ? document.raw : textOf(document))
    const {compute} = this.context
    const {text, overlaps} = compute(() => mergeBack(read(before), read(then), read(now)))
    const isRemoved = former.digest === null && text === '' && overlaps.length === 0
    this.bytes = isRemoved ? undefined : this.#rewrite(now, text, before, isRaw)
    this.isMerged = true
    // A file cannot be removed around later lines.
    const lines = former.digest === null && !isRemoved ? compute(() => findEdits(read(then), read(now))) : overlaps
    if (lines.length === 0) return
    const present = this.present && (await this.#openCurrent(this.present))
    this.#note(
      'has changed since',
      compute(() => findLines(lines, textOf(now), textOf(present ?? now))),
    )
  }

  #rewrite(now: Document, text: string, before: Document, isRaw: boolean): Buffer {
    if (this.buffer) {
      if (!losesBytes(now.raw, text, before)) return Buffer.from(text)
    } else if (!losesBytes(isRaw ? now.raw : now.view, text, before)) {
      return (isRaw ? now.editRaw(splicesBetween(now.raw, text)) : now.rewrite(text)).bytes
    }
    this.#note('has changed since, and its former lines have bytes that are not text')
    return now.bytes
  }

  /** Emacs may read or save a file in another encoding than is guessed. The text of its buffer tells which. */
  async #openBoth(
    bytes: Buffer,
    baseBytes: Buffer | undefined,
    base: Version,
  ): Promise<[now: Document | undefined, then: Document | undefined]> {
    let now = await this.#openCurrent(bytes)
    let then = baseBytes && (await this.#openVersion(baseBytes, base, now && guessOf(now)))
    if (now && guessOf(now) && base.isOfBuffer) {
      const reference = then
      const best = await this.#reopen(now, (other) =>
        digestOfText(other) === base.digest ? Number.POSITIVE_INFINITY : countSharedLines(other, reference),
      )
      if (best !== now) this.#codec = best.encoding.codec
      now = best
    } else if (then && guessOf(then) && now && !guessOf(now)) {
      const reference = now
      then = await this.#reopen(then, (other) => countSharedLines(other, reference))
    }
    return [now, then]
  }

  async #reopen(guessed: Document, score: (document: Document) => number): Promise<Document> {
    let best = {document: guessed, score: score(guessed)}
    for (const name of GUESSABLE_ENCODINGS) {
      if (best.score === Number.POSITIVE_INFINITY) break
      const document = await this.#open(guessed.bytes, await codecFor(name))
      if (document && score(document) > best.score) best = {document, score: score(document)}
    }
    return best.document
  }

  async #openCurrent(bytes: Buffer): Promise<Document | undefined> {
    return this.buffer ? Document.inBuffer(this.buffer, this.path, bytes.toString()) : this.#open(bytes, this.#codec)
  }

  async #openVersion(bytes: Buffer, {isOfBuffer}: Version, guess: Codec | undefined): Promise<Document | undefined> {
    const place = {name: this.path.shown, file: null, path: null, folder: null}
    return isOfBuffer ? Document.inBuffer(place, this.path, bytes.toString()) : this.#open(bytes, guess)
  }

  /** Undefined if it is no text. The codec takes only the place of a guess. */
  async #open(bytes: Buffer, codec?: Codec, context = withoutWarnings(this.context)): Promise<Document | undefined> {
    const usual = await Document.of(this.path, bytes, codec ? withoutWarnings(context) : context).catch(() => undefined)
    if (!codec || !usual || !guessOf(usual)) return usual
    return Document.of(this.path, bytes, withoutWarnings(context), {codec}).catch(() => undefined)
  }

  #note(problem: string, lines: LineRange[] = []): void {
    this.obstacles.push({problem, lines})
  }
}

function formerBytes({change, digest}: Version): Buffer | undefined {
  if (digest === null) return undefined
  const bytes = keptContent(change, digest)
  if (!bytes) throw lostContent(change, digest)
  return bytes
}

/** As a buffer would have it. */
const textOf = ({buffer, raw, view}: Document): string => (buffer ? raw : view)

const digestOfText = (document: Document): string => digestOf(Buffer.from(textOf(document)))

function countSharedLines(one: Document, other: Document | undefined): number {
  const lines = new Set(other?.view.split('\n'))
  return one.view.split('\n').filter((line) => BEYOND_ASCII.test(line) && lines.has(line)).length
}

/** Whether an edit would write U+FFFD where the text that it brings back has invalid bytes. */
export function losesBytes(text: string, edited: string, source: Document): boolean {
  if (!source.raw.includes('\ufffd') || source.encoding.codec.encode(source.text).equals(source.bytes)) return false
  return [...splicesBetween(text, edited)].some((splice) => splice.text.includes('\ufffd'))
}
