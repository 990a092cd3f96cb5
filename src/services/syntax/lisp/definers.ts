// The forms that define something. One symbol can name a function, a variable, a face and more at once, so each
// definition says in which of those spaces its name lies.
import {type Form, headOf} from './reader.ts'

export type Space =
  'function' | 'variable' | 'face' | 'type' | 'slot' | 'group' | 'feature' | 'test' | 'property' | 'other'

export interface Definer {
  kind: string
  /** Empty where a macro that gtools does not know defines it. */
  spaces: Space[]
  /** An argument list follows the name. */
  takesParameters?: boolean
  /** Its index among the items after the name, or -1 where only a keyword gives it. By default, it is the first string. */
  docstring?: number
  /** The other names that it makes. `%` stands for its own. */
  makes?: [template: string, space: Space][]
}

const FUNCTION: Definer = {kind: 'function', spaces: ['function'], takesParameters: true, docstring: 1}
const COMMAND: Definer = {kind: 'function', spaces: ['function']}
const VARIABLE: Definer = {kind: 'variable', spaces: ['variable'], docstring: 1}
const MODE_VARIABLES: Definer['makes'] = [
  ['%-hook', 'variable'],
  ['%-map', 'variable'],
]
const MINOR_MODE: Definer = {
  kind: 'function',
  spaces: ['function', 'variable'],
  makes: [...MODE_VARIABLES, ['%-on-hook', 'variable'], ['%-off-hook', 'variable']],
}
const MAJOR_MODE: Definer = {
  ...COMMAND,
  makes: [...MODE_VARIABLES, ['%-syntax-table', 'variable'], ['%-abbrev-table', 'variable']],
}

const KNOWN: [names: string, definer: Definer][] = [
  [
    'defun defun* defsubst cl-defun cl-defsubst define-inline iter-defun cl-iter-defun cl-defgeneric defgeneric',
    FUNCTION,
  ],
  ['transient-define-prefix transient-define-suffix transient-define-infix transient-define-argument', FUNCTION],
  ['defmacro defmacro* cl-defmacro', {...FUNCTION, kind: 'macro'}],
  ['cl-defmethod defmethod', {...FUNCTION, kind: 'method'}],
  ['defalias', {...COMMAND, docstring: 1}],
  ['define-obsolete-function-alias', {...COMMAND, docstring: 2}],
  ['define-skeleton define-generic-mode define-prefix-command', COMMAND],
  ['define-minor-mode define-globalized-minor-mode define-global-minor-mode', MINOR_MODE],
  ['define-derived-mode', {...MAJOR_MODE, docstring: 2}],
  ['define-compilation-mode', {...MAJOR_MODE, docstring: 1}],
  ['defvar defvar-local defcustom defvaralias defimage define-abbrev-table', VARIABLE],
  ['define-obsolete-variable-alias', {...VARIABLE, docstring: 2}],
  ['defvar-keymap', {kind: 'variable', spaces: ['variable'], docstring: -1}],
  ['defconst', {...VARIABLE, kind: 'constant'}],
  ['easy-menu-define', {...VARIABLE, spaces: ['function', 'variable']}],
  ['defface', {kind: 'face', spaces: ['face'], docstring: 1}],
  ['define-obsolete-face-alias', {kind: 'face', spaces: ['face'], docstring: -1}],
  ['defgroup', {kind: 'group', spaces: ['group'], docstring: 1}],
  ['cl-defstruct defstruct', {kind: 'struct', spaces: ['type'], docstring: 0}],
  [
    'defclass',
    {
      kind: 'class',
      spaces: ['type', 'function'],
      docstring: 2,
      makes: [
        ['%-p', 'function'],
        ['%--eieio-childp', 'function'],
      ],
    },
  ],
  ['cl-deftype', {...FUNCTION, kind: 'type', spaces: ['type']}],
  ['ert-deftest', {...FUNCTION, kind: 'test', spaces: ['test']}],
  ['pcase-defmacro', {...FUNCTION, kind: 'macro', spaces: ['other']}],
  ['define-advice', {kind: 'advice', spaces: ['other'], docstring: 1}],
  ['defadvice', {kind: 'advice', spaces: ['other'], docstring: 1}],
  ['define-error', {kind: 'error', spaces: ['other']}],
  ['define-widget define-button-type deftheme define-fringe-bitmap', {kind: 'type', spaces: ['other']}],
  ['use-package leaf', {kind: 'package', spaces: ['feature'], docstring: -1}],
]

const DEFINERS = new Map(KNOWN.flatMap(([names, definer]) => names.split(' ').map((name) => [name, definer])))

