// The walk over code that notes each use of a symbol. A `LispScope` is one place in that walk, with the bindings in force there.
import type {TextRange} from '../model/model.ts'
import type {MadeName, Space} from './definers.ts'
import {type Form, headOf} from './reader.ts'

/**
 * How it is known what a symbol stands for:
 * - `definition`, `form`: a defining form or another known one says so.
 * - `position`: it is the head or an argument of a list, though a macro that gtools does not know may be around it.
 * - `data`: it is quoted, and may be anything of its name.
 * - `unknown`: it may as well be a local variable, or it stands for two things at once.
 */
export type Basis = 'definition' | 'form' | 'position' | 'data' | 'unknown'

export interface Binding {
  /** Where its name stands. */
  start: number
  /** Whether it sets the global variable of its name, if one is declared, as `let` does. */
  isDynamic: boolean
}

export interface Use extends TextRange {
  name: string
  /** Empty where they are not known. */
  spaces: Space[]
  basis: Basis
  binding?: Binding
  /** For a definition, the names that it makes along with its own. */
  makes?: MadeName[]
}

/** Walks the items of a list after its head. */
export type Walker = (items: Form[], scope: LispScope) => void

export interface Walk {
  uses: Use[]
  /** Without it, the arguments of functions are dynamic too. */
  hasLexicalBinding: boolean
  /** Walks a list that is evaluated. */
  walkCall(list: Form, scope: LispScope): void
}

interface Link extends Binding {
  name: string
  space: Space
  outer: Link | undefined
}

const UNQUOTES = [',', ',@']

const isConstant = (name: string): boolean => name === 'nil' || name === 't' || /^[:&]/.test(name)

export class LispScope {
  constructor(
    readonly walk: Walk,
    private readonly innermost?: Link,
    /** Within a backquote, the scope that a comma leads back to. */
    private readonly unquoted?: LispScope,
    /** Within a macro, a backquote holds code. */
    readonly isInMacro = false,
  ) {}

  inMacro(): LispScope {
    return new LispScope(this.walk, this.innermost, this.unquoted, true)
  }

  inBackquote(): LispScope {
    return new LispScope(this.walk, undefined, this)
  }

  walkCode(form: Form | undefined): void {
    if (!form || this.#walkIfUnquoted(form)) return
    if (form.type === 'symbol') this.noteName(form, 'variable', 'position')
    else if (form.type === 'vector') this.walkData(form, true)
    else if (form.type === 'list') this.walk.walkCall(form, this)
  }

  walkBody(forms: Form[]): void {
    for (const form of forms) this.walkCode(form)
  }

  /** A function within data is still code. */
  walkData(form: Form | undefined, isEvaluated = false): void {
    if (!form || this.#walkIfUnquoted(form)) return
    if (['lambda', 'function'].includes(headOf(form))) this.walkCode(form)
    else if (form.type !== 'symbol') this.#walkDataItems(form.items, isEvaluated)
    // Macros make code of vectors, so a name there may be the local variable.
    else if (isEvaluated && this.#bindingOf(form.name, 'variable')) this.noteUnknown(form)
    else this.note(form, [], 'data')
  }

  /** Notes a symbol that a known form takes as the name of something. Anything else is code. */
  noteName(form: Form | undefined, space: Space, basis: Basis = 'form'): void {
    if (form?.type !== 'symbol') this.walkCode(form)
    else this.note(form, [space], basis, {binding: this.#bindingOf(form.name, space)})
  }

  /** A plain word that is looked up or compared, as in `(alist-get 'status reply)`, may well come from outside. */
  noteKey(form: Form | undefined): void {
    if (form?.type === 'symbol' && !/[-/]/.test(form.name)) this.note(form, [], 'unknown')
    else this.walkData(form)
  }

  binds(variable: string): boolean {
    return this.#bindingOf(variable, 'variable') !== undefined
  }

  noteUnknown(form: Form): void {
    this.note(form, [], 'unknown', {binding: this.#bindingOf(form.name, 'variable')})
  }

  /** Returns the scope within the binding. */
  bind(form: Form | undefined, {space = 'variable', isLet = false}: {space?: Space; isLet?: boolean} = {}): LispScope {
    if (form?.type !== 'symbol') {
      this.walkCode(form)
      return this
    }
    const isDynamic = space === 'variable' && (isLet || !this.walk.hasLexicalBinding)
    const link = {name: form.name, space, start: form.start, isDynamic, outer: this.innermost}
    this.note(form, [space], 'form', {binding: {start: form.start, isDynamic}})
    return new LispScope(this.walk, link, this.unquoted, this.isInMacro)
  }

  note({type, name, start, end}: Form, spaces: Space[], basis: Basis, more?: Pick<Use, 'binding' | 'makes'>): void {
    if (type === 'symbol' && start < end && !isConstant(name))
      this.walk.uses.push({name, start, end, spaces, basis, ...more})
  }

  #walkDataItems(items: Form[], isEvaluated: boolean): void {
    for (const [index, item] of items.entries()) {
      const isFace = item.type === 'symbol' && [':inherit', 'face'].includes(items[index - 1]?.name ?? '')
      if (isFace) this.note(item, ['face'], 'position')
      else if (index === 0 && items[1]?.name === '.') this.noteKey(item)
      else this.walkData(item, isEvaluated)
    }
  }

  #walkIfUnquoted(form: Form): boolean {
    if (!UNQUOTES.includes(headOf(form))) return false
    const outer = this.unquoted ?? this
    outer.walkBody(form.items.slice(1))
    return true
  }

  #bindingOf(name: string, space: Space): Binding | undefined {
    let link = this.innermost
    while (link && !(link.name === name && link.space === space)) link = link.outer
    return link && {start: link.start, isDynamic: link.isDynamic}
  }
}
