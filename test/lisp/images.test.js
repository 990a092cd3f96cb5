// How the images that a tool attaches reach a model, through the real gptel and llm.
import {readdirSync} from 'node:fs'
import {describe, expect, test} from 'vitest'
import {x11} from '../support/desktop.js'
import {sample} from '../support/documents.js'
import {lisp} from '../support/emacs.js'
import {GPTEL_DIR, inEmacs, LLM_DIR} from '../support/gptel.js'
import {IMAGE_TOOLS, png, pngsIn} from '../support/images.js'
import {sandbox} from '../support/sandbox.js'
import {scriptedModel} from '../support/scripted-model.js'

const [A, B, C] = ['a', 'b', 'c'].map((label) => png(label))
const project = (files) => sandbox({'a.png': A, 'b.png': B, 'c.png': C, ...files}).extend(IMAGE_TOOLS)
const show = (...names) => ['show', {names}]
const plot = (from) => ['plot', {from}]
const notesOf = (result) => result.split('\n').filter((line) => /^Images? /.test(line))
const leftovers = (box) => readdirSync(box.env.TMPDIR).filter((name) => /^gtools-(images|request)/.test(name))

const SEND = '(round-trip-send "Go")'
const ATTACHED = 'attached after the results, for this turn only'
const SEEING = '(setq round-trip-model round-trip-seeing-model)'

function chat(box, model, forms = SEND, {dialect = 'openai', streams = true, before = '', env} = {}) {
  const form = `(progn (setq round-trip-streams ${streams ? 't' : 'nil'}) ${SEEING} ${before}
    (round-trip-backend '${dialect}) (setq gtools-chat-tags t) (gtools) ${forms})`
  return inEmacs(box, form, {MODEL_HOST: model.host, ...env})
}

const caption = expect.stringMatching(/^From the tool calls above, not from the user\./)
const result = expect.stringContaining(`Image ${ATTACHED}: plot.png`)
const [a, b] = [A, B].map((bytes) => bytes.toString('base64'))
const both = (toPart) => [a, b].map(toPart)
const url = (base64) => `data:image/png;base64,${base64}`

/** How each API has two calls' results, and then their images. */
const ENDINGS = {
  openai: [
    ...both(() => ({role: 'tool', content: result})),
    {
      role: 'user',
      content: [...both((data) => ({type: 'image_url', image_url: {url: url(data)}})), {type: 'text', text: caption}],
    },
  ],
  'openai-responses': [
    ...both(() => ({type: 'function_call_output', output: result})),
    {
      role: 'user',
      content: [...both((data) => ({type: 'input_image', image_url: url(data)})), {type: 'input_text', text: caption}],
    },
  ],
  anthropic: [
    {role: 'assistant'},
    {
      role: 'user',
      content: [
        ...both(() => ({type: 'tool_result', content: result})),
        ...both((data) => ({type: 'image', source: {type: 'base64', media_type: 'image/png', data}})),
        {type: 'text', text: caption},
      ],
    },
  ],
  gemini: [
    {role: 'user', parts: both(() => ({functionResponse: {response: {content: result}}}))},
    {role: 'user', parts: [...both((data) => ({inline_data: {mime_type: 'image/png', data}})), {text: caption}]},
  ],
  ollama: [...both(() => ({role: 'tool', content: result})), {role: 'user', content: caption, images: [a, b]}],
  bedrock: [
    {role: 'assistant'},
    {
      role: 'user',
      content: [
        ...both(() => ({toolResult: {content: [{text: result}]}})),
        ...both((bytes) => ({image: {format: 'png', source: {bytes}}})),
        {text: caption},
      ],
    },
  ],
}

const messagesOf = (request) => request.messages ?? request.input ?? request.contents

