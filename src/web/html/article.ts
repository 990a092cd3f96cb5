import {Readability} from '@mozilla/readability'
import {parseHTML} from 'linkedom'

/** The HTML of a page's article, if it has one. */
export function articleOf(html: string): string | undefined {
  try {
    return new Readability(parseHTML(html).document).parse()?.content ?? undefined
  } catch {
    // It expects a whole page, with `html` and `body`.
    return undefined
  }
}
