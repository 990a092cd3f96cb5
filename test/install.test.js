// What a stranger gets: the packed tarball, installed outside the checkout. NODE_DIR names another Node to run it with.
import {execFileSync} from 'node:child_process'
import {existsSync, mkdtempSync, readFileSync, rmSync, statSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {join} from 'node:path'
import {execa} from 'execa'
import {afterAll, beforeAll, expect, test} from 'vitest'
import {sample} from './support/documents.js'
import {exampleProject} from './support/fixtures.js'
import {withServer} from './support/language-servers.js'
import {PROJECT, UNPRIVILEGED, whereIs} from './support/sandbox.js'

const EMACS = whereIs(process.env.EMACS ?? 'emacs')
const {version} = JSON.parse(readFileSync(join(PROJECT, 'package.json'), 'utf8'))
const scratch = mkdtempSync(join(tmpdir(), 'gtools-install-'))
const clone = join(scratch, 'clone')
const prefixOf = (source) => join(scratch, source)
const installed = join(prefixOf('tarball'), 'lib/node_modules/gtools')

const inherited = Object.entries(process.env).filter(
  ([name]) => !/^npm_(?!config_(registry|cache|userconfig))/i.test(name),
)
const env = {...Object.fromEntries(inherited), PATH: [process.env.NODE_DIR, process.env.PATH].filter(Boolean).join(':')}
const npm = (cwd, ...args) =>
  execa('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], {cwd, env, extendEnv: false})

beforeAll(async () => {
  // The work tree as it is, committed in a copy, so that nothing is built under the other tests.
  const copy = `mkdir ${clone} && git ls-files -z -co --exclude-standard | tar -c --null -T - --ignore-failed-read | tar -x -C ${clone}`
  execFileSync(
    'sh',
    [
      '-ec',
      `${copy}; cd ${clone}; git init -q; git add -A; git -c user.name=T -c user.email=t@example.com commit -qm All`,
    ],
    {cwd: PROJECT, stdio: 'pipe'},
  )
  await npm(scratch, 'install', '-g', '--prefix', prefixOf('git'), `git+file://${clone}`)
  await npm(clone, 'pack', '--pack-destination', scratch)
  await npm(scratch, 'install', '-g', '--prefix', prefixOf('tarball'), `./gtools-${version}.tgz`)
  execFileSync('chmod', ['-R', 'a-w', prefixOf('git'), prefixOf('tarball')])
}, 600_000)

afterAll(() => {
  execFileSync('chmod', ['-R', 'u+w', scratch])
  rmSync(scratch, {recursive: true, force: true})
})

function stranger(source) {
  const box = withServer(exampleProject(), 'typescript')
  box.env.PATH = [join(prefixOf(source), 'bin'), process.env.NODE_DIR, box.env.PATH].filter(Boolean).join(':')
  const run = async (...words) => {
    const [program, ...args] = [...UNPRIVILEGED, ...words]
    return (await execa(program, args, {cwd: box.project, env: box.env, extendEnv: false, stdin: 'ignore'})).stdout
  }
  return {box, run}
}

test.each(['tarball', 'git'])('from a %s, in a read-only prefix, all parts work', async (source) => {
  const {box, run} = stranger(source)
  box.extend("gtools.tools.register({name: 'own', execute: () => 'mine'})")
  expect(await run('gtools', '--version')).toBe(`gtools ${version}`)
  expect(await run('gtools', 'own', '--format', 'text')).toBe('own is done\nmine')
  expect(await run('gtools', 'outline', 'src/greet.ts', '--format', 'text')).toContain('function greet')
  expect(await run('gtools', 'write-file', 'a.json', '--content', '[1', '--format', 'text')).toContain('syntax error')
  expect(await run('gtools', 'search-emacs-help', 'levenshtein', '--format', 'text')).toContain('string-distance')
  expect(await run('gtools', '--help')).toContain('git-diff')
  expect(await run('gtools', 'git-log', '--until', 'last week', '--format', 'text')).toContain('Greet')
  const converted = {
    'japanese.pdf': '日本語',
    'report.docx': '## Crops',
    'orders.xlsx': '2024-02-01',
    'dot.gif': '40x20',
  }
  for (const [name, text] of Object.entries(converted)) {
    box.write({[name]: sample(name)})
    expect(await run('gtools', 'read-file', name, '--format', 'text')).toContain(text)
  }
  expect(await run('gtools', 'mcp')).toBe('')
  const root = join(prefixOf(source), 'lib/node_modules/gtools')
  expect(await run('man', '-l', join(root, 'man/gtools.1'))).toContain('git-diff')
  expect(
    ['types/extension.d.ts', 'dist/LICENSES.txt', 'node_modules', 'test'].map((part) => existsSync(join(root, part))),
  ).toEqual([true, true, false, false])
})

const USE = `(progn (package-initialize) (gtools-bridge-mode) (require 'gtools) (princ (gtools-call-and-wait "list_buffers" nil)) (gtools-get-all) (princ gtools-version))`

async function expectUsableAfter(install) {
  const {run} = stranger('tarball')
  const inEmacs = (form) => run(EMACS, '-Q', '--batch', '--eval', form)
  await inEmacs(`(progn (require 'package) (setq package-archives nil) (package-initialize) ${install})`)
  expect(await inEmacs(USE)).toMatch(new RegExp(`\\*scratch\\*.*${version}$`, 's'))
}

test.each(['lisp', 'lisp/gtools.el'])('package-install-file takes %s, which then finds the program', (part) =>
  expectUsableAfter(`(package-install-file "${join(installed, part)}")`),
)

const hasPackageVc =
  execFileSync(EMACS, ['-Q', '--batch', '--eval', '(princ (and (locate-library "package-vc") t))'], {
    encoding: 'utf8',
  }) === 't'

test.skipIf(!hasPackageVc)('package-vc takes the repository', () =>
  expectUsableAfter(`(package-vc-install '(gtools :url "file://${clone}" :vc-backend Git :lisp-dir "lisp"))`),
)

test('the tarball is under 15 MB', () => {
  expect(statSync(join(scratch, `gtools-${version}.tgz`)).size).toBeLessThan(15_000_000)
})

test('the package and the program have one version', () => {
  expect(readFileSync(join(PROJECT, 'lisp/gtools.el'), 'utf8')).toContain(`;; Version: ${version}\n`)
})
