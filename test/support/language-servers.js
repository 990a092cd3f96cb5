import {existsSync, realpathSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {execa, execaSync} from 'execa'
import {onTestFinished} from 'vitest'
import {IS_QUICK} from './quick.js'
import {PROJECT, repository} from './sandbox.js'

const NPM = join(PROJECT, 'test/servers/node_modules/.bin')

export const TSC = join(PROJECT, 'node_modules/.bin/tsc')

/** The folder of a toolchain with rust-analyzer. rustup's proxies are of no use, as a scratch home has no toolchain. */
function findRustFolder() {
  const folders = process.env.PATH.split(':').filter((folder) => existsSync(join(folder, 'rust-analyzer')))
  const plain = folders.find((folder) => !existsSync(join(folder, 'rustup')))
  if (plain || folders.length === 0) return plain
  const {stdout} = execaSync('rustup', ['which', 'rust-analyzer'], {reject: false, env: {RUSTUP_AUTO_INSTALL: '0'}})
  return stdout ? dirname(realpathSync(stdout)) : undefined
}

const RUST_FOLDER = IS_QUICK ? undefined : findRustFolder()

/** For `test.skipIf(!HAS_RUST)`. */
export const HAS_RUST = RUST_FOLDER !== undefined

/** Those from Debian are on PATH anyway. Of two for one language, gtools takes the first that it finds. */
const LINKS = {
  typescript: {tsc: TSC},
  'typescript-language-server': {'typescript-language-server': join(NPM, 'typescript-language-server')},
  pyright: {'pyright-langserver': join(NPM, 'pyright-langserver')},
  'rust-analyzer': Object.fromEntries(
    ['rust-analyzer', 'cargo', 'rustc'].map((name) => [name, join(RUST_FOLDER ?? '/', name)]),
  ),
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

export const CARGO_MANIFEST = '[package]\nname = "demo"\nversion = "0.1.0"\nedition = "2021"\n'

/** A repository with a Cargo.toml and these files, such as `src/lib.rs`, and a rust-analyzer that works offline. */
export function rustProject(files) {
  const box = withServer(repository({'Cargo.toml': CARGO_MANIFEST, ...files}), 'rust-analyzer')
  // Indexing all of the standard library takes longer than a test.
  return box.configure({lsp: {servers: {'rust-analyzer': {initialization_options: {cachePriming: {enable: false}}}}}})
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

/** A repository where no server is installed, whose daemon ends after the test. */
export function projectWithoutServers(files) {
  const box = repository(files).keepOnly('git')
  onTestFinished(() => box.spawn(['daemon-stop']))
  return box
}
