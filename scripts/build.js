// Bundles src/ into dist/: a file for each command, chunks for what they share, and the launcher that loads them. The
// libraries go in too, as they are, so the installed package has no dependencies. Last, oclif writes its manifest.
import {createHash} from 'node:crypto'
import {readdirSync} from 'node:fs'
import {mkdir, rm, writeFile} from 'node:fs/promises'
import {basename, dirname, join} from 'node:path'
import {fileURLToPath} from 'node:url'
import {Plugin} from '@oclif/core'
import * as esbuild from 'esbuild'
import {licencesOf} from './licences.js'

const root = fileURLToPath(new URL('..', import.meta.url))
const dist = join(root, 'dist')

const commandFiles = ['src/commands', 'src/frontends/cli/commands'].flatMap((folder) =>
  readdirSync(join(root, folder))
    .filter((file) => file.endsWith('.ts'))
    .map((file) => join(folder, file)),
)
const commandOf = (file) => basename(file, '.ts')

const bundle = (options) =>
  esbuild.build({
    absWorkingDir: root,
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    logLevel: 'warning',
    metafile: true,
    ...options,
    define: {'import.meta.dirname': '__dirname', ...options.define},
  })

await rm(dist, {recursive: true, force: true})

const chunks = await bundle({
  entryPoints: [
    {in: 'src/frontends/cli/main.ts', out: 'main'},
    {in: 'src/frontends/cli/frontend.ts', out: 'hooks/frontend'},
    ...commandFiles.map((file) => ({in: file, out: `commands/${commandOf(file)}`})),
  ],
  outdir: dist,
  outExtension: {'.js': '.cjs'},
  format: 'esm',
  splitting: true,
  minifySyntax: true,
  write: false,
  // oclif asks for the compiler only to run commands from TypeScript files.
  external: ['typescript'],
})

// esbuild splits only ES modules, and Node 20 can cache the compiled code only of scripts.
const hash = createHash('sha256')
for (const {path, text} of chunks.outputFiles) {
  const {code} = await esbuild.transform(text, {
    format: 'cjs',
    minifyWhitespace: true,
    supported: {'dynamic-import': false},
    legalComments: 'eof',
  })
  hash.update(code)
  await mkdir(dirname(path), {recursive: true})
  await writeFile(path, code)
}

const build = {hash: hash.digest('hex').slice(0, 16), commands: commandFiles.map(commandOf)}
const scripts = await Promise.all([
  bundle({entryPoints: ['src/features/documents/pdf-worker.ts'], outfile: join(dist, 'pdf-worker.mjs'), format: 'esm'}),
  bundle({entryPoints: ['src/frontends/daemon/main.ts'], outfile: join(dist, 'daemon.cjs')}),
  bundle({
    entryPoints: ['src/frontends/launcher/launcher.ts'],
    outfile: join(dist, 'launcher.cjs'),
    define: {BUILD: JSON.stringify(build)},
  }),
])

const metafiles = [chunks, ...scripts].map(({metafile}) => metafile)
await writeFile(join(dist, 'LICENSES.txt'), licencesOf(root, metafiles))

const plugin = new Plugin({root, ignoreManifest: true, errorOnManifestCreate: true})
await plugin.load()
const commands = Object.entries(plugin.manifest.commands).sort(([a], [b]) => a.localeCompare(b, 'en'))
const manifest = {...plugin.manifest, commands: Object.fromEntries(commands)}
await writeFile(join(root, 'oclif.manifest.json'), JSON.stringify(manifest))
