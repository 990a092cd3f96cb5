// All that a sandbox shows beside the project, read-only. A path works there only if each link on its way does too, so
// an `Exposure` follows a path as a `PathRoute`, and keeps the links as well as the tree at the end. It also decides who
// chose that end: the model can make links, and none of those may bring in what lies outside the roots.
import {dirname, isAbsolute, join} from 'node:path'
import {tryEntryAt} from '../../../../base/entries.ts'
import {isWithin, liesInAny, linkTarget, MAX_LINKS, outermost} from '../../../../base/paths.ts'
import type {Boundary} from '../../../../services/access/boundary.ts'
import {holdsPrivateKey} from '../../../../services/text/file.ts'

const SYSTEM_FOLDERS = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/opt', '/etc'],
  ...['/nix/store', '/gnu/store'],
]

/**
 * `configured` is named in `shell.folders`, `personal` may hold the user's own files, `installed` was put there by an
 * installer, and `downloaded` is nothing but libraries.
 */
export type TreeKind = 'configured' | 'personal' | 'installed' | 'downloaded'

export interface PathRoute {
  spelt: string
  /** Where it ends. Something is there. */
  real: string
  links: {path: string; target: string}[]
  /** The model could have chosen its end. */
  isDoubtful: boolean
}

interface Limits {
  project: string
  /** The real path of the home folder. */
  home: string
  /** The sandbox has its own content in these. */
  reserved: string[]
  boundary: Boundary
  isClosed(path: string): boolean
}

export class Exposure {
  readonly systemFolders: string[]
  readonly systemLinks: PathRoute['links']
  /** Files and folders, by their real paths. */
  readonly trees = new Map<string, TreeKind>()
  /** The text of each file that is shown as a copy. */
  readonly copies = new Map<string, string>()
  readonly #links = new Map<string, string>()
  readonly #targets = new Map<string, string | undefined>()
  readonly #vouchedLinks = new Set<string>()
  readonly #programFolders = new Set<string>()
  readonly #stores: string[] = []

  /** `without` are folders of the system that are not to be shown. */
  constructor(
    readonly limits: Limits,
    without: string[] = [],
  ) {
    const wanted = SYSTEM_FOLDERS.filter((path) => !without.includes(path))
    this.systemFolders = wanted.filter((path) => tryEntryAt(path)?.isDirectory())
    this.systemLinks = SYSTEM_FOLDERS.flatMap((path) => {
      const target = linkTarget(path)
      return target === undefined ? [] : {path, target}
    })
  }

  /** Undefined if nothing is there. `namedIn` is the file that has named the path, if one has. */
  follow(spelt: string, namedIn?: string): PathRoute | undefined {
    if (!isAbsolute(spelt) || spelt.includes('\0')) return undefined
    const links: PathRoute['links'] = []
    const names = spelt.split('/')
    let real = '/'
    for (let name = names.shift(); name !== undefined; name = names.shift()) {
      const path = join(real, name)
      if (!this.#targets.has(path)) this.#targets.set(path, linkTarget(path))
      const target = this.#targets.get(path)
      if (target === undefined) {
        real = path
        continue
      }
      links.push({path, target})
      if (links.length > MAX_LINKS) return undefined
      if (isAbsolute(target)) real = '/'
      names.unshift(...target.split('/'))
    }
    if (!tryEntryAt(real)) return undefined
    const isDoubtful =
      links.some(({path}) => this.#isDoubtful(path) && !this.#movesFolderOfHome(path, spelt)) ||
      (namedIn !== undefined && this.#isDoubtful(namedIn))
    return {spelt, real, links, isDoubtful}
  }

  /** The user has chosen this folder, and the write path guards what is in it, as it does for each entry of PATH. */
  vouchFor(folder: string): void {
    const route = this.follow(folder)
    if (!route || route.links.some(({path}) => isWithin(this.limits.project, path))) return
    for (const {path} of route.links) this.#vouchedLinks.add(path)
    this.#programFolders.add(route.real)
  }

  /** A manager keeps installations here, so any link may lead to one of them. */
  addStore(folder: string): void {
    const route = this.follow(folder)
    if (route && !route.isDoubtful && !isWithin(route.real, this.limits.home)) this.#stores.push(route.real)
  }

  /** Whether the user, and not the model, answers for what is at the end. */
  isVouchedFor({real, isDoubtful}: PathRoute): boolean {
    return !isDoubtful || liesInAny(this.#stores, real)
  }

  mayShow(route: PathRoute): boolean {
    const {boundary, reserved, isClosed} = this.limits
    if (liesInAny(reserved, route.real) || [route.spelt, route.real].some(isClosed)) return false
    return this.shows(route.real) || this.isVouchedFor(route) || boundary.contains(route.real)
  }

  /** Shows a file or a folder, if that is allowed. True if the path now works in the sandbox. */
  add(route: PathRoute | undefined, kind: TreeKind): boolean {
    if (!route || !this.mayShow(route)) return false
    const {real} = route
    if (!this.shows(real)) {
      if (!this.#isMountable(real)) return false
      this.trees.set(real, this.isVouchedFor(route) ? kind : 'personal')
    }
    this.keepLinks(route)
    return true
  }

  /** For a folder that the user has named, which may be any. */
  addConfigured(folder: string): void {
    const route = this.follow(folder)
    if (!route || liesInAny(this.limits.reserved, route.real)) return
    this.trees.set(route.real, 'configured')
    this.keepLinks(route)
  }

  keepLinks({links}: PathRoute): void {
    for (const {path, target} of links) this.#links.set(path, target)
  }

  /** Whether a real path is there in the sandbox. */
  shows(path: string): boolean {
    const {project, home} = this.limits
    if (isWithin(project, path)) return true
    for (const top of this.trees.keys()) if (isWithin(top, path)) return true
    return liesInAny(this.systemFolders, path) && (home === '/' || !isWithin(home, path))
  }

  /** Whether the sandbox has an empty home folder of its own, where the user's is. Otherwise `/tmp` stands in. */
  get hasHome(): boolean {
    const {home} = this.limits
    return home !== '/' && tryEntryAt(home)?.isDirectory() === true
  }

  get mounts(): string[] {
    return outermost([...this.trees.keys()]).filter((path) => !isWithin(this.limits.project, path))
  }

  /** The links that must be made, since no mount brings them along. */
  get links(): PathRoute['links'] {
    return [...this.#links]
      .map(([path, target]) => ({path, target}))
      .filter(({path}) => !this.shows(path) && !SYSTEM_FOLDERS.includes(path) && !liesInAny(this.limits.reserved, path))
  }

  #isMountable(real: string): boolean {
    const entry = tryEntryAt(real)
    if (entry?.isFile()) return !holdsPrivateKey(real, this.limits.boundary, 1)
    return entry?.isDirectory() === true && ![this.limits.home, '/tmp'].some((path) => isWithin(real, path))
  }

  /** Whether the model could have written this link or file. */
  #isDoubtful(path: string): boolean {
    const {project, boundary} = this.limits
    if (isWithin(project, path)) return true
    return boundary.contains(path) && !this.#vouchedLinks.has(path) && !this.#programFolders.has(dirname(path))
  }

  /** People move `~/.rustup` and the like to a larger disk. Only parts with fixed names are taken from such a folder. */
  #movesFolderOfHome(link: string, spelt: string): boolean {
    const {project, home} = this.limits
    return dirname(link) === home && !isWithin(project, link) && spelt.startsWith(`${link}/`)
  }
}
