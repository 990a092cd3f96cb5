// What a repository would have git run: its hooks, the programs that its config names, and the files that those run or
// obey in turn. The last are found by reading, so a script that computes a name can still run more than is found here.
import {basename, dirname, isAbsolute, join, resolve} from 'node:path'
import {isWithin, realPath} from '../../../base/paths.ts'
import type {Repository} from '../repository.ts'
import {FileView, type ViewedFile} from './file-view.ts'
import {queryAsUser} from './hooks.ts'
import type {TreeChange} from './tree-changes.ts'

/** A file, or a setting. */
export interface OwnCode {
  /** An absolute path, or the setting's key. */
  name: string
  /** All of it that decides what runs. */
  content: Buffer
  /** It lies where a tool can change it, unlike what is in the git folder. */
  isEditable: boolean
}

/** The hooks that a commit, a switch or a merge can start. */
const HOOKS = [
  ...['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit', 'post-rewrite', 'post-checkout'],
  ...['pre-merge-commit', 'post-merge', 'post-index-change', 'reference-transaction'],
]

const FILTER_KEY = /^(filter\..*\.(clean|smudge|process)|lfs\.(customtransfer|extension)\..*\.(path|clean|smudge))$/s
const OTHER_PROGRAM_KEY = /^(merge\..*\.driver|gpg\.(.*\.)?program|gpg\.ssh\.defaultkeycommand|hook\..*\.command)$/s

/** Programs that hooks call, each with the files at the top of the work tree that tell it what to run. */
const RUNNERS: [program: RegExp, files: RegExp][] = [
  [/(pre[-_]commit|\bprek)\b/, /^(\.pre-commit-config\.ya?ml|prek\.toml)$/],
  [/\blefthook\b/, /^\.?lefthook(-local)?\.\w+$/],
  [/\bovercommit\b/, /^\.overcommit\.yml$/],
  [/\blint-staged\b/, /^(\.lintstagedrc|lint-staged\.config)(\.\w+)?$/],
  [/\bcommitlint\b/, /^(\.commitlintrc|commitlint\.config)(\.\w+)?$/],
  [/\b(np[mx]|yarn|pnpm|bunx?|husky|lint-staged)\b/, /^(package\.json|\.huskyrc(\.\w+)?)$/],
  [/\bg?make\b/, /^(GNUm|[Mm])akefile$/],
  [/\bjust\b/, /^\.?justfile$/i],
  [/\b[tn]ox\b/, /^(tox\.ini|noxfile\.py)$/],
]

const SHELL_SCRIPT = /\.(ba|z)?sh$/
/** What these name is mostly the project's own source, which would lead on to all of it. */
const PROGRAM_SOURCE = /\.(py|rb|pl|php|lua|el|[cm]?[jt]s)$/

const MAX_SCRIPT_BYTES = 200_000

interface ListedSetting {
  isOwn: boolean
  file: string
  key: string
  value: string
}

export async function findOwnCode(
  repository: Repository,
  {onlyFilters = false, incoming = []}: {onlyFilters?: boolean; incoming?: TreeChange[]},
): Promise<OwnCode[]> {
  const {top} = repository.layout
  const settings = await readSettings(repository)
  const search = new OwnCodeSearch(repository, new FileView(repository, incoming))
  for (const {isOwn, file, key, value} of settings) {
    if (value === '' || !(FILTER_KEY.test(key) || (!onlyFilters && OTHER_PROGRAM_KEY.test(key)))) continue
    if (isOwn || search.isInWorkTree(file))
      search.found.push({name: key, content: Buffer.from(value), isEditable: !search.isGitData(file)})
    await search.followText(value, top)
  }
  if (onlyFilters) return search.found

  const folder = resolve(top, (await queryAsUser(repository, ['rev-parse', '--git-path', 'hooks'])).replace(/\n$/, ''))
  const isOwn = settings.findLast(({key}) => key === 'core.hookspath')?.isOwn ?? true
  for (const name of HOOKS) await search.followHook(join(folder, name), isOwn)
  return search.found
}

