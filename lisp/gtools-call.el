;;; gtools-call.el --- Call a gtools tool  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Turns a tool's name and arguments, and whatever then happens, into one
;; string.

;;; Code:

(require 'gtools-approval)

(defvar gtools--requests nil
  "The requests that have yet to be answered.")

;;;###autoload
(defun gtools-call (name arguments callback)
  "Start the tool NAME with ARGUMENTS, an alist of names and values.
It runs in `default-directory', with the current buffer's settings,
and waits for the user where `gtools-permission-mode' says so.

CALLBACK is called exactly once, later, with the answer as a string,
and in this buffer if it still lives.  Any failure is such an answer
too."
  (gtools--submit name arguments callback)
  nil)

(defun gtools--submit (name arguments callback)
  "Start the tool NAME with ARGUMENTS and CALLBACK, and return its request."
  (letrec ((request (gtools--make-request
                     name arguments
                     (lambda (answer)
                       (setq gtools--requests (remq request gtools--requests))
                       (funcall callback answer)))))
    (push request gtools--requests)
    (gtools--run request)
    request))

(defun gtools-call-and-wait (name arguments)
  "Return the answer of the tool NAME to ARGUMENTS, as `gtools-call' gives it.
Timers and other processes run meanwhile, and quitting ends the call.
Since no command can run, a question is asked in the minibuffer."
  (let* (answer
         (request (gtools--submit name arguments (lambda (text) (setq answer text)))))
    (unwind-protect
        (while (not answer)
          (let ((first (car gtools--queue)))
            (if (and (memq request gtools--queue) (not (gtools--request-process first)))
                (if (y-or-n-p (format "May gtools %s? " (alist-get 'title (gtools--request-question first))))
                    (gtools-allow-once)
                  (gtools-refuse))
              (accept-process-output nil 0.01))))
      (unless answer (gtools--cancel request)))
    answer))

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
