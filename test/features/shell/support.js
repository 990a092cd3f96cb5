import {chmodSync} from 'node:fs'
import {vi} from 'vitest'

export const TOOL = 'run_shell_command'

export const withShell = (box, config = {}) => box.configure({...config, shell: {enabled: true, ...config.shell}})

/** Runs a command as a model does. `path` is put before the PATH of the test, and `~` in it is the scratch home folder. */
export async function shell(box, command, {path = [], env, args, ...options} = {}) {
  const PATH = [...path.map((entry) => entry.replace(/^~/, box.home)), '/usr/bin', '/bin'].join(':')
  const {data, warnings, error} = await box.call(TOOL, {command, ...args}, {env: {PATH, ...env}, ...options})
  if (error) throw new Error(error.message)
  return {output: data.output, status: data.exit_status, warnings}
}

/** Like `box.write`, but `~` is the home folder, `@` the folder outside the roots, and a script is executable. */
export function layOut(box, files) {
  const place = (text) =>
    text.replace(/(?<=^|[!\s"=])~(?=\/)/g, box.home).replace(/(?<=^|[!\s"=])@(?=\/)/g, box.outside)
  for (const [name, content] of Object.entries(files)) {
    const placed = typeof content === 'string' ? place(content) : content && {link: place(content.link)}
    box.write({[place(name)]: placed})
    if (content?.startsWith?.('#!')) chmodSync(box.path(place(name)), 0o755)
  }
  return box
}

export const script = (body) => `#!/bin/sh\n${body}\n`

/** What is found in a file or a folder is kept only once that has been left alone for a while. */
export async function later(work) {
  vi.useFakeTimers({toFake: ['Date'], now: Date.now() + 60_000, shouldAdvanceTime: true})
  return work().finally(() => vi.useRealTimers())
}
