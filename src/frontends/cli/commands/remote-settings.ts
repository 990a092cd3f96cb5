import {count, snakeCase} from '../../../base/wording.ts'
import {defineTool} from '../../../pipeline/command/tool-command.ts'

/** They are about the project, and so run where it lies. */
const HOST_CATEGORIES = ['files', 'search', 'git', 'code', 'shell']

/** They read or change the journal and the transcript of the host. */
const HOST_UTILITIES = ['show_change', 'revert_part', 'transcript']

export default defineTool({
  name: 'remote_settings',
  description:
    'Show which commands a chat over TRAMP runs on its host, and the rules of this config that hold there too. ' +
    'Emacs asks for this.',
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  parameters: {},
  examples: [{title: 'Show the settings', argv: []}],

  async run(_args, {config, folders, toolbox}) {
    const tools = (await toolbox.listTools()).filter(({category}) => HOST_CATEGORIES.includes(category))
    const namesOf = (some: typeof tools): string[] =>
      some.flatMap(({name, aliases = []}) => [name, ...aliases].map(snakeCase))
    const {deny = [], ask = []} = config.permissions ?? {}
    return {
      summary: `${count(tools.length, 'tool')} run on the host, under ${count(deny.length + ask.length, 'rule')} from here`,
      data: {
        on_host: [...namesOf(tools), ...HOST_UTILITIES],
        only_read: namesOf(tools.filter(({effect}) => effect === 'read')).concat('show_change', 'transcript'),
        // As text, so that it reaches the host exactly as it is.
        rules: JSON.stringify({deny, ask}),
        config_file: folders.configFile,
      },
      content: tools.map(({name}) => `${name}\n`).join(''),
    }
  },
})
