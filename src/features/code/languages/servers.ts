// The built-in servers. A `Language` says which files belong to it and what marks a project, and a `ServerSpec` adds
// how to start one server and how that differs from the others (see spec.ts). projects.ts merges these with the user's
// config and finds a file's `Project`. Of the servers for one file, the first that is installed is used.
import {readFileSync, realpathSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {cImports, goImports, pythonImports, rustImports, typescriptImports} from './imports.ts'
import {cLiterals, goLiterals, pythonLiterals, rustLiterals, typescriptLiterals} from './masks.ts'
import {clangdLaunch, hasOwnTypescript, tsserverDiagnostics} from './quirks.ts'
import {rustAnalyzerFault, rustAnalyzerLaunch} from './rust-analyzer.ts'
import {isRustProgram} from './rustup.ts'
import type {Language, ServerSpec} from './spec.ts'
import {pylspLaunch, pyrightLaunch} from './virtual-environment.ts'

const words = (list: string): string[] => list.split(' ')

const typescript: Language = {
  extensions: {
    ...{'.ts': 'typescript', '.mts': 'typescript', '.cts': 'typescript', '.tsx': 'typescriptreact'},
    ...{'.js': 'javascript', '.mjs': 'javascript', '.cjs': 'javascript', '.jsx': 'javascriptreact'},
  },
  rootMarkers: ['tsconfig.json', 'jsconfig.json', 'package.json'],
  usesOutermostRoot: true,
  configFiles: /^([tj]sconfig.*\.json|package(-lock)?\.json|yarn\.lock|pnpm-lock\.yaml)$/,
  imports: typescriptImports,
  literals: typescriptLiterals,
  nameCharacters: '$#',
  renamesByAlias: true,
  hasKeywordsAsMembers: true,
  keywords: words(
    'break case catch class const continue debugger default delete do else enum export extends false finally for function if import in instanceof let new null return super switch this throw true try typeof var void while with yield await static interface implements package private protected public',
  ),
}

const python: Language = {
  extensions: {'.py': 'python', '.pyi': 'python'},
  rootMarkers: ['pyrightconfig.json', 'pyproject.toml', 'setup.py', 'setup.cfg'],
  imports: pythonImports,
  literals: pythonLiterals,
  keywords: words(
    'False None True and as assert async await break class continue def del elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield',
  ),
}

const c: Language = {
  extensions: {
    '.c': 'c',
    ...Object.fromEntries(words('.h .cc .cpp .cxx .hh .hpp .hxx').map((extension) => [extension, 'cpp'])),
  },
  rootMarkers: ['compile_commands.json', 'build/compile_commands.json', 'compile_flags.txt', '.clangd'],
  imports: cImports,
  literals: cLiterals,
  keywords: words(
    'auto break case char const continue default do double else enum extern float for goto if inline int long register return short signed sizeof static struct switch typedef union unsigned void volatile while',
  ),
}

const go: Language = {
  extensions: {'.go': 'go'},
  rootMarkers: ['go.work', 'go.mod'],
  imports: goImports,
  literals: goLiterals,
  keywords: words(
    'break case chan const continue default defer else fallthrough for func go goto if import interface map package range return select struct switch type var',
  ),
}

const rust: Language = {
  extensions: {'.rs': 'rust'},
  rootMarkers: ['Cargo.toml'],
  configFiles: /^(Cargo\.(toml|lock)|build\.rs|rust-toolchain(\.toml)?|rust-project\.json)$/,
  imports: rustImports,
  literals: rustLiterals,
  usesOutermostRoot: true,
  keywords: words(
    'as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod move mut pub ref return self Self static struct super trait true type unsafe use where while',
  ),
}

/** A query downloads no types. */
const typescriptSettings = {
  preferences: {useAliasesForRenames: true},
  disableAutomaticTypeAcquisition: true,
  tsserver: {automaticTypeAcquisition: {enabled: false}},
}

export const SERVERS: ServerSpec[] = [
  {
    ...typescript,
    name: 'typescript',
    command: ['tsc', '--lsp', '--stdio'],
    install: 'npm install -g typescript',
    accepts: (executable) => packageVersionOf(executable) >= 7,
    // Only errors are logged. Else each answer comes with several messages.
    initializationOptions: {logVerbosity: 5},
    settings: {typescript: typescriptSettings, javascript: typescriptSettings, 'js/ts': typescriptSettings},
  },
  {
    ...typescript,
    name: 'typescript-language-server',
    command: ['typescript-language-server', '--stdio'],
    install: 'npm install -g typescript-language-server typescript@6',
    initializationOptions: {
      // The syntax server answers while the project loads, from the open file alone.
      tsserver: {useSyntaxServer: 'never'},
      preferences: {providePrefixAndSuffixTextForRename: true},
      disableAutomaticTypingAcquisition: true,
    },
    pullDiagnostics: tsserverDiagnostics,
    readsJsonFromDisk: true,
    runsProjectCode: hasOwnTypescript,
    lagsBehindNewFiles: true,
  },
  {
    ...python,
    name: 'pyright',
    command: ['pyright-langserver', '--stdio'],
    install: 'npm install -g pyright',
    launch: pyrightLaunch,
    readySignal: {method: 'window/logMessage', pattern: /Found \d+ source file|No source files found/},
    skipsExcludedFiles: true,
    lagsBehindNewFiles: true,
  },
  {
    ...python,
    name: 'pylsp',
    command: ['pylsp'],
    install: 'sudo apt install python3-pylsp python3-pyflakes',
    launch: pylspLaunch,
    settings: {pylsp: {plugins: {jedi_symbols: {include_import_symbols: false}}}},
    countsCodePoints: true,
    seesWholeProject: true,
    readsOthersFromDisk: true,
    pushesWithoutVersion: true,
    singleFileCheckers: ['pyflakes', 'pycodestyle', 'pydocstyle', 'mccabe', 'flake8', 'ruff'],
    brokenSample: 'def (:\n',
  },
  {
    ...c,
    name: 'clangd',
    command: ['clangd', '--log=error'],
    install: 'sudo apt install clangd',
    launch: clangdLaunch,
    renameLimit: /exceeds the max limit/,
    indexesOnOpen: true,
    cannotFollow: {pattern: /file not found/, cause: 'a header is not found, as without compile_commands.json'},
  },
  {
    ...go,
    name: 'gopls',
    command: ['gopls'],
    install: 'sudo apt install gopls',
    // A query downloads neither modules nor a toolchain.
    env: {GOPROXY: 'off', GOTOOLCHAIN: 'local'},
    settings: {gopls: {diagnosticsDelay: '0s', verboseWorkDoneProgress: true}},
    cannotFollow: {pattern: /^No packages found/, cause: 'it is in no package of this build'},
    initializationOptions: {diagnosticsDelay: '0s', verboseWorkDoneProgress: true},
    seesWholeProject: true,
  },
  {
    ...rust,
    name: 'rust-analyzer',
    command: ['rust-analyzer'],
    install: 'rustup component add rust-analyzer rust-src',
    accepts: isRustProgram,
    launch: rustAnalyzerLaunch,
    readySignal: {method: 'experimental/serverStatus', pattern: /"quiescent":true/},
    faultIn: rustAnalyzerFault,
    // Cargo takes these for targets of their own. Any other new file is known once it is opened.
    lagsBehindNewFiles: /\/(main|lib|(bin|examples|tests|benches)\/[^/]+)\.rs$/,
    runsProjectCode: true,
  },
]

/** `tsc` is a server only from version 7 on. To run it for its version would cost a process in each call. */
function packageVersionOf(executable: string): number {
  try {
    return Number.parseInt(
      JSON.parse(readFileSync(join(dirname(realpathSync(executable)), '../package.json'), 'utf8')).version,
      10,
    )
  } catch {
    return 0
  }
}
