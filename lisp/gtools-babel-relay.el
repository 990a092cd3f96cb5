;;; gtools-babel-relay.el --- Send a block to the Emacs that keeps its session  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The batch Emacs of a run admits a block, resolves its references and puts
;; its result in the text.  If the block has a session, the step between, from
;; code to value, goes through the program to gtools-babel-session.el.

;;; Code:

(require 'gtools-babel-settings)
(require 'gtools-babel-watch)
(eval-when-compile (require 'let-alist))

(declare-function org-babel-python--command "ext:ob-python")
(defvar org-babel-python-command)
(defvar org-babel-R-command)
(defvar python-shell-interpreter)

(define-error 'gtools-skipped "The block does not run")

(defun gtools--ask-program (report-progress question)
  "Send QUESTION to the program with REPORT-PROGRESS, and return its reply."
  (funcall report-progress question)
  (let ((inhibit-interaction nil))
    (gtools--read-json (gtools--utf-8-text (read-from-minibuffer "")) 'list)))

(defun gtools--print-plainly (value)
  "Return VALUE printed as Lisp, whole and without text properties."
  (letrec ((plain (lambda (item)
                    (cond ((stringp item) (substring-no-properties item))
                          ((proper-list-p item) (mapcar plain item))
                          ((consp item) (cons (funcall plain (car item)) (funcall plain (cdr item))))
                          (t item)))))
    (let ((print-length nil) (print-level nil))
      (prin1-to-string (funcall plain value)))))

(defun gtools--relay-sessions (report-progress)
  "Have blocks with a session evaluated by the program, through REPORT-PROGRESS."
  (let ((home default-directory))
    (dolist (language '("R" "python" "shell"))
      (advice-add (intern (concat "org-babel-execute:" language)) :around
                  (lambda (execute body parameters)
                    (if-let* ((session (gtools--lasting-session language parameters)))
                        (gtools--take-outcome
                         (gtools--ask-program
                          report-progress
                          (list :status "waiting" :element gtools--admitted
                                :evaluation (gtools--describe-evaluation session home body parameters))))
                      (funcall execute body parameters)))))))

(defun gtools--describe-evaluation (session home body parameters)
  "Return all that SESSION needs to evaluate BODY with PARAMETERS.
HOME is the folder of the Org text."
  (let ((command (gtools--session-command (plist-get session :kind) parameters)))
    `( ,@session :command ,command :program ,(executable-find (car (split-string command)))
       :home ,home :folder ,default-directory :body ,body
       :parameters ,(gtools--print-plainly parameters)
       :options ,(gtools--print-plainly (assq-delete-all 'org-babel-temporary-directory (gtools--babel-options))))))

(defun gtools--session-command (kind parameters)
  "Return the command to start a session of KIND for a block with PARAMETERS."
  (pcase kind
    ("R" org-babel-R-command)
    ("python" (or (alist-get :python parameters)
                  (if (fboundp 'org-babel-python--command) (org-babel-python--command t) org-babel-python-command)
                  python-shell-interpreter))
    (_ shell-file-name)))

(defun gtools--take-outcome (outcome)
  "Note the OUTCOME of an evaluation, and return its value or signal its fault."
  (let-alist outcome
    (when .isSkipped (signal 'gtools-skipped (list .fault)))
    (gtools--note-outcome :stdout .stdout :exitStatus .exitStatus :caveat .caveat :folder .folder
                          :stderr (concat (plist-get gtools--outcome :stderr) .stderr))
    (if .fault (error "%s" .fault) (read .value))))

(provide 'gtools-babel-relay)
;;; gtools-babel-relay.el ends here
