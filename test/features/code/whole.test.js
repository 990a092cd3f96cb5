// Each occurrence of a name in code is counted, or shown to be another symbol, or else said to be unresolved.
import {execa} from 'execa'
import {expect, test} from 'vitest'
import {withServer} from '../../support/language-servers.js'
import {repository} from '../../support/sandbox.js'

const project = (server, files) => withServer(repository(files), server)

const run = (box, program, ...args) => execa(program, args, {cwd: box.project, env: box.env, extendEnv: false})

test('pylsp stops at 30 files, and the rest are found all the same', async () => {
  const users = Array.from({length: 40}, (_, index) => `u${index}`)
  const box = project('pylsp', {
    'lib.py': 'def greet(): ...\n',
    'other.py': 'def greet(): ...\ngreet()\n',
    ...Object.fromEntries(users.map((name) => [`${name}.py`, 'from lib import greet\ngreet()\n'])),
  })
  const at = {path: 'lib.py', symbol: 'greet'}
  expect(await box.call('find_references', {...at, include_declaration: true, max_results: 200})).toMatchObject({
    summary: '81 references to greet in 41 files',
    truncated: false,
  })
  expect((await box.data('inspect_symbol_at', at)).reference_count).toBe(80)
  expect((await box.data('rename_symbol', {...at, new_name: 'hail'})).files).toHaveLength(41)
  await run(box, 'python3', '-B', '-c', `import ${users.join(', ')}; from other import greet`)
})

test.each(['a.h', 'a.c', 'main.c'])(
  'clangd without a compile database renames in the header too, from %s',
  async (path) => {
    const box = project('clangd', {
      'a.h': 'int greet(void);\n',
      'a.c': '#include "a.h"\nint greet(void) { return 0; }\n',
      'main.c': '#include "a.h"\nint main(void) { return greet(); }\n',
      'own.c': 'static int greet(void) { return 1; }\nint own(void) { return greet(); }\n',
    })
    const {files} = await box.data('rename_symbol', {path, symbol: 'greet', new_name: 'hail'})
    expect(files.map((file) => file.path)).toEqual(['a.c', 'a.h', 'main.c'])
    await run(box, 'cc', '-Werror=implicit-function-declaration', '-o', '../out', 'a.c', 'main.c', 'own.c')
  },
)

test.each([
  [
    'pyright',
    'a.py',
    {'a.py': 'class A:\n    def greet(self): ...\nA().greet()\n', 'b.py': '# greet\ndef f(x): x.greet()\n'},
    'b.py',
  ],
  [
    'typescript',
    'a.ts',
    {
      'a.ts': 'export class A {\n  greet() {}\n}\nnew A().greet()\n',
      'b.ts': '// greet\nexport const f = (x: any) => x.greet()\n',
    },
    'b.ts',
  ],
  [
    'typescript',
    'a.ts',
    {'a.ts': 'export function greet() {}\ngreet()\n', 'b.vue': "<script>\nimport {greet} from './a'\n</script>\n"},
    'b.vue',
  ],
  [
    'pyright',
    'a.py',
    {'a.py': 'def run(greet):\n    return greet\n', 'b.py': 'def f(x):\n    x.run(g(1), greet=1)\n'},
    'b.py',
  ],
])(
  'with %s, a use that nothing explains makes the count "at least", and holds up a rename (%#)',
  async (server, path, files, unclear) => {
    const box = project(server, files)
    const at = {path, symbol: 'greet'}
    const unresolved = [expect.objectContaining({path: unclear, line: 2})]
    expect(await box.call('find_references', at)).toMatchObject({
      summary: 'at least 1 reference to greet',
      truncated: true,
      data: {complete: false, unresolved},
    })
    expect(await box.call('inspect_symbol_at', at)).toMatchObject({
      summary: expect.stringContaining('at least 1'),
      truncated: true,
    })
    const rename = {...at, new_name: 'hail'}
    expect((await box.call('preview_rename', rename)).truncated).toBe(true)
    expect(await box.error('rename_symbol', rename)).toMatchObject({
      code: 'not_ready',
      message: expect.stringContaining(`${unclear}:2`),
      hint: expect.stringContaining('allow_partial'),
      details: {unresolved},
    })
    expect(box.git('status', '--porcelain')).toBe('')
    expect(await box.data('rename_symbol', {...rename, allow_partial: true})).toMatchObject({
      count: 2,
      complete: false,
      unresolved,
    })
  },
)

