import {readFile} from 'node:fs/promises'
import {createRequire} from 'node:module'
import {join, relative} from 'node:path'

// What `Command`, `Flags`, `Args` and the parser import at once, but use only for help, plugins and errors.
const IMPORTERS = /@oclif[\\/]core[\\/]lib[\\/](command|flags|args|parser[\\/](index|parse|validate))\.js$/
const RARELY_USED = /^\.\.?\/(config|errors|help|help\/util|logger|ux|util\/fs)$|^node:readline$/

const {version} = createRequire(import.meta.url)('@oclif/core/package.json')
const REST = `oclif-${version}.cjs`

/** Moves those imports to a file that is loaded on first use. They cost more than a whole `read-file` call. */
export const lazyOclif = () => ({
  name: 'lazy-oclif',
  setup(build) {
    const {absWorkingDir: root, outdir, target} = build.initialOptions
    const deferred = new Set()

    build.onResolve({filter: RARELY_USED}, ({path, importer}) => {
      if (!IMPORTERS.test(importer)) return undefined
      const module = path.startsWith('node:') ? path : `./${relative(root, createRequire(importer).resolve(path))}`
      deferred.add(module)
      return {path: module, namespace: 'deferred'}
    })
    build.onResolve({filter: /./, namespace: 'deferred'}, ({path}) => ({path, external: true}))
    build.onLoad({filter: /./, namespace: 'deferred'}, ({path}) => ({
      contents: `
        const load = () => require('./${REST}')['${path}']()
        // Each command makes a logger, which hardly any uses.
        const atHand = {__esModule: true, makeDebug: (name) => (...args) => load().makeDebug(name)(...args)}
        module.exports = new Proxy({}, {get: (_, key) => atHand[key] ?? load()[key]})`,
    }))

    // On loading, it opens standard output as a stream, only to ignore EPIPE there. src/frontends/cli/output.ts does that.
    build.onLoad({filter: /@oclif[\\/]core[\\/]lib[\\/]command\.js$/}, async ({path}) => ({
      contents: (await readFile(path, 'utf8')).replace("process.stdout.on('error', ", 'void ('),
    }))

    build.onEnd(async () => {
      const loaders = [...deferred].sort().map((module) => `'${module}': () => require('${module}')`)
      await build.esbuild.build({
        stdin: {contents: `module.exports = {${loaders}}`, resolveDir: root},
        outfile: join(outdir, REST),
        bundle: true,
        platform: 'node',
        target,
        external: ['typescript'],
      })
    })
  },
})
