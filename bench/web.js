// Conversion of web pages: what it keeps of manuals, how clean articles come out, and how long it takes.
import {spawnSync} from 'node:child_process'
import {existsSync, readdirSync, readFileSync, statSync} from 'node:fs'
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'
import {gunzipSync} from 'node:zlib'
import {Readability} from '@mozilla/readability'
import {JSDOM, VirtualConsole} from 'jsdom'
import {build} from 'rolldown'
import {report} from './measure.js'

const PAGES_PER_MANUAL = 60

/** Debian's package, its folder, where a reader finds the content, and the navigation within that. */
const MANUALS = [
  ['python3.11-doc', '/usr/share/doc/python3.11/html/library', '[role=main]', 'nav'],
  ['git-doc', '/usr/share/doc/git-doc', '#content'],
  ['postgresql-doc-15', '/usr/share/doc/postgresql-doc-15/html', 'body', '.navheader, .navfooter'],
  ['r-doc-html', '/usr/share/R/doc/manual', 'body', 'div.header, .nav-panel'],
  [
    'rust-doc',
    '/usr/share/doc/rust-doc/html/std/collections',
    '#main-content',
    'button, .srclink, .test-arrow, .notable-traits',
  ],
  ['rust-doc', '/usr/share/doc/rust-doc/html/book', 'main'],
  ['sqlite3-doc', '/usr/share/doc/sqlite3', 'body', '.nosearch, svg'],
  ['debian-reference-en', '/usr/share/debian-reference', 'body', '.navheader, .navfooter'],
]

const parse = (html) =>
  new JSDOM(html, {url: 'https://example.org/', virtualConsole: new VirtualConsole()}).window.document
const readability = (html) => new Readability(parse(html)).parse()?.textContent ?? ''
const withoutTargets = (markdown) => markdown.replace(/!\[[^\]]*\]\([^)\s]*\)|\]\((?:https?|mailto|ftp):[^)\s]*\)/g, '')
const wordsOf = (text) => text.match(/[\p{L}\p{N}_]+/gu) ?? []
const mean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length

export async function web(folder) {
  const outfile = join(folder, 'extract.mjs')
  const source = fileURLToPath(new URL('../src/features/html/extract.ts', import.meta.url))
  await build({input: source, platform: 'node', output: {file: outfile, codeSplitting: false}})
  const {extract} = await import(outfile)
  const convert = async (html) =>
    (await extract(html, new URL('https://example.org/'), {}, {compute: (work) => work(), warn() {}})).content

  const articles = process.env.ARTICLES_DIR && readArticles(process.env.ARTICLES_DIR)
  const manuals = MANUALS.filter(
    ([name, path]) =>
      (existsSync(path) && pagesIn(path).length > 0) || console.log(`  skipped: ${name} is not installed`),
  )
  await speed(
    'manuals',
    manuals
      .flatMap(([, path]) => pagesIn(path).filter((file) => isAbout100kB(statSync(file).size)))
      .map((file) => readFileSync(file, 'utf8')),
    convert,
  )
  if (articles)
    await speed(
      'articles',
      articles.map(({html}) => html).filter(({length}) => isAbout100kB(length)),
      convert,
    )
  for (const manual of manuals) await completeness(manual, convert)
  if (articles) await cleanness(articles, convert)
  else console.log('  skipped: articles, as ARTICLES_DIR names no checkout of scrapinghub/article-extraction-benchmark')
}

const isAbout100kB = (size) => size > 85_000 && size < 115_000

const pagesIn = (path) =>
  readdirSync(path)
    .filter((name) => name.endsWith('.html'))
    .sort()
    .map((name) => join(path, name))
    .filter(existsSync)

const spread = (items, count) => items.filter((_, index) => index % Math.ceil(items.length / count) === 0)

