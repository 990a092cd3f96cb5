import {existsSync, mkdtempSync, rmSync, statSync} from 'node:fs'
import {expect, onTestFinished} from 'vitest'
import {needsProcess} from './quick.js'
import {repository} from './sandbox.js'

export const FD = ['fdfind', 'fd']

export const WITHHELD = expect.stringContaining('withheld')
export const FILTERS = expect.stringContaining('filters were on')

/** Not a real key: only its first line matters. */
export const privateKey = (body) => `-----BEGIN OPENSSH PRIVATE KEY-----\n${body}\n-----END OPENSSH PRIVATE KEY-----\n`

export const numberedLines = (count, prefix = 'line') =>
  Array.from({length: count}, (_, index) => `${prefix} ${index + 1}\n`).join('')

/** The project that the examples in the help and the docs speak of. */
export function exampleProject() {
  const box = repository({'README.md': '# Demo\n', 'notes/plan.org': '* TODO Write\n'})
  box.commit('Greet', {'src/greet.ts': "// TODO: other languages\nexport const greet = () => 'hello'\ngreet()\n"})
  return box.write({'README.md': '# Demo\n\nSays hello.\n'})
}

/** A scratch folder on another file system than the sandbox. Where there is none, the test is skipped. */
export function otherVolume(box, skip) {
  // A move there takes cp.
  needsProcess()
  skip(!existsSync('/dev/shm') || statSync('/dev/shm').dev === statSync(box.base).dev, 'no second file system')
  const folder = mkdtempSync('/dev/shm/gtools-test-')
  onTestFinished(() => rmSync(folder, {recursive: true, force: true}))
  return folder
}

/** A PDF with one line of text on each page. */
export function pdfOf(pages) {
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${4 + 2 * index} 0 R`).join(' ')}]>>`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
    ...pages.flatMap((text, index) => {
      const stream = `BT /F 12 Tf 20 100 Td (${text}) Tj ET`
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Resources<</Font<</F 3 0 R>>>>/Contents ${5 + 2 * index} 0 R>>`,
        `<</Length ${stream.length}>>stream\n${stream}\nendstream`,
      ]
    }),
  ]
  let pdf = '%PDF-1.4\n'
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`
  objects.forEach((object, index) => {
    table += `${String(pdf.length).padStart(10, '0')} 00000 n \n`
    pdf += `${index + 1} 0 obj\n${object}\nendobj\n`
  })
  return Buffer.from(`${pdf}${table}trailer<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${pdf.length}\n%%EOF`)
}
