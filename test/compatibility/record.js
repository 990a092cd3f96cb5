// Pins a release: node test/compatibility/record.js FOLDER, where FOLDER is a built checkout of it.
// The fixtures go into a folder beside this file that is named as the version. It needs what the tests need.
import {existsSync, readFileSync, rmSync} from 'node:fs'
import {join, resolve} from 'node:path'
import {fileURLToPath} from 'node:url'
import {recordCatalogue, recordLisp} from './recording/catalogue.js'
import {recordConfig, recordPlan, recordTrust} from './recording/config.js'
import {recordEnvelopes, recordMcp} from './recording/envelopes.js'
import {recordExtension} from './recording/extension.js'
import {recordInterruption, recordJournal} from './recording/journal.js'
import {Scratch} from './recording/scratch.js'
import {recordTranscript} from './recording/transcript.js'

const RECORDERS = [
  recordCatalogue,
  recordLisp,
  recordEnvelopes,
  recordMcp,
  recordExtension,
  recordConfig,
  recordPlan,
  recordTrust,
  recordJournal,
  recordInterruption,
  recordTranscript,
]

function stop(message) {
  console.error(message)
  process.exit(2)
}

if (!process.argv[2] || !existsSync(join(process.argv[2], 'dist/launcher.cjs')))
  stop('Name the folder of a built checkout of the release.')
const checkout = resolve(process.argv[2])
const {version} = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'))
const target = fileURLToPath(new URL(version, import.meta.url))
if (existsSync(target)) stop(`${version} is pinned already, and its fixtures must not change.`)

try {
  for (const record of RECORDERS) {
    const box = new Scratch(checkout, target)
    await record(box).finally(() => box.remove())
  }
} catch (error) {
  rmSync(target, {recursive: true, force: true})
  throw error
}
console.log(`Pinned ${version} in ${target}`)
