// What a result should hold for each client.
import {DEFAULTS} from '../../services/config/options.ts'

export const RESULT_FORMS = ['structured', 'text'] as const

export type ResultForm = (typeof RESULT_FORMS)[number]

export interface ResultStyle {
  form: ResultForm
  /** Undefined when each tool's own holds. */
  budget: number | undefined
}

/**
 * Given structured content, these show that to the model and drop the text. It is longer, and says no more. Each is
 * known by the start of the name that it gives, and has the bytes of text that it passes on uncut.
 */
const TEXT_CLIENTS = [
  // It refuses more than 25,000 tokens, which for figures and hashes is far less than 100 kB.
  {name: 'claude-code', budget: 40_000},
  // It cuts the middle out at 10,000 tokens of four bytes, which it may count with the escapes of JSON.
  {name: 'codex', budget: 32_000},
  {name: 'Visual Studio Code', budget: DEFAULTS.budget},
]

/** What the user has chosen outranks what is known of the client. */
export function resultStyleFor(clientName: string, chosen: Partial<ResultStyle>): ResultStyle {
  const known = TEXT_CLIENTS.find(({name}) => clientName.startsWith(name))
  const form = chosen.form ?? (known ? 'text' : 'structured')
  return {form, budget: chosen.budget ?? (form === 'text' ? known?.budget : undefined)}
}
