// What a move breaks, as it is found with no language server.
import {chmodSync} from 'node:fs'
import {expect, test} from 'vitest'
import {liveEmacs} from '../../support/emacs.js'
import {KEY} from '../../support/keys.js'
import {withServer} from '../../support/language-servers.js'
import {repository, sandbox, UNPRIVILEGED, whereIs} from '../../support/sandbox.js'

const placesIn = ({broken_references}) =>
  [...new Set(broken_references.map(({path, line}) => `${path}:${line}`))].sort()

/** Each line with this word must be named, and no other. */
const MARK = 'BREAKS'

const marked = (files, from, to) =>
  Object.entries(files)
    .flatMap(([path, text]) =>
      text.split('\n').flatMap((line, index) => {
        const moved = path === from || path.startsWith(`${from}/`) ? to + path.slice(from.length) : path
        return line.includes(MARK) ? `${moved}:${index + 1}` : []
      }),
    )
    .sort()

const lines = (...each) => `${each.join('\n')}\n`

const CASES = {
  'a script': [
    'src/util.ts',
    'src/lib/util.ts',
    {
      'tsconfig.json': '{"extends": "./base", /* a comment */ "files": [],}',
      'base.json': '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}',
      'src/util.ts': lines("import './a' // BREAKS", "import '@/a'", "import 'node:util'", "import './gone'"),
      'src/a.ts': lines(
        "import {x} from './util' // BREAKS",
        "export * from './util.js' // BREAKS",
        'const y = await import("../src/util.ts") // BREAKS',
        "import {z} from '@/util' // BREAKS",
        "vi.mock('./util') // BREAKS",
        "import util from 'util'",
        "import './util-more'",
      ),
      'src/util-more.ts': '',
      'other/util.ts': '',
      'other/b.js': lines("require('./util')", "require('../src/util') // BREAKS"),
    },
  ],
  'an index file': [
    'parts/index.ts',
    'parts/all.ts',
    {
      'parts/index.ts': "export * from './one'\n",
      'parts/one.ts': lines("import '.' // BREAKS", "const dot = '.'"),
      'parts/deep/two.ts': "import '..' // BREAKS\n",
      'main.ts': lines("import './parts' // BREAKS", "import './parts/one'"),
    },
  ],
  'a folder of scripts': [
    'src/parts',
    'src/deep/parts',
    {
      'src/parts/a.ts': lines("import './b'", "import '../main' // BREAKS", "import '../parts/b'"),
      'src/parts/b.ts': '',
      'src/main.ts': "import './parts/a' // BREAKS\n",
    },
  ],
  'a Python module': [
    'src/app/util.py',
    'src/app/sub/util.py',
    {
      'pyproject.toml': 'run = "app.util:main" # BREAKS\n',
      'src/app/__init__.py': lines('from .util import x # BREAKS', 'from . import util # BREAKS', 'import util'),
      'src/app/util.py': lines('from .core import y # BREAKS', 'from app.core import y', 'import os'),
      'src/app/core.py': '',
      'src/app/sub/__init__.py': 'from ..util import x # BREAKS\n',
      'tests/test_a.py': lines(
        'import app.util # BREAKS',
        'from app import core, util # BREAKS',
        'from app import core',
        'patch("app.util.x") # BREAKS',
      ),
      'tools/util.py': '',
      'tools/run.py': 'import util\n',
    },
  ],
  'the folder that holds a Python package': [
    'src',
    'lib',
    {
      'pyproject.toml': 'where = ["src"] # BREAKS\n',
      'example/pyproject.toml': 'where = ["src"]\n',
      'src/app/__init__.py': 'from app.core import src\n',
      'src/app/core.py': '',
      'tests/test_a.py': 'from app.core import src\n',
    },
  ],
  'a C header': [
    'lib/string.h',
    'lib/text.h',
    {
      'lib/string.h': '',
      'lib/a.c': lines('#include "string.h" // BREAKS', '#include <string.h>'),
      'app/b.c': lines('#include "../lib/string.h" // BREAKS', '#include <lib/string.h> // BREAKS'),
      'own/string.h': '',
      'own/c.c': '#include "string.h"\n',
    },
  ],
  'a Rust module': [
    'src/shape.rs',
    'src/form.rs',
    {
      'src/lib.rs': lines('pub(crate) mod shape; // BREAKS', 'mod other;'),
      'src/shape.rs': 'mod square; // BREAKS\n',
      'src/shape/square.rs': '',
      'src/other.rs': 'mod shape;\n',
      'src/macros.rs': 'macro_rules! area { () => { crate::shape::area() } } // BREAKS\n',
      'src/other/shape.rs': '',
    },
  ],
  'a Go package': [
    'util',
    'internal/util',
    {
      'go.mod': 'module example.org/demo\n',
      'util/a.go': 'package util\n',
      'util/deep/a.go': 'import "example.org/demo/util" // BREAKS\n',
      'main.go': lines('import (', '"example.org/demo/util/deep" // BREAKS', '"example.org/other/util"', ')'),
    },
  ],
  'a Lisp library with a new name': [
    'lisp/my-git.el',
    'lisp/my-vc.el',
    {
      'lisp/my-git.el': lines("(require 'my-base)", "(provide 'my-git) ; BREAKS"),
      'lisp/my-base.el': lines(
        '(declare-function my-run "my-git" ()) ; BREAKS',
        '(declare-function my-git "my-base" ())',
        '(autoload \'my-run "my-git") ; BREAKS',
        "(require 'my-git-more)",
      ),
      'lisp/Makefile': 'all: my-git.elc # BREAKS\n',
      'test/a.el': lines("(require 'my-git) ; BREAKS", '(load "../lisp/my-git") ; BREAKS', '(my-git)'),
    },
  ],
  'a Lisp library that keeps its name': [
    'my-git.el',
    'lisp/my-git.el',
    {'my-git.el': lines("(require 'a)", "(provide 'my-git)"), 'a.el': "(require 'my-git)\n"},
  ],
  'an Org file': [
    'notes/plan.org',
    'old/plan.org',
    {
      'notes/plan.org': lines('[[file:index.org]] BREAKS', '[[../top.org]]', '[[~/project/top.org]]', '[[*Heading]]'),
      'notes/index.org': lines(
        '[[file:plan.org::*Goals][the',
        'goals]]',
        '[[./plan.org]] BREAKS',
        'See file:plan.org. BREAKS',
        '#+INCLUDE: "plan.org::#a" :minlevel 2 BREAKS',
        '#+setupfile: plan.org BREAKS',
        '[[file:../other/plan.org][notes/plan.org]]',
        '[[https://example.org/notes/plan.org]] and https://example.org/notes/plan.org',
      ).replace('[the', '[BREAKS the'),
      'top.org': lines('[[file:~/project/notes/plan.org::12]] BREAKS', '[[file:plan.org]]'),
      'other/plan.org': '[[file:plan.org]]\n',
    },
  ],
  'a Markdown file with a space in its name': [
    'docs/my café.md',
    'docs/b.md',
    {
      'docs/my café.md': '[top](#top)\n',
      'README.md': lines(
        '[a](docs/my%20caf%C3%A9.md#top) BREAKS',
        '[a](<docs/my café.md>) BREAKS',
        '[a]: /docs/my%20café.md "BREAKS"',
        '<a href="docs/my café.md">BREAKS</a>',
        '[a](my%20café.md)',
      ),
    },
  ],
  'a script that is run': [
    'scripts/build.sh',
    'tools/build.sh',
    {
      'scripts/build.sh': '',
      'package.json': '{"scripts": {"build": "sh ./scripts/build.sh BREAKS"}}\n',
      '.github/workflows/ci.yml': '- run: scripts/build.sh # BREAKS\n',
      Makefile: lines('\t$(TOP)/scripts/build.sh # BREAKS', '\tother/scripts/build.sh', '\tscripts/build.sh.in'),
      'other/scripts/build.sh': '',
      'other/Makefile': '\tscripts/build.sh\n',
    },
  ],
}