/** In one warm process, but for pandoc. The three take turns on each page. */
async function speed(kind, candidates, convert) {
  const pages = spread(candidates, 12)
  if (pages.length === 0) return
  const pandoc = (input) => spawnSync('pandoc', ['--from=html', '--to=gfm'], {input, maxBuffer: 1e9})
  const converters = {gtools: convert, Readability: readability, ...(pandoc('').status === 0 && {pandoc})}
  const totals = Object.fromEntries(Object.keys(converters).map((name) => [name, 0]))
  for (let round = -1; round < 3; round++) {
    for (const html of pages) {
      for (const [name, run] of Object.entries(converters)) {
        const start = performance.now()
        await run(html)
        if (round >= 0) totals[name] += (performance.now() - start) / 3 / pages.length
      }
    }
  }
  for (const [peer, limit] of [
    ['Readability', 1],
    ['pandoc', 0.1],
  ]) {
    const note = `${totals.gtools.toFixed(0)} ms, ${peer} ${totals[peer]?.toFixed(0)} ms, ${pages.length} pages`
    if (peer in totals)
      report(`100 kB ${kind}, against ${peer}`, {value: totals.gtools / totals[peer], limit, unit: 'x', note})
    else console.log(`  skipped: ${peer} is not installed`)
  }
}

/** Judged with another parser than ours. Code must be there verbatim, and other blocks word for word. */
async function completeness([name, path, content, navigation = 'nav'], convert) {
  let [blocks, lost] = [0, 0]
  const files = spread(pagesIn(path), PAGES_PER_MANUAL)
  for (const file of files) {
    const html = readFileSync(file, 'utf8')
    const markdown = await convert(html)
    const words = wordsOf(withoutTargets(markdown)).join('')
    let position = 0
    // Blocks mostly come in order, so the search starts at the last one.
    const has = (text) => {
      const found = words.indexOf(text, position)
      position = found === -1 || text.length < 40 ? position : found
      return found !== -1 || words.includes(text)
    }
    const main = parse(html).querySelector(content)
    for (const element of main?.querySelectorAll(`${navigation}, script, style`) ?? []) element.remove()
    for (const element of main?.querySelectorAll('br') ?? []) element.replaceWith('\n')
    for (const element of main?.querySelectorAll('pre, h1, h2, h3, h4, h5, h6, p, dt, td, th, li') ?? []) {
      // The blocks inside such a one are judged instead.
      if (element.tagName !== 'PRE' && element.querySelector('pre, p, ul, ol, table')) continue
      const {textContent: text} = element
      const isKept =
        element.tagName === 'PRE' ? markdown.includes(text.replace(/^\n+|\s+$/g, '')) : has(wordsOf(text).join(''))
      blocks++
      if (!isKept && lost++ < 3)
        console.log(`    lost in ${file}: <${element.tagName}> ${JSON.stringify(text.slice(0, 80))}`)
    }
  }
  report(`${name}, ${path.split('/').at(-1)}`, {
    value: lost,
    limit: 0,
    unit: 'lost',
    note: `of ${blocks} blocks on ${files.length} pages`,
  })
}

function readArticles(folder) {
  return Object.entries(JSON.parse(readFileSync(join(folder, 'ground-truth.json'), 'utf8'))).map(
    ([id, {articleBody}]) => ({
      html: gunzipSync(readFileSync(join(folder, 'html', `${id}.html.gz`))).toString(),
      truth: articleBody,
    }),
  )
}

/** Precision and recall of runs of four words, against the article bodies that Scrapinghub published with the pages. */
async function cleanness(articles, convert) {
  const runsOf = (text) => new Set(wordsOf(text).map((_, index, words) => words.slice(index, index + 4).join(' ')))
  const score = async (extract) => {
    const pairs = []
    for (const {html, truth} of articles) {
      const [found, wanted] = [runsOf(await extract(html)), runsOf(truth)]
      const hits = [...found].filter((run) => wanted.has(run)).length
      pairs.push([hits / (found.size || 1), hits / wanted.size])
    }
    const [precision, recall] = [0, 1].map((side) => mean(pairs.map((pair) => pair[side])))
    return {
      f1: (2 * precision * recall) / (precision + recall),
      text: `precision ${precision.toFixed(3)}, recall ${recall.toFixed(3)}`,
    }
  }
  // The published bodies have no title, and Readability gives it apart.
  const ours = await score(async (html) => withoutTargets(await convert(html)).replace(/^# .*/, ''))
  const theirs = await score(readability)
  const note = `${articles.length} pages: ${ours.text}; Readability ${theirs.text}`
  report("articles, Readability's F1 over ours", {value: theirs.f1 / ours.f1, limit: 1, unit: 'x', note})
}
