;;; gtools-call.el --- Call a gtools tool  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Turns a tool's name and arguments, and whatever then happens, into one
;; string.

;;; Code:

(require 'gtools-approval)
(eval-when-compile (require 'let-alist))

(defvar gtools--changing-tools nil
  "The names of the tools that change or run something, once the catalogue is read.")

(defvar gtools--requests nil
  "The requests that have yet to be answered, newest first.")

;;;###autoload
(defun gtools-call (name arguments callback)
  "Start the tool NAME with ARGUMENTS, an alist of names and values.
It runs in `default-directory', with the current buffer's settings,
and waits for the user where `gtools-permission-mode' says so.

CALLBACK is called exactly once, later, with the answer as a string,
and in this buffer if it still lives.  Any failure is such an answer
too."
  (let ((request (gtools--register name arguments callback)))
    (if (gtools--must-wait-p request)
        (setq gtools--held (append gtools--held (list request)))
      (gtools--run request)))
  nil)

(defun gtools--register (name arguments callback)
  "Return a new request for the tool NAME with ARGUMENTS and CALLBACK."
  (letrec ((request (gtools--make-request
                     name arguments
                     (lambda (answer)
                       (setq gtools--requests (remq request gtools--requests)
                             gtools--held (remq request gtools--held))
                       (mapc #'gtools--release (seq-remove #'gtools--must-wait-p gtools--held))
                       (funcall callback answer)))))
    (push request gtools--requests)
    request))

(defun gtools--must-wait-p (request)
  "Return non-nil if REQUEST is a change, and its chat has an earlier one open.
A model that creates a file and edits it in one turn means that order."
  (let ((is-change (lambda (other)
                     (and (member (gtools--request-name other) gtools--changing-tools)
                          (eq (gtools--request-buffer other) (gtools--request-buffer request))))))
    (and (funcall is-change request)
         (seq-some is-change (cdr (memq request gtools--requests))))))

(defun gtools-call-and-wait (name arguments)
  "Return the answer of the tool NAME to ARGUMENTS, as `gtools-call' gives it.
Timers and other processes run meanwhile, and quitting ends the call.
Since no command can run, a question is asked in the minibuffer."
  (let* (answer
         (gtools--caller-waits t)
         (request (gtools--register name arguments (lambda (text) (setq answer text)))))
    (gtools--run request)
    (unwind-protect
        (while (not answer)
          (if (and (memq request gtools--queue) (not (gtools--request-process request)))
              (gtools--ask-at-once request)
            (accept-process-output nil 0.01)))
      (unless answer (gtools--cancel request)))
    answer))

(defun gtools--ask-at-once (request)
  "Put REQUEST before all other questions, and ask about it in the minibuffer."
  (setq gtools--queue (cons request (remq request gtools--queue)))
  (gtools--advance)
  (unless (gtools--request-process request)
    (let-alist (gtools--request-question request)
      (if (y-or-n-p (format "May gtools %s? " .title))
          (gtools--run request .token)
        (gtools-refuse)))))

(defun gtools--cancel (request)
  "End REQUEST, be it running or waiting for the user."
  (let ((process (gtools--request-process request))
        (reason '("cancelled" "The user cancelled the call" "Do not repeat it unasked.")))
    (cond ((processp process) (gtools--stop process reason))
          ((not process) (apply #'gtools--decline request reason)))))

;;;###autoload
(defun gtools-cancel (&optional everywhere)
  "Cancel each unanswered tool call of this chat, and tell the model so.
If this buffer has none, or EVERYWHERE is non-nil (interactively,
with a prefix argument), cancel those of every chat."
  (interactive "P")
  (let ((requests
         (or (and (not everywhere)
                  (seq-filter (lambda (request) (eq (gtools--request-buffer request) (current-buffer)))
                              gtools--requests))
             gtools--requests)))
    (mapc #'gtools--cancel requests)
    (message "Cancelled %d tool call%s" (length requests) (if (length= requests 1) "" "s"))))

(provide 'gtools-call)
;;; gtools-call.el ends here
