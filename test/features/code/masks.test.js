import {expect, test} from 'vitest'
import {maskOf} from '../../../src/features/code/languages/masks.ts'
import {SERVERS} from '../../../src/features/code/languages/servers.ts'

const languageOf = (extension) => SERVERS.find(({extensions}) => extension in extensions)

test.each([
  [
    '.ts',
    "export * from './b'\nconst a = Buffer.from('key') // note",
    'export * from \'./b\'\nconst a = Buffer.from("withheld")  ',
  ],
  ['.ts', 'const v2 = [`a\nb`, 0x1f, 2.5, "it\\"s"]', 'const v2 = [`withheld\n`, 1, 1.0, "withheld"]'],
  ['.ts', "const a = 'never closed\nconst b = 7", 'const a = "withheld"\nconst b = 1'],
  ['.py', 'def f(a=b"key"):\n  """One.\n  Two."""  # note', 'def f(a=b"withheld"):\n  """withheld\n"""   '],
  [
    '.h',
    '#include <x/2d.h>\n#define A word\n#define B int\n',
    '#include <x/2d.h>\n#define A "withheld"\n#define B int\n',
  ],
  ['.h', 'extern "C" auto a = R"x(a"b)x", b = \'k\';', 'extern "C" auto a = "withheld", b = \'?\';'],
  ['.go', 'import "fmt"\nconst a = `key`', 'import "fmt"\nconst a = `withheld`'],
  ['.rs', 'const A: &\'static str = r#"a"b"#;', 'const A: &\'static str = "withheld";'],
])('the mask of a %s file with %j', (extension, text, mask) => {
  expect(maskOf(`/a${extension}`, text, languageOf(extension))).toBe(mask)
})

test.each([
  [
    '.py',
    'import a.b as c, d\nfrom ..e import (f as g,\n  h)',
    ['a', 'a/b', 'd', './../.', './.././e', './.././e/f', './.././e/h'],
  ],
  ['.ts', "import 'a'\nawait import(/* x */ './b')\nrequire('c')\nArray.from('d')", ['a', './b', 'c']],
  ['.go', 'import (\n\tx "a/b"\n\t"c"\n)\nvar d = "e"', ['a/b', 'c']],
  ['.rs', '#[path = "../a.rs"] mod a; include_str!("/b");', ['./../a.rs', '/b']],
])('the imports of a %s file with %j', (extension, text, specifiers) => {
  expect(
    languageOf(extension)
      .imports.list(text)
      .map(({specifier}) => specifier),
  ).toEqual(specifiers)
})
