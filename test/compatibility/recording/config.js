import assert from 'node:assert/strict'
import {readdirSync, readFileSync} from 'node:fs'
import {basename, join} from 'node:path'
import {configFolder, stateFolder, trustedName} from '../support/stored.js'

/** In a pattern only `*` and `?` are wildcards. A glob library reads more into each of these names. */
const LITERAL_NAMES = [
  'notes[1].txt',
  'open[.txt',
  '{private}.org',
  'a{b,c}.txt',
  'day{1..3}.txt',
  'copy (1).txt',
  '(a|b).txt',
  '!important.txt',
  '!(draft).txt',
  'c++.txt',
  '+(one).txt',
  '@(two).txt',
]

/** Such a library would take these for the names above. */
const LOOKALIKES = ['notes1.txt', 'ab.txt', 'day2.txt', 'copy 1.txt', 'a.txt', 'c.txt', 'one.txt', 'two.txt']

/** A pattern in each of its forms, with the file that it protects. `ending` keeps secrets and rules apart. */
const patternsFor = (ending) => [
  ...LITERAL_NAMES.map((name) => [`${name}${ending}`, `${name}${ending}`]),
  [`~/project/[old]${ending}`, `[old]${ending}/inside.txt`],
  [`{x,y}${ending}/**`, `deep/{x,y}${ending}/inside.txt`],
  [`**/log[?]*${ending}`, `deep/LOG[7] of May${ending}`],
  [`star\\*${ending}`, `star*${ending}`],
]

const SECRETS = patternsFor('')
const RULES = patternsFor('.denied')
const OPEN = [...LOOKALIKES, ...LOOKALIKES.map((name) => `${name}.denied`), 'stars', 'public[1].pem']

/** Without these settings, the server would download types. */
const NO_DOWNLOADS = {disableAutomaticTypeAcquisition: true, tsserver: {automaticTypeAcquisition: {enabled: false}}}

/** It has every key. */
const configOf = (box) => ({
  roots: ['~/project', join(box.base, 'library')],
  secrets: {add: SECRETS.map(([pattern]) => pattern), allow: ['public[1].pem']},
  private_modes: {add: ['ledger-mode'], allow: ['inferior-python-mode']},
  babel: {languages: ['python'], allow_lisp: false},
  permissions: {
    allow: [{tool: 'run_shell_command', command: 'make *'}],
    ask: [{tool: 'move_to_trash'}, {effect: 'read', buffer: '*ledger*'}],
    deny: [
      ...RULES.map(([path]) => ({path})),
      {effect: 'write', path: '*.lock'},
      {effect: 'network', host: '*.invalid'},
    ],
  },
  lsp: {
    servers: {
      builder: {
        cmd: ['tsc', '--lsp', '--stdio'],
        extensions: ['.ts'],
        language_id: 'typescript',
        root_markers: ['tsconfig.json'],
        settings: {typescript: NO_DOWNLOADS, javascript: NO_DOWNLOADS, 'js/ts': NO_DOWNLOADS},
        initialization_options: {disableAutomaticTypingAcquisition: true},
        name_characters: '$',
        runs_project_code: true,
      },
    },
    max_servers: 2,
    idle_minutes: 1,
  },
  transcript: {enabled: true, folded: {explore: false, web: true}},
  shell: {enabled: true, folders: ['~/bin']},
  web: {
    allow_hosts: ['wiki.test'],
    deny_hosts: ['*.ads.test'],
    search: {provider: 'searxng', url: 'https://search.invalid/', api_key: 'not-a-real-key'},
  },
})

const configure = (box) => box.write({[join(configFolder(box), 'config.json')]: JSON.stringify(configOf(box))})

const write = (path) => ['write-file', path, '--content', 'x', '--permission-mode', 'normal']

export async function recordConfig(box) {
  configure(box)
  await box.data('allow', JSON.stringify([{effect: 'write', path: '~/project/drafts[1]/**'}]))
  const closed = [...SECRETS, ...RULES].map(([, file]) => file)
  const files = Object.fromEntries(
    [...closed, ...OPEN, '../../library/book.txt', '../other.txt'].map((name) => [name, 'needle\n']),
  )
  box.write(files)
  await box.answers(closed.map((name) => ['denied', ['read-file', name]]))
  const found = (await box.data('search-in-files', 'needle')).matches.map(({path}) => path)
  assert.deepEqual(found.sort(), OPEN.toSorted())

  const calls = await box.answers([
    ['ok', ['read-file', '../../library/book.txt']],
    ['outside_roots', ['read-file', '../other.txt']],
    ['approval_required', ['move-to-trash', 'a.txt']],
    ['denied', write('yarn.lock')],
    ['approval_required', write('drafts1/new.txt')],
  ])
  // Which rule holds is what counts here, and not how its question is worded.
  for (const {answer} of calls) delete answer.error?.details.preview
  const allowed = write('drafts[1]/new.txt')
  await box.data(...allowed)
  calls.push({argv: allowed, answer: {ok: true, data: {written: true}}})

  const {roots, config} = await box.data('doctor')
  box.keep(config.file, 'config.json')
  box.keepJson('config-in-force.json', {files, closed, open: OPEN, doctor: {roots, config}, calls})
}

export async function recordPlan(box) {
  const argv = ['present-plan', 'Greet in French', '--plan', '1. Say « bonjour »', '--permission-mode', 'plan']
  const {path, ...data} = await box.data(...argv)
  box.keep(join(stateFolder(box), 'plans'), 'plans')
  box.keepJson('plan.json', {argv, data, name: basename(path)})
}

export async function recordTrust(box) {
  const files = {'tsconfig.json': '{}', 'greet.ts': 'export function greet() {}\n'}
  const argv = ['diagnostics', 'greet.ts', '--permission-mode', 'normal']
  configure(box)
  box.write(files)
  try {
    await box.data(...argv, '--approve', (await box.run(argv)).error.details.token)
  } finally {
    await box.data('daemon-stop')
  }
  const folder = join(stateFolder(box), 'trusted')
  const [name] = readdirSync(folder)
  assert.equal(trustedName(readFileSync(join(folder, name))), name)
  box.keep(join(folder, name), 'trusted/record')
  box.keepJson('trust.json', {files, argv})
}
