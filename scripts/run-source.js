// Runs a TypeScript file of the source, as a process or as a worker thread: run-source.js FILE [ARGUMENTS]
import {pathToFileURL} from 'node:url'
import {register} from 'tsx/esm/api'

// tsx would otherwise look for a tsconfig.json in the working directory, which is the user's.
register({tsconfig: false})
await import(pathToFileURL(process.argv[2]).href)
