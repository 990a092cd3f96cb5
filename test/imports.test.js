// The layers of docs/architecture.md. Biome checks that there is no cycle within one.
import {readdirSync, readFileSync} from 'node:fs'
import {dirname, join, relative} from 'node:path'
import {expect, test} from 'vitest'
import {PROJECT} from './support/sandbox.js'

const SOURCE = join(PROJECT, 'src')
const LAYERS = ['launcher', 'cli', 'mcp', 'catalogue', 'commands', 'any other folder', 'core']

const layerOf = (file) => {
  const index = LAYERS.indexOf(file.split('/')[0])
  return index === -1 ? LAYERS.indexOf('any other folder') : index
}

const imports = readdirSync(SOURCE, {recursive: true})
  .filter((file) => file.endsWith('.ts'))
  .flatMap((file) =>
    [...readFileSync(join(SOURCE, file), 'utf8').matchAll(/(?:from |import\()'([^']+)'/g)].map(([, specifier]) => ({
      file,
      specifier,
    })),
  )

const inner = imports
  .filter(({specifier}) => specifier.startsWith('.'))
  .map(({file, specifier}) => ({file, target: relative(SOURCE, join(SOURCE, dirname(file), specifier))}))
  .filter(({target}) => !target.startsWith('..'))

test('imports point one way, and no command imports another', () => {
  expect(inner.length).toBeGreaterThan(500)
  const isWrong = ({file, target}) => layerOf(target) < layerOf(file) || target.startsWith('commands/')
  expect(inner.filter(isWrong)).toEqual([])
})

test('each package that the source imports is declared, and each that is declared is used', () => {
  const packages = imports.flatMap(({specifier}) =>
    /^(\.|node:|gtools:)/.test(specifier) ? [] : /^(@[^/]+\/)?[^/]+/.exec(specifier)[0],
  )
  const declared = Object.keys(JSON.parse(readFileSync(join(PROJECT, 'package.json'), 'utf8')).devDependencies)
  expect(declared).toEqual(expect.arrayContaining(packages))
  const forDevelopment = ['@biomejs/biome', 'esbuild', 'execa', 'fast-check', 'jsdom', 'typescript', 'vitest']
  expect(declared.filter((name) => name !== '@types/node' && !packages.includes(name.replace('@types/', '')))).toEqual(
    forDevelopment,
  )
})