/** Packages name their own defining macros like Emacs's. */
const LIKE_A_DEFINER = /(^|[-/])def(ine(?=-)|un|var|macro|const|custom|class|test|hydra|advice|command|[a-z]*-?mode)\b/
const DEFINES_NO_NAME =
  /-keys?\b|keymap$|abbrev$|^gv-|setter|setf|compiler-macro|-at-point|^(beginning|end)-of-|^(mark|narrow-to|eval)-/

/** Those that are functions take a quoted name. */
const QUOTES_ITS_NAME = /alias$|^define-(error|widget|button-type|fringe-bitmap|abbrev-table|prefix-command)$/

export interface Defined extends Definer {
  name: Form
  /** The items after the name, less a method's qualifiers. */
  rest: Form[]
  /** Its head is only named like a defining macro. */
  isGuessed: boolean
}

export function definedBy(form: Form): Defined | undefined {
  const head = headOf(form)
  const [, first, ...after] = head.includes('def') || DEFINERS.has(head) ? form.items : []
  const name = first && nameIn(first, head)
  // `(defvar name)` only declares.
  if (name?.type !== 'symbol' || name.name.startsWith(':') || (head === 'defvar' && after.length === 0))
    return undefined
  const definer = DEFINERS.get(head) ?? guessDefiner(head, after)
  if (!definer) return undefined
  const qualifiers = definer.kind === 'method' ? after.findIndex(isArgumentList) : 0
  return {...definer, name, rest: after.slice(Math.max(0, qualifiers)), isGuessed: !DEFINERS.has(head)}
}

const isArgumentList = ({type, name}: Form): boolean => type === 'list' || name === 'nil'

function nameIn(first: Form, head: string): Form | undefined {
  if (QUOTES_ITS_NAME.test(head)) return ['quote', 'function'].includes(headOf(first)) ? first.items[1] : undefined
  if (first.type !== 'list') return first
  if (head.endsWith('defstruct')) return headOf(first).startsWith(',') ? undefined : first.items[0]
  return headOf(first) === 'setf' ? first.items[1] : undefined
}

function guessDefiner(head: string, [next]: Form[]): Definer | undefined {
  if (!LIKE_A_DEFINER.test(head) || DEFINES_NO_NAME.test(head) || !next) return undefined
  if (/def(var|const|custom)/.test(head)) return VARIABLE
  const takesArguments = next.type === 'list' && /def(un|macro|command|ine-(command|operator|motion))/.test(head)
  return takesArguments ? FUNCTION : {kind: 'definition', spaces: []}
}

export function docstringOf({rest, docstring}: Defined): Form | undefined {
  const keyword = rest.findIndex(({name}) => name === ':doc' || name === ':documentation')
  const inPlace = docstring === undefined ? rest.find(({type}) => type === 'string') : rest[docstring]
  return [inPlace, keyword === -1 ? undefined : rest[keyword + 1]].find((form) => form?.type === 'string')
}

export interface SlotSpec {
  name: Form
  whole: Form
}

export function slotsOf({kind, rest}: Defined): SlotSpec[] {
  const specs = {struct: rest, class: rest[1]?.items}[kind] ?? []
  return specs.map((whole) => ({whole, name: whole.items[0] ?? whole})).filter(({name}) => name.type === 'symbol')
}

/** A name that a definition makes without spelling it, such as the hook of a mode or the accessor of a slot. */
export interface MadeName {
  name: string
  space: Space
  /** The name or the slot that it is made from. */
  from: Form
  /** Its name with `%` for that of the definition. Undefined if it does not depend on that. */
  template?: string
}

export function namesMadeBy(form: Form, defined: Defined): MadeName[] {
  const {name, kind, makes = []} = defined
  const make = (template: string, space: Space, from = name): MadeName => ({
    name: template.replace('%', () => name.name),
    space,
    from,
    template: template.includes('%') ? template : undefined,
  })
  if (kind !== 'struct') return makes.map(([template, space]) => make(template, space))

  const options = form.items[1]?.items.slice(1) ?? []
  const valuesOf = (key: string): Form[] =>
    options.flatMap((option) => (headOf(option) === key && option.items[1]) || [])
  // A constructor with arguments of its own does not replace the usual one.
  const replacesConstructor = options.some((option) => headOf(option) === ':constructor' && option.items.length === 2)
  const usual = [
    replacesConstructor ? [] : 'make-%',
    valuesOf(':copier').length > 0 ? [] : 'copy-%',
    valuesOf(':predicate').length > 0 ? [] : '%-p',
  ].flat()
  const [prefix] = valuesOf(':conc-name')
  const accessorPrefix = prefix ? prefix.name.replace(/^nil$/, '') : '%-'
  return [
    ...usual.map((template) => make(template, 'function')),
    ...slotsOf(defined).map((slot) => make(accessorPrefix + slot.name.name, 'function', slot.name)),
  ]
}
