// Makes docs/approval.png: a graphical Emacs with the real gptel, while an edit of a scripted model waits for approval.
import {existsSync, readdirSync} from 'node:fs'
import {join, resolve} from 'node:path'
import {execa, execaSync} from 'execa'
import {test} from 'vitest'
import {startVitest} from 'vitest/node'
import {x11} from '../test/support/desktop.js'
import {PROJECT, sandbox, whereIs} from '../test/support/sandbox.js'
import {scriptedModel} from '../test/support/scripted-model.js'

const PICTURE = join(PROJECT, 'docs/approval.png')
const HOME = '/home/you'

const CART = `from dataclasses import dataclass


@dataclass
class Item:
    name: str
    cents: int
    quantity: int = 1


def total(items, discount=0):
    """Return the cents to pay."""
    cents = sum(i.cents for i in items)
    return cents - cents * discount // 100
`

const REQUEST = 'Three teas cost the same as one. Please fix it.'

const EDIT = {path: 'cart.py', old_text: 'i.cents for', new_text: 'i.cents * i.quantity for'}
const TURNS = [[['search_in_files', {pattern: 'quantity'}]], [['read_file', {path: 'cart.py'}]], [['edit_file', EDIT]]]

/** What Emacs does, from its start to the picture. `round-trip` points gptel at the scripted model. */
const SESSION = `(condition-case problem
  (progn
    (setq native-comp-jit-compilation nil native-comp-deferred-compilation nil)
    (dolist (mode '(menu-bar-mode tool-bar-mode scroll-bar-mode blink-cursor-mode)) (funcall mode -1))
    (global-set-key (kbd "C-c g") 'gtools-prefix-map)
    (load-theme 'modus-operandi t)
    (set-frame-font "DejaVu Sans Mono:pixelsize=16:rgba=none")
    (modify-frame-parameters nil '((internal-border-width . 10) (left-fringe . 0) (right-fringe . 0)))
    (setq-default line-spacing 2 cursor-in-non-selected-windows nil)
    (set-frame-size nil 108 28)
    (sit-for 1)
    (load "round-trip")
    (setq round-trip-streams t gptel-default-mode 'org-mode)
    (round-trip-backend)
    (find-file "cart.py")
    (call-interactively #'gtools)
    (delete-other-windows)
    (insert ${JSON.stringify(REQUEST)})
    (gptel-send)
    (gtools-test-question)
    (sit-for 1)
    (redisplay t)
    (let ((coding-system-for-write 'binary)) (write-region (x-export-frames nil 'png) nil ${JSON.stringify(PICTURE)}))
    (kill-emacs 0))
  (error (princ (error-message-string problem) #'external-debugging-output) (kill-emacs 1)))`

/** The approval names the project's whole path, so Emacs sees the scratch home folder under an ordinary name. */
function bwrapArguments(box) {
  const realHomes = readdirSync('/home').flatMap((name) => ['--bind-try', `/home/${name}`, `/home/${name}`])
  const scratchHome = ['--bind', box.home, HOME, '--setenv', 'HOME', HOME, '--chdir', `${HOME}/shop`]
  return ['--die-with-parent', '--dev-bind', '/', '/', '--tmpfs', '/home', ...realHomes, ...scratchHome]
}

async function takePicture({emacs, gptel}) {
  const box = sandbox({'../shop/cart.py': CART})
  box.git('init', '../shop')
  const model = await scriptedModel(TURNS)
  const loadPath = [join(PROJECT, 'lisp'), join(PROJECT, 'test/lisp'), gptel].flatMap((folder) => ['-L', folder])
  const {failed, stderr} = await execa('bwrap', [...bwrapArguments(box), emacs, '-Q', ...loadPath, '--eval', SESSION], {
    env: {...box.env, ...(await x11('1280x800')), MODEL_HOST: model.host},
    extendEnv: false,
    reject: false,
    timeout: 120_000,
  })
  if (failed) throw new Error(`Emacs took no picture. ${stderr}`)
}

function findRequirements() {
  const {GPTEL_DIR, EMACS = 'emacs'} = process.env
  if (!GPTEL_DIR || !existsSync(join(GPTEL_DIR, 'gptel.el'))) throw new Error('Set GPTEL_DIR to a checkout of gptel')
  for (const program of ['Xvfb', 'bwrap', 'curl', 'git']) whereIs(program)
  const emacs = whereIs(EMACS)
  const {stdout} = execaSync(emacs, ['-Q', '--batch', '--eval', "(princ (fboundp 'x-export-frames))"])
  if (stdout !== 't') throw new Error("Set EMACS to a graphical Emacs with Cairo, such as Debian's emacs-gtk")
  return {emacs, gptel: resolve(GPTEL_DIR)}
}

// The helpers of the tests work only inside a test, so this file has vitest run it as one.
try {
  const requirements = findRequirements()
  if (process.env.VITEST) test('take the picture', () => takePicture(requirements))
  else await startVitest('test', [], {root: PROJECT, include: ['scripts/take-picture.js'], watch: false})
} catch (error) {
  console.error(error.message)
  process.exitCode = 1
}
