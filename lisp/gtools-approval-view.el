;;; gtools-approval-view.el --- The buffer that shows a question  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The preview is a model's text.  It is shown in `diff-mode', less all
;; that would have that mode look for the files which the text names.

;;; Code:

(require 'gtools-approval-parts)
(eval-when-compile (require 'let-alist))

(defconst gtools--answers
  '(("y" gtools-allow-once "allow")
    ("n" gtools-refuse "refuse")
    ("!" gtools-allow-rest "all" needs-others)
    ("S" gtools-refuse-and-stop "stop")
    ("k" gtools-drop-hunk "drop" needs-parts)
    ("e" gtools-edit-proposal "edit" needs-parts)
    ("c" gtools-allow-in-chat "chat" needs-offer)
    ("A" gtools-allow-always "always" needs-offer)
    ("?" describe-mode "help"))
  "The key, command and label of each answer, and what it needs to be of use.")

(defvar gtools--preview-map
  (let ((map (make-sparse-keymap)))
    (set-keymap-parent map diff-mode-map)
    (pcase-dolist (`(,command ,replacement) '((diff-goto-source gtools-visit-line)
                                              (diff-hunk-kill gtools-drop-hunk)
                                              (diff-file-kill gtools-drop-file)))
      (define-key map (vector 'remap command) replacement))
    ;; These would find a file by the model's name for it, or make the text another kind of diff.
    (dolist (command '( diff-apply-hunk diff-apply-buffer diff-revert-and-kill-hunk diff-test-hunk
                        diff-kill-applied-hunks diff-ediff-patch diff-add-change-log-entries-other-window
                        diff-ignore-whitespace-hunk diff-refresh-hunk diff-reverse-direction
                        diff-unified->context diff-restrict-view))
      (define-key map (vector 'remap command) #'undefined))
    map)
  "The keys of `diff-mode', as they apply to a change that is only proposed.")

(defvar gtools-approval-mode-map
  (let ((map (make-sparse-keymap)))
    (set-keymap-parent map (make-composed-keymap (list gtools--preview-map diff-mode-shared-map) special-mode-map))
    (pcase-dolist (`(,key ,command) gtools--answers)
      (define-key map key command))
    (define-key map [remap read-only-mode] 'gtools-edit-proposal)
    map))

(defvar gtools--set-aside-edits (make-hash-table :test #'eq :weakness 'key)
  "For a request that is no longer shown, its token and its edited preview.")

(defvar-local gtools--shown-request nil
  "The request that this buffer asks about.")

(defvar-local gtools--shown-question nil
  "The question that this buffer shows.")

(define-derived-mode gtools-approval-mode diff-mode "Approval"
  "Major mode of the buffer that asks whether a model's call may go ahead.

\\<gtools-approval-mode-map>\\[gtools-allow-once]	Allow the call, with your edits if you have made any.
\\[gtools-refuse]	Refuse it, with a reason for the model.
\\[gtools-allow-rest]	Allow it and the other calls of this chat that wait.
\\[gtools-refuse-and-stop]	Refuse them all, and stop the chat.
\\[gtools-allow-in-chat]	Allow it, and the pattern for the rest of this chat.
\\[gtools-allow-always]	Allow it, and save the pattern in the config.
k, K	Drop the hunk or the file at point.  Undo brings it back.
\\[gtools-edit-proposal]	Edit the diff.
g	Go back to what the model proposed.
RET	Visit the line at point.
TAB, p	Go to the next or the previous hunk."
  (gtools--set-up-preview #'gtools-discard-edits))

(defun gtools--set-up-preview (revert)
  "Have `diff-mode' only show the text of this buffer.  REVERT draws it anew."
  (gtools--show-as-written t)
  (setq buffer-read-only t)
  ;; In a read-only diff, `diff-mode' puts its own letters before ours.
  (setq-local minor-mode-overriding-map-alist `((diff-mode-read-only . ,(make-sparse-keymap)))
              revert-buffer-function (lambda (&rest _) (funcall revert))
              ;; Through these, other features would have `diff-mode' visit files.
              next-error-function nil
              add-log-current-defun-function #'ignore
              add-log-buffer-file-name-function #'ignore
              ;; No part of a changed line may be out of sight.
              truncate-lines nil
              truncate-partial-width-windows nil))

;;;; Showing a question

(defun gtools--show-question (request others on-kill)
  "Show the question of REQUEST, behind which the requests OTHERS wait.
ON-KILL is called if the user kills the buffer."
  (with-current-buffer (get-buffer-create gtools--question-buffer)
    (let* ((question (gtools--request-question request))
           (is-renewed (eq request gtools--shown-request))
           (is-same (and is-renewed
                         (equal (alist-get 'token question) (alist-get 'token gtools--shown-question))))
           (is-answered-again (not (eq question gtools--shown-question)))
           (was-visible (get-buffer-window nil 'visible))
           (siblings (gtools--of-chat (gtools--request-buffer request) others)))
      (unless is-same
        (gtools--set-edit-aside)
        (gtools--draw-question request)
        (when is-renewed
          (message "gtools: The text has changed meanwhile, so this is the change as it applies now"))
        (add-hook 'kill-buffer-hook on-kill nil t))
      (setq gtools--shown-question question)
      (gtools--list-siblings siblings)
      (gtools--update-reminder)
      (gtools--set-answer-line (gtools--header-line question (length others) siblings))
      (let ((window (gtools--display-in-place)))
        (unless (and is-same was-visible)
          (gtools--mark-as-new)
          (gtools--bring-change-into-view window))
        (when is-answered-again
          (gtools--point-out-mistake (alist-get 'amendment_error question) window))))))

(defun gtools--of-chat (chat requests)
  "Return those of REQUESTS that were made in CHAT."
  (seq-filter (lambda (request) (eq (gtools--request-buffer request) chat)) requests))

(defun gtools--draw-question (request)
  "Fill this buffer with what REQUEST asks, why, and its preview."
  (let ((inhibit-read-only t))
    (buffer-disable-undo)
    (erase-buffer)
    (delete-all-overlays)
    (setq default-directory (gtools--request-directory request))
    ;; The program counts the lines of a hunk itself.
    (let ((diff-update-on-the-fly nil)
          (enable-dir-local-variables nil))
      (gtools-approval-mode))
    (setq gtools--shown-request request
          gtools--asking-chat (gtools--request-buffer request))
    (let-alist (gtools--request-question request)
      (insert (propertize (format "May the model %s?" .title) 'font-lock-face 'bold)
              (format "\nChat: %s, in %s\nWhy: %s\n"
                      (or (buffer-name gtools--asking-chat) "killed") (abbreviate-file-name default-directory) .reason))
      (seq-doseq (warning .warnings)
        (insert (propertize (concat "Warning: " warning) 'font-lock-face 'warning) "\n"))
      (seq-doseq (rule .offer)
        (insert "Pattern: " (mapconcat #'cdr rule " ") "\n"))
      (setq gtools--parts (gtools--split-preview .preview .parts))
      (if gtools--parts (gtools--insert-part-list) (insert "\n"))
      (gtools--insert-proposal (if gtools--parts (mapconcat #'cdr gtools--parts "") .preview))
      (message "gtools asks to %s (%s)" .title (gtools--review-key))
      (gtools--take-edit-back request .token))
    (gtools--mark-changes)
    (goto-char (point-min))
    (buffer-enable-undo)
    (gtools--update-part-list)
    (add-hook 'post-command-hook #'gtools--update-part-list nil t)
    (add-hook 'kill-buffer-hook #'gtools--set-edit-aside nil t)))

(defun gtools--list-siblings (requests)
  "Name the REQUESTS of the same chat that wait too, after the end of the preview."
  (remove-overlays nil nil 'gtools-siblings t)
  (when requests
    (let ((overlay (make-overlay (1- (point-max)) (point-max) nil nil :rear-advance)))
      (overlay-put overlay 'gtools-siblings t)
      (overlay-put overlay 'after-string
                   (propertize (mapconcat (lambda (request) (concat "Also waiting: " (gtools--describe-call request))) requests "\n")
                               'face 'shadow)))))

(defun gtools--describe-call (request)
  "Return one short line with the tool of REQUEST and its first text argument."
  (let ((subject (seq-find #'stringp (mapcar #'cdr-safe (gtools--request-arguments request)) "")))
    (truncate-string-to-width (concat (gtools--request-name request) " " (string-replace "\n" " " (string-limit subject 80)))
                              70 nil nil t)))

(defun gtools--bring-change-into-view (window)
  "Fit WINDOW, and bring the first change into it, with point on that."
  (when window
    (remove-overlays nil nil 'gtools-fold t)
    (gtools--fit-window window)
    (goto-char gtools--proposal-start)
    (if (not (and gtools--parts (re-search-forward "^@@ " nil t) (re-search-forward "^[-+]" nil t)))
        (goto-char (point-min))
      (beginning-of-line)
      ;; Two rows are for the change.  Where they do not fit even so, Emacs scrolls to point.
      (let ((lacking (- (+ (count-screen-lines (point-min) (point) nil window) 2) (window-body-height window))))
        (when (> lacking (gtools--fold-part-list lacking))
          (gtools--fold-context))))
    (set-window-start window (point-min) :noforce)
    (set-window-point window (point))))

(defun gtools--point-out-mistake (mistake window)
  "Show MISTAKE, the program's objection to the user's edit if any, in WINDOW."
  (remove-overlays nil nil 'gtools-mistake t)
  (when mistake
    (let-alist mistake
      (when .line
        (goto-char gtools--proposal-start)
        (forward-line (1- .line))
        (when window (set-window-point window (point))))
      (let ((overlay (make-overlay (line-beginning-position) (line-beginning-position 2))))
        (overlay-put overlay 'gtools-mistake t)
        (overlay-put overlay 'evaporate t)
        (overlay-put overlay 'before-string (propertize (format "%s. %s\n" .message .hint) 'face 'error)))
      (gtools--fit-window window)
      (message "gtools: Nothing was written.  Mend your edit with e, or discard it with g"))))

(defun gtools--mark-changes ()
  "From point on, mark the difference within each single changed line."
  (while (re-search-forward "^[ @].*\n-\\(.*\\)\n\\(?:\\\\.*\n\\)?\\+\\(.*\\)$" nil t)
    (let* ((old (match-string 1))
           (new (match-string 2))
           (shared (lambda (one other)
                     (let ((mismatch (compare-strings one nil nil other nil nil)))
                       (if (eq mismatch t) (length one) (1- (abs mismatch))))))
           (prefix (funcall shared old new))
           (suffix (funcall shared (reverse (substring old prefix)) (reverse (substring new prefix)))))
      (gtools--mark-change (match-beginning 1) (match-end 1) prefix suffix 'diff-refine-removed)
      (gtools--mark-change (match-beginning 2) (match-end 2) prefix suffix 'diff-refine-added))))

(defun gtools--mark-change (start end prefix suffix face)
  "Give FACE to the text from START to END, but for its PREFIX and SUFFIX.
These are numbers of unchanged characters.  Long runs of them are folded."
  (overlay-put (make-overlay (+ start prefix) (- end suffix)) 'face face)
  (dolist (run `((,start . ,(+ start prefix)) (,(- end suffix) . ,end)))
    (when (> (- (cdr run) (car run)) 500)
      (put-text-property (+ (car run) 80) (- (cdr run) 80) 'display
                         (propertize "[unchanged]" 'face 'shadow)))))

(defun gtools--header-line (question others siblings)
  "Return the answers to QUESTION, to type or click, and the length of the queue.
OTHERS is the number of further calls, and SIBLINGS lists those of its chat."
  (let ((answers (seq-filter (lambda (answer)
                               (pcase (nth 3 answer)
                                 ('needs-offer (length> (alist-get 'offer question) 0))
                                 ('needs-parts (gtools--amendable-p question))
                                 ('needs-others siblings)
                                 (_ t)))
                             gtools--answers)))
    (concat (and (> others 0) (format "1/%d  " (1+ others)))
            (gtools--offers-line answers))))

(defun gtools--show-working ()
  "Show that there is nothing to answer for the moment."
  (when (get-buffer gtools--question-buffer)
    (with-current-buffer gtools--question-buffer
      (gtools-finish-editing)
      (gtools--set-answer-line "Working..."))))

(defun gtools--close-question ()
  "Remove the buffer of the questions, and its windows."
  (when-let* ((buffer (get-buffer gtools--question-buffer)))
    (gtools--withdraw buffer))
  (gtools--update-reminder))

;;;; The user's edit of a preview

(defun gtools--amendable-p (question)
  "Return non-nil if the program takes an edited preview for QUESTION.
It does not for one step within a call, whose token has a dot."
  (and (length> (alist-get 'parts question) 0)
       (not (string-search "." (alist-get 'token question)))))

(defun gtools--buffer-showing (request)
  "Return the buffer of the questions, if that of REQUEST is in it."
  (when-let* ((buffer (get-buffer gtools--question-buffer)))
    (and (eq (buffer-local-value 'gtools--shown-request buffer) request) buffer)))

(defun gtools--edit-of (request)
  "Return the preview of REQUEST as the user has left it, if they have changed it."
  (if-let* ((buffer (gtools--buffer-showing request)))
      (with-current-buffer buffer (gtools--edited-proposal))
    (cdr (gethash request gtools--set-aside-edits))))

(defun gtools--being-amended-p (request)
  "Return non-nil if the user has changed the preview of REQUEST, or is about to."
  (or (gtools--edit-of request)
      (when-let* ((buffer (gtools--buffer-showing request)))
        (buffer-local-value 'gtools--answer-map buffer))))

(defun gtools--forget-edit (request)
  "Forget the user's edit of the preview of REQUEST, and return it if there is one."
  (prog1 (gtools--edit-of request)
    (remhash request gtools--set-aside-edits)
    (when-let* ((buffer (gtools--buffer-showing request)))
      (with-current-buffer buffer (setq gtools--shown-request nil)))))

(defun gtools--set-edit-aside ()
  "Remember the user's edit of this preview, which is about to go."
  (when-let* ((edit (and gtools--shown-request (gtools--edited-proposal))))
    (puthash gtools--shown-request (cons (alist-get 'token gtools--shown-question) edit) gtools--set-aside-edits)))

(defun gtools--take-edit-back (request token)
  "Put back the edit that was set aside for REQUEST, if it was made for TOKEN."
  (when-let* ((set-aside (gethash request gtools--set-aside-edits)))
    (remhash request gtools--set-aside-edits)
    (if (equal (car set-aside) token)
        (gtools--replace-proposal (cdr set-aside))
      (gtools--keep-unused-edit (cdr set-aside)))))

(provide 'gtools-approval-view)
;;; gtools-approval-view.el ends here
