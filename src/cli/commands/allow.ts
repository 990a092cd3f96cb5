import {mkdirSync} from 'node:fs'
import {dirname} from 'node:path'
import {content} from '../../core/arguments/parameters.ts'
import {createFile, discard, rename} from '../../core/changes/disk.ts'
import {lock} from '../../core/changes/lock.ts'
import {defineTool} from '../../core/command/tool-command.ts'
import {entryAt, realPath} from '../../core/confine/paths.ts'
import {loadConfig} from '../../core/settings/config.ts'
import {parseRules} from '../../core/settings/config-schema.ts'
import {configFile} from '../../core/settings/folders.ts'
import {count, inline} from '../../core/wording.ts'

export default defineTool({
  name: 'allow',
  description:
    'Add allow rules to the config. Calls that they cover no longer ask. This is for the user: no model is offered it.',
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  parameters: {rules: content('A JSON list of rules, as in the config', {required: true, needsText: true})},
  examples: [{title: 'Let tools change your notes unasked', argv: ['[{"effect":"write","path":"~/notes/**"}]']}],

  async run(args, {signal}) {
    const rules = parseRules(args.rules, 'rules')
    const release = await lock(signal)
    try {
      const config = await loadConfig()
      const present = config.permissions?.allow ?? []
      const added = rules.filter((rule) => !present.some((other) => JSON.stringify(other) === JSON.stringify(rule)))
      if (added.length > 0) save({...config, permissions: {...config.permissions, allow: [...present, ...added]}})
      return {summary: `added ${count(added.length, 'rule')} to ${inline(configFile())}`, data: {added}, content: ''}
    } finally {
      release()
    }
  },
})

/** Through a link, as the config may live in a folder of dotfiles. */
function save(config: object): void {
  const file = realPath(configFile())
  const draft = `${file}.draft`
  mkdirSync(dirname(file), {recursive: true, mode: 0o700})
  discard(draft)
  createFile(draft, `${JSON.stringify(config, null, 2)}\n`, (entryAt(file)?.mode ?? 0o600) & 0o777)
  rename(draft, file)
}
