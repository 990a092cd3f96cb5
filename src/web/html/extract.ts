import {type CheerioAPI, load} from 'cheerio/slim'
import {type AnyNode, Document, type Element, isTag} from 'domhandler'
import {ToolError} from '../../core/errors.ts'
import type {Context} from '../../core/tool.ts'
import {clip, echo} from '../../core/wording.ts'
import {fragmentOf} from '../url.ts'
import {parseHtml, textLength} from './dom.ts'
import {toMarkdown} from './markdown.ts'
import {isContent, removeNoise} from './noise.ts'
import {sectionAt} from './section.ts'

/** With less than this, and many times as much on the rest of the page, extraction has missed the content. */
const LITTLE = {characters: 200, share: 0.25}

const MANUAL_GENERATORS =
  /sphinx|docutils|docbook|texi|makeinfo|asciidoc|doxygen|javadoc|rustdoc|mkdocs|docusaurus|mdbook|pandoc|org.mode|vitepress|mediawiki/i

export interface Extracted {
  title: string | null
  content: string
  part: 'main content' | 'article' | 'section' | 'whole page'
}

export interface Choice {
  selector: string | undefined
  fullPage: boolean
}

export async function extract(
  html: string,
  url: URL,
  {selector, fullPage}: Choice,
  {compute, warn}: Pick<Context, 'compute' | 'warn'>,
): Promise<Extracted> {
  const $ = compute(() => load(parseHtml(html)))
  const title = compute(() => $('title:not(svg title)').first().text().replace(/\s+/g, ' ').trim()) || null
  const base = URL.parse($('base[href]').attr('href') ?? '', url.href) ?? url
  const render = (nodes: AnyNode[], {alsoFurniture}: {alsoFurniture: boolean}): string => {
    const holder = new Document(nodes)
    // What was asked for stays, even if it is a banner.
    for (const node of nodes) if (isTag(node)) removeNoise(node, alsoFurniture, nodes.length > 1 || isContent(node))
    removeNoise(holder, false)
    return toMarkdown($.html(holder.children), base)
  }
  const titled = (part: Extracted['part'], content: string): Extracted => ({
    title,
    part,
    content:
      title === null || part === 'section' || /^# /.test(content) || content.slice(0, 500).includes('\n# ')
        ? content
        : `# ${title}\n\n${content}`,
  })

  if (selector !== undefined)
    return compute(() => titled('section', render(selected($, selector), {alsoFurniture: false})))
  const fragment = fragmentOf(url)
  if (fragment !== '' && !fullPage) {
    const section = compute(() => render(sectionAt($, fragment) ?? [], {alsoFurniture: true}))
    if (section !== '') return titled('section', section)
    warn(`The page has no section #${echo(fragment)}, so this is all of it.`)
  }
  const wholePage = (): Extracted => titled('whole page', render([...parseHtml(html).children], {alsoFurniture: false}))
  if (fullPage) return compute(wholePage)

  const {articleOf} = compute(() => isArticle($)) ? await import('./article.ts') : {articleOf: undefined}
  return compute(() => {
    const pageLength = textLength($.root()[0] as Document)
    const isLittle = (length: number): boolean => length < LITTLE.characters && length <= pageLength * LITTLE.share
    const article = parseHtml(articleOf?.(html) ?? '')
    if (textLength(article) >= LITTLE.characters)
      return titled('article', render([...article.children], {alsoFurniture: false}))

    const main = mainOf($)
    removeNoise(main, true, isTag(main) && isContent(main))
    if (!isLittle(textLength(main))) return titled('main content', toMarkdown($.html(main.children), base))
    warn(
      pageLength < LITTLE.characters
        ? 'The page has almost no text. It may need JavaScript, which is not run.'
        : 'Little main content was found, so this is the whole page.',
    )
    return wholePage()
  })
}

/** Readability is best on articles, but drops parts of manuals. So it gets a page only when nothing speaks of one. */
function isArticle($: CheerioAPI): boolean {
  const generators = $('meta[name=generator i]')
    .toArray()
    .map(({attribs}) => attribs.content)
  if (MANUAL_GENERATORS.test(generators.join()) || $('pre, code, tt, samp, kbd, link[rel=up]').length > 0) return false
  const claimsArticle = $(
    'article, meta[property="og:type"][content=article], meta[property^="article:"], script[type="application/ld+json"]',
  )
  return claimsArticle.length > 0 || $('script').length > 5
}

/** The element that the page calls its main one, unless code lies outside that. */
function mainOf($: CheerioAPI): Document | Element {
  const root = $.root()[0] as Document
  const candidates = $('main, [role=main]').not('[hidden]').toArray()
  const outermost = candidates.filter((element) => !$(element).parents().is('main, [role=main]'))
  const [main] = outermost
  return main && outermost.length === 1 && $(main).find('pre').length === $('pre').length ? main : root
}

function selected($: CheerioAPI, selector: string): AnyNode[] {
  let found: AnyNode[]
  try {
    found = $.root().find(selector).toArray()
  } catch (error) {
    throw new ToolError(
      'invalid_input',
      `The selector is not CSS: ${(error as Error).message}`,
      'Write one such as #usage or div.content.',
    )
  }
  const all = new Set(found)
  const isInner = (node: AnyNode): boolean => node.parent !== null && (all.has(node.parent) || isInner(node.parent))
  if (found.length > 0) return found.filter((node) => !isInner(node))
  const ids = $('[id]:is(h1, h2, h3, section, main, article)')
    .toArray()
    .map(({attribs}) => `#${attribs.id}`)
  const hint = ids.length > 0 ? `The page has: ${clip(ids.join(' '), 500)}` : 'Leave it out to read the page.'
  throw new ToolError('no_match', `Nothing on the page fits ${echo(selector)}`, hint)
}
