// Shows which arguments a command line gives to a tool, without running the tool.
import {existsSync, readFileSync} from 'node:fs'
import {join} from 'node:path'
import {configFolder} from './stored.js'

const EXTENSION = `import {writeFileSync} from 'node:fs'
export default (gtools) => gtools.middleware({
  onCall({name, args}) {
    writeFileSync(process.env.PROBE_FILE, JSON.stringify({name, args}))
    throw new Error('This call is only a probe')
  },
})
`

/** Returns a function from a command line to the call that it makes, or to the output if it makes none. */
export function installProbe(box) {
  box.write({
    [join(configFolder(box), 'extensions/probe.mjs')]: EXTENSION,
    // Even if middleware breaks, no probe reaches the network.
    [join(configFolder(box), 'config.json')]: JSON.stringify({permissions: {deny: [{effect: 'network'}]}}),
  })
  let count = 0
  return async (argv) => {
    const file = join(box.base, `probe-${count++}.json`)
    const {stdout} = await box.spawn(argv, {env: {PROBE_FILE: file}})
    return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : stdout
  }
}
