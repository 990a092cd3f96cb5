import iconv from 'iconv-lite'
import {expect, test} from 'vitest'
import {withServer} from '../../support/language-servers.js'
import {sandbox} from '../../support/sandbox.js'

test('a code tool says that an encoding is a guess, but only of the files that its answer is about', async () => {
  const comment = '// Эта функция приветствует пользователя и возвращает строку с его именем.\n'.repeat(3)
  const box = withServer(
    sandbox({
      'tsconfig.json': '{}',
      'greet.ts': 'export const greet = () => 1\n',
      'old.ts': iconv.encode(`${comment}import {greet} from './greet'\ngreet() // привет\n`, 'windows-1251'),
    }),
    'typescript',
  )
  const notice = expect.stringMatching(/^The encoding is a guess for old\.ts \(windows-1251\).*takes encoding/)
  const references = await box.call('find_references', {path: 'greet.ts', symbol: 'greet'})
  expect(references.data.references.at(-1).text).toBe('greet() // привет')
  expect(references.warnings).toContainEqual(notice)
  expect((await box.call('outline', {path: 'old.ts'})).warnings).toEqual([notice])
  expect((await box.call('outline', {path: 'greet.ts'})).warnings).toEqual([])
})
