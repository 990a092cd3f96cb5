;;; gtools-chat-diff.el --- All that a chat has changed, as one diff  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The program makes the diff, in parts as for a question, and reverts a part
;; by its key.  A key changes with its part, so nothing is reverted from a
;; diff that is out of date.  This buffer itself never writes to a file.

;;; Code:

(require 'gtools-approval-view)
(require 'gtools-undo)
(eval-when-compile (require 'let-alist))

(defvar-local gtools--pending-diff nil
  "Non-nil while this buffer waits for a revert, or for the diff as it is now.
Only the call that has set it may draw its answer.")

(defvar-local gtools--reverts nil
  "The ids of the changes that were made from this buffer, the latest first.")

(defconst gtools--chat-diff-keys
  '(("RET" gtools-chat-diff-visit "visit")
    ("k" gtools-revert-hunk "revert hunk")
    ("K" gtools-revert-file "revert file")
    ("u" gtools-undo-revert "undo revert")
    ("g" revert-buffer "refresh")
    ("q" quit-window "quit"))
  "The key, command and label of all that the header line offers.")

(defvar gtools-chat-diff-mode-map
  (let ((map (make-sparse-keymap)))
    (set-keymap-parent map (make-composed-keymap (list gtools--preview-map diff-mode-shared-map) special-mode-map))
    (pcase-dolist (`(,key ,command) gtools--chat-diff-keys)
      (define-key map (kbd key) command))
    (pcase-dolist (`(,command ,replacement) '((diff-goto-source gtools-chat-diff-visit)
                                              (diff-hunk-kill gtools-revert-hunk)
                                              (diff-revert-and-kill-hunk gtools-revert-hunk)
                                              (diff-file-kill gtools-revert-file)
                                              (undo gtools-undo-revert)
                                              (diff-undo gtools-undo-revert)
                                              ;; The program counts hunks as it has made them.
                                              (diff-split-hunk undefined)
                                              (read-only-mode undefined)))
      (define-key map (vector 'remap command) replacement))
    map))

(define-derived-mode gtools-chat-diff-mode diff-mode "Chat diff"
  "Major mode of the buffer that shows all that a chat has changed.

RET	Visit the line at point.
k	Revert the hunk at point, or on the name of a file all of that.
K	Revert the file or the move at point.
u	Undo the latest revert.
g	Show the diff as it is now.
n, p	Go to the next or the previous hunk."
  (gtools--set-up-preview #'gtools--refresh-chat-diff)
  (setq header-line-format (gtools--offers-line gtools--chat-diff-keys))
  (add-hook 'gtools--taken-back-functions #'gtools--refresh-chat-diffs))

;;;###autoload
(defun gtools-chat-diff ()
  "Show all that this chat has changed as one diff, from which you can revert.
What you have typed yourself is no part of it."
  (interactive)
  (let ((subject (gtools--require-subject)))
    (pop-to-buffer (or (car (gtools--chat-diffs-of (gtools--subject-conversation subject)))
                       (generate-new-buffer (format "*gtools diff: %s*" (gtools--subject-name subject)))))
    (setq default-directory (gtools--subject-directory subject))
    (unless (derived-mode-p 'gtools-chat-diff-mode)
      (let ((diff-update-on-the-fly nil)
            (enable-dir-local-variables nil))
        (gtools-chat-diff-mode)))
    (setq gtools--subject subject)
    (gtools--refresh-chat-diff :from-top)))

(defun gtools--chat-diffs-of (conversation)
  "Return the buffers that show the diff of CONVERSATION."
  (seq-filter (lambda (buffer)
                (with-current-buffer buffer
                  (and (derived-mode-p 'gtools-chat-diff-mode) gtools--subject
                       (equal (gtools--subject-conversation gtools--subject) conversation))))
              (buffer-list)))

(defun gtools--refresh-chat-diffs (conversation)
  "Bring the diff of CONVERSATION up to date, if it is open."
  (dolist (buffer (gtools--chat-diffs-of conversation))
    (with-current-buffer buffer (gtools--refresh-chat-diff))))

(defun gtools--refresh-chat-diff (&optional from-top)
  "Read the diff anew.  Point stays on its line, unless FROM-TOP is non-nil."
  (let ((call (setq gtools--pending-diff (list 'reading))))
    (gtools--call-as-user gtools--subject "show_change" nil
                          (lambda (envelope)
                            (when (eq call gtools--pending-diff)
                              (setq gtools--pending-diff nil)
                              (gtools--draw-chat-diff envelope from-top))))))

(defun gtools--draw-chat-diff (envelope from-top)
  "Fill this buffer from ENVELOPE.  If FROM-TOP is non-nil, show its first change."
  (let* ((inhibit-read-only t)
         (window (get-buffer-window nil t))
         (is-in-diff (and gtools--proposal-start (>= (point) gtools--proposal-start)))
         (line (count-lines (if is-in-diff gtools--proposal-start (point-min)) (line-beginning-position)))
         (row (and window (count-lines (min (window-start window) (point)) (line-beginning-position)))))
    (erase-buffer)
    (delete-all-overlays)
    (let-alist envelope
      (insert (propertize (format "%s: %s" (gtools--subject-name gtools--subject) (or .summary "no answer"))
                          'font-lock-face (if .ok 'bold 'error))
              "\n")
      (seq-doseq (warning (vconcat .warnings (and .error.hint (list .error.hint))))
        (insert (propertize warning 'font-lock-face 'warning) "\n"))
      (when .next
        (insert (propertize "The diff is too long, and is cut at 100 MB.\n" 'font-lock-face 'warning)))
      (setq gtools--parts (gtools--split-preview (or .data.diff "") .data.parts)))
    (gtools--insert-part-list)
    (gtools--insert-proposal (mapconcat #'cdr gtools--parts ""))
    (gtools--mark-changes)
    (set-buffer-modified-p nil)
    (goto-char (if (and is-in-diff (not from-top)) gtools--proposal-start (point-min)))
    (if from-top
        (gtools--bring-change-into-view window)
      (forward-line line)
      (when (eobp) (forward-line -1))
      (when window
        (set-window-start window (line-beginning-position (- 1 row)) :noforce)
        (set-window-point window (point))))))

(defun gtools-chat-diff-visit ()
  "Go to the line at point in its file or buffer, or unfold what is folded here."
  (interactive nil gtools-chat-diff-mode)
  (gtools--select-clicked-window)
  (unless (gtools--unfold-here)
    (pcase-let ((`(,part ,start ,end) (gtools--part-here)))
      (let-alist part
        (when (member .change '("trashed" "removed"))
          (user-error "%s is %s; k brings it back" .name .change)))
      (gtools--visit-part part (gtools--new-line-here start end)))))

(defun gtools--refuse-if-diff-is-pending ()
  "Signal if the diff in this buffer is about to change."
  (gtools--select-clicked-window)
  (when gtools--pending-diff
    (user-error "The diff is being brought up to date; try again in a moment")))

(defun gtools--change-from-diff (name arguments on-success)
  "Run the command NAME with ARGUMENTS, and give ON-SUCCESS the id of its change."
  (setq gtools--pending-diff (list 'changing))
  (gtools--call-as-user gtools--subject name arguments
                        (lambda (envelope)
                          (gtools--report-envelope envelope)
                          (when (derived-mode-p 'gtools-chat-diff-mode)
                            (if (alist-get 'ok envelope)
                                (funcall on-success (let-alist envelope .data.change_id))
                              (gtools--refresh-chat-diff))))))

(defun gtools--revert-here (whole-part)
  "Revert the hunk at point, or all of its part if WHOLE-PART is non-nil."
  (gtools--refuse-if-diff-is-pending)
  (pcase-let* ((`(,part ,start ,_ ,bounds) (gtools--part-or-hunk-here whole-part))
               (hunk (car bounds)))
    ;; What follows will then come to point.
    (when (>= (point) start) (goto-char (or hunk start)))
    (gtools--change-from-diff "revert_part"
                              `((key . ,(alist-get 'key part)) ,@(and hunk `((hunk . ,(1+ (how-many "^@@ " start hunk))))))
                              (lambda (id) (when id (push id gtools--reverts))))))

(defun gtools-revert-hunk ()
  "Revert the hunk at point.  On the name of a file, or on a move, revert that."
  (interactive nil gtools-chat-diff-mode)
  (gtools--revert-here nil))

(defun gtools-revert-file ()
  "Revert the file or the move at point."
  (interactive nil gtools-chat-diff-mode)
  (gtools--revert-here t))

(defun gtools-undo-revert ()
  "Undo the latest revert that was made from this buffer."
  (interactive nil gtools-chat-diff-mode)
  (gtools--refuse-if-diff-is-pending)
  (unless gtools--reverts (user-error "Nothing has been reverted from here"))
  (gtools--change-from-diff "undo_change" `((id . ,(car gtools--reverts))) (lambda (_id) (pop gtools--reverts))))

(provide 'gtools-chat-diff)
;;; gtools-chat-diff.el ends here
