// In the quick run, a test that starts a program by itself is skipped as it tries.
import childProcess from 'node:child_process'
import {syncBuiltinESMExports} from 'node:module'
import {needsProcess} from './quick.js'

for (const name of ['spawn', 'spawnSync', 'execFileSync']) childProcess[name] = needsProcess
syncBuiltinESMExports()
