import {readdirSync, readFileSync} from 'node:fs'
import {join} from 'node:path'

/** The licence of each package that one of these bundled files belongs to. */
export function licencesOf(modules) {
  const folders = new Set(modules.flatMap((path) => /^(\/.*node_modules\/(?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []))
  return [...folders]
    .sort()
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
