;;; gtools-operations.el --- What the gtools program may ask of an Emacs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The fixed table of operations.  A request names an operation and gives
;; it data.  src/services/emacs/operations.ts has the types of each.
;;
;; The feature of an operation is loaded when it is first asked for.  After
;; an upgrade, that may be in an Emacs which has the rest of an earlier
;; release loaded, so those files must make do with the functions that the
;; earlier release has.

;;; Code:

(require 'gtools-json)
(require 'gtools-process)

(defconst gtools--operations
  '(("buffers"           (bridge)        gtools-live-buffers   gtools--list-buffers)
    ("read-buffer"       (bridge)        gtools-live-buffers   gtools--read-buffer)
    ("change-buffers"    (bridge)        gtools-live-buffers   gtools--change-buffers)
    ("follow-files"      (bridge stderr) gtools-live-buffers   gtools--follow-files)
    ("editor-view"       (bridge)        gtools-context        gtools--editor-view)
    ("buffer-focus"      (bridge)        gtools-context        gtools--buffer-focus)
    ("buffer-checks"     (bridge)        gtools-problems       gtools--buffer-checks)
    ("compilation"       (bridge)        gtools-problems       gtools--compilation)
    ("apropos"           (bridge batch)  gtools-apropos        gtools--apropos :later)
    ("describe"          (bridge batch)  gtools-help           gtools--describe)
    ("source"            (bridge batch)  gtools-help           gtools--source)
    ("info-folders"      (bridge batch)  gtools-help           gtools--info-folders)
    ("lisp-settings"     (bridge)        gtools-lisp-settings  gtools--lisp-settings)
    ("org-places"        (bridge)        gtools-org-places     gtools--org-places)
    ("org-settings"      (bridge)        gtools-org-settings   gtools--org-settings)
    ("org-agenda"        (batch)         gtools-org-agenda     gtools--org-agenda)
    ("org-update"        (batch)         gtools-org-update     gtools--org-update)
    ("babel-settings"    (bridge)        gtools-babel-settings gtools--babel-settings)
    ("babel-inspect"     (batch)         gtools-babel          gtools--babel-inspect)
    ("babel-run"         (batch)         gtools-babel-run      gtools--babel-run)
    ("babel-session"     (batch)         gtools-babel-session  gtools--babel-session)
    ("babel-show"        (bridge)        gtools-babel-show     gtools--babel-show)
    ("capture-templates" (bridge)        gtools-capture        gtools--capture-templates)
    ("capture"           (bridge)        gtools-capture        gtools--capture :later)
    ("ask"               (bridge)        gtools-question       gtools--ask :later)
    ("snippets"          (bridge)        gtools-snippets       gtools--snippets))
  "The name, routes, feature and function of each operation.
A route is a way by which the request may come.  `bridge' is the
socket of the user's Emacs, and `stderr' the standard error of a call
that this Emacs has made.  `batch' is an Emacs that the program has
started.  Whatever reads or evaluates Lisp must have only that route.

The function gets the request, an alist, and returns the result.  The
request's `report-progress' is a function that sends a value ahead of
the result.  A function marked :later also gets a function to call with
the result, and one through which to run its later steps, as with
`gtools--guard'.")

(defun gtools--perform (request route respond)
  "Carry out REQUEST, if its operation may come by ROUTE, or else signal.
Call RESPOND with each message for the program, a plist."
  (pcase-let ((`(,routes ,feature ,function ,is-later) (cdr (assoc (alist-get 'operation request) gtools--operations)))
              (finish (lambda (result) (funcall respond (list :result result))))
              (report-progress (lambda (progress) (funcall respond (list :progress progress)))))
    (unless (memq route routes)
      (gtools--fail "emacs_unavailable" "This Emacs has an older gtools package than the program"
                    "Ask the user to upgrade the package, and to restart Emacs."))
    (require feature)
    (push (cons 'report-progress report-progress) request)
    (if is-later
        (funcall function request finish (apply-partially #'gtools--guard respond))
      (funcall finish (funcall function request)))))

(defun gtools--guard (respond function)
  "Call FUNCTION so that it cannot prompt.  Give RESPOND any failure."
  (condition-case problem
      ;; A process filter runs within any command that waits, under whatever that has bound.
      (let ((inhibit-interaction t)
            (inhibit-read-only nil)
            (inhibit-modification-hooks nil)
            (inhibit-message t)
            (deactivate-mark nil))
        (save-current-buffer (save-match-data (funcall function))))
    ((error quit)
     (pcase-let ((`(,code ,message ,hint)
                  (pcase (car problem)
                    ('gtools-error (cdr problem))
                    ('inhibited-interaction
                     '("failed" "Emacs would have had to ask the user something" "Ask the user to do it by hand."))
                    (_ (list "failed" (concat "Emacs reports: " (error-message-string problem)) "Tell the user.")))))
       (funcall respond `(:error (:code ,code :message ,message :hint ,hint)))))))

(provide 'gtools-operations)
;;; gtools-operations.el ends here