describe.skipIf(!GPTEL_DIR)('in gptel', () => {
  test('read_file shows an image, and a picture of a document', async () => {
    const box = project({'dot.png': sample('dot.png'), 'talk.pptx': sample('talk.pptx')})
    const reads = [{path: 'dot.png'}, {path: 'talk.pptx', member: 'ppt/media/image1.png'}]
    const model = await scriptedModel([reads.map((args) => ['read_file', args]), 'seen'])
    await chat(box, model)
    expect(pngsIn(model.requests[1])).toEqual([sample('dot.png'), sample('dot.png')])
  })

  test.for(Object.keys(ENDINGS).flatMap((dialect) => [true, false].map((streams) => ({dialect, streams}))))(
    'images follow their results, give way to newer ones, and end with the turn: $dialect, streaming $streams',
    async ({dialect, streams}, {skip}) => {
      if (dialect === 'bedrock' && streams) {
        const version = await inEmacs(project(), '(princ emacs-major-version)')
        skip(Number(version) < 29, "gptel cannot read Bedrock's calls from a stream before Emacs 29")
      }
      const turns = [[plot('a.png'), plot('b.png')], [show()], [show('c.png')], [show('a.png')], 'seen']
      const model = await scriptedModel(turns)
      await chat(project(), model, `${SEND} ${SEND}`, {dialect, streams, before: '(setq gtools-max-images 2)'})
      const ending = ENDINGS[dialect]
      expect(messagesOf(model.requests[1]).slice(-ending.length)).toMatchObject(ending)
      expect(model.requests.map(pngsIn)).toEqual([[], [A, B], [A, B], [B, C], [C, A], []])
      const last = JSON.stringify(model.requests[4])
      expect(last).toContain('No longer attached, to make room for newer images: plot.png, plot.png.')
      expect(last.match(new RegExp(ATTACHED, 'g'))).toHaveLength(4)
    },
  )

  test('a screenshot is sent once, to this chat, and leaves nothing behind', async () => {
    const box = project()
    const model = await scriptedModel([[['take_screenshot', {mode: 'screen'}]], 'seen'])
    const forms = `(round-trip-approve) ${SEND} (should-not gptel-context) ${SEND}
      (should-not (text-property-not-all (point-min) (point-max) 'gtools-images nil))`
    await chat(box, model, forms, {env: await x11()})
    const [, path] = model.results()[0].match(/^saved a screenshot as (\S+)/)
    expect(model.requests.map(pngsIn)).toEqual([[], [Buffer.from(box.read(path, 'base64'), 'base64')], []])
    expect(leftovers(box)).toEqual([])
  })

  test('curl reads a request with images from a private file, which goes when the request is aborted', async () => {
    const box = project()
    const model = await scriptedModel([[show('a.png')], null])
    const abort = `(lambda ()
      (let ((files (lambda () (directory-files temporary-file-directory t "^gtools-request"))))
        (gtools-test-wait files)
        (should (= (file-modes (car (funcall files))) #o600))
        (gptel-abort (current-buffer))))`
    await chat(box, model, `(round-trip-send "Go" ${abort})`)
    expect(leftovers(box)).toEqual([])
  })

  test('that file keeps text that is not ASCII, in a folder of any name', async () => {
    const model = await scriptedModel([[show('a.png')]])
    const moveFolder = `(make-directory (setq temporary-file-directory (expand-file-name ${lisp('é "\\/')})))`
    await chat(project(), model, `${moveFolder} (round-trip-send "日本語 é")`)
    expect([model.requests[1].messages[1].content, pngsIn(model.requests[1])]).toEqual(['日本語 é', [A]])
  })

  test('if the images cannot be put into the request, it goes on and says so', async () => {
    const model = await scriptedModel([[show('a.png')]])
    await chat(project(), model, `(setq temporary-file-directory (expand-file-name "gone/")) ${SEND}`)
    expect(model.requests[1].messages.at(-1).content).toMatch(/not attached after all: .*gone/)
  })

  test('images are sent without curl too', async () => {
    const model = await scriptedModel([[show('a.png')]])
    await chat(project(), model, `(setq gptel-use-curl nil gptel-tools (list (gptel-get-tool "show"))) ${SEND}`)
    expect(model.requests.map(pngsIn)).toEqual([[], [A]])
  })

  test('each image that is not sent is named, with the reason', async () => {
    const box = project({
      'big.png': png('big', {padding: 3_750_000}),
      'wide.png': png('wide', {width: 8001}),
      'text.png': 'This is no image, whatever its name says.',
      'd.svg': '<svg/>',
      'é \n.png': B,
    })
    const model = await scriptedModel([
      [show('gone.png', 'big.png', 'wide.png', 'text.png', 'a.png', 'é \n.png', 'd.svg'), show('b.png', 'c.png')],
    ])
    await chat(box, model, SEND, {before: '(setq gtools-max-images 3)'})
    expect(model.results().map((text) => notesOf(text).sort())).toEqual([
      [
        'Image not attached, as a side is over 8000 pixels; make a smaller one: wide.png',
        'Image not attached, as the file is gone: gone.png',
        'Image not attached, as the file is no image/png: text.png',
        'Image not attached, as the file is over 3.75 MB; make a smaller one: big.png',
        'Image not attached, as this model does not take image/svg+xml: d.svg',
        `Images ${ATTACHED}: a.png, é ?.png`,
      ],
      [`Image ${ATTACHED}: b.png`, 'Image not attached, as the limit is 3 images and 8 MB at a time: c.png'],
    ])
    expect(pngsIn(model.requests[1])).toEqual([A, B, B])
  })

  test('large images are held to the total, and many are not all named', async () => {
    const large = png('large', {padding: 3_000_000})
    const model = await scriptedModel([[show(...Array(12).fill('large.png'))], [show('large.png')]])
    await chat(project({'large.png': large}), model)
    expect(model.requests.map((request) => pngsIn(request).map((bytes) => bytes.equals(large)))).toEqual([
      [],
      [true, true],
      [true, true],
    ])
    expect(notesOf(model.results()[0])[1]).toMatch(/8 MB at a time: (large\.png,? ){8}and 2 more$/)
  })

  test.each([
    ["(setq round-trip-model '(scripted :capabilities (tool-use)))", 'this model takes no images'],
    ['(setq gtools-max-images 0)', 'the user has turned images off'],
  ])('after %s, none is sent', async (before, reason) => {
    const model = await scriptedModel([[show('a.png')]])
    await chat(project(), model, SEND, {before})
    expect(notesOf(model.results()[0])).toEqual([`Image not attached, as ${reason}: a.png`])
    expect(model.requests[1].messages.at(-1).role).toBe('tool')
  })

  test("gptel's context and its options are left as they are", async () => {
    const model = await scriptedModel([[show('a.png')], 'seen', [show('b.png')]])
    const forms = `(require 'gptel-context) (gptel-add-file "c.png") ${SEND} (setq gptel-use-context nil) ${SEND} (should (length= gptel-context 1))`
    await chat(project(), model, forms)
    expect(model.requests.map(pngsIn)).toEqual([[C], [C, A], [], [B]])
  })

  test('in JSON, the note is a warning of the envelope', async () => {
    const model = await scriptedModel([[show('a.png', 'gone".txt')]])
    await chat(project(), model, SEND, {before: "(setq gtools-format 'json)"})
    expect(JSON.parse(model.results()[0])).toMatchObject({
      warnings: [`Image ${ATTACHED}: a.png`, 'Image not attached, as the file is gone: gone".txt'],
      attachments: [{media_type: 'image/png'}, {}],
    })
    expect(pngsIn(model.requests[1])).toEqual([A])
  })

  test('a stopped chat sends none, and its record says so', async () => {
    const model = await scriptedModel([[plot('a.png'), ['write_file', {path: 'x', content: 'x'}]]])
    const stop = '(lambda () (gtools-test-question) (gtools-stop))'
    await chat(project(), model, `(round-trip-send "Go" ${stop}) (round-trip-settle) ${SEND}`)
    expect(model.requests.map(pngsIn)).toEqual([[], []])
    expect(notesOf(model.results()[0])).toEqual(['Image not attached, as the chat was stopped: plot.png'])
  })

  test('a result that a hook of the user blocks keeps its image back too', async () => {
    const model = await scriptedModel([[plot('a.png'), show('b.png')]])
    const hook = `(add-hook 'gptel-post-tool-call-functions (lambda (call) (and (equal (plist-get call :name) "plot") '(:block t))))`
    await chat(project(), model, `${hook} ${SEND}`)
    expect(pngsIn(model.requests[1])).toEqual([B])
  })

  test("images add none of Anthropic's four cache marks", async () => {
    const model = await scriptedModel([[show('a.png')]])
    await chat(project(), model, `(setq gptel-cache t) ${SEND}`, {dialect: 'anthropic'})
    const marks = model.requests.map((request) => JSON.stringify(request).match(/cache_control/g).length)
    expect([marks[1], pngsIn(model.requests[1])]).toEqual([marks[0], [A]])
  })

  test('Copilot is told that a request has images', async () => {
    const model = await scriptedModel([[show('a.png')]])
    const copilot = `(require 'gptel-gh) (fset 'gptel--gh-auth #'ignore)
      (setq-local gptel-backend (gptel-make-gh-copilot "copilot" :host (getenv "MODEL_HOST") :protocol "http" :models (list round-trip-model)))`
    await chat(project(), model, `${copilot} ${SEND} (should-not gptel-track-media)`)
    expect(model.headers.map((headers) => headers['copilot-vision-request'])).toEqual([undefined, 'true'])
    expect(pngsIn(model.requests[1])).toEqual([A])
  })

  test('tools that were made from their specs send images too, also for gptel-request', async () => {
    const model = await scriptedModel([[show('a.png')]])
    const form = `(let (answer) ${SEEING} (round-trip-backend) (round-trip-chat)
      (setq gptel-tools (mapcar (lambda (spec) (apply #'gptel-make-tool spec)) (gtools-get-category "extensions")))
      (gptel-request "Go" :callback (lambda (response _) (setq answer response)))
      (gtools-test-wait (lambda () (stringp answer))))`
    await inEmacs(project(), form, {MODEL_HOST: model.host})
    expect(model.requests.map(pngsIn)).toEqual([[], [A]])
  })

  test("the image of the user's own call goes with their next message only", async () => {
    const model = await scriptedModel([])
    const forms = `(princ (gtools/show '("a.png"))) (should-not (default-value 'gptel-context))
      (gptel-request "Look" :dry-run t :transforms gptel-prompt-transform-functions) ${SEND} ${SEND}`
    expect(await chat(project(), model, forms)).toMatch(
      /attached to the user's next message, and no later one: a\.png$/,
    )
    expect(model.requests.map(pngsIn)).toEqual([[A], []])
  })
})

