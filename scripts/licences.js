import {readdirSync, readFileSync} from 'node:fs'
import {join, resolve} from 'node:path'

/** The licence of each package that has gone into the bundles, from esbuild's reports on them. */
export function licencesOf(root, metafiles) {
  const inputs = metafiles.flatMap(({inputs}) => Object.keys(inputs))
  const folders = new Set(
    inputs.flatMap((input) => /^(?:[\w-]+:)?(.*node_modules\/(?:@[^/]+\/)?[^/]+)/.exec(input)?.[1] ?? []),
  )
  return [...folders]
    .sort()
    .map((folder) => resolve(root, folder))
    .map((folder) => {
      const {name, version, license} = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
      const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file))
      return [
        `${name} ${version} (${license})`,
        ...texts.map((file) => readFileSync(join(folder, file), 'utf8').trim()),
      ].join('\n\n')
    })
    .join(`\n\n${'-'.repeat(80)}\n\n`)
}
