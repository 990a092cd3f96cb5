// What the syntax layer finds in a text, in one form for all languages. Places are offsets in that text.
// A reader gives each `FlatDefinition`, and `nestDefinitions` works out which lies in which. languages.ts picks the reader.
import {clip} from '../../../base/wording.ts'

export interface TextRange {
  start: number
  end: number
}

/** Its range has its decorators and words such as `export`, but not the comment above it. */
export interface FlatDefinition extends TextRange {
  name: string
  kind: string
  nameStart: number
  /** Where the comment above it starts; without one, the same as `start`. */
  commentStart: number
  /** Its head, on one line. */
  signature: string
  /** The text of its docstring, in a language that has those. */
  docstring?: string
  /** The names that it is qualified by, as `Shape` in `int Shape::area()`. */
  owner?: string[]
  /** What stands for it in the paths of its members, where its name does not. Null if it has no members. */
  scopeName?: string | null
  /** Its statement defines something else too, so it cannot be edited by itself. */
  sharesDeclaration?: boolean
  /** Part of it does not parse, so it may end elsewhere. */
  isUnsure?: boolean
  /** It only announces a function that is defined elsewhere. */
  isDeclaration?: boolean
  /** It can be found by its name, but an outline leaves it out. */
  isUnlisted?: boolean
  /** In Lisp, the macro that defines it. */
  definer?: string
  /** In Lisp, where its autoload cookie starts. */
  cookieStart?: number
}

export interface NestedDefinition extends FlatDefinition {
  namePath: string[]
  /** 1 at the top level. */
  depth: number
}

/** A label is the name of a keyword argument or the key of an object, and code is what a string interpolates. */
export type RegionKind = 'comment' | 'string' | 'docstring' | 'code' | 'label' | 'function' | 'import'

/** Regions are listed in the order of their starts, and each before those within it. */
export interface Region extends TextRange {
  kind: RegionKind
}

/** Its range is what cannot be read. */
export interface SyntaxFault extends TextRange {
  message: string
  /** Where the cause likely is, if the reader can tell. */
  cause?: number
}

export const CALLABLE_KINDS = ['function', 'method', 'constructor']

export const VALUE_KINDS = ['variable', 'constant', 'property', 'field']

const KINDS_WITH_METHODS = ['class', 'struct', 'interface', 'impl', 'enum']

export const covers = ({start, end}: TextRange, offset: number): boolean => start <= offset && offset < end

/** The kind of the innermost region at a place. */
export const regionKindAt = (regions: Region[], offset: number): RegionKind | undefined =>
  regions.findLast((region) => covers(region, offset))?.kind

export const isProse = (kind: RegionKind | undefined): boolean =>
  kind === 'comment' || kind === 'string' || kind === 'docstring'

/** Orders the definitions, and nests them by their ranges. The variables of functions are left out. */
export function nestDefinitions(flat: FlatDefinition[]): NestedDefinition[] {
  const nested: NestedDefinition[] = []
  const open: {definition: NestedDefinition; scope: string[]}[] = []
  for (const each of flat.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const encloses = ({start, end}: TextRange): boolean => each.end <= end && (start < each.start || each.end < end)
    open.length = open.findLastIndex(({definition}) => encloses(definition)) + 1
    const parentKind = open.at(-1)?.definition.kind ?? ''
    if (CALLABLE_KINDS.includes(parentKind) && VALUE_KINDS.includes(each.kind)) continue
    const outerPath = [...(open.at(-1)?.scope ?? []), ...(each.owner ?? [])]
    const kind = each.kind === 'function' && KINDS_WITH_METHODS.includes(parentKind) ? 'method' : each.kind
    const definition = {...each, kind, namePath: [...outerPath, each.name], depth: open.length + 1}
    nested.push(definition)
    if (each.scopeName !== null) open.push({definition, scope: [...outerPath, each.scopeName ?? each.name]})
  }
  return nested
}

const MAX_SIGNATURE_LENGTH = 300

export function toSignature(head: string): string {
  const line = head
    .slice(0, MAX_SIGNATURE_LENGTH * 10)
    .replace(/([([])\s+|(?<=<)\n\s*|,?\s*\n\s*(?=[)\]>])/g, '$1')
    .replace(/\s+/g, ' ')
    .trim()
  return clip(line, MAX_SIGNATURE_LENGTH)
}

/** Returns a function that goes up from an offset, over those of the ranges that lead to it with no empty line. */
export function climberOver(ranges: TextRange[], text: string): (offset: number) => number {
  const gap = /[ \t]*(\r?\n[ \t]*)?/y
  const startsByFollower = new Map<number, number>()
  for (const {start, end} of ranges) {
    // Some grammars count the line end as part of a comment.
    gap.lastIndex = text[end - 1] === '\n' ? end - 1 : end
    gap.test(text)
    startsByFollower.set(gap.lastIndex, start)
  }
  return (offset) => {
    let top = offset
    for (let above = startsByFollower.get(top); above !== undefined; above = startsByFollower.get(top)) top = above
    return top
  }
}

export function startsItsLine(text: string, offset: number): boolean {
  let before = offset
  while (text[before - 1] === ' ' || text[before - 1] === '\t') before--
  return before === 0 || text[before - 1] === '\n'
}
