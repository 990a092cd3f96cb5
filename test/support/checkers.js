// Flymake and Flycheck in a running Emacs, each with a checker that finds the words ERROR, WARNING and NOTE.
import {existsSync, readdirSync} from 'node:fs'
import {expect} from 'vitest'
import {eventually} from './emacs.js'

const ELPA = '/usr/share/emacs/site-lisp/elpa-src'

const packages = existsSync(ELPA) ? readdirSync(ELPA).filter((name) => /^(flycheck|dash|pkg-info|epl)-/.test(name)) : []

export const HAS_FLYCHECK = packages.some((name) => name.startsWith('flycheck'))

/** Turns Flymake on in the current buffer. While `is-held` is non-nil, a check does not report. */
export const FLYMAKE = `(require 'flymake) (defvar is-held nil)
  (setq-local flymake-no-changes-timeout nil flymake-diagnostic-functions
    (list (lambda (report &rest _)
      (unless is-held
        (funcall report (save-excursion (goto-char (point-min))
          (cl-loop while (re-search-forward "\\\\(ERROR\\\\|WARNING\\\\|NOTE\\\\) \\\\(.*\\\\)" nil t)
            collect (flymake-make-diagnostic (current-buffer) (match-beginning 0) (match-end 0)
              (intern (concat ":" (downcase (match-string 1)))) (match-string 2)))))))))
  (flymake-mode) (flymake-start)`

/** Turns Flycheck on in a buffer, and waits for its check. A line `FILE:LINE: ERROR text` is a finding in that file. */
export async function startFlycheck(user, buffer) {
  const script =
    '/^[^ ]*:[0-9]+: ERROR/ {print; next} match($0, /ERROR|WARNING/) {print FILENAME ":" NR ": " substr($0, RSTART)}'
  await user(`${packages.map((name) => `(add-to-list 'load-path "${ELPA}/${name}")`).join(' ')} (require 'flycheck)
    (flycheck-define-command-checker 'words "Finds words."
      :command '("awk" ${JSON.stringify(script)} source) :modes '(text-mode)
      :error-patterns '((error line-start (file-name) ":" line ": ERROR " (message) line-end)
                        (warning line-start (file-name) ":" line ": WARNING " (message) line-end)))
    (with-current-buffer "${buffer}"
      (setq-local flycheck-checker 'words flycheck-idle-change-delay 600) (flycheck-mode) (flycheck-buffer) nil)`)
  await eventually(async () =>
    expect(await user(`(buffer-local-value 'flycheck-last-status-change (get-buffer "${buffer}"))`)).toBe('finished'),
  )
}
