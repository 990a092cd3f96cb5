;;; gtools-babel-session.el --- The batch Emacs that keeps one session  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; This Emacs outlives a call.  It gets the code and the header arguments of
;; one block at a time, from gtools-babel-relay.el, and has Org's support for
;; the language make a value of them.  It never sees an Org text, an approval
;; or `babel.allow_lisp', so nothing of those can pass from one run to the
;; next.  It evaluates no Lisp.

;;; Code:

(require 'gtools-babel-interpreter)
(require 'gtools-babel-relay)
(eval-when-compile (require 'let-alist))

(defvar org-babel-temporary-directory)

(defvar gtools--report-start nil
  "The function that tells the program that a block has started.")

(defvar gtools--session-folders nil
  "The folder of the last block's Org text, and the last one that was moved to.")

(defun gtools--babel-session (request)
  "Keep a session of the kind in REQUEST, and evaluate what the program sends."
  (let-alist request
    (gtools--babel-confine)
    (require (intern (concat "ob-" .kind)))
    (gtools--lead-org-to-interpreter)
    (setq gtools--scratch-folder .scratchFolder
          org-babel-temporary-directory .scratchFolder
          gtools--report-start
          (lambda ()
            (funcall .report-progress `(:status "running" :pid ,(process-id gtools--interpreter) :emacsPid ,(emacs-pid)))))
    (let (outcome)
      (while t
        (setq outcome (gtools--evaluate-block
                       (gtools--ask-program .report-progress (list :status "idle" :outcome outcome))))))))

(defun gtools--lead-org-to-interpreter ()
  "Have Org hand its code to `gtools--interpreter'.
R and the shells take Org's way for a block without a session.  That of
Python would put the code into a function."
  (advice-add 'org-babel-eval :override (lambda (_command code) (gtools--run-script code)))
  (advice-add 'org-babel-R-evaluate :filter-args #'gtools--source-in-r)
  (advice-add 'org-babel-python-initiate-session :override (lambda (&rest _) t))
  (dolist (send '(org-babel-python--send-string org-babel-python-send-string))
    (advice-add send :override
                (lambda (_session code)
                  (gtools--run-script (concat (bound-and-true-p org-babel-python--def-format-value) "\n" code))))))

(defun gtools--source-in-r (arguments)
  "Return the ARGUMENTS of `org-babel-R-evaluate', with code that assigns globally."
  (pcase-let ((`(,session ,code ,type ,words . ,others) (gtools--let-plots-fail arguments))
              (script (gtools--scratch-file "block.R")))
    (when (eq type 'value)
      (write-region code nil script nil 'silent)
      (setq code (format "base::source(%S, print.eval=%s)$value" script (if (member "graphics" words) "TRUE" "FALSE"))))
    `(,session ,code ,type ,words ,@others)))

(defun gtools--evaluate-block (evaluation)
  "Carry out EVALUATION, and return a plist of its outcome."
  (let-alist evaluation
    (let* ((gtools--outcome nil)
           (default-directory .folder)
           (coding-system-for-write 'utf-8-unix)
           (options (read .options))
           (parameters (read .parameters))
           (value nil)
           (fault (condition-case problem
                      (cl-progv (mapcar #'car options) (mapcar #'cdr options)
                        (gtools--prepare-interpreter evaluation (alist-get :dir parameters))
                        (setq value (gtools--execute-with-org .kind .command .body parameters))
                        nil)
                    (error (error-message-string problem))))
           (stdout (gtools--read-printed "stdout"))
           (stderr (gtools--read-printed "stderr")))
      (gtools--forget-printed)
      (list :fault fault
            :value (gtools--print-plainly value)
            :folder (gtools--interpreter-folder)
            :stdout stdout
            :stderr stderr
            :exitStatus (plist-get gtools--outcome :exitStatus)
            :caveat (plist-get gtools--outcome :caveat)
            :hasEnded (gtools--boolean (not (process-live-p gtools--interpreter)))))))

(defun gtools--prepare-interpreter (evaluation has-dir)
  "Start the interpreter, or move it to the folder that EVALUATION needs.
It stays where a block has led it, until a text in another folder uses
it, or a block HAS-DIR and names another folder than the last such one."
  (let-alist evaluation
    (pcase-let ((`(,home ,folder) gtools--session-folders))
      (unless (and (equal .home home) (or (not has-dir) (equal .folder folder)))
        (if gtools--interpreter
            (gtools--move-interpreter .kind .folder)
          (unless (gtools--start-interpreter .kind .command)
            (error "Its session could not be started with %s" .command)))
        (setq gtools--session-folders (list .home .folder))))))

(defun gtools--execute-with-org (kind command body parameters)
  "Have Org make a value of BODY and PARAMETERS, for a session of KIND and COMMAND.
A plot is drawn to a file of our own, since the session may have left
the folder to which its :file is relative."
  (let* ((file (and (member "graphics" (alist-get :result-params parameters)) (alist-get :file parameters)))
         (draft (and file (gtools--scratch-file (concat "plot" (file-name-extension file t)))))
         (shell-file-name (if (equal kind "shell") command shell-file-name)))
    (when draft (delete-file draft))
    (prog1 (funcall (intern (concat "org-babel-execute:" kind))
                    body `((:session . "none") (:shebang) ,@(and draft `((:file . ,draft))) ,@parameters))
      (when (and draft (file-exists-p draft))
        (copy-file draft (expand-file-name file) :overwrite)))))

(defun gtools--run-script (code)
  "Run CODE in the interpreter, and return what it prints.  Signal if it fails."
  (gtools--send-script code)
  (funcall gtools--report-start)
  (pcase (gtools--await-reply)
    ('("done"))
    ('("error") (error "It raised an error in its session"))
    ('("interrupted") (error "It was interrupted"))
    (`("status" ,status . ,detail)
     (when (equal detail '("last"))
       (gtools--note-outcome :caveat "This shell tells only the status of the last command"))
     (gtools--check-status (string-to-number status)
                           (if (equal detail '("passed")) "Exit status %s of a command after which the block went on"
                             "Exit status %s")))
    (_ (gtools--note-outcome :caveat "It has ended its session")
       (gtools--check-status (process-exit-status gtools--interpreter) "Exit status %s, which has ended its session")))
  (gtools--read-printed "stdout"))

(defun gtools--check-status (status complaint)
  "Note STATUS.  Unless it is 0, signal with COMPLAINT, a format for it."
  (gtools--note-outcome :exitStatus status)
  (unless (zerop status) (error complaint status)))

(provide 'gtools-babel-session)
;;; gtools-babel-session.el ends here
