;;; gtools-undo.el --- Take back what a chat has changed  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The calls that the user makes about a conversation: they wait for none of
;; the model's, and for no approval.  They need only the conversation's id and
;; folder, and so also work once its chat is killed, or before it is resumed.

;;; Code:

(require 'gtools-call)
(require 'gtools-chat-state)
(eval-when-compile (require 'let-alist))

(autoload 'gtools--changes-made-here "gtools-remote")

(cl-defstruct (gtools--subject (:constructor gtools--make-subject (conversation name directory roots))
                               (:copier nil))
  "A conversation that the user looks at, with what a call about it needs."
  conversation name directory roots)

(defconst gtools--largest-budget 100000000
  "The largest budget that the program takes, for answers that no model reads.")

(defvar-local gtools--subject nil
  "The conversation that this buffer is about, though it is not its chat.")

(defvar gtools--killed-subjects nil
  "The conversations whose chats have been killed, the latest first.")

(defvar gtools--taken-back-functions nil
  "Called with the id of a conversation when the user has taken back some of it.")

(defun gtools--subject-of (chat)
  "Return the conversation of the buffer CHAT, or nil if it has none yet."
  (with-current-buffer chat
    (when-let* ((conversation (or gtools--conversation (gtools--saved-chat-id))))
      (let ((root (and (not gtools--conversation) (alist-get 'root (gtools--read-chat-state conversation)))))
        (gtools--make-subject conversation (buffer-name) (or root default-directory) gtools-roots)))))

(defun gtools--find-subject ()
  "Return the conversation that the current buffer belongs to, if there is one."
  (or gtools--subject (gtools--subject-of (current-buffer)) (gtools--subject-of (gtools--current-chat))
      (seq-find (lambda (subject) (string-prefix-p (gtools--subject-directory subject) (expand-file-name default-directory)))
                gtools--killed-subjects)))

(defun gtools--remember-killed-chat (chat is-killed)
  "Keep the conversation of CHAT at hand, if that IS-KILLED and is one of `gtools'."
  (when (and is-killed (buffer-local-value 'gtools--chat-root chat))
    (push (gtools--subject-of chat) gtools--killed-subjects)))

(add-hook 'gtools--stop-functions #'gtools--remember-killed-chat)

(defun gtools--require-subject ()
  "Return the conversation that the current buffer belongs to, or signal."
  (or (gtools--find-subject)
      (user-error "No chat has called a tool here; go to the chat, or open its file")))

(defun gtools--call-as-user (subject name arguments callback)
  "Run the command NAME with ARGUMENTS in the conversation of SUBJECT.
Give CALLBACK the whole envelope, in this buffer if it still lives."
  ;; After a restart, nothing else may have turned it on yet.
  (unless (or gtools-bridge-mode gtools--catalogue) (gtools-bridge-mode))
  (let* ((buffer (current-buffer))
         (conversation (gtools--subject-conversation subject))
         (request (with-current-buffer (or (gtools--chat-of conversation) buffer)
                    (let ((gtools--conversation conversation)
                          (default-directory (gtools--subject-directory subject))
                          (gtools-roots (gtools--subject-roots subject))
                          (gtools-permission-mode 'apply)
                          (gtools-format 'json)
                          (gtools-budget gtools--largest-budget))
                      (gtools--make-request name arguments nil)))))
    (cl-labels ((run (token)
                  (gtools--launch request token (lambda (answer _) (finish (gtools--parse-envelope answer) token))))
                (finish (envelope token)
                  (let-alist envelope
                    ;; A rule or a guarded file asks on the user's behalf, and it is the user who calls.
                    (if (and (not token) (equal .error.code "approval_required"))
                        (run .error.details.token)
                      (unwind-protect
                          (with-current-buffer (if (buffer-live-p buffer) buffer (current-buffer))
                            (funcall callback envelope))
                        (when (assq 'written .data) (gtools--note-taken-back request conversation)))))))
      (run nil))))

(defun gtools--note-taken-back (request conversation)
  "Bring all up to date that REQUEST, a change in CONVERSATION, may have outdated."
  (cl-incf gtools--change-count)
  (when gtools--queue (gtools--advance-queue))
  (run-hook-with-args 'gtools--logged-functions request)
  (run-hook-with-args 'gtools--taken-back-functions conversation))

(defun gtools--report-envelope (envelope)
  "Tell the user how the call with ENVELOPE went."
  (let-alist envelope
    (message "gtools: %s"
             (cond (.ok .summary)
                   (.error.details.conflicts (concat .error.message ".  M-x gtools-chat-diff can revert the rest"))
                   ;; The hints of these two are for a model.
                   ((equal .error.code "not_found") .error.message)
                   ((equal .error.code "unsaved_buffer") (concat .error.message "; save or revert that buffer first"))
                   (t (format "%s.  %s" (or .error.message "No answer") (or .error.hint "")))))))

(defun gtools--undo (subject arguments)
  "Have `undo_change' take back what ARGUMENTS name in SUBJECT, and report."
  (gtools--call-as-user subject "undo_change" arguments #'gtools--report-envelope))

;;;###autoload
(defun gtools-undo-chat ()
  "Take back all that this chat has changed, or else nothing.
A model that is still at work is stopped.  What you have typed since on
other lines stays.  The undo is a change too, which
`gtools-transcript-undo' takes back."
  (interactive)
  (let* ((subject (gtools--require-subject))
         (chat (gtools--chat-of (gtools--subject-conversation subject))))
    (when (y-or-n-p (format "Undo all that %s has changed? " (gtools--subject-name subject)))
      (when (gtools--at-work-p chat)
        (gtools-stop chat))
      (gtools--undo subject '((whole_conversation . t)))
      ;; A chat on another host may also have changed buffers and notes here, which have a journal of their own.
      (when (and (file-remote-p (gtools--subject-directory subject))
                 (gtools--changes-made-here (gtools--subject-conversation subject)))
        (let ((here (copy-sequence subject)))
          (setf (gtools--subject-directory here) "~/"
                (gtools--subject-roots here) (seq-remove #'file-remote-p (ensure-list (gtools--subject-roots here))))
          (gtools--undo here '((whole_conversation . t))))))))

(provide 'gtools-undo)
;;; gtools-undo.el ends here
