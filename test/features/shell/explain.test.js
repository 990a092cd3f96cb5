import {describe, expect, test} from 'vitest'
import {CAN_SANDBOX, repository} from '../../support/sandbox.js'
import {layOut, shell, withShell} from './support.js'

const project = () =>
  layOut(withShell(repository({'a.txt': 'Error: ENOTFOUND is a code of getaddrinfo\n'})), {
    '~/data/table.csv': '',
    '~/.pyenv/versions/3/x': '',
    data: {link: '../data'},
  })

const env = {DATABASE_URL: 'canary'}

describe.skipIf(!CAN_SANDBOX)('the answer', () => {
  test.each([
    ['cat ../data/table.csv', /exists, but not in the sandbox.*table\.csv.*shell\.folders/],
    ['python3 -c "open(\'data/table.csv\')"', /exists, but not in the sandbox: data\/table\.csv/],
    ['cat ~/data/table.csv | wc -l', /exists.*table\.csv/],
    ['cat ~/.netrc', /^Secrets are not in the sandbox/],
    ['cat /tmp/from-last-call', /\/tmp and the home folder start empty/],
    ['python3 -c "import os; os.environ[\'DATABASE_URL\']"', /^DATABASE_URL is set for the user/],
    ['test -n "$DATABASE_URL"', /^DATABASE_URL is set for the user/],
    ['touch ~/.pyenv/versions/3/y', /3\/y is read-only in the sandbox/],
    ['echo "curl: (6) Could not resolve host: example.org"; exit 6', /no network/],
    ['echo "npm error code EAI_AGAIN" | cat', /no network/],
    ['echo "Error: connect ECONNREFUSED 127.0.0.1:5432"; exit 1', /localhost of its own/],
  ])('names the cause when %s fails', async (command, cause) => {
    const {warnings} = await shell(project(), command, {env})
    expect(warnings).toContainEqual(expect.stringMatching(cause))
    expect(warnings[0]).not.toContain('canary')
  })

  test.each([
    'false',
    'no-such-program',
    'cat missing.txt ../missing.txt ~/missing.txt /no/such/file /usr/missing',
    'python3 -c "import no_such_module"',
    'python3 -c "import tempfile; open(tempfile.mkdtemp() + \'/x\')"',
    'python3 -c "import os; os.environ[\'NEVER_SET\']"',
    'DATABASE_URL=x; test -z "$DATABASE_URL"',
    'cat a.txt | grep ENOTFOUND; exit 1',
    'git show no-such-ref',
  ])('does not blame the sandbox when %s fails', async (command) => {
    expect(await shell(project(), command, {env})).toMatchObject({status: expect.toSatisfy(Boolean), warnings: []})
  })

  test("points to the project's virtualenv when Python lacks something without it", async () => {
    const box = project().write({
      '.venv/pyvenv.cfg': 'home = /usr/bin\n',
      '.venv/bin/python': {link: '/usr/bin/python3'},
    })
    const warningsOf = async (python) => (await shell(box, `${python} -m no_such_module`)).warnings
    expect(await warningsOf('python3')).toEqual([expect.stringMatching(/not on PATH.* \.venv\/bin\/python\.$/)])
    expect(await warningsOf('.venv/bin/python')).toEqual([])
  })

  test('names a masked secret that a failing command has used', async () => {
    const box = project().write({'.env': 'A=canary'})
    expect((await shell(box, 'grep A= .env')).warnings.at(-1)).toMatch(
      /^Secrets read as empty here: \.env\..*secrets\.allow/,
    )
    expect((await shell(box, 'echo process.env; false')).warnings).toEqual([expect.stringContaining('withheld')])
  })

  test('does not tell what exists outside the roots', async () => {
    const box = layOut(project(), {'@/there': ''})
    const explain = async (name) =>
      (await shell(box, `cat ${box.outside}/${name}`)).warnings.join().replace(`/${name}`, '')
    expect(await explain('there')).toContain('shell.folders')
    expect(await explain('absent')).toBe(await explain('there'))
  })
})
