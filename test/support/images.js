import {PNG} from 'pngjs'

/** A PNG that differs from that of any other `label`, which follows its end, as does `padding`. */
export const png = (label, {width = 1, padding = 0} = {}) =>
  Buffer.concat([PNG.sync.write(new PNG({width, height: 1})), Buffer.from(label), Buffer.alloc(padding)])

/** The bytes of each PNG in a request to a model, in their order, whatever its dialect. */
export const pngsIn = (request) =>
  (JSON.stringify(request).match(/iVBORw0KGgo[\w+/=]*/g) ?? []).map((base64) => Buffer.from(base64, 'base64'))

/** An extension. `show` attaches files, and `plot` copies one to plot.png and attaches that. */
export const IMAGE_TOOLS = `
  const attach = (name, cwd) => ({path: cwd + '/' + name, media_type: name.endsWith('.svg') ? 'image/svg+xml' : 'image/png'})
  gtools.tools.register({name: 'show', description: 'Show', effect: 'read',
    parameters: {properties: {names: {type: 'array', items: {type: 'string'}}}},
    execute: ({names}, {cwd}) => ({attachments: names.map((name) => attach(name, cwd))})})
  gtools.tools.register({name: 'plot', description: 'Plot', effect: 'execute', permissionDefaults: {normal: 'allow'},
    parameters: {properties: {from: {type: 'string'}}},
    async execute({from}, {cwd}) {
      process.getBuiltinModule('node:fs').copyFileSync(cwd + '/' + from, cwd + '/plot.png')
      return attach('plot.png', cwd)
    }})`
