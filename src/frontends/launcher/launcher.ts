// A call is a process, so start-up is its main cost. The launcher loads the chunks of the bundle as Node would, but from
// a cache of compiled code (code-cache.ts). Each command has a cache of its own, with just the chunks that it has needed.
import {readFileSync} from 'node:fs'
import {dirname, join, resolve} from 'node:path'
import {Script} from 'node:vm'
import {foldersOf} from '../../base/folders.ts'
import {readCodeCache, writeCodeCache} from './code-cache.ts'

/** Set by the build. The hash is of every chunk. */
declare const BUILD: {hash: string; commands: string[]}

const bundlePrefix = `${__dirname}/`
const command = BUILD.commands.find((name) => name === process.argv[2]?.replaceAll('_', '-')) ?? 'other'
const cacheFile = join(foldersOf(process.env).state, 'code-cache', command)
const stamp = `build-${BUILD.hash} ${process.version} ${process.arch}`
const compiled = readCodeCache(cacheFile, stamp)
const loaded = new Map<string, {script: Script; exports: unknown}>()
let cacheIsStale = false

/** The `require` of the chunks in one folder. oclif asks it for commands and hooks by their absolute paths. */
function createRequire(folder: string): (specifier: string) => unknown {
  const requireChunk = (specifier: string): unknown => {
    const path = specifier.startsWith('.') ? resolve(folder, specifier) : specifier
    return path.startsWith(bundlePrefix) ? loadChunk(path) : require(specifier)
  }
  return Object.assign(requireChunk, {resolve: require.resolve})
}

function loadChunk(filename: string): unknown {
  const name = filename.slice(bundlePrefix.length)
  const known = loaded.get(name)
  if (known) return known.exports

  const source = `(function (module, exports, require, __filename, __dirname) {${readFileSync(filename, 'utf8')}\n})`
  const chunk = {script: new Script(source, {filename, cachedData: compiled.get(name)}), exports: {}}
  if (chunk.script.cachedDataRejected !== false) cacheIsStale = true
  loaded.set(name, chunk)
  const folder = dirname(filename)
  chunk.script.runInThisContext()(chunk, chunk.exports, createRequire(folder), filename, folder)
  return chunk.exports
}

// V8 compiles a function when it first runs, so a cache is worth most after a call that went all the way.
process.on('exit', (status) => {
  if (status !== 0 || !cacheIsStale) return
  for (const [name, {script}] of loaded) compiled.set(name, script.createCachedData())
  writeCodeCache(cacheFile, stamp, compiled)
})

loadChunk(`${bundlePrefix}main.cjs`)
