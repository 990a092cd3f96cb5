// What a quoted symbol stands for, by the function that it is given to or by the key before it.
import type {Space} from './definers.ts'

/** For each argument, in order: f for a function, v for a variable, and so on, or - for anything else. */
const SIGNATURES: Record<string, string> = {
  f: `funcall funcall-interactively apply apply-partially mapcar mapc mapcan mapconcat maphash seq-map seq-filter seq-remove
    seq-find seq-some seq-do seq-keep seq-mapcat cl-remove-if cl-remove-if-not cl-find-if cl-some cl-every fboundp
    fmakunbound functionp commandp symbol-function call-interactively command-execute autoload function-put function-get
    describe-function transient-setup transient-args transient-append-suffix transient-insert-suffix
    transient-replace-suffix transient-remove-suffix`,
  ff: 'fset defalias advice-remove advice-member-p make-obsolete define-obsolete-function-alias',
  fffff: 'derived-mode-p provided-mode-derived-p',
  'f-f': 'advice-add',
  '-f': 'global-set-key local-set-key keymap-global-set keymap-local-set bind-key sort',
  '--f': 'define-key keymap-set run-at-time run-with-timer run-with-idle-timer',
  v: `boundp makunbound set symbol-value add-to-list set-default default-value default-boundp make-local-variable
    make-variable-buffer-local kill-local-variable local-variable-p buffer-local-value buffer-local-boundp
    customize-set-variable customize-save-variable custom-add-option describe-variable run-hook-with-args
    run-hook-with-args-until-success run-hook-with-args-until-failure run-hook-wrapped add-to-history special-variable-p`,
  vv: 'defvaralias make-obsolete-variable define-obsolete-variable-alias',
  vvvvv: 'run-hooks run-mode-hooks',
  vf: 'add-hook remove-hook add-variable-watcher',
  r: 'require provide featurep with-eval-after-load eval-after-load unload-feature',
  g: 'customize-group',
  'g?': 'custom-add-to-group',
  k: 'alist-get assq assoc assq-delete-all gethash puthash remhash',
  '-k': 'plist-get plist-put plist-member map-elt',
  p: 'catch throw',
  '-p': 'get put get-text-property get-char-property overlay-get overlay-put process-get process-put',
  '--p': 'put-text-property text-property-any',
  c: 'facep face-attribute set-face-attribute face-background face-foreground face-remap-add-relative',
  t: 'make-instance',
  '-t': 'cl-typep',
  '-s': 'slot-value slot-boundp slot-exists-p slot-makeunbound eieio-oref eieio-oset',
}

/** A key is looked up in a table, and may be anything. */
type ArgumentRole = Space | 'key' | 'unknown'

const SPACES: Record<string, ArgumentRole> = {
  ...{f: 'function', v: 'variable', r: 'feature', g: 'group'},
  ...{c: 'face', t: 'type', s: 'slot', p: 'property', k: 'key', '?': 'unknown'},
}

const BY_FUNCTION = new Map(
  Object.entries(SIGNATURES).flatMap(([signature, names]) => names.split(/\s+/).map((name) => [name, signature])),
)

const BY_KEY = new Map<string, Space>([
  [':group', 'group'],
  [':require', 'feature'],
  [':class', 'type'],
  [':variable', 'variable'],
  ...['face', 'font-lock-face', 'mouse-face', ':face', ':inherit'].map((key) => [key, 'face'] as const),
  ...[':set', ':get', ':initialize', ':test', ':key', ':safe'].map((key) => [key, 'function'] as const),
  ...['this-command', 'last-command', 'major-mode'].map((key) => [key, 'function'] as const),
])

export const spaceOfArgument = (functionName: string, index: number, keyBefore: string): ArgumentRole | undefined =>
  BY_KEY.get(keyBefore) ?? SPACES[BY_FUNCTION.get(functionName)?.[index] ?? '']
