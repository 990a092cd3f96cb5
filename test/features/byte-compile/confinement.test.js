// Compiling runs the project's macros.
import {existsSync} from 'node:fs'
import {describe, expect, test} from 'vitest'
import {lisp, liveEmacs} from '../../support/emacs.js'
import {privateKey} from '../../support/fixtures.js'
import {CAN_SANDBOX, repository} from '../../support/sandbox.js'
import {inMode} from '../../support/shell-calls.js'
import {contentOf, lispProject, messagesOf, source, tell} from './support.js'

const FILE = {path: 'a.el'}
const WRITES = source(tell('(progn (write-region "" nil "written") \'done)'))

describe.skipIf(!CAN_SANDBOX)('in the sandbox', () => {
  test('nobody is asked, and a macro cannot write', async () => {
    const box = lispProject({'a.el': WRITES})
    expect([await messagesOf(box, 'a.el', inMode('plan')), existsSync(box.path('written'))]).toEqual([
      ['failed'],
      false,
    ])
  })

  test('a macro reads the project, and no closed file', async () => {
    const secrets = {'.env': 'canary', deploy: privateKey('canary'), 'denied.txt': 'canary', 'own.txt': 'canary'}
    const box = lispProject({}, repository({...secrets, 'open.txt': 'open'}))
    box.configure({
      permissions: {
        deny: [
          {tool: 'read_file', path: 'denied.txt'},
          {tool: 'diagnostics', path: 'own.txt'},
        ],
      },
    })
    box.git('config', 'remote.origin.url', 'canary')
    const closed = [...Object.keys(secrets), '.git/config', '~/notes', `${box.outside}/file`, 'link']
    box.write({
      '../notes': 'canary',
      [`${box.outside}/file`]: 'canary',
      link: {link: `${box.outside}/file`},
      'a.el': source(
        ...['open.txt', ...closed].map((file) => tell(`(list ${lisp(file)} ${contentOf(file)})`)),
        tell('(list (getenv "TOKEN") (file-exists-p "/etc/passwd") (file-exists-p ".git/objects"))'),
      ),
    })
    const messages = await messagesOf(box, 'a.el', {env: {TOKEN: 'canary'}})
    expect(messages).toEqual(expect.arrayContaining(['(open.txt open)', '(nil nil nil)']))
    expect(messages.join()).not.toMatch(/canary|withheld/)
  })

  test("of Emacs's own folder on the load-path, it reads the libraries alone", async () => {
    const box = lispProject({
      '../.emacs.d/init.el': 'canary',
      '../.emacs.d/history': 'canary',
      '../.emacs.d/one.el': 'one',
      '../.emacs.d/two.el': 'two',
      '../.emacs.d/lisp/three.el': 'three',
      '../.emacs.d/lisp/settings.el': 'canary',
    })
    const names = ['init.el', 'history', 'one.el', 'lisp/three.el', 'lisp/settings.el']
    box.write({'a.el': source(...names.map((name) => tell(contentOf(`~/.emacs.d/${name}`))))})
    await liveEmacs(
      box,
      '(push "~/.emacs.d" load-path) (push "~/.emacs.d/lisp" load-path) (setq custom-file "~/.emacs.d/lisp/settings.el")',
    )
    const messages = await messagesOf(box, 'a.el', {flags: ['--root', '.']})
    expect(messages.filter((message) => !['', 'failed'].includes(message))).toEqual(['one', 'three'])
  })

  test('a file in the home folder is checked, and sees nothing there but Lisp', async () => {
    const box = lispProject({
      '../.emacs': source("(require 'b)", tell(contentOf('~/notes'))),
      '../b.el': source("(provide 'b)"),
      '../notes': 'canary',
    })
    expect(await messagesOf(box, '~/.emacs')).toEqual(['failed'])
  })

  test('an Emacs that does not start there is not run outside', async () => {
    const box = lispProject({'a.el': WRITES})
    box.script(`${box.base}/broken/emacs`, 'echo no library >&2; exit 127')
    const error = await box.error('diagnostics', FILE, {env: {PATH: `${box.base}/broken:${box.env.PATH}`}})
    expect(error).toMatchObject({message: expect.stringContaining('in the sandbox'), code: 'missing_dependency'})
  })
})

describe.each([
  ['is missing', (box) => box.keepOnly('git', 'emacs')],
  [
    'cannot start',
    (box) => {
      box.script(`${box.base}/refusing/bwrap`, 'echo "bwrap: No permissions to create a namespace" >&2; exit 1')
      box.env.PATH = `${box.base}/refusing:${box.env.PATH}`
      return box
    },
  ],
])('where bubblewrap %s', (_, withoutSandbox) => {
  test('nothing runs until the project is trusted, and a yes is kept', async () => {
    const box = withoutSandbox(lispProject({'a.el': WRITES}))
    const {code, details} = await box.error('diagnostics', FILE, inMode('normal'))
    expect([code, details.preview, existsSync(box.path('written'))]).toEqual([
      'approval_required',
      expect.stringContaining('There is no sandbox'),
      false,
    ])
    expect(await messagesOf(box, 'a.el', inMode('normal', '--approve', details.token))).toEqual(['done'])
    expect(await messagesOf(box, 'a.el', inMode('normal'))).toEqual(['done'])
  })

  test('secret Lisp reads as empty, no token is passed on, and the compiler writes nothing', async () => {
    const box = lispProject({
      'a.el': source('(eval-when-compile (load "keys"))', tell('(list (bound-and-true-p keys-key) (getenv "TOKEN"))')),
      'keys.el': source('(defvar keys-key "canary")'),
    })
    withoutSandbox(box).configure({secrets: {add: ['keys.el']}})
    const before = box.snapshot()
    const {data, warnings} = await box.call('diagnostics', {}, {env: {TOKEN: 'canary'}})
    expect([data, box.snapshot()]).toMatchObject([{checked: ['a.el'], diagnostics: [{message: '(nil nil)'}]}, before])
    expect([Object.keys(box.snapshot()), warnings.join()]).toEqual([
      ['a.el', 'keys.el'],
      expect.stringMatching(/as empty/),
    ])
  })
})