test.each([
  ['pyright', 'a.py', 'def f(name):\n    return name\ndef g(x):\n    x.name\n    return dict(name=1)\nf(name=2)\n', 3],
  ['pyright', 'a.py', 'def name(): ...\ndef g(x):\n    x(name=1)\n    return "name"  # name\n', 1],
  ['typescript', 'a.ts', 'export function f(name: string, x: any) {\n  return name + x.name\n}\n', 2],
  [
    'typescript',
    'a.ts',
    'export function name() {}\nconst wire = {name}\nwire.name()\nconst {name: other} = wire\n',
    2,
  ],
  ['gopls', 'a.go', 'package a; func name() {}\ntype T struct{ name int }\nvar _ = T{name: 1}.name\n', 1],
])('with %s, namesakes that cannot be the symbol hold nothing up (%#)', async (server, path, text, count) => {
  const box = project(server, {[path]: text, 'go.mod': 'module a\n\ngo 1.19\n'})
  expect(await box.data('rename_symbol', {path, line: 1, symbol: 'name', new_name: 'title'})).toMatchObject({
    count,
    complete: true,
    introduced_diagnostics: [],
  })
})

test('pylsp counts an override, and so its uses count too', async () => {
  const box = project('pylsp', {
    'a.py': 'class Base:\n    def run(self): ...\nclass Kid(Base):\n    def run(self):\n        return super().run()\n',
    'b.py': 'from a import Kid\nKid().run()\n',
  })
  await box.data('rename_symbol', {path: 'a.py', symbol: 'Base/run', new_name: 'start'})
  await run(box, 'python3', '-B', 'b.py')
})

test('the method of an interface is not renamed without what implements it', async () => {
  const box = project('gopls', {
    'go.mod': 'module a\n\ngo 1.19\n',
    'a.go': 'package a\ntype I interface{ Run() }\n',
    'b/b.go': 'package b\nimport "a"\ntype T struct{}\nfunc (T) Run() {}\nvar _ a.I = T{}\n',
  })
  const {error} = await box.call('rename_symbol', {path: 'a.go', symbol: 'I/Run', new_name: 'Start'})
  expect(error?.details.unresolved ?? []).toMatchObject(
    box.read('b/b.go').includes('Run') ? [{path: 'b/b.go', line: 4}] : [],
  )
  await run(box, 'go', 'build', './...')
})

test('clangd is asked about several namesakes in one file, after a change', async () => {
  const box = project('clangd', {
    'a.h': 'struct a { int x; };\n',
    'a.c': '#include "a.h"\nstruct b { int x; };\nint f(struct a a, struct b b) { return a.x + b.x + b.x; }\n',
    'b.c': 'int g;\n',
  })
  const count = async () => (await box.data('find_references', {path: 'a.h', symbol: 'a/x'})).total
  expect(await count()).toBe(1)
  box.write({'b.c': 'int h;\n'})
  expect(await box.data('find_references', {path: 'a.h', symbol: 'a/x'})).toMatchObject({total: 1, complete: true})
})

test('with a server too, the syntax says where a definition ends, and finds a getter beside its setter', async () => {
  const box = project('pyright', {
    'a.py': 'class A:\n    @property\n    def v(self): ...\n    @v.setter\n    def v(self, x): ...\n',
  })
  const edit = {path: 'a.py', symbol: 'v', operation: 'replace', text: 'def w(self): ...'}
  expect((await box.error('edit_symbol', edit)).details.candidates).toMatchObject([{line: 3}, {line: 5}])
  expect((await box.data('edit_symbol', {...edit, line: 5})).sources).toEqual(['pyright'])
  expect(box.read('a.py')).toBe('class A:\n    @property\n    def v(self): ...\n    def w(self): ...\n')
})
