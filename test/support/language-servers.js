import {join} from 'node:path'
import {execa} from 'execa'
import {onTestFinished} from 'vitest'
import {PROJECT, repository} from './sandbox.js'

const NPM = join(PROJECT, 'test/servers/node_modules/.bin')

export const TSC = join(PROJECT, 'node_modules/.bin/tsc')

/** Those from Debian are on PATH anyway. Of two for one language, gtools takes the first that it finds. */
const LINKS = {
  typescript: {tsc: TSC},
  'typescript-language-server': {'typescript-language-server': join(NPM, 'typescript-language-server')},
  pyright: {'pyright-langserver': join(NPM, 'pyright-langserver')},
}

/** Puts a server on the PATH of a sandbox, and ends its daemon after the test. */
export function withServer(box, server) {
  const folder = join(box.base, 'servers')
  for (const [name, link] of Object.entries(LINKS[server] ?? {})) box.write({[join(folder, name)]: {link}})
  const others = box.env.PATH.split(':').filter((each) => !each.includes('node_modules'))
  box.env.PATH = [folder, ...others].join(':')
  // Go's cache takes long to fill, and holds nothing of a test.
  box.env.GOCACHE = join(PROJECT, 'test/servers/node_modules/.cache/go')
  onTestFinished(() => box.spawn(['daemon-stop']))
  return box
}

const typescript = {
  extension: 'ts',
  project: {
    'tsconfig.json':
      '{"compilerOptions":{"strict":true,"noEmit":true,"target":"es2022","module":"preserve","types":[]}}',
  },
  library: `/** Says hello. */
export function greet(name: string): string {
  const local = 'hello '
  return local + name
}

export class Shape {
  area(): number {
    return 1
  }
}
`,
  user: (caller) => `import {greet} from './lib'\nexport function ${caller}() {\n\treturn '😀日本' + greet('x')\n}\n`,
  replacement: 'export function greet(name: string, extra: string): string {\n  return name + extra\n}',
  method: 'volume(): number {\n  return 2\n}',
  compile: [TSC, '--noEmit', '--ignoreConfig', 'one.ts', 'two.ts'],
}

const python = {
  extension: 'py',
  project: {'pyproject.toml': ''},
  library: `def greet(name: str) -> str:
    """Says hello."""
    local = 'hello '
    return local + name


class Shape:
    def area(self) -> int:
        return 1
`,
  user: (caller) => `from lib import greet\ndef ${caller}():\n\treturn '😀日本' + greet('x')\n`,
  replacement: 'def greet(name: str, extra: str) -> str:\n    return name + missing',
  method: 'def volume(self) -> int:\n    return 2',
  compile: ['python3', '-B', '-c', 'import one, two; one.first(); two.second()'],
}

const cpp = {
  extension: 'cpp',
  libraryFile: 'lib.h',
  project: {},
  library: `/// Says hello.
inline int greet(const char *name) {
  int local = 1;
  return local + name[0];
}

class Shape {
public:
  int area() {
    return 1;
  }
};
`,
  user: (caller) => `#include "lib.h"\nint ${caller}() {\n\treturn sizeof("😀日本") + greet("x");\n}\n`,
  replacement: 'inline int greet(const char *name, int extra) {\n  return name[extra];\n}',
  method: 'int volume() {\n  return 2;\n}',
  compile: ['c++', '-fsyntax-only', 'one.cpp', 'two.cpp'],
}

const go = {
  extension: 'go',
  project: {'go.mod': 'module demo\n\ngo 1.19\n'},
  library: `package demo

// greet: Says hello.
func greet(name string) string {
	local := "hello "
	return local + name
}

type Shape struct{}

func (s *Shape) area() int {
	return 1
}
`,
  user: (caller) => `package demo\nfunc ${caller}() string {\n\treturn "😀日本" + greet("x")\n}\n`,
  replacement: 'func greet(name string, extra string) string {\n\treturn name + extra\n}',
  method: 'func (s *Shape) volume() int {\n\treturn 2\n}',
  compile: ['go', 'build', './...'],
}

export const LANGUAGES = {
  typescript,
  'typescript-language-server': typescript,
  pyright: python,
  pylsp: python,
  clangd: cpp,
  gopls: go,
}

/**
 * A library, and two files that call `greet` on line 3, in a folder with a space and an accent in its name. The second
 * has a BOM and CRLF. Without `isConfigured`, nothing tells the server which files belong together.
 */
export function codeProject(server, {isConfigured = true} = {}) {
  const language = LANGUAGES[server]
  const file = (name) => `my café/${name}.${language.extension}`
  const library = `my café/${language.libraryFile ?? `lib.${language.extension}`}`
  const box = repository({
    [library]: language.library,
    [file('one')]: language.user('first'),
    [file('two')]: `\ufeff${language.user('second').replaceAll('\n', '\r\n')}`,
    'README.md': 'Call greet to be greeted.\n',
  })
  const directory = box.path('my café')
  const database = ['one.cpp', 'two.cpp'].map((source) => ({directory, file: source, arguments: ['c++', '-c', source]}))
  const project = server === 'clangd' ? {'compile_commands.json': JSON.stringify(database)} : language.project
  if (isConfigured) for (const [name, content] of Object.entries(project)) box.write({[`my café/${name}`]: content})
  withServer(box, server)
  const [program, ...args] = language.compile
  return {
    box,
    language,
    library,
    file,
    compile: () => execa(program, args, {cwd: directory, env: box.env, extendEnv: false}),
  }
}
