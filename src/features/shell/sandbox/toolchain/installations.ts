// A program seldom works without what was installed beside it. This tells an installation from a folder of the user's
// that merely has a `bin`, and shows the parts that its programs need.
import {basename, dirname, join} from 'node:path'
import {tryEntryAt, tryToList} from '../../../../base/entries.ts'
import {isWithin} from '../../../../base/paths.ts'
import type {Exposure, PathRoute, TreeKind} from '../places/exposure.ts'
import {tryToReadStart} from './file-start.ts'

/** A folder with one of these is all one product: conda, Homebrew, Go, Java or Node. */
const PRODUCT_MARKERS = ['conda-meta', 'Cellar', 'pkg/tool', 'lib/jvm.cfg', 'include/node']

const LIBRARY_PARTS = ['lib', 'lib64', 'libexec', 'include']
const PARTS = ['bin', 'sbin', ...LIBRARY_PARTS, 'share', 'ssl/cacert.pem', 'pyvenv.cfg']

/** An installer leaves such names in `lib`. */
const INSTALLED_LIBRARY = /^(node_modules|(python|pypy)\d.*|pkgconfig|rustlib|ruby|perl5|.*\.(so[.\d]*|a|jar))$/

const MAX_CONFIG_BYTES = 16_384

export class Installations {
  readonly #seen = new Set<string>()
  readonly #interpreters = new Map<string, string>()

  /** `sharedPrefixes` are those, such as `~/.local`, where `share` holds the user's data. */
  constructor(
    private readonly exposure: Exposure,
    private readonly sharedPrefixes: string[],
  ) {}

  /** Shows a program with what it needs, and its interpreter. True if it is now there. */
  addProgram(route: PathRoute): boolean {
    if (!this.exposure.mayShow(route)) return false
    const wasShown = this.exposure.shows(route.real)
    const modules = /^.*?\/node_modules(?=\/)/s.exec(route.real)?.[0]
    if (modules !== undefined) this.exposure.add(routeTo(modules, route), 'downloaded')
    else if (/^s?bin$/.test(basename(dirname(route.real)))) this.addPrefix(routeTo(dirname(dirname(route.real)), route))
    // The `python` of a virtualenv is a link, and finds its libraries from where that link lies.
    for (const {path} of route.links.filter((link) => basename(dirname(link.path)) === 'bin'))
      this.addVirtualenv(routeTo(dirname(dirname(path)), route))
    if (!this.exposure.add(route, 'personal')) return false
    if (!wasShown) this.addInterpreterOf(route)
    return true
  }

  addInterpreterOf(script: PathRoute): void {
    // pip names an interpreter with a long path in a second line.
    const [, inSecondLine, inFirstLine] =
      /^#!\/bin\/sh\n'''exec' ["']?(\/[^"'\n]+?)["']? "\$0"|^#! *(\/\S+)/.exec(tryToReadStart(script.real, 512)) ?? []
    const path = inSecondLine ?? inFirstLine
    const route = path === undefined ? undefined : this.exposure.follow(path, script.real)
    if (!route || !isExecutableFile(route.real)) return
    this.#interpreters.set(script.spelt, route.real)
    const isDoubtful = route.isDoubtful || script.isDoubtful
    if (this.#isFirstVisit(`interpreter ${isDoubtful} ${path}`)) this.addProgram({...route, isDoubtful})
  }

  /** The scripts that are shown, but whose interpreter is not. */
  get stranded(): string[] {
    return [...this.#interpreters].flatMap(([script, interpreter]) => (this.exposure.shows(interpreter) ? [] : script))
  }

  /** For the folder above a `bin`. Nothing of it is shown unless it is an installation. */
  addPrefix(prefix: PathRoute): void {
    const {exposure} = this
    if (!exposure.mayShow(prefix) || !this.#isFirstVisit(`prefix ${prefix.isDoubtful} ${prefix.real}`)) return
    if (this.addVirtualenv(prefix) || exposure.shows(prefix.real)) return
    const has = (name: string): boolean => tryEntryAt(join(prefix.real, name)) !== undefined
    if (this.sharedPrefixes.includes(prefix.real)) {
      if (holdsLibraries(prefix.real)) this.#addParts(prefix, LIBRARY_PARTS, 'personal')
      this.#addParts(prefix, ['share/emacs'], 'downloaded')
      return
    }
    const mayHoldWork = has('.git') || isWithin(prefix.real, exposure.limits.project) || !exposure.isVouchedFor(prefix)
    if (!mayHoldWork && PRODUCT_MARKERS.some(has)) exposure.add(prefix, 'installed')
    else if (holdsLibraries(prefix.real)) this.#addParts(prefix, PARTS, mayHoldWork ? 'personal' : 'installed')
  }

  /** False if the folder is no virtualenv. */
  addVirtualenv(prefix: PathRoute): boolean {
    const config = join(prefix.real, 'pyvenv.cfg')
    if (!tryEntryAt(config)?.isFile() || !this.exposure.mayShow(prefix)) return false
    if (!this.#isFirstVisit(`virtualenv ${prefix.isDoubtful} ${prefix.real}`)) return true
    // `python -m venv .` makes one of a folder with other things in it.
    this.#addParts(prefix, PARTS, 'installed')
    const python = this.exposure.follow(join(prefix.real, 'bin/python'))
    if (python && isExecutableFile(python.real)) this.addProgram(python)
    const home = /^home *= *(\/.*?)\s*$/m.exec(tryToReadStart(config, MAX_CONFIG_BYTES))?.[1]
    const base = home === undefined ? undefined : this.exposure.follow(home, config)
    if (base && this.exposure.mayShow(base)) {
      this.addPrefix(routeTo(dirname(base.real), base))
      if (this.exposure.shows(base.real)) this.exposure.keepLinks(base)
    }
    return true
  }

  #addParts(prefix: PathRoute, parts: string[], kind: TreeKind): void {
    for (const part of parts) {
      const route = this.exposure.follow(join(prefix.real, part))
      if (route) this.exposure.add({...route, isDoubtful: route.isDoubtful || prefix.isDoubtful}, kind)
    }
    this.exposure.keepLinks(prefix)
  }

  #isFirstVisit(key: string): boolean {
    if (this.#seen.has(key)) return false
    this.#seen.add(key)
    return true
  }
}

/** A folder that lies on a route, and is as doubtful as that. */
export const routeTo = (real: string, {isDoubtful}: PathRoute): PathRoute => ({
  spelt: real,
  real,
  links: [],
  isDoubtful,
})

export function isExecutableFile(real: string): boolean {
  const entry = tryEntryAt(real)
  return entry?.isFile() === true && (entry.mode & 0o111) !== 0
}

const holdsLibraries = (prefix: string): boolean =>
  tryEntryAt(join(prefix, 'libexec')) !== undefined ||
  ['lib', 'lib64'].some((part) => tryToList(join(prefix, part)).some(({name}) => INSTALLED_LIBRARY.test(name)))
