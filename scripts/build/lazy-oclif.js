import {createRequire} from 'node:module'

// What `Command`, `Flags`, `Args` and the parser import at once, but use only for help, plugins and errors.
const IMPORTERS = /@oclif[\\/]core[\\/]lib[\\/](command|flags|args|parser[\\/](index|parse|validate))\.js$/
const RARELY_USED = /^\.\.?\/(config|errors|help|help\/util|logger|ux|util\/fs)$|^node:(readline|os|util)$/

const deferred = (target) => `
  const load = () => require(${JSON.stringify(target)})
  module.exports = new Proxy({}, {get: (_, key) => key === '__esModule' || load()[key]})`

/** Defers those imports to their first use. Evaluating them takes longer than a whole `read-file` call. */
export const lazyOclif = () => ({
  name: 'lazy-oclif',
  setup(build) {
    build.onResolve({filter: RARELY_USED}, ({path, importer, namespace}) =>
      namespace === 'file' && IMPORTERS.test(importer)
        ? {path: createRequire(importer).resolve(path), namespace: 'deferred'}
        : undefined,
    )
    build.onLoad({filter: /./, namespace: 'deferred'}, ({path}) => ({
      contents: deferred(path),
      resolveDir: build.initialOptions.absWorkingDir,
    }))
  },
})
