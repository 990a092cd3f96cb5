;;; gtools-capture-view.el --- A capture that keeps out of the user's way  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Org takes it that the user has asked for a capture, and does nothing else
;; until it ends.  A model's capture comes while they type elsewhere.  Like
;; an approval, it waits in a window that is not selected, and its end leaves
;; their windows and their point alone.

;;; Code:

(require 'gtools-approval-view)
(require 'gtools-capture-edits)
(require 'org-capture)

(defun gtools--show-capture ()
  "Show the current capture as a question that waits for the user."
  (setq gtools--question-buffers (append gtools--question-buffers (list (current-buffer))))
  (add-hook 'kill-buffer-hook #'gtools--forget-capture nil t)
  (gtools--update-reminder)
  (gtools--display-unselected)
  (let ((inhibit-message nil))
    (message "gtools has a note for you to finish (%s)" (gtools--review-key))))

(defun gtools--forget-capture ()
  "Stop counting the current capture among the questions that wait."
  (setq gtools--question-buffers (remq (current-buffer) gtools--question-buffers))
  (gtools--update-reminder))

(defun gtools--set-capture-option (option value)
  "Give OPTION the VALUE for the current capture alone."
  (setq-local org-capture-current-plist (plist-put (copy-sequence org-capture-current-plist) option value)))

(defun gtools--keep-windows ()
  "Have the end of the current capture remove its window, and touch no other.
Org would bring back the windows of the moment when the capture began."
  (let ((window (get-buffer-window)))
    (gtools--set-capture-option
     :return-to-wconf
     (save-window-excursion
       (when (and window (not (frame-root-window-p window)))
         (let ((next (if (eq window (selected-window)) (get-mru-window nil t t) (selected-window))))
           ;; This selects the window in which the user was back then.
           (quit-restore-window window)
           (when (window-live-p next)
             (select-window next :norecord))))
       (current-window-configuration)))))

(defun gtools--end-capture (command)
  "End the current capture with COMMAND, behind the back of the user.
They may be typing in its target, where Org would move point."
  (let ((capture (current-buffer)))
    (with-current-buffer (buffer-base-buffer)
      (save-excursion
        (save-restriction
          (with-current-buffer capture (funcall command)))))))

(defun gtools--captured-text ()
  "Return what the current capture would file."
  (org-with-wide-buffer
   (buffer-substring-no-properties (org-capture-get :begin-marker 'local) (org-capture-get :end-marker 'local))))

(defun gtools--capture-withdrawer (log answer)
  "Return a function that withdraws the current capture, as its call is over.
LOG has its edits, and ANSWER ends the wait for it.  A capture that the
user has typed in stays."
  (let ((buffer (current-buffer))
        (target (buffer-base-buffer))
        (text (gtools--captured-text))
        (tick (buffer-chars-modified-tick)))
    (lambda ()
      (when (buffer-live-p buffer)
        (with-current-buffer buffer
          (funcall answer '(:status "cancelled"))
          (gtools--forget-capture)
          (when (equal text (gtools--captured-text))
            (let ((has-other-edits (/= tick (buffer-chars-modified-tick)))
                  (is-saved (not (buffer-modified-p))))
              (gtools--abort-capture)
              ;; Org leaves the headings that it has made for the note.
              (unless has-other-edits
                (gtools--take-back-edits log target))
              (when (and is-saved (buffer-file-name target))
                (with-current-buffer target
                  (set-buffer-modified-p t)
                  (save-buffer))))))))))

(defun gtools--abort-capture ()
  "Abort the current capture, and leave the user's things as they are."
  (gtools--set-capture-option :jump-to-captured nil)
  ;; Org would kill a target that it has opened, though the user may have gone there since.
  (gtools--set-capture-option :new-buffer nil)
  (gtools--set-capture-option :no-save t)
  (let ((kill-ring nil)
        (kill-ring-yank-pointer nil)
        (interprogram-cut-function nil)
        (interprogram-paste-function nil)
        (last-command nil)
        (this-command nil))
    (gtools--end-capture #'org-capture-kill)))

(provide 'gtools-capture-view)
;;; gtools-capture-view.el ends here
