import {execFileSync} from 'node:child_process'
import {expect} from 'vitest'
import {privateKey} from '../support/fixtures.js'
import {sandbox} from '../support/sandbox.js'
import {CANARY, describeEachTool, projectFor} from './support.js'

describeEachTool(({name, command, tool, ifItRuns}) => {
  const firstExample = [command.id, ...tool.examples[0].argv]

  ifItRuns('runs each example of its help, as a shell reads it', async () => {
    const {stdout: help} = await sandbox().spawn([command.id, '--help'])
    const lines = help.split('EXAMPLES')[1].match(/(?<=^ {2}gtools ).*/gm)
    expect(lines).toHaveLength(tool.examples.length)
    for (const line of lines) {
      const argv = execFileSync('sh', ['-c', `printf '%s\\0' ${line}`], {encoding: 'utf8'})
        .split('\0')
        .slice(0, -1)
      expect(await (await projectFor(tool)).run(argv), line).toMatchObject({ok: true, tool: name})
    }
  })

  ifItRuns('answers under each of its names, and as text', async () => {
    for (const spelling of [name, ...command.aliases]) {
      expect(await (await projectFor(tool)).invoke([spelling, ...tool.examples[0].argv])).toMatchObject({
        ok: true,
        tool: name,
      })
    }
    const {stdout} = await (await projectFor(tool)).spawn([...firstExample, '--format', 'text'])
    expect(stdout).toMatch(/^(?!error)\S.*\n/)
    expect(stdout).not.toMatch(/undefined|\[object|NaN/)
  })

  ifItRuns('lets no secret into the answers to its examples', async () => {
    for (const {argv} of tool.examples) {
      const box = await projectFor(tool)
      const secrets = (text) => ({'.env': text, 'src/.ssh/id.ts': text, 'notes/deploy': privateKey(text)})
      box.commit('Add secrets', secrets(`TODO greet( ${CANARY}\n`))
      box.write(secrets(`TODO greet( ${CANARY} again\n`))
      const hidden = 'hidden' in tool.parameters ? ['--hidden'] : []
      // The shell names the secrets that git tracks, so that the user can allow those that are fixtures.
      const forbidden = tool.category === 'shell' ? /canary/ : /canary|\.ssh/
      expect(JSON.stringify(await box.invoke([command.id, ...argv, ...hidden]))).not.toMatch(forbidden)
    }
  })
})
