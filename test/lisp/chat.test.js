// The chat of M-x gtools, through the real gptel and llm.
import {existsSync, readdirSync, rmSync} from 'node:fs'
import {describe, expect, test} from 'vitest'
import {lisp} from '../support/emacs.js'
import {exampleProject} from '../support/fixtures.js'
import {GPTEL_DIR, inEmacs, LLM_DIR} from '../support/gptel.js'
import {scriptedModel} from '../support/scripted-model.js'

const append = (pattern) => ['update_text_file', {path: 'log', operation: 'append', pattern}]
const write = (path) => ['write_file', {path, content: 'x\n'}]
const toolNames = ({tools}) => tools.map((tool) => tool.function.name)

/** Runs the forms in a chat that was opened from a folder within the project. */
function chat(box, model, forms, {dialect = 'openai', streams = true, before = '', mode = 'apply', tags = 't'} = {}) {
  const open = `(let ((default-directory (expand-file-name "src/"))) (call-interactively #'gtools))`
  const form = `(progn (setq round-trip-streams ${streams ? 't' : 'nil'} gtools-chat-tags ${tags}) (round-trip-backend '${dialect}) ${before} ${open}
    (gtools-set-permission-mode '${mode}) ${forms})`
  return inEmacs(box, form, {MODEL_HOST: model.host})
}

const SEND = '(round-trip-send "Go")'
const BACK_ENDS = ['openai', 'openai-responses', 'anthropic'].flatMap((dialect) =>
  [true, false].map((streams) => ({dialect, streams})),
)

