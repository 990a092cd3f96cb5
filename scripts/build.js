// Bundles src/ into dist/: a chunk per command, chunks for what they share, and the launcher that loads them.
// The libraries go in too, so the installed package has no dependencies.
import {mkdir, rm, writeFile} from 'node:fs/promises'
import {createRequire} from 'node:module'
import {basename, join} from 'node:path'
import {fileURLToPath} from 'node:url'
import * as esbuild from 'esbuild'
import {commandIndex, commandNames} from './build/command-index.js'
import {lazyOclif} from './build/lazy-oclif.js'
import {licencesOf} from './build/licences.js'

const root = fileURLToPath(new URL('..', import.meta.url))
const dist = join(root, 'dist')
const shared = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
  metafile: true,
  define: {'import.meta.dirname': '__dirname'},
}

await rm(dist, {recursive: true, force: true})
await mkdir(dist)

const {outputFiles, metafile} = await esbuild.build({
  ...shared,
  entryPoints: [
    {in: 'src/frontends/cli/main.ts', out: 'main'},
    {in: 'src/frontends/cli/manual/generated.ts', out: 'generated'},
  ],
  outdir: dist,
  outExtension: {'.js': '.cjs'},
  entryNames: '[name]-[hash]',
  format: 'esm',
  splitting: true,
  minifySyntax: true,
  write: false,
  plugins: [commandIndex(root), lazyOclif()],
})

// esbuild splits only ES modules, and Node 20 can cache the compiled code only of scripts.
for (const {path, text} of outputFiles) {
  const {code} = await esbuild.transform(text, {
    format: 'cjs',
    minifyWhitespace: true,
    supported: {'dynamic-import': false},
    legalComments: 'eof',
  })
  await writeFile(path, code)
}

const entry = (name) => outputFiles.map(({path}) => basename(path)).find((file) => file.startsWith(`${name}-`))
await writeFile(join(dist, 'generated.cjs'), `module.exports = require('./${entry('generated')}')\n`)

await writeFile(join(dist, 'import.cjs'), 'module.exports = (url) => import(url)\n')

const {aliases} = createRequire(import.meta.url)(join(dist, 'generated.cjs'))
await writeFile(join(dist, 'aliases.json'), JSON.stringify(await aliases()))

const worker = await esbuild.build({
  ...shared,
  entryPoints: ['src/features/documents/pdf-worker.ts'],
  outfile: join(dist, 'pdf-worker.mjs'),
  format: 'esm',
})

const daemon = await esbuild.build({
  ...shared,
  entryPoints: ['src/frontends/daemon/main.ts'],
  outfile: join(dist, 'daemon.cjs'),
})

await esbuild.build({
  ...shared,
  entryPoints: ['src/frontends/launcher/launcher.ts'],
  outfile: join(dist, 'launcher.cjs'),
  define: {BUILD: JSON.stringify({main: entry('main'), commands: commandNames(root)})},
})

await writeFile(join(dist, 'LICENSES.txt'), licencesOf(root, [metafile, worker.metafile, daemon.metafile]))
