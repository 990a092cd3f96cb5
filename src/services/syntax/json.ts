import {printParseErrorCode, visit} from 'jsonc-parser'
import type {SyntaxFault} from './model/model.ts'

export function findJsonFaults(language: 'json' | 'jsonc', text: string): SyntaxFault[] {
  const faults: SyntaxFault[] = []
  const isLenient = language === 'jsonc'
  visit(
    text,
    {
      onError(code, start, length) {
        // Each further fault at one place follows from the first.
        if (faults.at(-1)?.start === start) return
        const words = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&')
        faults.push({start, end: start + length, message: words.toLowerCase()})
      },
    },
    {disallowComments: !isLenient, allowTrailingComma: isLenient, allowEmptyContent: true},
  )
  return faults
}
