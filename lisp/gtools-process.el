;;; gtools-process.el --- Run the gtools program  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; One run of the program, which ends exactly once: with its output, or
;; with the reason why there is none.  Nothing here knows about tools.

;;; Code:

(require 'cl-lib)
(require 'gtools-json)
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

(defconst gtools-version "0.2.0"
  "The version of this package, which is meant for the same one of the program.")

(defconst gtools--own-program
  (expand-file-name "../bin/run.js"
                    (file-name-directory (file-truename (or load-file-name default-directory))))
  "Where the executable is, if this file lies in a built copy of gtools.")

(defconst gtools--seconds-to-stop 5
  "How long a process has to end by itself before it is killed.")

(defvar gtools--open-questions 0
  "How many running programs wait for the user.  Their clocks stand still.")

(defvar gtools--caller-waits nil
  "Non-nil while Lisp waits for a call, so that the user can run no command.")

(defvar gtools--last-answer-time 0
  "When the user last answered a running program.")

(define-error 'gtools-error "gtools")

(defun gtools--fail (code message hint)
  "Signal a `gtools-error' with an envelope's CODE, MESSAGE and HINT."
  (signal 'gtools-error (list code message hint)))

(defun gtools--await-user (on-answer)
  "Note that a program waits for the user.
Return a function that ends the wait and calls ON-ANSWER, once at most."
  (cl-incf gtools--open-questions)
  (lambda (answer)
    (when on-answer
      (cl-decf gtools--open-questions)
      (setq gtools--last-answer-time (float-time))
      (funcall (cl-shiftf on-answer nil) answer))))

(defconst gtools--bytes-between-collections 64000000
  "Keeps each copy of a large text from setting off the garbage collector.")

(defun gtools--executable ()
  "Return the file name of `gtools-program', or signal that it is missing."
  (or (if (file-name-directory gtools-program)
          (let ((file (expand-file-name gtools-program)))
            (and (file-regular-p file) (file-executable-p file) file))
        (executable-find gtools-program))
      (and (equal gtools-program "gtools")
           (file-exists-p (expand-file-name "../../dist" gtools--own-program))
           gtools--own-program)
      (gtools--fail "missing_dependency"
                    (format "The program %s was not found" gtools-program)
                    "Ask the user to install gtools, or to set `gtools-program'.")))

(defun gtools--earlier-series-p (version other)
  "Return non-nil if VERSION is earlier than OTHER by its first two numbers."
  (cl-flet ((series (text) (seq-take (version-to-list (car (split-string text "[-+]"))) 2)))
    (version-list-< (series version) (series other))))

(defun gtools--watch-deadline (seconds on-late)
  "Call ON-LATE with a failure after SECONDS, less any wait for the user.
Return a function that ends the watch."
  (let (timer)
    (cl-labels ((watch (delay)
                  (setq timer (run-at-time delay nil #'check)))
                (check ()
                  (let ((left (if (> gtools--open-questions 0) seconds
                                (- (+ gtools--last-answer-time seconds) (float-time)))))
                    (if (> left 0)
                        (watch left)
                      (funcall on-late (list "timeout" (format "No answer within %s s" seconds)
                                             "Narrow the call, or ask the user to raise `gtools-timeout'."))))))
      (watch seconds))
    (lambda () (cancel-timer timer))))

(defun gtools--decode-chunks (chunks)
  "Return as text the UTF-8 bytes in CHUNKS, which has the last first.
A stray byte or a NUL would stall the chat when it is encoded as JSON."
  (let ((text (decode-coding-string (apply #'concat (reverse chunks)) 'utf-8-unix)))
    (string-replace "\0" "\ufffd" (gtools--unicode text))))

(defun gtools--start-program (arguments input seconds on-end)
  "Run the program with ARGUMENTS and the bytes INPUT, for at most SECONDS.
Call ON-END once with its output, its standard error and a failure.
Either the output or the failure is nil; that is a list of an error's
code, message and hint.  If the program cannot be started, signal
instead.  Return the process."
  (let ((command (cons (gtools--executable) arguments))
        ;; It would have Emacs pause between the parts of a long answer.
        (process-adaptive-read-buffering nil)
        process stderr output errors end-watch exited ended)
    (cl-labels
        ((release-stderr ()
           (delete-process stderr)
           (kill-buffer (process-buffer stderr)))
         ;; The two pipes close in either order, and the answer needs both.
         (end-if-drained (&rest _)
           (cond ((or ended (not exited)))
                 ;; Something that the program has started may keep the pipe open.
                 ((process-live-p stderr) (run-at-time gtools--seconds-to-stop nil #'delete-process stderr))
                 (t (setq ended t)
                    (when end-watch (funcall end-watch))
                    (release-stderr)
                    (let* ((gc-cons-threshold (max gc-cons-threshold gtools--bytes-between-collections))
                           (text (gtools--decode-chunks output))
                           (error-text (gtools--decode-chunks errors))
                           (failure (gtools--explain-exit (eq (process-status process) 'exit) (process-exit-status process)
                                                          (process-get process 'gtools-stopped) text error-text)))
                      (funcall on-end (unless failure text) error-text failure)))))
         ;; Only by the time of its sentinel has all of the output been read.
         (note-exit (&rest _)
           (setq exited (not (process-live-p process)))
           (end-if-drained)))
      ;; A pipe must have a buffer, and killing a shared one would close the pipes of other calls.
      (setq stderr (make-pipe-process :name "gtools stderr" :noquery t :coding 'binary
                                      :buffer (generate-new-buffer " *gtools stderr*" t)
                                      :filter (lambda (_ bytes) (push bytes errors))
                                      :sentinel #'end-if-drained))
      (unwind-protect
          (setq process (make-process :name "gtools" :command command :noquery t
                                      :connection-type 'pipe :coding 'binary :stderr stderr
                                      :filter (lambda (_ bytes) (push bytes output))
                                      :sentinel #'note-exit))
        (unless process (release-stderr)))
      (setq end-watch (gtools--watch-deadline seconds (apply-partially #'gtools--stop-program process))))
    ;; A program that ends without reading is reported by its sentinel.
    (ignore-errors
      (process-send-string process input)
      (process-send-eof process))
    process))

(defun gtools--explain-exit (exited status stop-reason output errors)
  "Return why a program that has ended gave no answer, or nil if it did.
It has EXITED with STATUS, or else STATUS is the signal that killed it.
STOP-REASON is why it was stopped, if it was.  OUTPUT and ERRORS are
what it printed."
  (cond
   ;; A change that was made before the signal came must be reported as made.
   ((and exited (<= status 4) (string-suffix-p "\n" output) (not (and (= status 4) stop-reason)))
    nil)
   (stop-reason)
   (t (list "internal"
            (format "gtools %s %s without an answer: %s"
                    (if exited "exited with status" "was killed by signal") status
                    (string-trim (string-limit errors 1000)))
            "Tell the user.  Running \"gtools doctor\" in a shell checks the set-up."))))

(defun gtools--stop-program (process reason)
  "End PROCESS, and answer with REASON if it does not answer itself.
REASON is a list of an error's code, message and hint."
  (when (process-live-p process)
    (process-put process 'gtools-stopped reason)
    ;; Asked first, gtools ends the programs that it has started.
    (signal-process process 'TERM)
    (run-at-time gtools--seconds-to-stop nil #'delete-process process)))

(provide 'gtools-process)
;;; gtools-process.el ends here
