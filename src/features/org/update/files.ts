import {isUtf8} from 'node:buffer'
import {ToolError} from '../../../base/errors.ts'
import {type AdmittedPath, entryAt} from '../../../base/paths.ts'
import {BEYOND_ASCII} from '../../../base/unicode.ts'
import {inline} from '../../../base/wording.ts'
import {admitPath} from '../../../services/access/admit-arguments.ts'
import {pathSubject, type Subject} from '../../../services/access/rules.ts'
import {ChangeSet} from '../../../services/changes/change-set.ts'
import type {SentFile, UpdatedEntry} from '../../../services/emacs/org-shapes.ts'
import {Document, type EditContext} from '../../../services/text/document.ts'
import {PLAIN_UTF8} from '../../../services/text/encoding.ts'
import {splicesBetween} from '../../../services/text/splices.ts'

export interface FilesContext extends EditContext {
  refuseIfDenied(subject: Subject): void
}

/** A file that an update may change. */
export interface OpenFile {
  /** As Org knows it. */
  name: string
  path: AdmittedPath
  /** Undefined for an archive that does not exist yet. */
  document: Document | undefined
}

/** The files of one update. Each is opened once, under whichever names it is asked for. */
export class UpdateFiles {
  readonly #byRealPath = new Map<string, OpenFile>()

  constructor(private readonly context: FilesContext) {}

  async open(path: AdmittedPath): Promise<OpenFile & {document: Document}> {
    this.context.refuseIfDenied(pathSubject(path))
    const known = this.#byRealPath.get(path.real)
    const file = {
      name: path.spelt,
      path,
      ...known,
      document: known?.document ?? (await Document.open(path, this.context)),
    }
    this.#byRealPath.set(path.real, file)
    return file
  }

  /** Org chooses its name, from the user's settings or the entry. */
  async openArchive(name: string): Promise<SentFile> {
    const {boundary, unsaved} = this.context
    const path = boundary.admit(name)
    const unsavedFiles = [...(await unsaved.buffers()).keys()]
    if (entryAt(path.real) || unsavedFiles.includes(path.real))
      return {...toSent(await this.open(admitPath(name, {expects: 'file'}, boundary, unsavedFiles))), name}
    const file = {name, path, document: undefined}
    this.#byRealPath.set(path.real, file)
    return toSent(file)
  }

  isUnsaved(name: string): boolean {
    return [...this.#byRealPath.values()].some((file) => file.name === name && file.document?.buffer !== undefined)
  }

  get sent(): SentFile[] {
    return [...this.#byRealPath.values()].map(toSent)
  }

  /** Only what Org has changed is rewritten, so all else keeps its bytes. `source` is the entry's own file. */
  async toChanges(versions: UpdatedEntry['versions'], source: Document): Promise<ChangeSet> {
    const changes = new ChangeSet()
    for (const {name, path, document} of this.#byRealPath.values()) {
      let edited = document ?? Document.empty(path, source.encoding.basis === 'guessed' ? source.encoding : PLAIN_UTF8)
      for (const {text} of versions.filter(({file}) => file === name)) {
        const splices = [...splicesBetween(edited.view, text)]
        for (const splice of splices) refuseIfItWouldBeGarbled(splice.text, source, edited)
        edited = edited.edit(splices)
      }
      changes.write(path.real, document, await edited.checked(this.context))
    }
    return changes
  }
}

/** An entry moves as text, so what was misread in its own file would be written wrongly in its new place. */
function refuseIfItWouldBeGarbled(text: string, source: Document, destination: Document): void {
  const {basis, codec} = source.encoding
  const file = inline(source.path.shown)
  if (text.includes('\ufffd') && !isUtf8(source.bytes)) {
    const message = `The entry has bytes that are not valid in ${file}, and they would be lost`
    throw new ToolError(
      'invalid_input',
      message,
      'Nothing was changed. Replace each \ufffd in it with edit_file first.',
    )
  }
  if (basis === 'guessed' && BEYOND_ASCII.test(text) && destination.encoding.codec.name !== codec.name) {
    const message = `The encoding of ${file}, ${codec.name}, is a guess, so the entry could be garbled in another file`
    const hint =
      'Nothing was changed. Ask the user to convert the file to UTF-8, or to name its coding in its first line.'
    throw new ToolError('invalid_input', message, hint)
  }
}

const toSent = ({name, path, document}: OpenFile): SentFile => ({name, real: path.real, text: document?.view ?? null})
