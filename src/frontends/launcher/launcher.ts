// A call is a process, so start-up is its main cost. This loads just the chunks that it needs, already compiled.
import {readFileSync} from 'node:fs'
import {join} from 'node:path'
import {Script} from 'node:vm'
import {foldersOf} from '../../base/folders.ts'
import {readCodeCache, writeCodeCache} from './code-cache.ts'

/** Set by the build. The name of the main chunk holds a hash of every chunk. */
declare const BUILD: {main: string; commands: string[]}

const command = BUILD.commands.find((name) => name === process.argv[2]) ?? 'other'
const cacheFile = join(foldersOf(process.env).state, 'code-cache', command)
const stamp = `${BUILD.main} ${process.version} ${process.arch}`
const compiled = readCodeCache(cacheFile, stamp)
const loaded = new Map<string, {script: Script; exports: unknown}>()
let cacheIsStale = false

function load(specifier: string): unknown {
  if (!specifier.startsWith('./')) return require(specifier)
  const known = loaded.get(specifier)
  if (known) return known.exports

  const filename = __dirname + specifier.slice(1)
  const source = `(function (module, exports, require, __filename, __dirname) {${readFileSync(filename, 'utf8')}\n})`
  const chunk = {script: new Script(source, {filename, cachedData: compiled.get(specifier)}), exports: {}}
  cacheIsStale ||= chunk.script.cachedDataRejected !== false
  loaded.set(specifier, chunk)
  chunk.script.runInThisContext()(chunk, chunk.exports, load, filename, __dirname)
  return chunk.exports
}

// V8 compiles a function when it first runs, so a cache is worth most after a call that went all the way.
process.on('exit', (status) => {
  if (status !== 0 || !cacheIsStale) return
  for (const [specifier, {script}] of loaded) compiled.set(specifier, script.createCachedData())
  writeCodeCache(cacheFile, stamp, compiled)
})

load(`./${BUILD.main}`)