const NOT_SENT = 'Image not attached, as this client takes only text from a tool: a.png'

test('plain Lisp is told that the image was not sent, and can take its bytes', async () => {
  const form = `(let ((answer (gtools-test-call "show" '((names . ["a.png"])))))
    (princ answer) (princ (base64-encode-string (plist-get (car (gtools-answer-images answer)) :data) t))
    (should-not (gtools-answer-images (gtools-test-call "show" '((names . []))))))`
  expect((await inEmacs(project(), form)).split('\n').slice(-2)).toEqual([NOT_SENT, a])
})

test('a note joins the warnings of an envelope, whatever its data holds', async () => {
  const text = '\0 ],"error":null é'
  const box = project().extend(`gtools.tools.register({name: 'odd', effect: 'read', execute(_, {cwd, warn}) {
    warn('first'); return {text: ${JSON.stringify(text)}, list: [], error: null, path: cwd + '/a.png', media_type: 'image/png'}}})`)
  const printed = await inEmacs(box, `(let ((gtools-format 'json)) (princ (gtools-call-and-wait "odd" nil)))`)
  expect(JSON.parse(printed)).toMatchObject({data: {text, list: []}, warnings: ['first', NOT_SENT]})
})

test.skipIf(!LLM_DIR)(
  'with llm, the model is told that the image was not sent, and the caller can send it',
  async () => {
    const model = await scriptedModel([[show('a.png')]])
    const form = `(progn (require 'llm-openai)
    (let* ((provider (make-llm-openai-compatible :url (format "http://%s/v1/" (getenv "MODEL_HOST")) :key "none" :chat-model "scripted"))
           (prompt (llm-make-chat-prompt "Go" :tools (mapcar (lambda (spec) (apply #'llm-make-tool spec)) (gtools-get-category "extensions")))))
      (dolist (image (gtools-answer-images (cdar (llm-chat provider prompt))))
        (llm-chat-prompt-append-response
         prompt (llm-make-multipart (make-llm-media :mime-type (plist-get image :media-type) :data (plist-get image :data)))))
      (llm-chat provider prompt)))`
    await inEmacs(project(), form, {MODEL_HOST: model.host})
    expect([notesOf(model.results()[0]), model.requests.map(pngsIn)]).toEqual([[NOT_SENT], [[], [A]]])
  },
)
