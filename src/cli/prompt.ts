import {createInterface} from 'node:readline'
import type {Question} from '../core/permissions/approval.ts'
import {paintQuestion} from './terminal.ts'

/** On standard error, so that standard output stays one envelope. Anything but yes is no. */
export async function askAtTerminal(question: Question, cancel: AbortSignal): Promise<boolean> {
  process.stderr.write(`${paintQuestion(question)} [y/N] `)
  for await (const line of createInterface({input: process.stdin, terminal: false, signal: cancel})) {
    return /^y(es)?$/i.test(line.trim())
  }
  return false
}
