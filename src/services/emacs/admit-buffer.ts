// Which buffers a model may reach.

import {isToolError, ToolError} from '../../base/errors.ts'
import {suggest} from '../../base/nearest.ts'
import {type NamedPath, tryRealPath} from '../../base/paths.ts'
import {inline, quoteClipped} from '../../base/wording.ts'
import type {Boundary, Confinement} from '../access/boundary.ts'
import {textRegExp} from '../access/patterns.ts'
import {pathSubject, type Subject} from '../access/rules.ts'
import type {Config} from '../config/config.ts'
import type {Bridge} from './bridge.ts'
import {isWithinReach} from './reach.ts'
import type {LiveBuffer} from './shapes.ts'

/** Shells, mail and messages. A mode counts with all that derive from it. */
export const PRIVATE_MODES = [
  ...['comint-mode', 'eshell-mode', 'term-mode', 'vterm-mode', 'eat-mode', 'mistty-mode'],
  ...['message-mode', 'mail-mode', 'gnus-*', 'rmail-*', 'mh-*'],
  ...['mu4e*', 'notmuch-*', 'wl-*', 'mew-*', 'mime-view-mode'],
  ...['erc-*', 'rcirc-*', 'circe-*', 'lui-mode', 'telega-*', 'ement-*', 'slack-*', 'jabber-*'],
]

export interface BufferContext extends Confinement {
  bridge: Bridge
  config: Config
  refuseIfDenied(subject: Subject): void
}

export interface AdmittedBuffer {
  buffer: LiveBuffer
  /** Its file. Without one, `real` is empty and `shown` is its name. */
  path: NamedPath
  subjects: Subject[]
  /** Why the user is asked before it is read. */
  caution: string | undefined
}

/** The file or the folder that a buffer shows. */
const placeOf = ({file, listsFolder, folder}: LiveBuffer): string | null => (listsFolder ? folder : file)

function isBufferWithinReach(buffer: LiveBuffer, boundary: Boundary): boolean {
  const place = placeOf(buffer)
  return place === null || (!buffer.isRemote && isWithinReach(place, boundary))
}

/** The host decides whether such a buffer may be read. Its name is held only to the secrets of this machine. */
function isInRemoteProject({file}: LiveBuffer, {remote, secrets}: Boundary): boolean {
  return (
    remote !== undefined &&
    file?.startsWith(remote.folder) === true &&
    !secrets.mayHave(file.slice(remote.prefix.length))
  )
}

/** The buffers that a model may know of, the most recently used first. */
export async function listReachableBuffers(
  context: Pick<BufferContext, 'boundary' | 'bridge' | 'warn'>,
): Promise<LiveBuffer[]> {
  const all = await context.bridge.callEmacs('buffers')
  const reachable = all.filter(
    (buffer) => isBufferWithinReach(buffer, context.boundary) || isInRemoteProject(buffer, context.boundary),
  )
  if (reachable.length < all.length) context.warn('Buffers of secrets, or of files outside the roots, were withheld.')
  return reachable
}

/** Admits the buffer with this name, or else the one whose file has this path. Undefined if there is none. */
export async function findBuffer(name: string, context: BufferContext): Promise<AdmittedBuffer | undefined> {
  const {buffer} = await lookUpBuffer(name, context)
  return buffer && admit(buffer, context)
}

/** The same, where the buffer must exist. */
export async function admitBuffer(name: string, context: BufferContext): Promise<AdmittedBuffer> {
  const {buffer, all} = await lookUpBuffer(name, context)
  if (buffer) return admit(buffer, context)
  const names = all.filter((each) => isBufferWithinReach(each, context.boundary)).map((each) => each.name)
  throw new ToolError(
    'not_found',
    `There is no buffer ${quoteClipped(name)}`,
    suggest(name, names, 'list_buffers shows them all.'),
  )
}

/** For a buffer that a tool comes across by itself. Undefined if it is secret, denied or outside the roots. */
export function admitIfAllowed(buffer: LiveBuffer, context: BufferContext): AdmittedBuffer | undefined {
  try {
    return admit(buffer, context)
  } catch (error) {
    if (isToolError(error, 'denied') || isToolError(error, 'outside_roots')) return undefined
    throw error
  }
}

async function lookUpBuffer(
  name: string,
  {boundary, bridge}: Pick<BufferContext, 'boundary' | 'bridge'>,
): Promise<{buffer: LiveBuffer | undefined; all: LiveBuffer[]}> {
  if (name.startsWith(' ')) {
    throw new ToolError(
      'denied',
      `${quoteClipped(name)} names a hidden buffer or the minibuffer`,
      'No tool reaches those.',
    )
  }
  const all = await bridge.callEmacs('buffers')
  const asPath = tryRealPath(boundary.absolute(name))
  const buffer =
    all.find((each) => each.name === name) ??
    all.find(({file, isRemote, isIndirect}) => file && !isRemote && !isIndirect && tryRealPath(file) === asPath)
  return {buffer, all}
}

function admit(
  buffer: LiveBuffer,
  context: Pick<BufferContext, 'boundary' | 'config' | 'refuseIfDenied'>,
): AdmittedBuffer {
  const place = placeOf(buffer)
  if (place !== null && buffer.isRemote) throw context.boundary.outside(buffer.name)
  const admitted = place === null ? undefined : context.boundary.admit(place)
  const named: Subject = {kind: 'buffer', value: buffer.name}
  const subject = admitted ? pathSubject(admitted) : named
  for (const each of [named, subject]) context.refuseIfDenied(each)
  return {
    buffer,
    path: buffer.file && admitted ? admitted : {real: '', shown: buffer.name},
    subjects: [subject],
    caution: cautionFor(buffer, context.config),
  }
}

export const cautionFor = (buffer: LiveBuffer, config: Config): string | undefined =>
  isPrivate(buffer, config) ? `${inline(buffer.name)} is in ${buffer.modes[0]}, and may be private` : undefined

function isPrivate({modes}: LiveBuffer, config: Config): boolean {
  const {add = [], allow = []} = config.private_modes ?? {}
  const isAmong = (patterns: string[]): boolean =>
    patterns.some((pattern) => modes.some((mode) => textRegExp(pattern).test(mode)))
  return isAmong([...PRIVATE_MODES, ...add]) && !isAmong(allow)
}

export function refuseIfStale({name, isStale}: LiveBuffer): void {
  if (isStale)
    throw new ToolError(
      'conflict',
      `The buffer ${inline(name)} is older than its file`,
      'Use the file, or ask the user to revert the buffer.',
    )
}
