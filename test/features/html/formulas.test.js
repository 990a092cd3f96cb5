import {describe, expect, test} from 'vitest'
import {findInside, parseHtml} from '../../../src/features/html/dom.ts'
import {extract} from '../../../src/features/html/extract.ts'
import {isMath, texOf} from '../../../src/features/html/math.ts'

const tex = String.raw
const HALF = '<mfrac><mn>1</mn><mn>2</mn></mfrac>'
const HALF_TEX = tex`\frac{1}{2}`
const BASE = new URL('https://example.org/post')
const PROSE = `<p>${'This sentence is here, with its commas, so that the page has enough text to count. '.repeat(8)}</p>`

const convert = (html, {hash = '', ...choice} = {}) =>
  extract(html, new URL(hash, BASE), choice, {compute: (work) => work(), warn: () => {}})

const mathmlToTex = (markup) => texOf(findInside(parseHtml(markup), isMath))

describe('MathML', () => {
  test.each([
    [HALF, HALF_TEX],
    [
      '<mfrac><mrow><mo>&#x2212;<!-- − --></mo><mi>b</mi><mo>&PlusMinus;</mo><msqrt><mn>4</mn><mo>&InvisibleTimes;</mo><mi>&alpha;</mi></msqrt></mrow><mn>2</mn></mfrac>',
      tex`\frac{- b \pm \sqrt{4 \alpha}}{2}`,
    ],
    [
      '<msubsup><mo>∫</mo><mn>0</mn><mi>∞</mi></msubsup>\n <mi>sin</mi><mo>&ApplyFunction;</mo><mi> x </mi>',
      tex`\int_{0}^{\infty} \sin x`,
    ],
    ['<mi>a</mi><mo>&lt;</mo><mi>b</mi><mtext>if max_size is 5%, é</mtext>', tex`a < b \text{if max\_size is 5\%, é}`],
    ['<mi>P</mi><mo>(</mo><mi>A</mi><mo>|</mo><mi>B</mi><mo>)</mo>', 'P ( A | B )'],
    ['<mfenced open="" close="|"><mi>a</mi></mfenced>', tex`\left.a\right|`],
    ['<mn>2</mn><msup><mrow/><mn>14</mn></msup><mi>C</mi>', '2 {}^{14} C'],
    [
      '<mrow><mo>(</mo><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr><mtr><mtd><mn>3</mn></mtd><mtd><mn>4</mn></mtd></mtr></mtable><mo>)</mo></mrow>',
      tex`\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}`,
    ],
    ['<maction actiontype="tooltip"><mi>a</mi><mtext>a tip</mtext></maction>', 'a'],
    [`<semantics>${HALF}<annotation encoding="StarMath 5.0">1 over 2</annotation></semantics>`, HALF_TEX],
    [`<semantics>${HALF}<annotation encoding="text/plain">half</annotation></semantics>`, HALF_TEX],
    [
      `<semantics>${HALF}<annotation encoding="application/x-tex">\\tfrac12 % half\n+ 0\\%</annotation></semantics>`,
      tex`\tfrac12 + 0\%`,
    ],
    ['<apply><divide/><cn>1</cn><cn>2</cn></apply>', undefined],
    ['<mfrac><mn>1</mn></mfrac>', undefined],
  ])('%s', (inner, expected) => {
    expect(mathmlToTex(`<math xmlns="http://www.w3.org/1998/Math/MathML">${inner}</math>`)).toBe(expected)
  })

  test('reads a whole XML file, with prefixes', () => {
    const file = `<?xml version="1.0"?>\n<!DOCTYPE math:math PUBLIC "-//OpenOffice.org//DTD" "math.dtd">\n<math xmlns:math="x">${HALF}</math>`
    expect(mathmlToTex(file.replace(/<(\/?)m/g, '<$1math:m'))).toBe(HALF_TEX)
  })

  test('takes alttext only if it is TeX', () => {
    expect(mathmlToTex(`<math alttext="one half">${HALF}</math>`)).toBe(HALF_TEX)
    expect(mathmlToTex(`<math alttext="\\tfrac{1}%\n{2}">${HALF}</math>`)).toBe(tex`\tfrac{1}{2}`)
  })
})

const mathml = (isBlock) => `<math${isBlock ? ' display="block"' : ''}>${HALF}</math>`
const script = (isBlock) => `<script type="math/tex${isBlock ? '; mode=display' : ''}">${HALF_TEX}</script>`
const wikiParts = (kind) =>
  `<span class="mwe-math-mathml-${kind} mwe-math-mathml-a11y" style="display: none;">${mathml(false)}</span>
  <img src="/half.svg" class="mwe-math-fallback-image-${kind}" aria-hidden="true" alt="${HALF_TEX}">`

