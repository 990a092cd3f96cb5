import {readdirSync} from 'node:fs'
import {basename, join} from 'node:path'

const FOLDERS = {tools: 'src/commands', utilities: 'src/frontends/cli/commands'}

const namesIn = (root, folder) =>
  readdirSync(join(root, folder))
    .filter((file) => file.endsWith('.ts'))
    .map((file) => basename(file, '.ts'))
    .sort()

export const commandNames = (root) => Object.values(FOLDERS).flatMap((folder) => namesIn(root, folder))

/** Provides `gtools:commands`, a lazy import of each command file, so that no list of tools is kept by hand. */
export const commandIndex = (root) => ({
  name: 'command-index',
  setup(build) {
    build.onResolve({filter: /^gtools:commands$/}, ({path}) => ({path, namespace: 'command-index'}))
    build.onLoad({filter: /./, namespace: 'command-index'}, () => {
      const maps = Object.entries(FOLDERS).map(([kind, folder]) => {
        const entries = namesIn(root, folder).map((name) => `['${name}', () => import('./${folder}/${name}.ts')]`)
        return `export const ${kind} = new Map([${entries}])`
      })
      return {contents: maps.join('\n'), resolveDir: root}
    })
  },
})
