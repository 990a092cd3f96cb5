// In real shells on a terminal: the keys are typed, and the line that they leave is run as a function that prints it.
import {execa} from 'execa'
import {expect, test} from 'vitest'
import {exampleProject} from '../../support/fixtures.js'
import {BIN} from '../../support/sandbox.js'

const LINES = [
  ['git-di\t--stat\t', 'git-diff --stat-only'],
  ['search-in-files x --mode co\t--form\tte\t', 'search-in-files x --mode count --format text'],
  ['read-file READ\t', 'read-file README.md'],
  ['word-c\t--sty\tpl\t', 'word-count --style plain'],
]

const SHELLS = {
  bash: ['bash --rcfile rc -i', 'rc', ''],
  zsh: ['zsh -d -i', '.zshrc', 'autoload -U compinit; compinit -u\n'],
}

test.each(Object.entries(SHELLS))(
  '%s completes commands, flags, choices and files',
  async (shell, [command, file, prelude]) => {
    const box =
      exampleProject().extend(`gtools.tools.register({name: 'word_count', description: "It's $(touch ran) [a]: b", execute() {},
    parameters: {properties: {style: {type: 'string', description: "[it's]: \`touch ran\`", enum: ['plain', '$(touch ran)']}}}})`)
    box.write({[file]: `${prelude}source <('${BIN}' completion ${shell})\ngtools() { echo "$*" >> typed; }\n`})
    const input = `${LINES.map(([keys]) => `gtools ${keys}\n`).join('')}exit\n`
    await execa('script', ['-qec', command, '/dev/null'], {
      cwd: box.project,
      env: {...box.env, TERM: 'xterm', ZDOTDIR: box.project},
      extendEnv: false,
      input,
    })
    expect(box.read('typed').trimEnd().split('\n')).toEqual(LINES.map(([, line]) => line))
    expect(box.snapshot().ran).toBeUndefined()
  },
)
