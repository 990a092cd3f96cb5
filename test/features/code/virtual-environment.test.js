import {existsSync, readdirSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {execaSync} from 'execa'
import {describe, expect, test} from 'vitest'
import {withServer} from '../../support/language-servers.js'
import {repository} from '../../support/sandbox.js'

const MAIN = 'from greeter import greet\ngreet(1)\n'
const GREETER = 'def greet(name: str) -> str:\n    return name\n'

const project = (server, files) => withServer(repository({'pyproject.toml': '', 'main.py': MAIN, ...files}), server)

/** Makes a real environment with these packages, and returns its site-packages. */
function makeEnvironment(box, folder, packages = {'greeter.py': GREETER}) {
  execaSync('python3', ['-m', 'venv', '--without-pip', box.path(folder)])
  const site = box.path(join(folder, 'lib', readdirSync(box.path(join(folder, 'lib')))[0], 'site-packages'))
  for (const [name, text] of Object.entries(packages)) box.write({[join(site, name)]: text})
  return site
}

async function definitionOfGreet(box, options) {
  const {definitions} = await box.data('find_definition', {path: 'main.py', line: 2, symbol: 'greet'}, options)
  return definitions.map(({path}) => box.path(path))
}

const codesOf = async (box) => (await box.data('diagnostics', {path: 'main.py'})).diagnostics.map(({code}) => code)

describe.each(['pyright', 'pylsp'])('%s', (server) => {
  test("follows the call's environment as it comes and changes", async () => {
    const box = project(server)
    const active = makeEnvironment(box, join(box.outside, 'env'))
    const options = {env: {VIRTUAL_ENV: join(box.outside, 'env')}}
    expect(await definitionOfGreet(box)).not.toContain(`${active}/greeter.py`)
    expect(await definitionOfGreet(box, options)).toEqual([`${active}/greeter.py`])
    const own = makeEnvironment(box, 'venv')
    expect(await definitionOfGreet(box, options)).toEqual([`${own}/greeter.py`])
  })

  test('finds an editable install, and runs nothing of the environment', async () => {
    const box = project(server, {"it's here/greeter.py": GREETER})
    const mark = `import os; os.mkdir('${box.base}/ran')\n`
    makeEnvironment(box, '.venv', {'a.pth': `${mark}${box.path("it's here")}\n`, 'sitecustomize.py': mark})
    for (const name of ['python', 'python3']) {
      rmSync(box.path(`.venv/bin/${name}`))
      box.script(`.venv/bin/${name}`, `mkdir ${box.base}/ran`)
    }
    const options = {flags: ['--permission-mode', 'normal'], env: {VIRTUAL_ENV: box.path('.venv')}}
    expect(await definitionOfGreet(box, options)).toEqual([box.path("it's here/greeter.py")])
    expect(existsSync(`${box.base}/ran`)).toBe(false)
  })
})

test('pyright reports the real errors once a package is installed, for the Python of the environment', async () => {
  const box = project('pyright')
  const site = makeEnvironment(box, '.venv', {})
  expect(await codesOf(box)).toEqual(['reportMissingImports'])
  box.write({[`${site}/greeter.py`]: GREETER})
  expect(await codesOf(box)).toEqual(['reportArgumentType'])

  box.write({'main.py': 'match 1:\n    case _:\n        pass\n'})
  rmSync(box.path('.venv'), {recursive: true})
  box.write({'.venv/pyvenv.cfg': 'home = /usr/bin\nversion_info = 3.9.2\n', '.venv/lib/python3.9/site-packages': null})
  expect((await box.data('diagnostics')).diagnostics).toMatchObject([{message: expect.stringContaining('3.10')}])
})

test("the project's and the user's own choice of an environment win", async () => {
  const box = project('pyright', {'pyrightconfig.json': '{"venvPath": ".", "venv": "chosen"}'})
  makeEnvironment(box, '.venv')
  const chosen = makeEnvironment(box, 'chosen')
  expect(await definitionOfGreet(box)).toEqual([`${chosen}/greeter.py`])
  rmSync(box.path('pyrightconfig.json'))
  box.configure({lsp: {servers: {pyright: {settings: {python: {pythonPath: box.path('chosen/bin/python')}}}}}})
  expect(await definitionOfGreet(box)).toEqual([`${chosen}/greeter.py`])
})

test("pylsp's own packages do not hide those of the environment", async () => {
  const box = project('pylsp', {'main.py': 'from jedi import greet\ngreet(1)\n'})
  const site = makeEnvironment(box, '.venv', {'jedi.py': GREETER})
  expect(await definitionOfGreet(box)).toEqual([`${site}/jedi.py`])
})
