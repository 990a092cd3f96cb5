import {count} from '../../../base/wording.ts'
import {stopSessions} from '../../../features/org/babel/sessions/stop.ts'
import {stopJobs} from '../../../features/shell/jobs/control.ts'
import {readJobs} from '../../../features/shell/jobs/store.ts'
import {defineTool} from '../../../pipeline/command/tool-command.ts'

export default defineTool({
  name: 'stop_jobs',
  description:
    'Stop the shell jobs and Babel sessions of the conversation in GTOOLS_CONVERSATION, or without that, all. Emacs ' +
    'does so when a chat is stopped.',
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  parameters: {},
  examples: [{title: 'Stop every job', argv: []}],

  async run(_args, context) {
    const {conversation, folders} = context
    const jobs = readJobs(folders).filter((job) => conversation === null || job.conversation === conversation)
    const [ended, sessions] = await Promise.all([stopJobs(jobs, context), stopSessions(context)])
    const stopped = ended.map(({id}) => id)
    const sessionsNote = sessions > 0 ? ` and ${count(sessions, 'Babel session')}` : ''
    return {summary: `stopped ${count(stopped.length, 'job')}${sessionsNote}`, data: {stopped, sessions}, content: ''}
  },
})
