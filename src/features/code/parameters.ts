import {filter} from '../../base/arguments/filters.ts'
import {choice, integer, path, text} from '../../base/arguments/parameters.ts'
import {ToolError} from '../../base/errors.ts'
import {LONG_TIMEOUT} from '../../services/config/options.ts'
import type {SymbolPosition} from './protocol/operations.ts'

/** What the definitions of these tools share. */
export const codeTool = {category: 'code', tags: ['code'], timeout: LONG_TIMEOUT}

export const sourceFile = path('The file', {required: true, expects: 'file'})

export const fileOrFolder = path('File or folder', {
  default: '.',
  expects: 'file or folder',
})

export const kindParameter = filter(
  choice('Only this kind', [
    'class',
    'interface',
    'struct',
    'enum',
    'type',
    'function',
    'method',
    'variable',
    'constant',
    'property',
    'field',
  ]),
)

export const positionParameters = {
  path: sourceFile,
  line: integer('A line with the name', {minimum: 1}),
  column: integer('In place of symbol', {minimum: 1}),
  symbol: text('The name; without line, also Class/method'),
}

export const renameParameters = {...positionParameters, new_name: text('The new name', {required: true})}

export function positionOf({line, column, symbol}: SymbolPosition): SymbolPosition {
  if (line !== undefined || symbol !== undefined) return {line, column, symbol}
  throw new ToolError(
    'invalid_input',
    'Neither line nor symbol is given',
    'Pass the name as symbol, and if you know it, its line.',
    {argument: 'symbol'},
  )
}
