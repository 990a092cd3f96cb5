import {resolve} from 'node:path'
import {ToolError} from '../errors.ts'
import type {Config} from '../settings/config.ts'
import {expandHome, homeFolder} from '../settings/folders.ts'
import type {Options} from '../settings/options.ts'
import {echo} from '../wording.ts'
import {asPrefix, entryAt, isWithin, realEntry, realPath, workTreeOf} from './paths.ts'
import {type Secrets, secretError, secretsFor} from './secrets.ts'

/** A path that tools may reach. */
export interface AdmittedPath {
  /** Absolute, with links resolved. */
  real: string
  /** As results name it. */
  shown: string
  /** Absolute, through the links that the caller went through. */
  spelt: string
  /** It ends in a slash. */
  claimsFolder: boolean
}

/** A path that a tool came across by itself, inside one that was admitted. */
export type NamedPath = Pick<AdmittedPath, 'real' | 'shown'>

/** What one call may reach: the roots, less the secrets. */
export class Boundary {
  readonly workingDirectory = workingDirectory()
  readonly roots: string[]
  readonly secrets: Secrets

  constructor(
    {roots: chosenRoots, within, startedIn}: Pick<Options, 'roots' | 'within' | 'startedIn'>,
    config: Config,
    closedPaths: string[] = [],
  ) {
    const base = startedIn ?? this.workingDirectory
    const roots = chosenRoots.length > 0 ? chosenRoots : (config.roots ?? defaultRoots(base))
    const real = roots.map((root) => realPath(this.absolute(root, base)))
    this.roots = [...new Set(within ? overlapOf(real, within) : real)]
    this.secrets = secretsFor(config.secrets, closedPaths)
    const missing = chosenRoots.find(
      (root) => root === '' || !entryAt(realPath(this.absolute(root, base)))?.isDirectory(),
    )
    if (missing !== undefined) {
      throw new ToolError(
        'invalid_input',
        `The root "${echo(missing)}" is not a folder`,
        'Give --root a folder that exists.',
      )
    }
  }

  /** The one function that lets a path in. It says nothing about what exists outside the roots. */
  admit(path: string, {keepsLink = false} = {}): AdmittedPath {
    const spelt = this.absolute(path)
    const entry = realEntry(spelt)
    // As in a shell, `link/` is the folder behind the link.
    const claimsFolder = /\/\.?$/.test(path)
    const real = keepsLink && !claimsFolder ? entry : realPath(entry)
    if (!this.contains(real)) throw this.outside(path)
    const shown = this.show(this.contains(entry) ? entry : real)
    if ([spelt, entry, real].some((form) => this.secrets.has(form))) throw secretError(shown)
    return {real, shown, spelt, claimsFolder}
  }

  contains(real: string): boolean {
    return this.roots.some((root) => isWithin(root, real))
  }

  outside(what: string): ToolError {
    const hint = `Tools may reach: ${this.roots.join(', ') || 'nothing'}. Only the user can add a root.`
    return new ToolError('outside_roots', `${echo(what)} is outside the roots`, hint, {roots: this.roots})
  }

  absolute(path: string, base = this.workingDirectory): string {
    return resolve(base, expandHome(path))
  }

  show(absolutePath: string): string {
    return shownFrom(this.workingDirectory, absolutePath)
  }
}

function defaultRoots(folder: string): string[] {
  const workTree = workTreeOf(folder)
  return workTree === undefined ? [homeFolder()] : [homeFolder(), workTree]
}

const overlapOf = (some: string[], others: string[]): string[] =>
  some.flatMap((one) => others.flatMap((other) => (isWithin(one, other) ? other : isWithin(other, one) ? one : [])))

/** Relative to the working directory when inside it, so that the path can be passed back as it is. */
export function shownFrom(workingDirectory: string, absolutePath: string): string {
  if (!isWithin(workingDirectory, absolutePath)) return absolutePath
  const relative = absolutePath.slice(asPrefix(workingDirectory).length) || '.'
  return expandHome(relative) === relative ? relative : `./${relative}`
}

function workingDirectory(): string {
  try {
    return process.cwd()
  } catch {
    throw new ToolError('not_found', 'The working directory no longer exists', 'Call from a folder that does.')
  }
}
