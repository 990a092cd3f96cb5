import {expect, test} from 'vitest'
import {sandbox} from '../../support/sandbox.js'
import {sizeAsSent} from '../../support/schemas.js'

const names = ({tools}) => tools.map(({name}) => name)

test('tools selects by category and tag, and is never cut', async () => {
  const box = sandbox()
  const {data, truncated} = await box.run(['tools', '--category', 'search', '--budget', '10'])
  expect([names(data), truncated]).toEqual([['find_file_by_name', 'search_in_files'], false])
  expect(names(await box.data('tools', {category: 'files', tag: 'explore'}))).toEqual(['list_directory', 'read_file'])
  expect((await box.call('tools', {category: 'gti'})).warnings[0]).toContain('Did you mean git?')
})

test('a tool whose programs are missing is unavailable, and says what to install', async () => {
  const box = sandbox().keepOnly('find')
  const unavailable = (await box.data('tools')).tools.filter(({available}) => !available).map(({name}) => name)
  expect(unavailable).toEqual([
    'git_blame',
    'git_branch',
    'git_commit',
    'git_diff',
    'git_log',
    'git_merge',
    'git_restore',
    'git_show',
    'git_status',
    'replace_in_files',
    'run_shell_command',
    'search_in_files',
    'shell_job',
    'take_screenshot',
  ])
  expect((await box.data('doctor')).unavailable_tools).toEqual(unavailable)
  expect(await box.error('git_status')).toMatchObject({
    code: 'missing_dependency',
    hint: expect.stringMatching(/install git$/),
  })
})

test('doctor shows the programs, the roots and the config', async () => {
  const box = sandbox().keepOnly('git')
  box.configure({roots: ['~/project', '/nowhere/at/all']})
  const {data, warnings} = await box.call('doctor')
  expect(data.programs).toContainEqual(expect.objectContaining({name: 'git', version: expect.stringMatching(/^2\./)}))
  expect(data.programs).toContainEqual(
    expect.objectContaining({name: 'ripgrep', path: null, install: expect.stringMatching(/install ripgrep$/)}),
  )
  expect(data.roots).toEqual([box.project, '/nowhere/at/all'])
  expect(data.config).toMatchObject({exists: true, values: {roots: ['~/project', '/nowhere/at/all']}})
  expect(warnings).toEqual(['The root /nowhere/at/all does not exist.'])
})

test('the schemas, as a model is sent them, stay within 8 kB for reading, 24 kB for a chat and 36 kB in all', async () => {
  const {tools} = await sandbox().data('tools')
  expect(sizeAsSent(tools.filter(({tags}) => tags.includes('read')))).toBeLessThanOrEqual(8000)
  expect(sizeAsSent(tools.filter(({tags}) => !tags.includes('extra')))).toBeLessThanOrEqual(24_000)
  expect(sizeAsSent(tools)).toBeLessThanOrEqual(36_000)
})
