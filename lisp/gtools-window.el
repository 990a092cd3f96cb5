;;; gtools-window.el --- The window in which a question waits  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; A question never takes the keyboard from the user's work.  But once
;; the user has gone to one, they stay there: while the model thinks, a
;; small buffer holds their place and swallows keys that were typed
;; ahead, and the next question takes its place.

;;; Code:

(require 'diff-mode)
(require 'gtools-request)

(declare-function gtools-stop "gtools-call")
(declare-function gtools--stop-killed-chat "gtools-call")

(defconst gtools--question-buffer "*gtools approval*")

(defconst gtools--waiting-buffer "*gtools waiting*")

(defconst gtools--seconds-to-notice 0.4
  "How long a question must have been on the screen before a key can allow it.")

(defvar gtools--seconds-to-linger 10
  "How long the user's place is held while no model is known to be at work.")

(defvar gtools--reminder nil
  "Stands in the mode line while a question waits.")

(defvar gtools--question-buffers nil
  "The buffers of the questions that running tools wait on, oldest first.")

(defvar-local gtools--asking-chat nil
  "The chat whose question this buffer shows or awaits, if there is one.")

(defvar-local gtools--noticeable-since nil
  "When this buffer's question reached the screen, or nil if it has not yet.")

(defvar-local gtools--linger-timer nil
  "The timer that ends the wait for a further question.")

;;;; Showing a question

(defun gtools--show-as-written (is-diff)
  "Have this buffer show its text as it is, in colour if IS-DIFF is non-nil."
  (setq-local font-lock-defaults (if is-diff diff-font-lock-defaults '(nil t))
              ;; These would read the files that the text names, or hide a part of it.
              diff-font-lock-syntax nil
              diff-font-lock-prettify nil
              diff-refine nil
              ;; Marks that reorder text could make the preview read as something else.
              bidi-display-reordering nil
              bidi-paragraph-direction 'left-to-right)
  (buffer-disable-undo))

(defun gtools--offers-line (answers)
  "Return a header line for ANSWERS, each a key, a command and a label."
  (mapconcat (pcase-lambda (`(,key ,command ,label))
               (let ((map (make-sparse-keymap))
                     (help (and (symbolp command) (fboundp command) (documentation command))))
                 (define-key map [header-line mouse-1] command)
                 (propertize (concat (propertize key 'face 'help-key-binding) " " (string-replace "%" "%%" label))
                             'mouse-face 'highlight 'keymap map
                             'help-echo (and help (car (split-string help "\n"))))))
             answers "  "))

(defun gtools--select-clicked-window ()
  "Go to the window whose header line was clicked, if that ran this command."
  (when (mouse-event-p last-command-event)
    (select-window (posn-window (event-start last-command-event)))))

(defun gtools--update-reminder ()
  "Have the mode line say whether any question waits."
  (setq mode-line-misc-info (remq gtools--reminder mode-line-misc-info))
  (when (or gtools--question-buffers (get-buffer gtools--question-buffer))
    (setq gtools--reminder (propertize (format "[gtools asks: %s] " (gtools--review-key)) 'face 'warning))
    (push gtools--reminder mode-line-misc-info)))

(defun gtools--review-key ()
  "Return what the user can type to go to the question that waits."
  (substring-no-properties (substitute-command-keys "\\[gtools-review]")))

(defun gtools--display-unselected ()
  "Show the current buffer in a window that typing does not go to."
  (display-buffer (current-buffer) '((display-buffer-reuse-window display-buffer-at-bottom)
                                     (dedicated . t)
                                     (inhibit-same-window . t)
                                     (inhibit-switch-frame . t))))

(defun gtools--display-in-place ()
  "Show the current buffer, and return its window.
Select that only if the user is waiting for a question."
  (let ((is-awaited (eq (window-buffer) (get-buffer gtools--waiting-buffer))))
    (gtools--stop-waiting)
    (let ((window (if (eq (window-buffer) (current-buffer))
                      (selected-window)
                    (gtools--display-unselected))))
      (when (and window is-awaited)
        (select-window window))
      window)))

(defun gtools--fit-window (window)
  "Fit WINDOW to its text, if it was made for that.
It may take two thirds of a large frame, and most of a small one."
  (when (and window (eq (nth 1 (window-parameter window 'quit-restore)) 'window))
    (let ((room (window-total-height (frame-root-window window))))
      (fit-window-to-buffer window (max (/ (* 2 room) 3) (min 18 (- room window-min-height)))))))

(defun gtools--remove-buffer (buffer)
  "Kill BUFFER, and put back what its windows have displaced.
It is no chat, so a call that was made from it goes on."
  (with-current-buffer buffer
    (remove-hook 'kill-buffer-hook #'gtools--stop-killed-chat t))
  (save-current-buffer (quit-windows-on buffer :kill))
  (when (buffer-live-p buffer) (kill-buffer buffer)))

;;;; Keys that were typed ahead

(defun gtools--mark-as-new ()
  "Note that the user has yet to see the question in this buffer."
  (setq gtools--noticeable-since nil)
  (add-hook 'pre-redisplay-functions #'gtools--note-display nil t))

(defun gtools--note-display (_window)
  "Note the time at which this buffer's question is first drawn."
  (unless gtools--noticeable-since
    (setq gtools--noticeable-since (float-time))))

(defun gtools--refuse-if-typed-ahead ()
  "Signal if this command was typed before this buffer's question could be read.
The wait then starts anew, so a key that is held down allows nothing."
  (when (and this-command
             (not executing-kbd-macro)
             (or (not gtools--noticeable-since)
                 (< (- (float-time) gtools--noticeable-since) gtools--seconds-to-notice)))
    (setq gtools--noticeable-since (float-time))
    (user-error "This question is new; read it, then answer again")))

;;;; Between two questions

(defun gtools--withdraw (buffer)
  "Remove BUFFER, whose question is over.
If the user is in it, take them to the next question, or hold their place."
  (let ((has-user (eq (window-buffer) buffer))
        (chat (buffer-local-value 'gtools--asking-chat buffer)))
    (gtools--remove-buffer buffer)
    (when has-user
      (save-current-buffer
        (if-let* ((next (gtools--next-question-buffer)))
            (with-current-buffer next
              (gtools--mark-as-new)
              (gtools--select-own-window))
          (when (or (not chat) (buffer-live-p chat))
            (gtools--start-waiting chat)))))))

(defun gtools--next-question-buffer ()
  "Return the buffer of a question that waits, and that no stray key can alter."
  (seq-find (lambda (buffer) (and buffer (buffer-local-value 'buffer-read-only buffer)))
            (append gtools--question-buffers (list (get-buffer gtools--question-buffer)))))

(defun gtools--select-own-window ()
  "Go to the window of the current buffer, which is made if need be."
  (when-let* ((window (gtools--display-unselected)))
    (gtools--fit-window window)
    (select-window window)))

(defun gtools--say-nothing-waits ()
  "Say that there is no question to answer yet."
  (interactive)
  (message "There is nothing to answer yet; q leaves this window"))

(defun gtools--stop-chat-of (buffer)
  "Stop the chat that BUFFER belongs to, and remove BUFFER."
  (let ((chat (buffer-local-value 'gtools--asking-chat buffer)))
    (when (buffer-live-p chat)
      (gtools-stop chat))
    (when (buffer-live-p buffer)
      (gtools--remove-buffer buffer))
    (gtools--stop-waiting-for chat)))

(defun gtools--stop-awaited-chat ()
  "Stop the chat whose next question is awaited."
  (interactive)
  (gtools--stop-chat-of (get-buffer gtools--waiting-buffer)))

(defun gtools--leave-waiting ()
  "Close the window that waits for the next question."
  (interactive)
  (gtools--stop-waiting))

(defvar gtools--waiting-map
  (let ((map (make-sparse-keymap)))
    (define-key map [remap self-insert-command] #'gtools--say-nothing-waits)
    (define-key map "q" #'gtools--leave-waiting)
    (define-key map "S" #'gtools--stop-awaited-chat)
    map)
  "The keys of the buffer that holds the user's place.")

(defun gtools--start-waiting (chat)
  "Hold the user's place until CHAT asks again, or has no more to ask."
  (gtools--stop-waiting)
  (with-current-buffer (get-buffer-create gtools--waiting-buffer)
    (insert (propertize "The model's next question will be shown here." 'face 'shadow))
    (goto-char (point-min))
    (special-mode)
    (use-local-map gtools--waiting-map)
    (setq gtools--asking-chat chat
          header-line-format (gtools--offers-line `(("q" gtools--leave-waiting "close")
                                                    ,@(and chat '(("S" gtools--stop-awaited-chat "stop"))))))
    (gtools--select-own-window)
    (gtools--linger)
    (add-hook 'post-command-hook #'gtools--stop-waiting-if-left)
    (add-hook 'kill-buffer-hook
              (lambda ()
                (cancel-timer gtools--linger-timer)
                (remove-hook 'post-command-hook #'gtools--stop-waiting-if-left))
              nil t)))

(defun gtools--linger ()
  "Have the wait end soon, unless the chat's model is at work by then."
  (let ((buffer (current-buffer)))
    (setq gtools--linger-timer
          (run-at-time gtools--seconds-to-linger nil
                       (lambda ()
                         (with-current-buffer buffer
                           (if (gtools--at-work-p gtools--asking-chat)
                               (gtools--linger)
                             (gtools--stop-waiting))))))))

(defun gtools--at-work-p (chat)
  "Return non-nil if CHAT has an unanswered call, or an open request of gptel's."
  (and (buffer-live-p chat)
       (or (memq chat (mapcar #'gtools--request-buffer (bound-and-true-p gtools--requests)))
           (with-current-buffer chat (bound-and-true-p gtools--machines)))))

(defun gtools--stop-waiting ()
  "Stop holding the user's place."
  (when-let* ((buffer (get-buffer gtools--waiting-buffer)))
    (gtools--remove-buffer buffer)))

(defun gtools--stop-waiting-if-left ()
  "Stop holding the user's place if they have gone to another window."
  (unless (eq (window-buffer (or (minibuffer-selected-window) (selected-window)))
              (get-buffer gtools--waiting-buffer))
    (gtools--stop-waiting)))

(defun gtools--stop-waiting-for (chat)
  "Stop holding the user's place if it is for a question of CHAT."
  (when-let* ((buffer (get-buffer gtools--waiting-buffer)))
    (when (eq (buffer-local-value 'gtools--asking-chat buffer) chat)
      (gtools--stop-waiting))))

(provide 'gtools-window)
;;; gtools-window.el ends here