async function readSettings(repository: Repository): Promise<ListedSetting[]> {
  const listing = await queryAsUser(repository, ['config', '--null', '--show-scope', '--show-origin', '--list'])
  return [...listing.matchAll(/(\w+)\0[^:\0]*:([^\0]*)\0([^\n\0]*)\n?([^\0]*)\0/g)].map(
    ([, scope, origin = '', key = '', value = '']) => ({
      isOwn: scope === 'local' || scope === 'worktree',
      file: realPath(resolve(repository.layout.top, origin)),
      key,
      value,
    }),
  )
}

class OwnCodeSearch {
  readonly found: OwnCode[] = []
  readonly #seen = new Set<string>()

  constructor(
    private readonly repository: Repository,
    private readonly view: FileView,
  ) {}

  isGitData(path: string): boolean {
    return isWithin(realPath(this.repository.layout.commonFolder), path)
  }

  isInWorkTree(path: string): boolean {
    return isWithin(this.repository.layout.top, path) && !this.isGitData(path)
  }

  /** A hook from the user's global config needs no trust, but what it runs in the repository does. */
  async followHook(path: string, isOwn: boolean): Promise<void> {
    const hook = await this.view.find(path)
    if (!hook?.isExecutable) return
    await this.#add(hook, isOwn)
    // Husky's hooks run their namesakes in the folder above, and others run all that is in `NAME.d`.
    const namesakes = basename(dirname(path)) === '_' ? [join(dirname(path), '..', basename(path))] : []
    for (const other of [...namesakes, `${path}.legacy`, ...(await this.view.list(`${path}.d`))])
      await this.#add(await this.view.find(other), isOwn)
  }

  /** `folder` is where the text lies. */
  async followText(text: string, folder: string): Promise<void> {
    const {top} = this.repository.layout
    const code = text.replace(/^\s*#.*/gm, '').replace(/\$\w+/g, ' ')
    for (const word of new Set(code.match(/[\p{L}\p{N}_./@+-]+/gu))) {
      for (const path of new Set([join(top, word), join(folder, word), ...(isAbsolute(word) ? [word] : [])])) {
        const file = await this.view.find(path)
        const isScript = file && (file.isExecutable || SHELL_SCRIPT.test(word) || PROGRAM_SOURCE.test(word))
        // A hook also reads in its neighbours, which need not look like scripts.
        if (isScript || (folder !== top && dirname(path) === folder)) await this.#add(file, false)
      }
    }
    const runners = RUNNERS.filter(([program]) => program.test(code))
    if (runners.length === 0) return
    for (const path of await this.view.list(top))
      if (runners.some(([, files]) => files.test(basename(path)))) await this.#add(await this.view.find(path), false)
  }

  async #add(file: ViewedFile | undefined, isOwn: boolean): Promise<void> {
    if (!file || this.#seen.has(file.path)) return
    const {path} = file
    const counts = isOwn || this.isInWorkTree(path) || this.isGitData(path)
    if (!counts && !HOOKS.includes(basename(path))) return
    this.#seen.add(path)
    const content = basename(path) === 'package.json' ? commandsInPackage(await file.read()) : await file.read()
    const isEditable = !this.isGitData(path) && this.repository.context.boundary.contains(path)
    if (counts) this.found.push({name: path, content, isEditable})
    if (content.length <= MAX_SCRIPT_BYTES && !content.includes(0) && !PROGRAM_SOURCE.test(path))
      await this.followText(content.toString(), dirname(path))
  }
}

/** A new version or dependency is no reason to ask again. */
function commandsInPackage(bytes: Buffer): Buffer {
  try {
    const {scripts, husky, 'lint-staged': lintStaged} = JSON.parse(bytes.toString())
    return Buffer.from(JSON.stringify({scripts, husky, 'lint-staged': lintStaged}, null, 2))
  } catch {
    return bytes
  }
}
