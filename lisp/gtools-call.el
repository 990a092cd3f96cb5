;;; gtools-call.el --- Call a gtools tool  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Turns a tool's name and arguments, and whatever then happens, into one
;; string.  The calls of a chat take their turns here, and are stopped here.

;;; Code:

(require 'gtools-approval)
(eval-when-compile (require 'let-alist))

(defvar gtools--changing-tools nil
  "The names of the tools that change or run something, once the catalogue is read.")

(defvar gtools--requests nil
  "The requests that have yet to be answered, newest first.")

(defvar gtools--called-by-user nil
  "Non-nil while the user makes a call, which need not wait for a model's.")

(defvar-local gtools--latest-commands nil
  "This chat's latest requests that may have left a job or a Babel session running.
It is an alist with one for each machine, under its prefix of TRAMP.")
(put 'gtools--latest-commands 'permanent-local t)

(defvar gtools--stop-functions (list #'gtools--stop-jobs)
  "Called with a chat that is stopped, before its calls are cancelled.
Each keeps a client from going on to another round.  The second
argument is non-nil if the chat is being killed.")

;;;###autoload
(defun gtools-call (name arguments callback)
  "Start the tool NAME with ARGUMENTS, an alist of names and values.
It runs in `default-directory', with the current buffer's settings,
and waits for the user where `gtools-permission-mode' says so.  The
calls of one buffer take effect in the order in which they are made.

CALLBACK is called exactly once, later, with the answer as a string,
and in this buffer if it still lives.  Any failure is such an answer
too."
  (let ((request (gtools--register-request name arguments callback)))
    (setf (gtools--request-is-direct request) gtools--called-by-user)
    (if (and (not gtools--called-by-user) (gtools--must-wait-p request))
        (setq gtools--held-requests (append gtools--held-requests (list request)))
      (gtools--run-request request)))
  nil)

(defun gtools--call-in-turn (name callback action)
  "Run ACTION, for the user's own tool NAME, when its turn has come.
ACTION answers by itself.  CALLBACK is told if it is cancelled before that."
  (if (not (gtools--requests-of (current-buffer)))
      (funcall action)
    (let ((request (gtools--register-request name nil callback)))
      (setf (gtools--request-action request) action)
      (setq gtools--held-requests (append gtools--held-requests (list request))))))

(defun gtools--register-request (name arguments callback)
  "Return a new request for the tool NAME with ARGUMENTS and CALLBACK."
  (letrec ((request (gtools--make-request name arguments
                                          (lambda (answer)
                                            (gtools--forget-request request)
                                            (unwind-protect (gtools--release-ready)
                                              (funcall callback answer))))))
    (push request gtools--requests)
    (pcase (gtools--tool-name request)
      ("run_shell_command" (setf (alist-get (file-remote-p default-directory) gtools--latest-commands nil nil #'equal) request))
      ("execute_org_babel_buffer" (setf (alist-get nil gtools--latest-commands) request)))
    (gtools--stop-when-killed)
    (force-mode-line-update)
    request))

(defun gtools--forget-request (request)
  "Have no other call wait for REQUEST any longer."
  (setq gtools--requests (remq request gtools--requests)
        gtools--held-requests (remq request gtools--held-requests))
  (force-mode-line-update :all))

(defun gtools--requests-of (chat)
  "Return the unanswered requests of the buffer CHAT, newest first."
  (gtools--of-chat chat gtools--requests))

(defun gtools--may-change-p (request)
  "Return non-nil unless REQUEST is known only to read."
  (or (gtools--request-action request) (member (gtools--tool-name request) gtools--changing-tools)))

(defun gtools--must-wait-p (request)
  "Return non-nil if an earlier call of its chat must end before REQUEST may run.
A model that creates a file, edits it and reads it in one turn means
that order.  Only reads run side by side."
  (let ((earlier (cdr (memq request (gtools--requests-of (gtools--request-buffer request))))))
    (and earlier (seq-some #'gtools--may-change-p (cons request earlier)))))

(defun gtools--release-ready ()
  "Start each held request whose turn has come."
  (when-let* ((request (seq-find (lambda (held) (not (gtools--must-wait-p held))) gtools--held-requests)))
    (cond ((gtools--request-action request)
           (gtools--forget-request request)
           (funcall (gtools--request-action request)))
          ((gtools--may-change-p request) (gtools--release-request request))
          (t (setq gtools--held-requests (remq request gtools--held-requests))
             (gtools--run-request request)))
    (gtools--release-ready)))

(defun gtools--tighten-waiting-calls (mode)
  "Have each unanswered call of this chat go on in MODE, if that is stricter."
  (let ((stricter (memq mode '(yolo apply normal plan))))
    (dolist (request (gtools--requests-of (current-buffer)))
      (unless (memq (gtools--request-mode request) stricter)
        (setf (gtools--request-mode request) mode)
        (cl-incf gtools--change-count))))
  (when gtools--queue (gtools--advance-queue)))

(add-hook 'gtools--mode-switched-functions #'gtools--tighten-waiting-calls)

(defun gtools-call-and-wait (name arguments)
  "Return the answer of the tool NAME to ARGUMENTS, as `gtools-call' gives it.
Timers and other processes run meanwhile, and quitting ends the call.
Since no command can run, a question is asked in the minibuffer."
  (let* (answer
         (gtools--caller-waits t)
         (request (gtools--register-request name arguments (lambda (text) (setq answer text)))))
    (setf (gtools--request-is-direct request) t)
    (gtools--run-request request)
    (unwind-protect
        (while (not answer)
          (if (and (memq request gtools--queue) (not (gtools--request-process request)))
              (gtools--ask-at-once request)
            (accept-process-output nil 0.01)))
      (unless answer (gtools--cancel-request request)))
    answer))

(defun gtools--ask-at-once (request)
  "Put REQUEST before all other questions, and ask about it in the minibuffer."
  (setq gtools--queue (cons request (remq request gtools--queue)))
  (gtools--advance-queue)
  (unless (gtools--request-process request)
    (let-alist (gtools--request-question request)
      (if (y-or-n-p (format "May gtools %s? " .title))
          (gtools--run-request request .token)
        (gtools-refuse)))))

(defun gtools--cancel-request (request)
  "End REQUEST, be it running or waiting for the user."
  (let ((process (gtools--request-process request)))
    (cond ((processp process) (gtools--stop-program process gtools--cancellation))
          ((functionp process) (funcall process gtools--cancellation))
          ((not process) (apply #'gtools--decline-request request gtools--cancellation)))))

(defun gtools--cancel-all (requests)
  "End REQUESTS, which have the newest first, so that no held one is released."
  (dolist (request requests)
    (when (memq request gtools--requests)
      (gtools--cancel-request request))))

;;;###autoload
(defun gtools-cancel (&optional everywhere)
  "Cancel each unanswered tool call of this chat, and tell the model so.
If this buffer has none, cancel those of every chat.  The model goes on.

If EVERYWHERE is non-nil (interactively, with a prefix argument), stop
every chat instead, as `gtools-stop' does."
  (interactive "P")
  (let ((requests (or (and (not everywhere) (gtools--requests-of (current-buffer))) gtools--requests)))
    (when everywhere
      (dolist (buffer (buffer-list))
        (run-hook-with-args 'gtools--stop-functions buffer nil)))
    (gtools--cancel-all requests)
    (message "%s %d tool call%s" (if everywhere "Stopped every chat, and cancelled" "Cancelled")
             (length requests) (if (length= requests 1) "" "s"))))

;;;###autoload
(defun gtools-stop (&optional chat)
  "Stop CHAT, which by default is the one that this buffer belongs to.
Its running calls, shell jobs and Babel sessions end, its questions and
plans are withdrawn, and its request ends with no further round.  What
has been changed stays; `gtools-undo-chat' takes that back."
  (interactive)
  (let ((chat (or chat (gtools--current-chat))))
    (gtools--stop-chat chat nil)
    (message "Stopped %s" (or (buffer-name chat) "the chat"))))

(defun gtools--stop-chat (chat is-killed)
  "Stop CHAT.  IS-KILLED is non-nil if its buffer is about to go."
  (when (buffer-live-p chat)
    (run-hook-with-args 'gtools--stop-functions chat is-killed))
  (gtools--cancel-all (gtools--requests-of chat)))

(defun gtools--stop-jobs (chat is-killed)
  "End the shell jobs and Babel sessions of CHAT, if it may have any.
If it IS-KILLED, that is not worth a new login on its host."
  (dolist (latest (buffer-local-value 'gtools--latest-commands chat))
    (let ((request (copy-sequence (cdr latest)))
          (gtools--stays-offline is-killed))
      ;; The folder and the roots of that command may be gone.
      (setf (gtools--request-directory request) (concat (file-remote-p (gtools--request-directory request)) "/")
            (gtools--request-roots request) nil)
      (gtools--launch-utility request "stop_jobs" nil
                              (lambda (answer)
                                (when (string-prefix-p "error" answer)
                                  (message "gtools: %s" (string-trim answer))))))))

(defun gtools--stop-when-killed ()
  "Have this chat stopped if it is killed.
A temporary buffer is no chat, and Lisp may mean its calls to outlive it."
  (unless (string-prefix-p " " (buffer-name))
    (add-hook 'kill-buffer-hook #'gtools--stop-killed-chat nil t)))

(defun gtools--stop-killed-chat ()
  "Stop the chat in this buffer, which is being killed."
  (gtools--stop-chat (current-buffer) t))

(provide 'gtools-call)
;;; gtools-call.el ends here
