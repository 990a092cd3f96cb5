import {existsSync, readFileSync, readlinkSync, rmSync, utimesSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {describe, expect, test} from 'vitest'
import {findOnPath} from '../../../src/base/process/programs.ts'
import {eventually, liveEmacs} from '../../support/emacs.js'
import {CARGO_MANIFEST, HAS_RUST, rustProject} from '../../support/language-servers.js'

const SHAPES = `pub struct Square(pub u32);

impl Square {
    pub fn area(&self) -> u32 {
        self.0 * self.0
    }
}
`

/** The server finds this call only if it knows the standard library, and the crate behind its HashMap. */
const LIBRARY = `pub mod shapes;
pub fn total(all: std::collections::HashMap<u8, shapes::Square>) -> u32 {
    all.values().map(|each| each.area()).sum()
}
`

const FILES = {'src/lib.rs': LIBRARY, 'src/shapes.rs': SHAPES}
const AREA = {path: 'src/shapes.rs', line: 4, symbol: 'area'}

const placesOf = (items) => items.map(({path, line}) => `${path}:${line}`)
const codesOf = ({diagnostics}) => diagnostics.map(({path, line, column, code}) => `${path}:${line}:${column} ${code}`)
const statusOf = async (box) => (await box.data('language_server_status')).servers[0]

describe.skipIf(!HAS_RUST)('rust-analyzer', () => {
  test('a variable that is named after a field keeps its name when the field is renamed', async () => {
    const library = (field, pattern) =>
      `pub struct S { pub ${field}: u8 }\npub fn f(s: S) -> u8 {\n    let S { ${pattern} } = s;\n    side\n}\n`
    const box = rustProject({'src/lib.rs': library('side', 'side')})
    await box.data('rename_symbol', {path: 'src/lib.rs', symbol: 'S/side', new_name: 'edge'})
    expect(box.read('src/lib.rs')).toBe(library('edge', 'edge: side'))
  })

  test('a method is found by its type, and its doc comment stays when it is replaced', async () => {
    const library = (value) =>
      `pub struct Square(pub u8);\nimpl Square {\n    /// Makes one.\n    #[inline]\n    pub fn new() -> Self {\n        Self(${value})\n    }\n}\n`
    const box = rustProject({'src/lib.rs': library(1)})
    expect(await box.data('find_symbol', {query: 'Square::new'})).toMatchObject({
      symbols: [{name_path: 'Square/new', kind: 'method', start_line: 4, end_line: 7}],
      sources: ['rust-analyzer'],
    })
    const text = '#[inline]\npub fn new() -> Self {\n    Self(2)\n}'
    await box.data('edit_symbol', {path: 'src/lib.rs', symbol: 'Square::new', operation: 'replace', text})
    expect(box.read('src/lib.rs')).toBe(library(2))
  })

  test('follows names through the standard library and through changes, and writes nothing else', async () => {
    const box = rustProject(FILES)
    const before = box.snapshot()
    const references = async () => {
      const {references, complete} = await box.data('find_references', AREA)
      expect(complete).toBe(true)
      return placesOf(references)
    }
    expect(await references()).toEqual(['src/lib.rs:3'])
    expect(await statusOf(box)).toMatchObject({state: 'ready', health: 'ok', health_message: null})
    const definitionOf = async (symbol) =>
      (await box.data('find_definition', {path: 'src/lib.rs', line: 3, symbol})).definitions
    expect(placesOf(await definitionOf('area'))).toEqual(['src/shapes.rs:4'])
    expect(await definitionOf('sum')).toMatchObject([{path: expect.stringMatching(/library\/core\/.*iterator\.rs$/)}])

    const renamed = await box.call('rename_symbol', {...AREA, new_name: 'size'})
    expect([renamed.data.count, renamed.data.files_checked]).toEqual([2, 0])
    expect(renamed.warnings).toEqual([expect.stringContaining('cargo check reads only saved files')])
    expect(box.read('src/lib.rs')).toBe(LIBRARY.replace('area', 'size'))
    expect(await box.call('diagnostics')).toMatchObject({truncated: false, data: {total: 0, checked_total: 2}})
    await box.data('undo_change')
    expect(box.snapshot()).toEqual(before)

    const user = (name) => `pub fn one() -> u32 { ${name}::shapes::Square(1).area() }\n`
    box.write({'src/lib.rs': `pub mod more;\n${LIBRARY}`, 'src/more.rs': user('crate')})
    expect(await references()).toEqual(['src/lib.rs:4', 'src/more.rs:1'])
    box.write({'tests/it.rs': user('demo')})
    expect(await references()).toEqual(['src/lib.rs:4', 'src/more.rs:1', 'tests/it.rs:1'])
  })

  test('diagnostics has the errors of cargo check, and names what that did not reach', async () => {
    const box = rustProject({...FILES, 'src/main.rs': 'fn main() {}\n', 'build.rs': 'fn main() {}\n'})
    const withLine = (line, args) => box.write({'src/shapes.rs': `${SHAPES}${line}\n`}).call('diagnostics', args)

    const unknown = await withLine('pub fn a() { let _ = "😀"; nope() }')
    expect(codesOf(unknown.data)).toEqual(['src/shapes.rs:8:27 E0425'])
    expect(unknown).toMatchObject({truncated: true, data: {unchecked: ['src/lib.rs', 'src/main.rs']}})
    expect(await box.error('diagnostics', {path: 'src/main.rs'})).toMatchObject({
      code: 'not_ready',
      message: expect.stringContaining('cargo check stopped at the errors in src/shapes.rs'),
    })
    const moved = await withLine('pub fn a(s: String) { drop(s); println!("{}", s) }', {path: 'src/shapes.rs'})
    expect(codesOf(moved.data)).toEqual(['src/shapes.rs:8:47 E0382'])

    const unused = await withLine('fn a() {}')
    expect([codesOf(unused.data), unused.truncated, unused.data.checked_total]).toEqual([
      ['src/shapes.rs:8:4 dead_code'],
      false,
      4,
    ])
    expect((await box.data('diagnostics')).diagnostics).toEqual(unused.data.diagnostics)

    // As when a backup is moved into place, which cargo itself would not notice.
    box.write({'src/shapes.rs': SHAPES})
    utimesSync(box.path('src/shapes.rs'), 1, 1)
    expect((await box.data('diagnostics')).diagnostics).toEqual([])

    const stray = await box.write({'src/stray.rs': 'fn a() { nope() }\n'}).call('diagnostics')
    expect(stray).toMatchObject({truncated: true, data: {unchecked: ['src/stray.rs']}})
    expect(stray.warnings[0]).toContain('cargo check does not reach src/stray.rs')
  })

  test('unsaved text does not count as checked, and is not blamed for the errors on the disk', async () => {
    const box = rustProject({'src/lib.rs': 'pub mod a;\n', 'src/a.rs': 'fn unused() {}\n'})
    const user = await liveEmacs(box, '(setq auto-mode-alist nil)')
    await user('(with-current-buffer (find-file-noselect "src/a.rs") (erase-buffer) (insert "\\nconst A: u8 = true;"))')
    const {data, truncated, warnings} = await box.call('diagnostics')
    expect([placesOf(data.diagnostics), data.unchecked, truncated]).toEqual([['src/a.rs:2'], ['src/a.rs'], true])
    expect(warnings[0]).toContain('cargo check cannot see the unsaved changes of src/a.rs')
  })

  test('the messages of cargo check do not quote a secret', async () => {
    const box = rustProject({'src/lib.rs': 'compile_error!(include_str!("../.env"));\n', '.env': 'KEY=hunter2'})
    const answer = await box.call('diagnostics')
    expect(answer.data.diagnostics).toMatchObject([{path: 'src/lib.rs', message: '(withheld)'}])
    expect(JSON.stringify(answer)).not.toContain('hunter2')
  })

  test.each([
    ['a broken Cargo.toml', '[package\n', /unclosed table/, /Failed to load workspaces.*Mend Cargo\.toml/],
    ['a crate that is not fetched', `${CARGO_MANIFEST}[dependencies]\nitoa = "1"\n`, /offline/, /cargo fetch/],
  ])('with %s nothing is checked or renamed, until that is mended', async (_, manifest, failure, fault) => {
    const box = rustProject({'src/lib.rs': 'pub fn a() {}\n', 'Cargo.toml': manifest})
    const before = box.snapshot()
    expect(await box.error('diagnostics')).toMatchObject({code: 'not_ready', message: expect.stringMatching(failure)})
    const {code, message, hint} = await box.error('rename_symbol', {path: 'src/lib.rs', symbol: 'a', new_name: 'b'})
    expect([code, `${message} ${hint}`]).toEqual(['not_ready', expect.stringMatching(fault)])
    expect(await statusOf(box)).toMatchObject({state: 'degraded', health_message: expect.stringMatching(fault)})
    expect(box.snapshot()).toEqual(before)
    box.write({'Cargo.toml': CARGO_MANIFEST})
    expect(await box.call('diagnostics')).toMatchObject({truncated: false, data: {total: 0, checked_total: 1}})
  })

  test('without rust-src a query is truncated and a rename refused, until the user has installed it', async () => {
    const box = rustProject(FILES)
    const prefix = dirname(dirname(readlinkSync(join(box.base, 'servers/rustc'))))
    const sysroot = join(box.outside, 'sysroot')
    box.write({[join(sysroot, 'libexec')]: {link: join(prefix, 'libexec')}})
    box.configure({
      lsp: {
        servers: {'rust-analyzer': {settings: {'rust-analyzer': {cargo: {sysroot}, cachePriming: {enable: false}}}}},
      },
    })
    box.script(join(box.base, 'servers/rustup'), `echo "$@" >> ${box.base}/rustup-calls; exit 1`)

    const remedy = expect.stringContaining('rustup component add rust-src')
    const {truncated, warnings} = await box.call('find_references', AREA)
    expect([truncated, warnings[0]]).toEqual([true, remedy])
    expect(await box.error('rename_symbol', {...AREA, new_name: 'size'})).toMatchObject({
      code: 'not_ready',
      message: remedy,
    })
    expect(await statusOf(box)).toMatchObject({state: 'degraded', health: 'warning', health_message: remedy})
    const calls = join(box.base, 'rustup-calls')
    expect(existsSync(calls) ? readFileSync(calls, 'utf8') : '').not.toContain('component')

    box.write({[join(sysroot, 'lib/rustlib')]: {link: join(prefix, 'lib/rustlib')}})
    expect((await box.data('rename_symbol', {...AREA, new_name: 'size'})).count).toBe(2)
  })

  test('a check that outlasts its call goes on, and is not taken for a clean one', async () => {
    const box = rustProject({'src/lib.rs': 'pub fn a() { nope() }\n'})
    const link = join(box.base, 'servers/cargo')
    const cargo = readlinkSync(link)
    rmSync(link)
    const hold = `echo >> ${box.base}/checks; until [ -e ${box.base}/go ]; do sleep 0.05; done`
    box.script(link, `case "$*" in *json-diagnostic-short*) ${hold} ;; esac\nexec ${cargo} "$@"`)
    await eventually(async () => {
      expect((await box.error('diagnostics', {}, {flags: ['--timeout', '3']})).code).toBe('not_ready')
      expect(existsSync(`${box.base}/checks`)).toBe(true)
    })
    box.write({[`${box.base}/go`]: ''})
    expect(codesOf(await box.data('diagnostics'))).toEqual(['src/lib.rs:1:14 E0425'])
    expect(box.read(`${box.base}/checks`)).toBe('\n')
  })

  const rustup = findOnPath(['rustup'], process.env.PATH)

  test.skipIf(!rustup)("rustup's proxy without the component is passed over", async () => {
    const box = rustProject(FILES)
    const [proxies, working] = [join(box.base, 'proxies'), join(box.base, 'servers')]
    box.write({[`${proxies}/rustup`]: {link: rustup}, [`${proxies}/rust-analyzer`]: {link: 'rustup'}})
    const executable = async (...folders) =>
      (await box.data('language_server_status', {path: 'src/lib.rs'}, {env: {PATH: folders.join(':')}})).configured[0]
        .executable
    expect(await executable(proxies, working)).toBe(`${working}/rust-analyzer`)
    expect(await executable(proxies)).toBeNull()
    expect(await box.error('diagnostics', {}, {env: {PATH: proxies}})).toMatchObject({
      code: 'missing_dependency',
      hint: expect.stringContaining('rustup component add rust-analyzer'),
    })

    const toolchain = dirname(dirname(readlinkSync(`${working}/rust-analyzer`)))
    box.write({'rust-toolchain.toml': `[toolchain]\npath = "${toolchain}"\n`})
    expect(await executable(proxies, working)).toBe(`${proxies}/rust-analyzer`)
  })
})
