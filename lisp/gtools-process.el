;;; gtools-process.el --- Run the gtools program  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; One run of the program, which ends exactly once: with its output, or
;; with the reason why there is none.  Nothing here knows about tools.

;;; Code:

(require 'seq)
(require 'subr-x)

(defgroup gtools nil
  "Safe hands and eyes for a language model."
  :group 'tools
  :prefix "gtools-")

(defcustom gtools-program "gtools"
  "The gtools executable: a name on variable `exec-path', or a file name.
While it is the default and not installed, the one beside this
package is used."
  :type 'string
  :risky t)

(defconst gtools--own-program
  (expand-file-name "../bin/run.js"
                    (file-name-directory (file-truename (or load-file-name default-directory))))
  "Where the executable is, if this file lies in a copy of gtools.")

(defconst gtools--seconds-to-stop 2
  "How long a process has to end by itself before it is killed.")

(defvar gtools--running nil
  "The processes that have yet to answer.")

(define-error 'gtools-error "gtools")

(defun gtools--fail (code message hint)
  "Signal a `gtools-error' with an envelope's CODE, MESSAGE and HINT."
  (signal 'gtools-error (list code message hint)))

(defun gtools--executable ()
  "Return the file name of `gtools-program', or signal that it is missing."
  (or (if (file-name-directory gtools-program)
          (let ((file (expand-file-name gtools-program)))
            (and (file-regular-p file) (file-executable-p file) file))
        (executable-find gtools-program))
      (and (equal gtools-program "gtools")
           (file-executable-p gtools--own-program)
           gtools--own-program)
      (gtools--fail "missing_dependency"
                    (format "The program %s was not found" gtools-program)
                    "Ask the user to install gtools, or to set `gtools-program'.")))

(defun gtools--decode (chunks)
  "Return as text the UTF-8 bytes in CHUNKS, which has the last first.
A stray byte or a NUL would stall the chat when it is encoded as JSON."
  (let ((text (decode-coding-string (apply #'concat (reverse chunks)) 'utf-8-unix)))
    (replace-regexp-in-string "[^\1-\ud7ff\ue000-\U0010ffff]" "\ufffd" (string-to-multibyte text) t t)))

(defun gtools--start (arguments input seconds on-end)
  "Run the program with ARGUMENTS and the bytes INPUT, for at most SECONDS.
Call ON-END once, with the output and nil, or else with nil and a
list of an error's code, message and hint.  If the program cannot
be started, signal instead.  Return the process."
  (let* ((command (cons (gtools--executable) arguments))
         output errors watchdog
         (stderr (make-pipe-process :name "gtools stderr" :buffer nil :noquery t
                                    :coding 'binary :sentinel #'ignore
                                    :filter (lambda (_ bytes) (push bytes errors))))
         (release-stderr (lambda ()
                           (delete-process stderr)
                           (kill-buffer (process-buffer stderr))))
         (end (lambda (process _event)
                (when (and (not (process-live-p process)) (memq process gtools--running))
                  (setq gtools--running (delq process gtools--running))
                  (when watchdog (cancel-timer watchdog))
                  (accept-process-output stderr 0 nil t)
                  (funcall release-stderr)
                  (let* ((text (gtools--decode output))
                         (failure (gtools--failure process text (gtools--decode errors))))
                    (funcall on-end (unless failure text) failure)))))
         process)
    (unwind-protect
        (setq process (make-process :name "gtools" :command command :noquery t
                                    :connection-type 'pipe :coding 'binary :stderr stderr
                                    :filter (lambda (_ bytes) (push bytes output))
                                    :sentinel end))
      (unless process (funcall release-stderr)))
    (push process gtools--running)
    (process-put process 'gtools-buffer (current-buffer))
    (setq watchdog (run-at-time seconds nil #'gtools--stop process
                                (list "timeout" (format "No answer within %s s" seconds)
                                      "Narrow the call, or ask the user to raise `gtools-timeout'.")))
    ;; A program that ends without reading is reported by its sentinel.
    (ignore-errors
      (process-send-string process input)
      (process-send-eof process))
    process))

(defun gtools--failure (process output errors)
  "Return why PROCESS, which has ended, gave no answer, or nil if it did.
OUTPUT and ERRORS are what it printed."
  (let ((status (process-exit-status process))
        (exited (eq (process-status process) 'exit)))
    (cond
     ((process-get process 'gtools-stopped))
     ((and exited (<= status 4) (string-suffix-p "\n" output)) nil)
     (t (list "internal"
              (format "gtools %s %d without an answer: %s"
                      (if exited "exited with status" "was killed by signal") status
                      (string-trim (string-limit errors 1000)))
              "Tell the user.  Running \"gtools doctor\" in a shell checks the set-up.")))))

(defun gtools--stop (process reason)
  "End PROCESS, whose answer is then REASON: an error's code, message and hint."
  (when (process-live-p process)
    (process-put process 'gtools-stopped reason)
    ;; Asked first, gtools ends the programs that it has started.
    (signal-process process 'TERM)
    (run-at-time gtools--seconds-to-stop nil #'delete-process process)))

;;;###autoload
(defun gtools-cancel (&optional everywhere)
  "Cancel each running tool call of this chat, and tell the model so.
If this buffer has none, or EVERYWHERE is non-nil (interactively,
with a prefix argument), cancel those of every chat."
  (interactive "P")
  (let ((processes
         (or (and (not everywhere)
                  (seq-filter (lambda (process)
                                (eq (process-get process 'gtools-buffer) (current-buffer)))
                              gtools--running))
             gtools--running)))
    (dolist (process processes)
      (gtools--stop process '("cancelled" "The user cancelled the call" "Do not repeat it unasked.")))
    (message "Cancelled %d tool call%s" (length processes) (if (length= processes 1) "" "s"))))

(provide 'gtools-process)
;;; gtools-process.el ends here
