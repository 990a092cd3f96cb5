import {dirname} from 'node:path'
import {content} from '../../../base/arguments/parameters.ts'
import type {Folders} from '../../../base/folders.ts'
import {makePrivateFolder} from '../../../base/make-folder.ts'
import {entryAt, realPath} from '../../../base/paths.ts'
import {count, inline} from '../../../base/wording.ts'
import {defineTool} from '../../../pipeline/command/tool-command.ts'
import {createFile, discard, rename} from '../../../services/changes/disk.ts'
import {lockChanges} from '../../../services/changes/transaction.ts'
import {loadConfig} from '../../../services/config/config.ts'
import {parseRules} from '../../../services/config/config-schema.ts'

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

  async run(args, {folders, softDeadline}) {
    const rules = parseRules(args.rules, 'rules')
    const release = await lockChanges({folders, softDeadline})
    try {
      const config = await loadConfig(folders)
      const present = config.permissions?.allow ?? []
      const added = rules.filter((rule) => !present.some((other) => JSON.stringify(other) === JSON.stringify(rule)))
      if (added.length > 0)
        saveConfig(folders, {...config, permissions: {...config.permissions, allow: [...present, ...added]}})
      return {
        summary: `added ${count(added.length, 'rule')} to ${inline(folders.configFile)}`,
        data: {added},
        content: '',
      }
    } finally {
      release()
    }
  },
})

/** Through a link, as the config may live in a folder of dotfiles. */
function saveConfig({configFile}: Folders, config: object): void {
  const file = realPath(configFile)
  const draft = `${file}.draft`
  makePrivateFolder(dirname(file))
  discard(draft)
  createFile(draft, `${JSON.stringify(config, null, 2)}\n`, (entryAt(file)?.mode ?? 0o600) & 0o777)
  rename(draft, file)
}
