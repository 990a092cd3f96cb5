// Which language a file is in. Every change asks this, so it loads nothing else.
import {basename, extname} from 'node:path'

export type GrammarName =
  'typescript' | 'tsx' | 'javascript' | 'python' | 'go' | 'rust' | 'c' | 'cpp' | 'java' | 'ruby' | 'bash'

export type LanguageName = GrammarName | 'lisp' | 'org' | 'markdown' | 'json' | 'jsonc'

/** The extensions and the whole names of each language's files. */
const FILE_NAMES: Record<LanguageName, string> = {
  typescript: '.ts .mts .cts',
  tsx: '.tsx',
  javascript: '.js .mjs .cjs .jsx',
  python: '.py .pyi .pyw',
  go: '.go',
  rust: '.rs',
  c: '.c',
  cpp: '.h .cc .cpp .cxx .hh .hpp .hxx',
  java: '.java',
  ruby: '.rb .rake .gemspec Rakefile Gemfile',
  bash: '.sh .bash .bashrc .bash_profile .bash_aliases .profile',
  lisp: '.el .eld .emacs .gnus',
  org: '.org',
  markdown: '.md .markdown',
  json: '.json .ipynb .geojson .webmanifest',
  jsonc: '.jsonc',
}

const LANGUAGES = new Map(
  Object.entries(FILE_NAMES).flatMap(([language, names]) =>
    names.split(' ').map((name) => [name, language as LanguageName]),
  ),
)

/** The programs that read these allow comments in them. */
const JSON_WITH_COMMENTS =
  /\/([tj]sconfig[^/]*|\.eslintrc|\.?devcontainer|deno|(\.vscode|Code\/User|\.?zed)\/[^/]+)\.json$/

const INTERPRETERS: [RegExp, LanguageName][] = [
  [/^#!.*\b(ba|da)?sh\b/, 'bash'],
  [/^#!.*\bpython/, 'python'],
  [/^#!.*\bnode\b/, 'javascript'],
  [/^#!.*\bruby\b/, 'ruby'],
]

/** With its text, a script without an extension is known by its first line. */
export function languageOf(path: string, text = ''): LanguageName | undefined {
  const extension = extname(path)
  const language = LANGUAGES.get(extension.toLowerCase() || basename(path))
  if (language === 'json' && JSON_WITH_COMMENTS.test(path)) return 'jsonc'
  if (language || extension) return language
  return INTERPRETERS.find(([firstLine]) => firstLine.test(text))?.[1]
}

export const isMarkup = (language: LanguageName | undefined): language is 'org' | 'markdown' =>
  language === 'org' || language === 'markdown'

export const isJson = (language: LanguageName | undefined): language is 'json' | 'jsonc' =>
  language === 'json' || language === 'jsonc'

export const isCode = (language: LanguageName | undefined): language is GrammarName | 'lisp' =>
  language !== undefined && !isMarkup(language) && !isJson(language)

const FAMILIES: Partial<Record<LanguageName, LanguageName>> = {tsx: 'typescript', javascript: 'typescript', cpp: 'c'}

/** The files of one family can use each other's names. */
export const familyOf = (language: LanguageName | undefined): LanguageName | undefined =>
  language && (FAMILIES[language] ?? language)
