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
    ("c" gtools-allow-in-chat "allow pattern in this chat" needs-offer)
    ("A" gtools-allow-always "allow pattern always" needs-offer)
    ("n" gtools-refuse "refuse"))
  "The key, command and label of each answer to a question.")

(defvar gtools-approval-mode-map
  (let ((map (make-sparse-keymap)))
    (pcase-dolist (`(,key ,command) gtools--answers)
      (define-key map key command))
    map))

(defvar-local gtools--shown-question nil
  "The question that this buffer shows.")

(define-derived-mode gtools-approval-mode special-mode "Approval"
  "Major mode of the buffer that asks whether a model's call may go ahead.

\\{gtools-approval-mode-map}"
  (setq-local font-lock-defaults diff-font-lock-defaults
              diff-font-lock-syntax nil
              diff-font-lock-prettify nil
              diff-refine nil
              ;; Marks that reorder text could make the preview read as something else.
              bidi-display-reordering nil
              bidi-paragraph-direction 'left-to-right)
  (buffer-disable-undo))

(defun gtools--show-question (request waiting on-kill)
  "Show the question of REQUEST, the first of so many WAITING.
ON-KILL is called if the user kills the buffer."
  (let ((question (gtools--request-question request))
        (inhibit-read-only t))
    (with-current-buffer (get-buffer-create gtools--question-buffer)
      (unless (eq question gtools--shown-question)
        (erase-buffer)
        (gtools-approval-mode)
        (setq gtools--shown-question question)
        (add-hook 'kill-buffer-hook on-kill nil t)
        (save-excursion (gtools--insert-question request))
        (message "gtools asks to %s (M-x gtools-review)" (alist-get 'title question)))
      (setq header-line-format (gtools--header-line question waiting))
      (display-buffer (current-buffer) '((display-buffer-reuse-window display-buffer-at-bottom)
                                         (inhibit-same-window . t)
                                         (inhibit-switch-frame . t))))))

(defun gtools--insert-question (request)
  "Insert what REQUEST asks, why, and its preview."
  (let-alist (gtools--request-question request)
    (insert (propertize (format "May the model %s?" .title) 'font-lock-face 'bold)
            (format "\nChat: %s, in %s\nWhy: %s\n"
                    (or (buffer-name (gtools--request-buffer request)) "killed")
                    (gtools--request-directory request) .reason))
    (seq-doseq (rule .offer)
      (insert "Pattern: " (mapconcat #'cdr rule " ") "\n"))
    (insert "\n" .preview)))

(defun gtools--header-line (question waiting)
  "Return the answers to QUESTION, to type or click, and how many are WAITING."
  (let ((answers (seq-filter (lambda (answer)
                               (or (not (nth 3 answer)) (length> (alist-get 'offer question) 0)))
                             gtools--answers)))
    (concat (and (> waiting 1) (format "1/%d  " waiting))
            (mapconcat (pcase-lambda (`(,key ,command ,label))
                         (let ((map (make-sparse-keymap)))
                           (define-key map [header-line mouse-1] command)
                           (propertize (concat (propertize key 'face 'help-key-binding) " " label)
                                       'mouse-face 'highlight 'keymap map)))
                       answers "  "))))

(defun gtools--show-working ()
  "Show that there is nothing to answer for the moment."
  (when (get-buffer gtools--question-buffer)
    (with-current-buffer gtools--question-buffer
      (setq header-line-format "Working..."))))

(defun gtools--close-question ()
  "Remove the buffer of the questions, and its windows."
  (when (get-buffer gtools--question-buffer)
    (save-current-buffer
      (quit-windows-on gtools--question-buffer :kill))
    (when (get-buffer gtools--question-buffer)
      (kill-buffer gtools--question-buffer))))

(provide 'gtools-approval-view)
;;; gtools-approval-view.el ends here