/** One half, as each typesetter leaves it in a page. */
const MARKUPS = {
  MathML: mathml,
  'prefixed MathML': (isBlock) => mathml(isBlock).replace(/<(\/?)m/g, '<$1mml:m'),
  'a MathJax 2 script': script,
  'a MathJax 2 script of MathML': (isBlock) => `<script type="math/mml">${mathml(isBlock)}</script>`,
  kramdown: (isBlock) => script(isBlock).replace(HALF_TEX, '% <![CDATA[\n$& %]]>'),
  'rendered MathJax 2': (isBlock) => {
    const frame = `<span class="MathJax" role="presentation"><nobr>12</nobr><span class="MJX_Assistive_MathML">${mathml(isBlock)}</span></span>`
    return `<span class="MathJax_Preview">1/2</span>${isBlock ? `<div class="MathJax_Display">${frame}</div>` : frame}${script(isBlock)}`
  },
  'MathJax 3': (isBlock) =>
    `<mjx-container class="MathJax" jax="SVG"${isBlock ? ' display="true"' : ''}><svg><text>1</text><text>2</text></svg>
    <mjx-assistive-mml>${mathml(isBlock)}</mjx-assistive-mml></mjx-container>`,
  'MathJax 4': (isBlock) =>
    `<mjx-container${isBlock ? ' display="true"' : ''}><mjx-math data-latex="${HALF_TEX}"><mjx-c>1</mjx-c><mjx-c>2</mjx-c></mjx-math></mjx-container>`,
  KaTeX: (isBlock) =>
    `<span class="${isBlock ? 'katex-display' : ''}"><span class="katex"><span class="katex-mathml"><math><semantics>${HALF}
    <annotation encoding="application/x-tex">${HALF_TEX}</annotation></semantics></math></span>
    <span class="katex-html" aria-hidden="true">21</span></span></span>`,
  Wikipedia: (isBlock) => `<span class="mwe-math-element">${wikiParts(isBlock ? 'display' : 'inline')}</span>`,
  'Wikipedia without its box': (isBlock) => wikiParts(isBlock ? 'display' : 'inline'),
}

describe.each(Object.entries(MARKUPS))('%s', (_, markup) => {
  const section = `<section id="half"><h2>Half</h2><div>Take ${markup(false)} of it:</div>${markup(true)}<p>Done.</p></section>`
  const written = `Take $${HALF_TEX}$ of it:\n\n$$${HALF_TEX}$$\n\nDone.\n`

  test.each([
    ['main content', `<main>${PROSE}${section}</main>`, {}],
    ['article', `<html><body><article>${PROSE}${section}${PROSE}</article></body></html>`, {}],
    ['whole page', section, {fullPage: true}],
    ['whole page', `<nav>${PROSE}</nav>${section}`, {}],
    ['section', PROSE + section, {selector: '#half'}],
    ['section', PROSE + section, {hash: '#half'}],
  ])('is given once in the %s (%#)', async (part, html, choice) => {
    expect(await convert(html, choice)).toMatchObject({part, content: expect.stringContaining(written)})
  })

  test('is given in a table cell', async () => {
    const table = `<table><tr><td>${markup(false)}</td><td>${markup(true)}</td></tr></table>`
    expect((await convert(table, {fullPage: true})).content).toBe(`| $${HALF_TEX}$ | $$${HALF_TEX}$$ |\n|---|---|\n`)
  })
})

test.each([
  `<table class="ltx_equation"><tr><td></td><td>${mathml(true)}</td><td>(1)</td></tr></table>`,
  `<div class="equation"><div>${script(true)}</div><a href="#one">(1)</a></div>`,
  `<div class="overflow-x-scroll overflow-y-hidden"><div>${mathml(true)}</div><div>(1)</div></div>`,
  `<figure>${mathml(true)}</figure>`,
  `<ul><li>${script(false)}</li></ul>`,
])('an article keeps a formula that stands alone (%#)', async (markup) => {
  const {part, content} = await convert(`<html><body><article>${PROSE}${markup}${PROSE}</article></body></html>`)
  expect([part, content.split(HALF_TEX).length - 1]).toEqual(['article', 1])
})

test.each([
  ['rendered MathJax 2', 'script'],
  ['rendered MathJax 2', '.MathJax'],
  ['rendered MathJax 2', 'span, script'],
  ['KaTeX', 'math'],
  ['Wikipedia', 'img'],
])('in %s, the selector %s picks the formula', async (name, selector) => {
  expect((await convert(MARKUPS[name](false), {selector})).content).toBe(`$${HALF_TEX}$\n`)
})

test.each([
  ['<script type="math/tex">a<b & c>d</script>', '$a<b & c>d$'],
  ['<article class="post katex">Of <math><mi>x</mi></math> and <math><mi>y</mi></math></article>', 'Of $x$ and $y$'],
  ['<script type="math/asciimath">1/2</script>', '`1/2`'],
  [
    tex`<table><tr><td><script type="math/tex">|x| \|y\|</script><td>b</table>`,
    '| $\\vert x\\vert \\Vert y\\Vert $ | b |\n|---|---|',
  ],
  ['<math><apply><abs/><cn>1</cn></apply></math>', '`<math><apply><abs/><cn>1</cn></apply></math>`'],
  [
    '<mjx-container><mjx-c class="mjx-c31"></mjx-c></mjx-container>',
    '[a formula that the page gives only as a drawing]',
  ],
  [
    '<span class="katex"><span class="katex-html">21</span></span>',
    '[a formula that the page gives only as a drawing]',
  ],
  ['<p class="MathJax_Preview">not a preview</p><p class="katex">nor a box</p>', 'not a preview\n\nnor a box'],
])('%s is %s', async (html, expected) => {
  expect((await convert(html, {fullPage: true})).content).toBe(`${expected}\n`)
})
