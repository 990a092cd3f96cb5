// A rename in Emacs Lisp. The names that a definition makes, such as the hook of a mode, change along with it.
import {ToolError} from '../../../base/errors.ts'
import {quoteClipped} from '../../../base/wording.ts'
import {readForm} from '../../../services/syntax/lisp/reader.ts'
import type {ProposedRename, UncountedPlaces} from '../protocol/findings.ts'
import type {CodeCall} from './call.ts'
import type {LispSymbol, LispTarget, LispUse, SortedUses} from './lisp-meanings.ts'
import {invalidName, refuseIfUnchanged, rewritesOf, type SpanEdit} from './rewrites.ts'
import {placeOf, sortedSpans, textOf} from './source.ts'

/** How the variables of Emacs are named that code most often binds. */
const LIKE_AN_OPTION =
  /^(inhibit|default|buffer|case|coding-system|last|this|print|process|standard|load|completion|enable|current-prefix)-|-(functions?|hook|mode)$/

/** What a rename asks of the project. */
export interface LispIndex {
  call: CodeCall
  lookUp(target: LispTarget): Promise<LispSymbol>
  usesNamed(name: string): Promise<LispUse[]>
  listUncounted(target: LispTarget, uses: SortedUses): Promise<UncountedPlaces>
}

export async function planLispRename(index: LispIndex, symbol: LispSymbol, newName: string): Promise<ProposedRename> {
  const {target, definitions, makers} = symbol
  const {form} = readForm(newName, 0)
  if (form?.type !== 'symbol' || form.name !== newName || /^(nil$|t$|[:&])/.test(newName)) throw invalidName(newName)
  refuseIfUnchanged(target.name, newName)
  refuseIfNotOurs(symbol, index.call.showPath)

  await doubtIfSpecial(index, symbol)

  const renamed = [{...symbol, text: newName}]
  for (const {name, space, template} of definitions.flatMap(({makes = []}) => makes)) {
    if (template === undefined || renamed.some((each) => each.target.name === name)) continue
    const made = await index.lookUp({name, spaces: [space]})
    if (made.counted.length > 0) renamed.push({...made, text: template.replace('%', () => newName)})
  }
  // A shorthand stands for the name, but is not it.
  const isSpeltOut = (use: LispUse): boolean => textOf(use) === use.name
  const counted = renamed.flatMap((each) => each.counted.filter(isSpeltOut).map((use) => ({...use, text: each.text})))
  const edits: SpanEdit[] = sortedSpans(counted)
  const unresolved = [
    ...renamed.flatMap((each) => [...each.unresolved, ...each.counted.filter((use) => !isSpeltOut(use))]),
    // A mode finds its keymap by its name.
    ...makers.map(({maker}) => maker),
  ]
  const namesakes = await index.usesNamed(newName)
  const changed = new Set(edits.map(({source}) => source.path))
  const clashes = namesakes.filter(({source, binding}) => changed.has(source.path) || !(binding || target.local))
  return {
    oldName: target.name,
    count: edits.length,
    rewrites: rewritesOf(edits),
    ...(await index.listUncounted(target, {counted, unresolved})),
    alsoRenamed: renamed.slice(1).map((each) => ({from: each.target.name, to: each.text})),
    clashes: [...new Set(clashes.map(({source}) => source.path))],
    namesakes: [],
    introduced: {problems: [], checked: 0, affected: 0},
  }
}

/** A `let` of a variable that Emacs or a package declares is no local binding, and nothing here knows those. */
async function doubtIfSpecial(index: LispIndex, {target, definitions: [binder], counted}: LispSymbol): Promise<void> {
  if (!target.local || !binder?.binding?.isDynamic || !target.name.includes('-')) return
  const isUsedFree = (await index.usesNamed(target.name)).some(
    ({spaces, binding}) => spaces[0] === 'variable' && !binding,
  )
  if (isUsedFree || counted.length === 1 || LIKE_AN_OPTION.test(target.name))
    index.call.doubts.add(`${target.name} may be a variable of Emacs or of a package, which this binding sets`)
}

function refuseIfNotOurs({target, definitions, makers: [made]}: LispSymbol, showPath: (path: string) => string): void {
  const refusal = (reason: string, hint: string): ToolError =>
    new ToolError('invalid_input', `${quoteClipped(target.name)} cannot be renamed: ${reason}`, hint)
  const byHand = 'Change what find_references lists with edit_files.'
  if (target.spaces.includes('feature')) throw refusal('a feature is named after its file', `Call move_file. ${byHand}`)
  if (target.spaces.includes('slot'))
    throw refusal('it is a slot, which has a keyword and an accessor too', 'Call search_in_files, then edit_files.')
  if (definitions.length > 0) return
  if (!made) throw refusal('no file of the project defines it', `It may be Emacs's own, or a package's. ${byHand}`)
  const {path, line} = placeOf(made.maker)
  throw refusal(
    `it is made by the definition of ${made.maker.name} at ${showPath(path)}:${line}`,
    'Rename that, and this name follows.',
  )
}
