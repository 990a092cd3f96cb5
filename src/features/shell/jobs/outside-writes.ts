// A write outside the project succeeds, in a folder that ends with the command. Only the command line tells of it.
import {resolve} from 'node:path'
import {expandHome} from '../../../base/folders.ts'
import {isWithin, tryRealPath} from '../../../base/paths.ts'
import {inline, listSome} from '../../../base/wording.ts'
import {simpleCommands} from '../command.ts'
import type {Job} from './store.ts'

const WRITES_LAST_WORD = ['mv', 'cp', 'ln', 'install', 'rsync', 'tee', 'touch', 'mkdir']

/** `/tmp` is known to be scratch space, so it is named only where a file of the project may have been moved there. */
export function explainOutsideWrites({command, folder, project, writes, facts}: Job): string[] {
  const commands = simpleCommands(command)
  const changesFolder = commands.some(([program]) => program === 'cd' || program === 'pushd')
  const targets = commands.flatMap(([program = '', ...words]) => [
    ...(WRITES_LAST_WORD.includes(program) ? words.filter((word) => !/^\d*[<>]/.test(word)).slice(-1) : []).map(
      (word) => ({word, isMove: program === 'mv'}),
    ),
    ...words.flatMap((word, index) => {
      const redirected = /^\d?>>?(.*)$/s.exec(word)?.[1]
      return redirected === undefined ? [] : {word: redirected || (words[index + 1] ?? ''), isMove: false}
    }),
  ])
  const lost = targets.filter(({word, isMove}) => {
    const spelt = expandHome(word.replace(/^\$\{?HOME\}?/, '~'), facts.home)
    if (!spelt.startsWith('/') && changesFolder) return false
    const path = tryRealPath(resolve(folder, spelt))
    if (isWithin(project, path)) return false
    if (isWithin(facts.home, path)) return true
    return isWithin('/tmp', path) && (!word.startsWith('/tmp') || (isMove && writes === 'captured'))
  })
  if (lost.length === 0) return []
  const names = listSome([...new Set(lost.map(({word}) => inline(word)))])
  const mayHaveMoved = writes === 'captured' && lost.some(({isMove}) => isMove)
  const remedy = mayHaveMoved
    ? 'A file that was moved there counts as removed, and undo_change brings it back. move_file can move it.'
    : 'write_file can write there.'
  return [`What was written outside the project has ended with the command: ${names}. ${remedy}`]
}
