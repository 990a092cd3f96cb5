// What a text imports. These err towards too much, as an import that is missed can let a closed file through.

export interface Import {
  /** As a path, perhaps without its extension. Unless it starts with `/`, `./` or `../`, it is searched for. */
  specifier: string
  /** Where it is written; for a string, just after the quote. */
  offset: number
}

export interface ImportRules {
  list(text: string): Import[]
  /** The files that a specifier may mean, once it is an absolute path. */
  candidatesOf(path: string): string[]
  /** A file can use what another declares without importing it. */
  sharesGlobals?: boolean
  /** A specifier is searched for in the file's folder and those above it. */
  searchesUpwards?: boolean
  /** An import means all the files of a folder. */
  importsFolders?: boolean
}

/** The first group of each match. The pattern needs the flags `d` and `g`. */
const importsMatching = (pattern: RegExp, text: string): Import[] =>
  [...text.matchAll(pattern)].map((match) => ({specifier: match[1] ?? '', offset: match.indices?.[1]?.[0] ?? 0}))

const asRelative = ({specifier, offset}: Import): Import => ({specifier: specifier.replace(/^(?!\/)/, './'), offset})

const SCRIPT_IMPORT =
  /(?<![.\w])(?:from|import|(?:import|require)\s*\()(?:\s|\/\*[^*]*\*\/|\/\/.*\n)*['"`]([^'"`\n]+)['"`]/dg
const SCRIPT_REFERENCE = /<reference\s+path\s*=\s*['"]([^'"\n]+)/dg
const SCRIPT_ENDINGS = ['.ts', '.tsx', '.d.ts', '.js', '.jsx', '.mts', '.d.mts', '.cts', '.d.cts']

export const typescriptImports: ImportRules = {
  list: (text) => [...importsMatching(SCRIPT_IMPORT, text), ...importsMatching(SCRIPT_REFERENCE, text).map(asRelative)],
  candidatesOf(path) {
    const stem = path.replace(/\.[cm]?jsx?$/, '')
    return [path, ...[stem, `${path}/index`].flatMap((start) => SCRIPT_ENDINGS.map((ending) => start + ending))]
  },
  sharesGlobals: true,
}

const PYTHON_IMPORT =
  /(?:^|[;:])[ \t]*(?:from[ \t]*([.\p{ID_Continue}]+)(?:[ \t]|\\\n)*)?\bimport\b[ \t]*(\([^)]*\)|(?:\\\n|[^\n;#])*)/dgmu
const PYTHON_NAME = /(?<![.\p{ID_Continue}]|\bas\s+)(?!as\b)[.\p{ID_Continue}]+/gu

export const pythonImports: ImportRules = {
  list: (text) =>
    [...text.matchAll(PYTHON_IMPORT)].flatMap(({1: from, 2: names = '', indices}) => {
      const packages = from === undefined ? [] : modulesAlong(from, indices?.[1]?.[0] ?? 0)
      const parent = packages.at(-1)?.specifier
      // What is imported from a package may be a module too.
      const members = [...names.matchAll(PYTHON_NAME)].flatMap(({0: name, index}) =>
        modulesAlong(name, (indices?.[2]?.[0] ?? 0) + index, parent),
      )
      return [...packages, ...members]
    }),
  candidatesOf: (path) => ['.py', '.pyi', '/__init__.py', '/__init__.pyi'].map((ending) => path + ending),
  searchesUpwards: true,
}

/** `a.b` imports `a`, and then `a/b`. */
function modulesAlong(dottedName: string, offset: number, parent?: string): Import[] {
  const dots = dottedName.search(/[^.]|$/)
  const modules = dots > 0 ? [{specifier: `./${'../'.repeat(dots - 1)}.`, offset}] : []
  for (const {0: name, index} of dottedName.matchAll(/[^.]+/g)) {
    const above = modules.at(-1)?.specifier ?? parent
    modules.push({specifier: above === undefined ? name : `${above}/${name}`, offset: offset + index})
  }
  return modules
}

export const cImports: ImportRules = {
  list: (text) =>
    importsMatching(/#\s*(?:include(?:_next)?|import|embed)(?:\s|\\\n|\/\*[^*]*\*\/)*["<]([^">\n]+)/dg, text),
  candidatesOf: (path) => [path],
}

export const goImports: ImportRules = {
  list: (text) =>
    [...text.matchAll(/\bimport\s*(?:\([^)]*\)|[\w.]*\s*".*")/g)].flatMap(({0: clause, index}) =>
      importsMatching(/"([^"\n]+)"/dg, clause).map(({specifier, offset}) => ({specifier, offset: index + offset})),
    ),
  candidatesOf: () => [],
  sharesGlobals: true,
  importsFolders: true,
}

export const rustImports: ImportRules = {
  list: (text) =>
    importsMatching(/(?:#\[path\s*=|\binclude(?:_str|_bytes)?!\s*\()\s*"([^"\n]+)/dg, text).map(asRelative),
  candidatesOf: (path) => [path],
  sharesGlobals: true,
}
