import {describe, expect, test} from 'vitest'
import {repository} from '../../support/sandbox.js'

const filesIn = (folder, amount) =>
  Object.fromEntries(Array.from({length: amount}, (_, index) => [`${folder}/${index}`, '']))

describe.each([
  ['git_status', (data) => data.untracked, 'untracked:'],
  ['git_diff', (data) => data.files, '\nuntracked '],
])('%s', (tool, untrackedOf, listStart) => {
  test('honours a repository that hides its untracked files, but for a part that is named', async () => {
    const box = repository().write({top: '', 'notes/a': '', 'notes/.env': '', 'other/b': ''})
    const listed = async (args) => untrackedOf(await box.data(tool, args)).map(({path}) => path)
    box.git('config', 'status.showUntrackedFiles', 'no')
    expect([await listed(), await listed({path: '.'})]).toEqual([[], []])
    expect((await box.call(tool)).warnings).toEqual([expect.stringMatching(/showUntrackedFiles=no.* as path/)])
    expect([await listed({path: 'notes'}), await listed({path: 'top'})]).toEqual([['notes/a'], ['top']])
    expect((await box.call(tool, {path: 'notes'})).warnings[0]).toContain('listed only for notes')
    box.git('config', '--add', 'status.showUntrackedFiles', 'normal')
    expect(await listed()).toEqual(['notes/a', 'other/b', 'top'])
  })

  test('past a thousand untracked files, opens with their counts by folder', async () => {
    const box = repository().write({...filesIn('web/node_modules/a', 500), ...filesIn('web/node_modules/b', 490)})
    for (let index = 0; index < 10; index++) box.write({[`f${index}/x`]: ''})
    expect(await box.text(tool)).not.toContain('by folder')

    box.write({one: '', two: ''})
    const singles = [0, 1, 2, 3, 4, 5, 6, 7].map((index) => `1 f${index}/\n`).join('')
    expect(await box.text(tool)).toContain(
      `\nuntracked files by folder:\n990 web/node_modules/\n2 ./\n${singles}2 in 2 other folders\n${listStart}`,
    )
    const pages = await box.pages(tool, {}, {flags: ['--budget', '12000']})
    expect(pages[0].data.untracked_by_folder[0]).toEqual({path: 'web/node_modules/', count: 990})
    expect(pages[1].data.untracked_by_folder).toBeUndefined()
    expect(pages.flatMap(({data}) => untrackedOf(data))).toHaveLength(1002)
  })
})