test.each(Object.entries(CASES))('names just what the move of %s breaks', async (_, [path, destination, files]) => {
  const data = await repository(files).data('move_file', {path, destination})
  expect([placesIn(data), data.references_complete]).toEqual([marked(files, path, destination), true])
})

const IMPORTED = {'a.ts': "import './c'\n", 'b.ts': "\ufeff// 😀\r\nimport './a'\r\n", 'c.ts': ''}
const MOVE = {path: 'a.ts', destination: 'lib/a.ts'}

test('the answer and the approval tell what breaks and what would mend it, and no daemon starts', async () => {
  const box = withServer(repository(IMPORTED), 'typescript').useBinary()
  const {details} = await box.error('move_file', MOVE, {flags: ['--permission-mode', 'normal']})
  expect(details.title).toBe('move a.ts to lib/a.ts, breaking references on 2 lines in 2 files')
  const {data, warnings} = await box.call('move_file', MOVE)
  expect(data.broken_references).toEqual([
    {path: 'b.ts', line: 2, text: "import './a'", kind: 'import', target: 'lib/a.ts'},
    {path: 'lib/a.ts', line: 1, text: "import './c'", kind: 'import', target: 'c.ts'},
  ])
  expect(warnings).toEqual([
    expect.stringMatching(/^Still referring to the old path: 1 line in 1 file .*\n {2}b\.ts:2: import '\.\/a'$/),
    expect.stringMatching(/^Relative references .*\n {2}lib\/a\.ts:1: import '\.\/c'$/),
    expect.stringMatching(/update_references.*undo_change/),
  ])
  expect((await box.data('language_server_status')).daemon_pid).toBeNull()
})

