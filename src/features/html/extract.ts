// From a page's HTML to Markdown. `extract` picks the part that the call's `Choice` asks for, or else the main content,
// and returns it as `Extracted`. The other files here find sections and articles, drop noise, and write the Markdown.
import {type CheerioAPI, load} from 'cheerio/slim'
import {type AnyNode, Document, isTag} from 'domhandler'
import type {Warn} from '../../base/answer.ts'
import type {Deadline} from '../../base/deadline.ts'
import {clip, quoteClipped} from '../../base/wording.ts'
import {parseHtml, singleSpaced, textLength} from './dom.ts'
import {markFormulas} from './formulas.ts'
import {isArticle, mainOf, onwardUrlsOf} from './layout.ts'
import {writeMarkdown} from './markdown.ts'
import {removeNoise} from './noise.ts'
import {fragmentOf, sectionAt, selectOutermost} from './section.ts'

/** With less than this, and many times as much on the rest of the page, extraction has missed the content. */
const LITTLE = {characters: 200, share: 0.25}

export interface Extracted {
  title: string | null
  content: string
  part: 'main content' | 'article' | 'section' | 'whole page'
}

export interface Choice {
  selector: string | undefined
  fullPage: boolean
}

/** A part of the page, cleaned and ready to be written out. */
type ChosenPart = [part: Extracted['part'], nodes: AnyNode[]]

export async function extract(
  html: string,
  url: URL,
  choice: Choice,
  {compute, warn}: Pick<Deadline, 'compute'> & {warn: Warn},
): Promise<Extracted> {
  const $ = compute(() => load(parseHtml(html)))
  const title = compute(() => clip(singleSpaced($('title:not(svg title)').first().text()), 300)) || null
  const base = URL.parse(compute(() => $('base[href]').attr('href')) ?? '', url.href) ?? url

  // A selector is matched against the page as it was sent. All else sees the formulas as text.
  if (choice.selector === undefined) compute(() => markFormulas($.root().contents().toArray()))

  let chosen = compute(() => findRequestedPart($, url, choice, warn))
  if (!chosen && compute(() => isArticle($, url))) {
    const {articleOf} = await import('./article.ts')
    const article = compute(() => parseHtml(articleOf($) ?? ''))
    if (compute(() => textLength(article)) >= LITTLE.characters)
      chosen = ['article', compute(() => withoutNoise(article.children))]
  }
  return compute(() => {
    const [part, nodes] = chosen ?? mainContent($, html, base, warn)
    const content = writeMarkdown($.html(nodes), base)
    if (content === '' && part === 'section')
      warn('That part of the page has no text to show. Set raw to read the source.')
    const needsTitle = title !== null && part !== 'section' && !/^# /m.test(content.slice(0, 500))
    return {title, part, content: needsTitle ? `# ${title}\n\n${content}` : content}
  })
}

function findRequestedPart($: CheerioAPI, url: URL, {selector, fullPage}: Choice, warn: Warn): ChosenPart | undefined {
  if (selector !== undefined) return ['section', withoutNoise(withFormulas(selectOutermost($, selector)))]
  if (fullPage) return ['whole page', withoutNoise($.root().contents().toArray())]
  const fragment = fragmentOf(url)
  if (fragment === '') return undefined
  const section = sectionAt($, fragment) ?? []
  // What was asked for stays, even if it is a banner. Only what lies inside it is cleaned.
  for (const node of section) if (isTag(node)) removeNoise(node, {alsoFurniture: true, isInContent: true})
  if (section.some((node) => textLength(node) > 0)) return ['section', withoutNoise(section)]
  warn(`The page has no section #${quoteClipped(fragment)}, so this is all of it.`)
  return undefined
}

function mainContent($: CheerioAPI, html: string, base: URL, warn: Warn): ChosenPart {
  const root = $.root()[0] as Document
  const pageLength = textLength(root)
  const onwardUrls = pageLength < LITTLE.characters ? onwardUrlsOf($, base) : []
  if (onwardUrls.length > 0) warn(`The page leads on to ${clip(onwardUrls.join(' and '), 600)}`)
  const main = mainOf($) ?? root
  removeNoise(main, {alsoFurniture: true, isInContent: main !== root})
  const length = textLength(main)
  if (length >= LITTLE.characters || length > pageLength * LITTLE.share) return ['main content', main.children]
  if (pageLength >= LITTLE.characters) warn('Little main content was found, so this is the whole page.')
  else if (onwardUrls.length === 0) warn('The page has almost no text. It may need JavaScript, which is not run.')
  return ['whole page', withoutNoise(withFormulas(parseHtml(html).children))]
}

function withFormulas(nodes: AnyNode[]): AnyNode[] {
  markFormulas(nodes)
  return nodes
}

/** Without scripts, styles and whatever else is never text. */
function withoutNoise(nodes: AnyNode[]): AnyNode[] {
  const holder = new Document(nodes)
  removeNoise(holder)
  return holder.children
}
