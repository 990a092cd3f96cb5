// The Screenshot interface of xdg-desktop-portal. A request is answered by a signal, which goes only to the connection
// that made it. So one `Portal` stays connected until the call ends, and the portal then closes any dialog of ours.
import type {EventEmitter} from 'node:events'
import {setTimeout as sleep} from 'node:timers/promises'
import {DBusError, Message, type MessageLike, MessageType, sessionBus, Variant} from '@jellybrick/dbus-next'
import {messageOf, ToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {installCommand} from '../../base/process/programs.ts'
import {clip} from '../../base/wording.ts'

const PORTAL = {destination: 'org.freedesktop.portal.Desktop', path: '/org/freedesktop/portal/desktop'}
const BUS = {destination: 'org.freedesktop.DBus', path: '/org/freedesktop/DBus', interface: 'org.freedesktop.DBus'}
const SCREENSHOT = 'org.freedesktop.portal.Screenshot'
const REQUEST = 'org.freedesktop.portal.Request'

const PING = {everyMs: 1000, withinMs: 30_000}

export interface PortalResponse {
  /** 0 for success, 1 if the user cancelled, and 2 for any other end. */
  code: number
  uri: string | undefined
}

export interface Portal {
  /** The bits of the targets that it offers. Before version 3 of the interface, none. */
  targets: number
  takeScreenshot(options: {interactive: boolean; target?: number}): Promise<PortalResponse>
}

type Dictionary = Record<string, Variant | undefined>

/** `backend` is the package that does the portal's work on this desktop. */
export async function openPortal(backend: string, env: Environment, signal: AbortSignal): Promise<Portal> {
  signal.throwIfAborted()
  const bus = sessionBus({busAddress: addressOf(env)})
  signal.addEventListener('abort', () => bus.disconnect())
  // The library's types leave out this event.
  const events: EventEmitter = bus
  const broken = new Promise<never>((_, reject) => {
    events.on('error', (error: unknown) => reject(noBus(messageOf(error))))
  })
  const call = (message: MessageLike): Promise<Message | null> => Promise.race([bus.call(new Message(message)), broken])

  // This also starts the portal.
  const about = await call({
    ...PORTAL,
    interface: 'org.freedesktop.DBus.Properties',
    member: 'GetAll',
    signature: 's',
    body: [SCREENSHOT],
  }).catch((error) => {
    throw explainAbsence(error, backend)
  })
  const owner = about?.sender ?? PORTAL.destination

  /** No deadline runs while the user is asked, so a portal or a bus that has died must be noticed otherwise. */
  async function failOnceGone(): Promise<never> {
    const ping = {...PORTAL, destination: owner, interface: 'org.freedesktop.DBus.Peer', member: 'Ping'}
    for (;;) {
      await sleep(PING.everyMs, undefined, {signal})
      const reply = await Promise.race([call(ping), sleep(PING.withinMs, null, {signal})]).catch(() => null)
      if (!reply) throw new ToolError('failed', "The desktop's portal went away before it answered", 'Try once more.')
    }
  }

  return {
    targets: Number((about?.body[0] as Dictionary | undefined)?.AvailableTargets?.value ?? 0),
    async takeScreenshot({interactive, target}) {
      // The connection makes no other request, so any response of the portal's is the one.
      const response = new Promise<PortalResponse>((resolve) => {
        bus.on('message', ({type, sender, interface: name, member, body}: Message) => {
          if (type !== MessageType.SIGNAL || sender !== owner || name !== REQUEST || member !== 'Response') return
          const uri = (body[1] as Dictionary | undefined)?.uri?.value
          resolve({code: Number(body[0]), uri: typeof uri === 'string' ? uri : undefined})
        })
      })
      const options = {
        handle_token: new Variant('s', 'gtools'),
        interactive: new Variant('b', interactive),
        ...(target !== undefined && {target: new Variant('u', target)}),
      }
      const handle = `${PORTAL.path}/request/${bus.name?.slice(1).replaceAll('.', '_')}/gtools`
      const sendRequest = async (): Promise<PortalResponse> => {
        await call({...BUS, member: 'AddMatch', signature: 's', body: [`type='signal',path='${handle}'`]})
        await call({...PORTAL, interface: SCREENSHOT, member: 'Screenshot', signature: 'sa{sv}', body: ['', options]})
        return response
      }
      return Promise.race([sendRequest(), failOnceGone()]).catch((error) => {
        throw error instanceof DBusError ? explainRefusal(error) : error
      })
    },
  }
}

function addressOf({DBUS_SESSION_BUS_ADDRESS, XDG_RUNTIME_DIR}: Environment): string {
  if (DBUS_SESSION_BUS_ADDRESS) return DBUS_SESSION_BUS_ADDRESS
  if (XDG_RUNTIME_DIR) return `unix:path=${XDG_RUNTIME_DIR}/bus`
  throw noBus('DBUS_SESSION_BUS_ADDRESS is not set')
}

const noBus = (reason: string): ToolError =>
  new ToolError(
    'failed',
    `This desktop takes screenshots through its session bus, which cannot be reached: ${clip(reason, 300)}`,
    "Ask the user to start gtools with their desktop's DBUS_SESSION_BUS_ADDRESS.",
  )

function explainAbsence(error: unknown, backend: string): unknown {
  if (!(error instanceof DBusError)) return error
  if (error.type.endsWith('.ServiceUnknown')) {
    return new ToolError(
      'missing_dependency',
      'A screenshot on this desktop needs xdg-desktop-portal, which is not on the session bus',
      `Ask the user to install it: ${installCommand('xdg-desktop-portal')} ${backend}`,
      {program: 'xdg-desktop-portal'},
    )
  }
  if (!/\.(InvalidArgs|Unknown\w+)$/.test(error.type)) return explainRefusal(error)
  return new ToolError(
    'missing_dependency',
    "The desktop's portal offers no screenshots",
    `Ask the user to install ${backend}, and to log in again.`,
    {program: backend},
  )
}

const explainRefusal = ({type, message}: DBusError): ToolError =>
  new ToolError(
    /\.(NotAllowed|AccessDenied)$/.test(type) ? 'denied' : 'failed',
    `The desktop's portal answered: ${clip(message || type, 300)}`,
    'Tell the user.',
  )