describe.skipIf(!GPTEL_DIR)('starting', () => {
  test('the tools stay on, and each message has the root, the date, the mode and AGENTS.md', async () => {
    const box = exampleProject().write({'AGENTS.md': 'Use 100% tabs, s’il vous plaît.\r\n'})
    const model = await scriptedModel(['one', 'two'])
    const forms = `${SEND} (gtools-set-permission-mode 'plan) ${SEND}
      (let ((chat (current-buffer))) (find-file "README.md") (should (eq (gtools) chat)) (should-not (eq (gtools t) chat)))`
    await chat(box, model, forms, {mode: 'normal', before: '(setq gptel-system-prompt "Be brief.")'})
    const [first, second] = model.requests.map(({messages}) => messages[0].content)
    expect(first).toMatch(
      new RegExp(`^Be brief\\.\n\n.*root is ${box.project},.*, \\d{4}-\\d\\d-\\d\\d.*mode is normal`, 's'),
    )
    expect(first).toMatch(/AGENTS\.md says:\n\nUse 100% tabs, s’il vous plaît\.\n$/)
    expect(second.match(/mode is \w+/g)).toEqual(['mode is plan'])
    expect(toolNames(model.requests[1])).toEqual(
      expect.arrayContaining([...toolNames(model.requests[0]), 'present_plan']),
    )
    expect(toolNames(model.requests[0])).toEqual(expect.arrayContaining(['read_file', 'edit_file', 'git_diff']))
  })

  test.each([
    [{'AGENTS.md': {link: '.env'}, '.env': 'TOKEN=1'}, /is a link, which was not followed\. +Try read_file\.$/],
    [
      {'AGENTS.md': {link: '../diary.md'}, '../diary.md': 'private'},
      /is a link, which was not followed\. +Try read_file\.$/,
    ],
    [{'AGENTS.md': {link: 'RULES.md'}, 'RULES.md': 'Be kind.'}, /says:\n\nBe kind\.$/],
    [{'AGENTS.md': 'é'.repeat(20_000)}, /é\n\[It goes on/],
    [{'AGENTS.md': Buffer.from('\ufeffSé', 'utf16le')}, /says:\n\nSé$/],
  ])('instructions of kind %# are sent as far as is safe', async (files, expected) => {
    const model = await scriptedModel([])
    await chat(exampleProject().write(files), model, SEND)
    expect(model.requests[0].messages[0].content).toMatch(expected)
  })

  test('a chat has at most 24 kB of schemas, and is told of the rest, which @gtools turns on', async () => {
    const model = await scriptedModel(['one', 'two'])
    const box = exampleProject().configure({shell: {enabled: true}})
    await chat(box, model, `${SEND} (round-trip-send "@gtools Go on")`, {mode: 'plan', tags: 'nil'})
    const [usual, all] = model.requests
    expect(Buffer.byteLength(JSON.stringify(usual.tools))).toBeLessThanOrEqual(24_000)
    expect(toolNames(usual)).toEqual(expect.arrayContaining(['run_shell_command', 'present_plan', 'org_agenda']))
    const [, absent] = /These tools are off: (.*?)\./.exec(usual.messages[0].content)
    expect([...toolNames(usual), ...absent.split(', ')].sort()).toEqual(toolNames(all).sort())
    expect(all.messages[0].content).not.toMatch(/tools are off/)
  })

  test('an open chat gets a tool that has become available, but not one that the user has turned off', async () => {
    const model = await scriptedModel([])
    const forms = `(setq gptel-tools (remq (gptel-get-tool "web_fetch") gptel-tools))
      (make-directory "~/.config/gtools" t)
      (write-region "{\\"shell\\": {\\"enabled\\": true}}" nil "~/.config/gtools/config.json")
      (gtools-register-gptel) ${SEND}`
    await chat(exampleProject(), model, forms, {tags: 'nil'})
    const names = toolNames(model.requests[0])
    expect(['run_shell_command', 'web_fetch', 'git_blame'].filter((name) => names.includes(name))).toEqual([
      'run_shell_command',
    ])
  })

  const own = (name, category) =>
    `(gptel-make-tool :name "${name}" :category "${category}" :description "Mine" :function (lambda () "mine"))`

  test("the user's own tools stay, and outrank their namesakes in a request", async () => {
    const model = await scriptedModel([[['read_buffer', {}]]])
    const before = `(setq mine (list ${own('append_to_buffer', 'buffers')} ${own('read_buffer', 'emacs')} ${own('read_file', 'filesystem')})
      gptel-tools (list (nth 1 mine)))`
    const forms = `(gtools-register-gptel) (round-trip-send "@gtools Go")
      (dolist (tool mine)
        (should (eq tool (gptel-get-tool (gptel-tool-name tool))))
        (should (eq tool (gptel-get-tool (gtools--gptel-path tool)))))
      (should (gptel-get-tool '("files" "read_file")))`
    await chat(exampleProject(), model, forms, {before})
    const names = toolNames(model.requests[0])
    expect([names, model.results()]).toEqual([[...new Set(names)], ['mine']])
    expect(model.requests[0].tools.filter((tool) => tool.function.description === 'Mine')).toHaveLength(1)
  })

  test('the file from which a chat was opened belongs to it, also once it is killed', async () => {
    const box = exampleProject()
    const model = await scriptedModel([[['editor_context', {}], write('a')]])
    const forms = `(let ((chat (current-buffer))) ${SEND} (set-buffer "README.md")
      (should (eq (gtools--current-chat) chat)) (should (eq (gtools) chat))
      (kill-buffer chat) (set-buffer "README.md") (should (file-exists-p "a"))
      (cl-letf (((symbol-function 'y-or-n-p) #'always)) (gtools-undo-chat))
      (gtools-test-wait (lambda () (not (file-exists-p "a")))))`
    await chat(box, model, forms, {before: '(find-file "README.md")'})
    expect(existsSync(box.path('a'))).toBe(false)
  })

  test('the header line has the mode, and what is running or waiting', async () => {
    const model = await scriptedModel([[write('a'), write('b')]])
    const forms = `(princ (round-trip-header))
      (round-trip-send "Go" (lambda ()
        (gtools-test-wait (lambda () gtools--requests)) (princ (round-trip-header))
        (gtools-test-question) (princ (round-trip-header)) (gtools-stop)))
      (princ (round-trip-header))`
    expect(await chat(exampleProject(), model, forms, {mode: 'normal'})).toBe(
      '[normal] [normal] write_file is running (+1) [normal] write_file waits for you (+1) [normal] ',
    )
  })

  describe.each([
    ['text-mode', 'chat.md'],
    ['org-mode', 'chat.org'],
  ])('a chat in %s that is saved', (major, name) => {
    const save = async (box, mode) => {
      const forms = `${SEND} (gtools-set-permission-mode '${mode})
        (setq gptel-tools (remq (gptel-get-tool "web_fetch") gptel-tools))
        (cl-letf (((symbol-function 'read-file-name) (lambda (&rest _) "~/${name}"))) (save-buffer))
        (should (equal default-directory ${lisp(`${box.project}/`)}))`
      await chat(box, await scriptedModel([[write('a')]]), forms, {before: `(setq gptel-default-mode '${major})`})
    }
    const resume = async (box, how) => {
      const model = await scriptedModel([[['undo_change', {dry_run: true}]]])
      const form = `(progn (setq round-trip-streams t enable-local-variables :safe) (round-trip-backend) (find-file "~/${name}") ${how}
        (should (eq major-mode '${major})) (princ gtools-permission-mode) ${SEND})`
      return {mode: await inEmacs(box, form, {MODEL_HOST: model.host}), model}
    }

    test.each([
      ['apply', 'apply', '(gtools)'],
      ['yolo', 'normal', '(gtools-register-gptel) (gptel-mode)'],
    ])('in %s mode comes back in %s, with its conversation, root and tools', async (saved, restored, how) => {
      const box = exampleProject()
      await save(box, saved)
      await box.data('write_file', {path: 'later', content: ''})
      const {mode, model} = await resume(box, how)
      expect([mode, model.results()]).toEqual([
        restored,
        [expect.stringContaining('created a'), expect.stringMatching(/^dry run.*\n--- a\/a\n/)],
      ])
      expect(toolNames(model.requests[0])).not.toContain('web_fetch')
      expect(model.requests[0].messages[0].content.match(/mode is/g)).toHaveLength(1)
    })

    test('has no local variable of ours, about which Emacs would ask', async () => {
      const box = exampleProject()
      await save(box, 'apply')
      expect(box.read(`../${name}`)).not.toMatch(/^\W* gtools[\w-]*:/m)
    })

    test('on another machine comes back in normal mode', async () => {
      const box = exampleProject()
      await save(box, 'apply')
      rmSync(`${box.base}/state/gtools/chats`, {recursive: true})
      expect((await resume(box, '(gtools)')).mode).toBe('normal')
    })
  })
})

describe.skipIf(!GPTEL_DIR)('a turn', () => {
  const TURN = [
    ['write_file', {path: 'log', content: 'start\n'}],
    ['read_file', {path: 'log'}],
    append('one'),
    append('two'),
    ['edit_file', {path: 'log', old_text: 'start', new_text: 'begin'}],
    ['read_file', {path: 'log'}],
  ]

  test.each(BACK_ENDS)("runs in the model's order with $dialect, streaming $streams", async (backEnd) => {
    const box = exampleProject()
    const model = await scriptedModel([TURN])
    const text = await chat(box, model, `${SEND} (princ (buffer-string)) ${SEND}`, backEnd)
    expect(box.read('log')).toBe('begin\none\ntwo\n')
    expect(text.match(/(?<=^``` tool )✓ \w+/gm)).toEqual(TURN.map(([name]) => `✓ ${name}`))
    // Both within the request, and when the next message is read from the buffer.
    const later = model.history()
    model.requests.pop()
    for (const {calls, results} of [model.history(), later]) {
      expect(calls.map(([, args]) => args)).toEqual(TURN.map(([, args]) => args))
      expect(results.map(([id]) => id)).toEqual([...new Set(calls.map(([id]) => id))])
      expect([results[1][1], results[5][1]]).toEqual([
        expect.stringMatching(/1: start\s*$/),
        expect.stringContaining('3: two'),
      ])
    }
  })

  test('runs in order where the server gives no ids', async () => {
    const box = exampleProject()
    await chat(box, await scriptedModel([TURN], {idOf: () => ''}), SEND)
    expect(box.read('log')).toBe('begin\none\ntwo\n')
  })

  test("has the user's own tool wait for the calls before it", async () => {
    const model = await scriptedModel([[write('a'), ['look', {}], write('b')]])
    const before = `(setq gptel-tools (list (gptel-make-tool :name "look" :description "Mine"
      :function (lambda () (format "%s" (directory-files "." nil "^[ab]$"))))))`
    await chat(exampleProject(), model, SEND, {before})
    expect(model.results()[1]).toBe('(a)')
  })

  test.each(BACK_ENDS)('answers a cut call with $dialect, streaming $streams', async (backEnd) => {
    const box = exampleProject()
    const cut = ['undo_change', '{"dry_run": tr']
    const model = await scriptedModel([[write('a'), cut], [cut], [['list_changes', {}]]])
    await chat(box, model, SEND, backEnd)
    const {calls, results} = model.history()
    expect(results.map(([id]) => id)).toEqual(calls.map(([id]) => id))
    const refusal = expect.stringContaining('The arguments were cut off')
    expect(model.results()).toEqual([
      expect.stringContaining('created a'),
      refusal,
      refusal,
      expect.stringMatching(/^1 change/),
    ])
  })

  describe.each([
    ['drops', (response) => response.destroy()],
    ['is closed', (response) => response.end()],
  ])('whose connection %s', (_, breakOff) => {
    test.each(['openai', 'anthropic'])('amid a call runs nothing, with %s', async (dialect) => {
      const box = exampleProject()
      const model = await scriptedModel([[['undo_change', {id: 'other'}]]], {breakOff})
      const forms = `(gtools-call-and-wait "write_file" '((path . "a") (content . ""))) ${SEND} (round-trip-settle)
        (princ (buffer-string))`
      const text = await chat(box, model, forms, {dialect})
      expect([existsSync(box.path('a')), model.requests.length, text.includes('tool')]).toEqual([true, 1, false])
    })
  })

  describe.each([
    ['every call', '(setq gptel-confirm-tool-calls t)'],
    ["the user's own tool", ''],
  ])('where gptel asks about %s', (_, setting) => {
    const before = `${setting} (setq gptel-tools (list (gptel-make-tool :name "mine" :description "Mine" :confirm t
      :function (lambda () (write-region "mine\\n" nil "log" :append) "ok"))))`
    async function answerWith(command) {
      const box = exampleProject().write({log: ''})
      const model = await scriptedModel([[['mine', {}], append('1'), append('2')]])
      const forms = `(round-trip-send "Go" (lambda () (gtools-test-wait #'round-trip-confirmation) ${command}))
        (should-not (round-trip-confirmation))`
      await chat(box, model, forms, {before})
      return [box.read('log'), model.requests.length]
    }

    test("keeps the model's order", async () => {
      const accept = `(let ((question (round-trip-confirmation)))
        (gptel--accept-tool-calls (overlay-get question 'gptel-tool) question))`
      expect(await answerWith(accept)).toEqual(['mine\n1\n2\n', 2])
    })

    test.each(['(gtools-stop)', '(gptel-abort (current-buffer))'])('is ended by %s', async (stop) => {
      expect(await answerWith(stop)).toEqual(['', 1])
    })
  })

  test('marks a refused plan as refused', async () => {
    const model = await scriptedModel([[['present_plan', {title: 'T', plan: 'P'}]]])
    const forms = `(round-trip-send "Go" (lambda () (gtools-test-wait (lambda () gtools--question-buffers))
      (with-current-buffer "*gtools plan*"
        (cl-letf (((symbol-function 'read-string) (lambda (&rest _) ""))) (funcall (key-binding "n"))))))
      (princ (buffer-string))`
    expect(await chat(exampleProject(), model, forms, {mode: 'plan'})).toContain('⊘ present_plan')
  })

  test('answers a call of a tool that is off, also in a chat with no tools', async () => {
    const box = exampleProject()
    const model = await scriptedModel([[write('a'), ['git_status', {}], ['invented', {}]], 'one', [write('a')]])
    const forms = `(gtools-chat-mode -1) (round-trip-send "@gtools-git Go") ${SEND} (princ (buffer-string))`
    expect(await chat(box, model, forms)).toContain(
      '``` tool ✗ write_file: The tool write_file is turned off in this chat',
    )
    expect([existsSync(box.path('a')), ...model.results()]).toEqual([
      false,
      ...['is turned off', 'main', 'no tool invented', 'is turned off'].map((part) => expect.stringContaining(part)),
    ])
  })

  test.each([
    ['text-mode', '``` tool'],
    ['org-mode', '#+begin_tool'],
  ])('in %s heads each folded block with a mark and the summary', async (major, start) => {
    const calls = ['README.md', 'ab`sent', '/etc/passwd'].map((path) => ['read_file', {path}])
    const forms = `${SEND} (goto-char (point-min))
      (while (not (eobp)) (unless (invisible-p (point)) (princ (string (char-after)))) (forward-char))`
    const before = `(setq gptel-default-mode '${major})`
    const visible = await chat(exampleProject(), await scriptedModel([calls]), forms, {before})
    expect(visible.split('\n').filter((line) => line.includes('read_file'))).toEqual([
      `${start} ✓ read_file: README.md: lines 1-3 of 3 (utf-8, lf)`,
      `${start} ✗ read_file: ab'sent does not exist`,
      `${start} ⊘ read_file: /etc/passwd is outside the roots`,
    ])
  })

  test('marks a block as failed when the call is answered but its work is not done', async () => {
    const box = exampleProject().write({'run.org': '#+begin_src emacs-lisp\n(error "No")\n#+end_src\n'})
    const model = await scriptedModel([[['execute_org_babel_buffer', {path: 'run.org'}]]])
    expect(await chat(box, model, `${SEND} (princ (buffer-string))`, {mode: 'yolo'})).toMatch(
      /^``` tool ✗ execute_org/m,
    )
    expect(model.results()).toEqual([expect.not.stringMatching(/^error/)])
  })

  test('puts no tool block into a source file', async () => {
    const model = await scriptedModel([[['git_status', {}]]])
    const forms = '(find-file "src/greet.ts") (round-trip-send "@gtools Go") (princ (buffer-string))'
    expect(await chat(exampleProject(), model, forms)).toMatch(/@gtools Go\s+done$/)
    expect(model.results()).toHaveLength(1)
  })
})

describe.skipIf(!GPTEL_DIR).each([
  ['gptel-abort', '(gptel-abort chat)'],
  ['gtools-stop in a source file', '(with-current-buffer (find-file-noselect "README.md") (gtools-stop))'],
  ['gtools-cancel with a prefix', '(with-temp-buffer (gtools-cancel t))'],
  ['killing the chat', '(kill-buffer chat)'],
])('%s', (_, stop) => {
  async function stopWhen(condition, turn, mode) {
    const box = exampleProject().extend(
      `gtools.tools.register({name: 'slow', effect: 'read', execute: () => new Promise((done) => setTimeout(done, 600_000))})`,
    )
    const before = readdirSync(box.project)
    const model = await scriptedModel([turn, [write('later')]])
    const forms = `(let ((chat (current-buffer)))
      (insert "Go") (gptel-send) (gtools-test-wait (lambda () ${condition})) ${stop} (round-trip-settle)
      (should-not (or gtools--queue gtools--held-requests gtools--question-buffers (get-buffer "*gtools approval*")))
      (when (buffer-live-p chat) (should-not gtools--machines) (princ (buffer-string))))`
    const text = await chat(box, model, forms, {mode})
    expect([model.requests.length <= 1, readdirSync(box.project)]).toEqual([true, before])
    return text
  }

  test('ends a running call and those behind it', async () => {
    const text = await stopWhen('gtools--held-requests', [['slow', {}], write('a')], 'apply')
    expect(text.match(/⊘ \w+/g)).toEqual(stop.includes('kill') ? null : ['⊘ slow', '⊘ write_file'])
  })
  test('withdraws a question', () => stopWhen('gtools--queue', [write('a'), write('b')], 'normal'))
  test('withdraws a plan', () =>
    stopWhen('gtools--question-buffers', [['present_plan', {title: 'T', plan: 'P'}]], 'plan'))
  test('ends a request that waits for the model', () => stopWhen('gptel--request-alist', null, 'apply'))
})

test.skipIf(!GPTEL_DIR)(
  'a stopped chat takes the next message, and gtools-cancel alone lets the model go on',
  async () => {
    const model = await scriptedModel([[write('a')], [write('b')]])
    const forms = `(round-trip-send "Go" (lambda () (gtools-test-question) (gtools-stop)))
    (should (string-suffix-p "\\n\\n### " (buffer-string)))
    (round-trip-send "Again" (lambda () (gtools-test-question) (gtools-cancel)))`
    await chat(exampleProject(), model, forms, {mode: 'normal'})
    expect([model.requests.length, ...model.results()]).toEqual([
      3,
      ...Array(2).fill(expect.stringMatching(/^error cancelled/)),
    ])
  },
)

describe.skipIf(!LLM_DIR)('llm', () => {
  const withLlm = (box, model, forms) =>
    inEmacs(
      box,
      `(progn (require 'llm-openai)
        (let ((provider (make-llm-openai-compatible :url "http://${model.host}/v1/" :key "none" :chat-model "scripted"))
              (prompt (llm-make-chat-prompt "Go" :tools (mapcar (lambda (spec) (apply #'llm-make-tool spec)) (gtools-get-all)))))
          ${forms}))`,
    )

  test('synchronous llm-chat asks in the minibuffer', async () => {
    const box = exampleProject()
    const forms = `(cl-letf (((symbol-function 'y-or-n-p) (lambda (question) (princ question) (string-search "create a" question))))
      (llm-chat provider prompt))`
    expect(await withLlm(box, await scriptedModel([[write('a'), write('b')]]), forms)).toMatch(
      /create a\? .*create b\? $/,
    )
    expect(['a', 'b'].map((name) => existsSync(box.path(name)))).toEqual([true, false])
  })

  test("a streamed turn runs in the model's order", async () => {
    const box = exampleProject().write({log: ''})
    const forms = `(let (result) (gtools-set-permission-mode 'apply)
      (llm-chat-streaming provider prompt #'ignore (lambda (value) (setq result value)) #'error)
      (gtools-test-wait (lambda () result)))`
    await withLlm(box, await scriptedModel([['1', '2', '3'].map(append)]), forms)
    expect(box.read('log')).toBe('1\n2\n3\n')
  })
})
