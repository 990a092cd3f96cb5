// What holds with each real server.
import {rmSync} from 'node:fs'
import {describe, expect, test} from 'vitest'
import {liveEmacs} from '../../support/emacs.js'
import {codeProject, LANGUAGES} from '../../support/language-servers.js'

const callsIn = ({references}) =>
  references.filter(({line}) => line >= 3).map(({path, line}) => `${path.split('/')[1].split('.')[0]}:${line}`)

describe.each(Object.keys(LANGUAGES))('%s', (server) => {
  test('the first references are complete, and stay so as files change, come and go', async () => {
    const {box, language, library, file} = codeProject(server)
    const references = () => box.data('find_references', {path: library, symbol: 'greet'})
    const cold = await references()
    expect([callsIn(cold), cold.complete]).toEqual([['one:3', 'two:3'], true])
    const line = language.user('first').split('\n')[2]
    const column = [...line.slice(0, line.indexOf('greet'))].length + 1
    for (const [name, enclosing] of [
      ['one', 'first'],
      ['two', 'second'],
    ])
      expect(cold.references).toContainEqual({path: file(name), line: 3, column, text: line.trim(), enclosing})
    expect(cold.unaccounted).toContainEqual({path: 'README.md', line: 1, column: 6, text: 'Call greet to be greeted.'})

    box.write({[file('one')]: `\n${language.user('first')}`})
    expect(callsIn(await references())).toEqual(['one:4', 'two:3'])
    box.write({[file('three')]: language.user('third')})
    expect(callsIn(await references())).toEqual(['one:4', 'three:3', 'two:3'])
    rmSync(box.path(file('two')))
    expect(callsIn(await references())).toEqual(['one:4', 'three:3'])
    expect((await box.data('language_server_status', {path: library})).servers).toMatchObject([
      {server, root: 'my café'},
    ])
  })

  test.each(server === 'gopls' ? [true] : [true, false])(
    'a cold rename at a use is whole (configured: %s)',
    async (isConfigured) => {
      const {box, file, compile} = codeProject(server, {isConfigured})
      const before = box.snapshot()
      const args = {path: file('two'), line: 3, symbol: 'greet', new_name: 'saluer'}
      const data = await box.data('rename_symbol', args)
      expect([data.files.length, data.introduced_diagnostics, data.files_checked]).toEqual([3, [], 3])
      await compile()
      expect(box.read(file('two'))).toBe(
        Buffer.from(before['my café'].content[file('two').split('/')[1]].content, 'latin1')
          .toString()
          .replaceAll('greet', 'saluer'),
      )
      await box.data('undo_change')
      expect(box.snapshot()).toEqual(before)
      expect((await box.data('preview_rename', args)).diff).toBe(data.diff)
      for (const new_name of ['1 x', 'a.b', 'for'])
        expect((await box.error('rename_symbol', {...args, new_name})).code).toBe('invalid_input')
      expect(box.snapshot()).toEqual(before)
    },
  )

  test('outlines, finds and inspects', async () => {
    const {box, language, library, file} = codeProject(server)
    const {symbols} = await box.data('outline', {path: library})
    expect(symbols.map(({name_path}) => name_path)).toEqual(['greet', 'Shape', 'Shape/area'])
    expect((await box.data('find_symbol', {query: 'S'})).symbols.map(({name}) => name)).toEqual([
      'Shape',
      'second',
      'first',
    ])
    const inspected = await box.data('inspect_symbol', {query: 'greet'})
    expect(inspected).toMatchObject({
      kind: 'function',
      definition: {path: library, line: symbols[0].line},
      signature: expect.stringMatching(/greet\(.*name/s),
      docs: expect.stringContaining('Says hello'),
      body: language.library
        .split('\n')
        .slice(symbols[0].start_line - 1, symbols[0].end_line)
        .join('\n'),
    })
    expect(inspected.body).toMatch(/greet.*return local/s)
    expect(inspected.reference_count).toBe(['clangd', 'gopls'].includes(server) ? 2 : 4)
    const {column} = (await box.data('search_in_files', {pattern: 'greet\\(', path: file('two')})).matches[0]
    expect((await box.data('inspect_symbol_at', {path: file('two'), line: 3, column})).body).toBe(inspected.body)
    expect((await box.data('find_definition', {path: file('one'), line: 3, symbol: 'greet'})).definitions).toEqual([
      inspected.definition,
    ])
    expect((await box.data('inspect_symbol', {query: 'Shape.area'})).body).toContain('return 1')
  })

  test('edits a definition, and reports what that breaks as diagnostics does', async () => {
    const {box, language, library, file, compile} = codeProject(server)
    const problems = async () =>
      (await box.data('diagnostics')).diagnostics.filter(({severity}) => severity === 'error')
    const places = (diagnostics) => [...new Set(diagnostics.map(({path}) => path))]
    expect([await problems(), (await box.data('diagnostics')).checked_total]).toEqual([[], 3])

    await box.data('edit_symbol', {
      path: library,
      symbol: 'Shape/area',
      operation: 'insert-after',
      text: language.method,
    })
    await compile()
    expect((await box.data('outline', {path: library, name_contains: 'VOL'})).symbols).toMatchObject([
      {name_path: 'Shape/volume'},
    ])

    const broken = {pylsp: [library], pyright: [library, file('one'), file('two')]}[server] ?? [
      file('one'),
      file('two'),
    ]
    const data = await box.data('edit_symbol', {
      path: library,
      symbol: 'greet',
      operation: 'replace',
      text: language.replacement,
    })
    expect(places(data.introduced_diagnostics).sort()).toEqual(broken)
    expect(places(await problems())).toEqual(broken)
    await box.data('undo_change')
    expect(await problems()).toEqual([])
  })

  test('sees unsaved buffers, and renames in them', async () => {
    const {box, language, library, file} = codeProject(server)
    const user = await liveEmacs(box, '(setq auto-mode-alist nil)')
    const references = () => box.call('find_references', {path: library, symbol: 'greet'})
    await references()
    await user(`(with-current-buffer (find-file-noselect "${file('one')}") (insert "\\n\\n"))`)
    const rename = {path: library, symbol: 'greet', new_name: 'hail'}
    if (server === 'pylsp') {
      expect(await references()).toMatchObject({
        truncated: true,
        warnings: expect.arrayContaining([expect.stringContaining('cannot see the unsaved')]),
      })
      expect((await box.error('rename_symbol', rename)).code).toBe('not_ready')
      return
    }
    expect(callsIn((await references()).data).slice(-2)).toEqual(['one:5', 'two:3'])
    expect((await box.data('rename_symbol', rename)).buffers).toMatchObject([{path: file('one')}])
    expect(await user.textOf(file('one').split('/')[1])).toBe(
      `\n\n${language.user('first').replaceAll('greet', 'hail')}`,
    )
    expect(box.read(file('one'))).toBe(language.user('first'))
  })
})
