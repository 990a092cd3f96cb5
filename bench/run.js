// Usage: npm run bench [-- SUITE...]
import {mkdirSync, mkdtempSync, rmSync} from 'node:fs'
import {cpus, tmpdir} from 'node:os'
import {join} from 'node:path'
import {code} from './code.js'
import {documents} from './documents.js'
import {edit} from './edit.js'
import {emacs} from './emacs.js'
import {mcp} from './mcp.js'
import {memory} from './memory.js'
import {notes} from './notes.js'
import {remote} from './remote.js'
import {shell} from './shell.js'
import {sizes} from './sizes.js'
import {startUp} from './start-up.js'
import {transcript} from './transcript.js'
import {tree} from './tree.js'
import {web} from './web.js'

const suites = {
  sizes,
  'start-up': startUp,
  tree,
  memory,
  documents,
  edit,
  web,
  emacs,
  notes,
  code,
  transcript,
  mcp,
  shell,
  remote,
}
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(suites)
const unknown = chosen.find((name) => !(name in suites))
if (unknown) throw new Error(`There is no suite ${unknown}. There are: ${Object.keys(suites).join(', ')}.`)

const home = mkdtempSync(join(tmpdir(), 'gtools-bench-'))
for (const name of Object.keys(process.env)) {
  // NODE_EXTRA_CA_CERTS adds a fixed cost to every start of Node, which would flatter the ratios.
  if (/^(NODE_|XDG_|GTOOLS_|GIT_|npm_)/.test(name)) delete process.env[name]
}
// The temporary folder holds sockets, so this also keeps the user's own Emacs out of it.
Object.assign(process.env, {HOME: home, TMPDIR: home})

console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0].model}`)
try {
  for (const name of chosen) {
    const folder = join(home, name)
    mkdirSync(folder)
    console.log(`\n${name}`)
    await suites[name](folder)
    rmSync(folder, {recursive: true})
  }
} finally {
  rmSync(home, {recursive: true, force: true})
}
