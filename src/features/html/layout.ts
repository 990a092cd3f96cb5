// What kind of page this is, and where its content lies.
import type {CheerioAPI} from 'cheerio/slim'
import type {Element} from 'domhandler'

const MANUAL_GENERATORS =
  /sphinx|docutils|docbook|texi|makeinfo|asciidoc|doxygen|javadoc|rustdoc|mkdocs|docusaurus|mdbook|pandoc|org.mode|vitepress|mediawiki/i

const MANUAL_URL = /[/.](docs?|documentation|manual|reference|wiki)[/.]/i

const ARTICLE_CLAIMS =
  'meta[property="og:type"][content=article], meta[property^="article:"], script[type="application/ld+json"]'

/** Readability is best on articles, but drops parts of manuals. So it gets a page only when nothing speaks of one. */
export function isArticle($: CheerioAPI, url: URL): boolean {
  if (MANUAL_URL.test(url.href) || $('pre, code, tt, samp, kbd, link[rel=up]').length > 0) return false
  const generators = $('meta[name=generator i]').toArray()
  if (generators.some(({attribs}) => MANUAL_GENERATORS.test(attribs.content ?? ''))) return false
  if ($(ARTICLE_CLAIMS).length > 0) return true
  const hasReferenceMatter = $('th, dt').length > 0 || $('h2[id], h3[id], section[id]').length > 1
  return $('script').length > 5 || ($('article').length > 0 && !hasReferenceMatter)
}

/** The element that the page calls its main one, unless code lies outside that. */
export function mainOf($: CheerioAPI): Element | undefined {
  const candidates = $('main, [role=main]').not('[hidden]').toArray()
  const [main, ...others] = candidates.filter((element) => !$(element).parents().is('main, [role=main]'))
  return main && others.length === 0 && $(main).find('pre').length === $('pre').length ? main : undefined
}

/** Where a page that has no text of its own sends a browser. */
export function onwardUrlsOf($: CheerioAPI, base: URL): string[] {
  const refresh = /url\s*=\s*['"]?([^'"]+)/i.exec($('meta[http-equiv=refresh i]').attr('content') ?? '')?.[1]
  const frames = $('frame[src], iframe[src]')
    .toArray()
    .map(({attribs}) => attribs.src)
  return [refresh, ...frames].flatMap((target) => (target && URL.parse(target, base.href)?.href) || []).slice(0, 5)
}
