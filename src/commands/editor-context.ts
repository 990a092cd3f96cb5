import {workTreeOf} from '../base/paths.ts'
import {inline} from '../base/wording.ts'
import {readCompilation} from '../features/editor/compilation.ts'
import {readFocus} from '../features/editor/focus.ts'
import {reportEditor} from '../features/editor/report.ts'
import {findScene} from '../features/editor/scene.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {isWithinReach} from '../services/emacs/reach.ts'

export default defineTool({
  name: 'editor_context',
  description:
    'See the user\'s file, point, selection and errors in Emacs. Call it first when they say "this" or "here".',
  category: 'emacs',
  tags: ['emacs'],
  effect: 'read',
  parameters: {},
  examples: [{title: 'Show what the user is looking at', argv: []}],

  async prepare(_args, context) {
    const {boundary} = context
    const scene = await findScene(context)
    const current = scene.current === 'withheld' ? undefined : scene.current
    const quoted = [current, scene.compilation].filter((each) => each !== undefined)
    return {
      title: 'see what you are looking at in Emacs',
      preview: quoted.map(({buffer}) => `Text from ${inline(buffer.name)}, as it is when you allow this.\n`).join(''),
      subjects: quoted.flatMap(({subjects}) => subjects),
      async run() {
        const focus = current && (await readFocus(current, context))
        const build = scene.compilation && (await readCompilation(scene.compilation, context))
        // A buffer without a file, such as help, belongs to no project. The chat then tells which one is meant.
        const root = focus?.projectRoot ?? (focus?.buffer.file ? undefined : workTreeOf(boundary.workingDirectory))
        const projectRoot = root !== undefined && isWithinReach(root, boundary) ? root : null
        return reportEditor({scene, projectRoot, focus, build}, context.budget)
      },
    }
  },
})
