;;; gtools-approval-view.el --- The buffer that shows a question  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The preview is a model's text.  It is coloured as a diff, but no major
;; mode is run on it and no file that it names is visited.

;;; Code:

(require 'diff-mode)
(require 'gtools-request)
(eval-when-compile (require 'let-alist))

(defconst gtools--question-buffer "*gtools approval*")

(defconst gtools--answers
  '(("y" gtools-allow-once "allow once")
    ("c" gtools-allow-in-chat "pattern in this chat" needs-offer)
    ("A" gtools-allow-always "pattern always" needs-offer)
    ("n" gtools-refuse "refuse"))
  "The key, command and label of each answer to a question.")

(defvar gtools-approval-mode-map
  (let ((map (make-sparse-keymap)))
    (pcase-dolist (`(,key ,command) gtools--answers)
      (define-key map key command))
    map))

(defconst gtools--reminder (propertize "[M-x gtools-review] " 'face 'warning)
  "Stands in the mode line while a question waits.")

(defvar gtools--question-buffers nil
  "The buffers of the questions that running tools wait on, oldest first.")

(defvar-local gtools--shown-question nil
  "The question that this buffer shows.")

(define-derived-mode gtools-approval-mode special-mode "Approval"
  "Major mode of the buffer that asks whether a model's call may go ahead.

\\{gtools-approval-mode-map}"
  (gtools--show-as-written t))

(defun gtools--show-as-written (is-diff)
  "Have this buffer show its text as it is, in colour if IS-DIFF is non-nil."
  (setq-local font-lock-defaults (if is-diff diff-font-lock-defaults '(nil t))
              diff-font-lock-syntax nil
              diff-font-lock-prettify nil
              diff-refine nil
              ;; Marks that reorder text could make the preview read as something else.
              bidi-display-reordering nil
              bidi-paragraph-direction 'left-to-right)
  (buffer-disable-undo))

(defun gtools--display-unselected ()
  "Show the current buffer in a window that typing does not go to."
  (display-buffer (current-buffer) '((display-buffer-reuse-window display-buffer-at-bottom)
                                     (dedicated . t)
                                     (inhibit-same-window . t)
                                     (inhibit-switch-frame . t))))

(defun gtools--update-reminder ()
  "Have the mode line say whether any question waits."
  (setq mode-line-misc-info (remq gtools--reminder mode-line-misc-info))
  (when (or gtools--question-buffers (get-buffer gtools--question-buffer))
    (push gtools--reminder mode-line-misc-info)))

(defun gtools--show-question (request waiting on-kill)
  "Show the question of REQUEST, the first of so many WAITING.
ON-KILL is called if the user kills the buffer."
  (let ((question (gtools--request-question request))
        (inhibit-read-only t))
    (with-current-buffer (get-buffer-create gtools--question-buffer)
      (unless (eq question gtools--shown-question)
        (erase-buffer)
        (remove-overlays)
        (gtools-approval-mode)
        (setq gtools--shown-question question)
        (add-hook 'kill-buffer-hook on-kill nil t)
        (save-excursion (gtools--insert-question request))
        (message "gtools asks to %s (M-x gtools-review)" (alist-get 'title question)))
      (gtools--update-reminder)
      (setq header-line-format (gtools--header-line question waiting))
      (gtools--display-unselected))))

(defun gtools--insert-question (request)
  "Insert what REQUEST asks, why, and its preview."
  (let-alist (gtools--request-question request)
    (insert (propertize (format "May the model %s?" .title) 'font-lock-face 'bold)
            (format "\nChat: %s, in %s\nWhy: %s\n"
                    (or (buffer-name (gtools--request-buffer request)) "killed")
                    (gtools--request-directory request) .reason))
    (seq-doseq (rule .offer)
      (insert "Pattern: " (mapconcat #'cdr rule " ") "\n"))
    (insert "\n")
    (save-excursion (insert .preview))
    (gtools--mark-changes)))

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

(defun gtools--header-line (question waiting)
  "Return the answers to QUESTION, to type or click, and how many are WAITING."
  (let ((answers (seq-filter (lambda (answer)
                               (or (not (nth 3 answer)) (length> (alist-get 'offer question) 0)))
                             gtools--answers)))
    (concat (and (> waiting 1) (format "1/%d  " waiting))
            (gtools--offers-line answers))))

(defun gtools--offers-line (answers)
  "Return a header line for ANSWERS, each a key, a command and a label."
  (mapconcat (pcase-lambda (`(,key ,command ,label))
               (let ((map (make-sparse-keymap)))
                 (define-key map [header-line mouse-1] command)
                 (propertize (concat (propertize key 'face 'help-key-binding) " " (string-replace "%" "%%" label))
                             'mouse-face 'highlight 'keymap map)))
             answers "  "))

(defun gtools--show-working ()
  "Show that there is nothing to answer for the moment."
  (when (get-buffer gtools--question-buffer)
    (with-current-buffer gtools--question-buffer
      (setq header-line-format "Working..."))))

(defun gtools--close-question ()
  "Remove the buffer of the questions, and its windows."
  (when-let* ((buffer (get-buffer gtools--question-buffer)))
    (gtools--remove-buffer buffer))
  (gtools--update-reminder))

(defun gtools--remove-buffer (buffer)
  "Kill BUFFER, and put back what its windows have displaced."
  (save-current-buffer (quit-windows-on buffer :kill))
  (when (buffer-live-p buffer) (kill-buffer buffer)))

(provide 'gtools-approval-view)
;;; gtools-approval-view.el ends here
