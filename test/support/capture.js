import {eventually, lisp, liveEmacs} from './emacs.js'
import {sandbox} from './sandbox.js'

/** A project with these files, which is `org-directory` of a running Emacs with these templates. */
export async function withCaptureTemplates(files, templates, setup = '') {
  const box = sandbox(files)
  const user = await liveEmacs(
    box,
    `(setq org-directory ${lisp(box.project)} outside ${lisp(box.outside)} make-backup-files nil org-tags-column 0
           org-adapt-indentation nil org-capture-templates \`(${templates})) ${setup}`,
  )
  /** Evaluates forms in the capture buffer, once that is there. */
  const inCapture = async (forms, buffer = 'CAPTURE-inbox.org') => {
    await eventually(() => user.textOf(buffer))
    return user(`(with-current-buffer ${lisp(buffer)} ${forms} nil)`)
  }
  return {box, user, inCapture}
}