test('a move that breaks nothing says nothing', async () => {
  const {summary, warnings} = await repository({a: 'a', b: ''}).call('move_file', {path: 'a', destination: 'c'})
  expect([summary.split(';')[0], warnings]).toEqual(['moved a to c', []])
})

test('many references keep to the budget, and are all counted', async () => {
  const users = Array.from({length: 300}, (_, index) => [`user${index}.org`, '[[./a.org]]\n'])
  const box = repository({'a.org': '', ...Object.fromEntries(users)})
  const args = {path: 'a.org', destination: 'b.org', dry_run: true}
  const text = await box.text('move_file', args, {flags: ['--budget', '2000']})
  expect(text).toMatch(/300 lines in 300 files.*user0\.org:1\n.* and \d+ more files/s)
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(2000)
})

test('nothing is quoted from a secret, a key, or a file that may not be read', async () => {
  const box = repository({
    'run.sh': '. ./lib.sh hidden\n',
    'lib.sh': '',
    '.env': 'X=./run.sh hidden\n',
    'key.conf': `./run.sh hidden\n${KEY}`,
    'closed.conf': './run.sh hidden\n',
    'open.conf': './run.sh\n',
  }).configure({permissions: {deny: ['**/closed.conf', '**/run.sh'].map((path) => ({tool: 'read_file', path}))}})
  const envelope = await box.call('move_file', {path: 'run.sh', destination: 'a/b/run.sh'})
  expect(placesIn(envelope.data)).toEqual(['open.conf:1'])
  expect(JSON.stringify(envelope)).not.toContain('hidden')
})

test('an unsaved buffer counts in place of its file', async () => {
  const box = repository({'a.org': '', 'typed.org': '', 'erased.org': '[[./a.org]]\n'})
  const user = await liveEmacs(box)
  await user.type('typed.org', '\n[[./a.org]]\n')
  await user(`(with-current-buffer (find-file-noselect "${box.path('erased.org')}") (erase-buffer))`)
  expect(placesIn(await box.data('move_file', {path: 'a.org', destination: 'b.org'}))).toEqual(['typed.org:2'])
})

test('a way through a link counts, whether the link or its target moves', async () => {
  const box = repository({'real/a.org': '', link: {link: 'real'}, 'b.org': '[[./link/a.org]]\n'})
  for (const path of ['real/a.org', 'link'])
    expect(placesIn(await box.data('move_file', {path, destination: 'new', dry_run: true}))).toEqual(['b.org:1'])
})

test('without a repository the whole root is searched, and the answer says if that takes too long', async () => {
  const box = sandbox({'a.org': '', 'b.org': '[[./a.org]]\n', '../notes/c.org': '[[file:~/project/a.org]]\n'})
  const args = {path: 'a.org', destination: 'z.org', dry_run: true}
  box.script(`${box.base}/slow/rg`, `[ "$PWD" = "$HOME" ] && exec sleep 600\nexec ${whereIs('rg')} "$@"`)
  expect(placesIn(await box.data('move_file', args))).toEqual([`${box.home}/notes/c.org:1`, 'b.org:1'])
  const {data, warnings} = await box.call('move_file', args, {env: {PATH: `${box.base}/slow:${box.env.PATH}`}})
  expect([placesIn(data), data.references_complete]).toEqual([['b.org:1'], false])
  expect(warnings.at(-1)).toContain(`no time to search all of ${box.home}`)
})

test('git searches where ripgrep is missing, and without either the move says that it could not look', async () => {
  const box = repository(IMPORTED)
  const args = {...MOVE, dry_run: true}
  expect(placesIn(await box.keepOnly('git').data('move_file', args))).toEqual(['b.ts:2', 'lib/a.ts:1'])
  const {data, warnings} = await box.keepOnly('sh').call('move_file', args)
  expect([data.references_complete, warnings.at(-1)]).toEqual([false, expect.stringContaining('neither ripgrep')])
})

test('a folder that cannot be read makes the search incomplete', async () => {
  const box = repository({'a.org': '', 'locked/b.org': '[[../a.org]]\n'}).useBinary()
  chmodSync(box.path('locked'), 0)
  const {data, warnings} = await box.call('move_file', {path: 'a.org', destination: 'c.org'}, {through: UNPRIVILEGED})
  expect([data.references_complete, warnings]).toEqual([false, [expect.stringContaining('could be read')]])
})

test.each([
  ['A.java', 'B.java', 'imports of .java files are not followed'],
  ['a.go', 'sub/a.go', 'another package'],
])('the move of %s says what was not looked for', async (path, destination, words) => {
  const {data, warnings} = await repository({[path]: ''}).call('move_file', {path, destination})
  expect([data.references_complete, warnings]).toEqual([false, [expect.stringContaining(words)]])
})
