;;; gtools-question.el --- Put the question of a running tool to the user  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; A plan, a question from an extension, or a step of one that needs
;; approval.  Like an approval, it waits in a window that is not selected.
;; Its text is a model's or an extension's, so no major mode is run on it.

;;; Code:

(require 'gtools-approval-view)
(eval-when-compile (require 'let-alist))

(defconst gtools--fixed-answers
  '(("approval" ("y" "yes" "allow") ("n" "no" "refuse"))
    ("plan" ("y" "normal" "approve") ("a" "apply" "approve in apply mode") ("n" "draft" "keep as a draft")))
  "For each kind of question, the key, value and label of each answer.")

(defvar gtools--last-answer nil
  "The time and the value of `num-input-keys' when a key last answered a question.")

(defun gtools--display-question ()
  "Show the current buffer.  Select it if it follows at once upon the last."
  (let ((window (gtools--display-unselected)))
    (when (and window gtools--last-answer (eql (cdr gtools--last-answer) num-input-keys)
               (< (- (float-time) (car gtools--last-answer)) 2))
      (select-window window))))

(defun gtools--answers-to (request)
  "Return the key, value and label of each answer to the question in REQUEST."
  (let-alist request
    (or (cdr (assoc .kind gtools--fixed-answers))
        (cl-loop for choice in .choices for number from 1
                 collect (list (and (< number 10) (number-to-string number))
                               (alist-get 'value choice) (alist-get 'label choice))))))

(defun gtools--ask (request finish _guard)
  "Show the question in REQUEST, and call FINISH with the answer or with nil."
  (let-alist request
    (let* ((chat (gtools--chat-of .conversation))
           (is-planning (lambda () (and (buffer-live-p chat) (eq (buffer-local-value 'gtools-permission-mode chat) 'plan))))
           (was-planning (funcall is-planning))
           (answer (gtools--await-user
                    (lambda (value)
                      ;; The program would go on in the mode that it was started in.
                      (when (and (not was-planning) (funcall is-planning))
                        (setq value nil))
                      (when (and (equal .kind "plan") (member value '("normal" "apply")) (buffer-live-p chat))
                        (with-current-buffer chat (gtools-set-permission-mode (intern value))))
                      (funcall finish value))))
           (buffer (gtools--make-question-buffer request chat answer)))
      ;; The call may be cancelled meanwhile.
      (set-process-sentinel .client (lambda (&rest _) (gtools--dismiss buffer)))
      (when gtools--caller-waits
        (let ((inhibit-interaction nil) (inhibit-message nil))
          (unwind-protect (with-local-quit (funcall answer (gtools--read-answer request)))
            (gtools--dismiss buffer)))))))

(defun gtools--read-answer (request)
  "Ask the question in REQUEST in the minibuffer."
  (let ((prompt (concat (alist-get 'question request) " "))
        (values (mapcar (pcase-lambda (`(,_ ,value ,label)) (cons label value)) (gtools--answers-to request))))
    (if values
        (cdr (assoc (completing-read prompt values nil t) values))
      (read-string prompt))))

(defun gtools--make-question-buffer (request chat answer)
  "Show REQUEST from CHAT in a new buffer, whose keys call ANSWER."
  (let-alist request
    (with-current-buffer (generate-new-buffer (if (equal .kind "plan") "*gtools plan*" "*gtools question*"))
      (insert (propertize .question 'font-lock-face 'bold)
              (if chat (format "\nChat: %s" (buffer-name chat)) "")
              "\n\n" (or .detail ""))
      (goto-char (point-min))
      (special-mode)
      (gtools--show-as-written (equal .kind "approval"))
      (font-lock-mode)
      (setq word-wrap t)
      (gtools--offer-answers request answer)
      (add-hook 'kill-buffer-hook
                (lambda ()
                  (setq gtools--question-buffers (remq (current-buffer) gtools--question-buffers))
                  (gtools--update-reminder)
                  (funcall answer nil))
                nil t)
      (setq gtools--question-buffers (append gtools--question-buffers (list (current-buffer))))
      (gtools--update-reminder)
      (gtools--display-question)
      (let ((inhibit-message nil))
        (message "gtools asks: %s (M-x gtools-review)" .question))
      (current-buffer))))

(defun gtools--offer-answers (request answer)
  "Bind a key for each answer to REQUEST, to call ANSWER with its value."
  (let* ((buffer (current-buffer))
         (command (lambda (get-value)
                    (lambda ()
                      (interactive)
                      (funcall answer (funcall get-value))
                      (when (eq (current-buffer) buffer)
                        (setq gtools--last-answer (cons (float-time) num-input-keys)))
                      (gtools--dismiss buffer))))
         (answers (gtools--answers-to request))
         (offers (append (cl-loop for (key value label) in answers
                                  when key collect (list key (funcall command (apply-partially #'identity value)) label))
                         (unless (and answers (seq-every-p #'car answers))
                           `(("RET" ,(funcall command (apply-partially #'gtools--read-answer request)) "answer"))))))
    (use-local-map (make-composed-keymap (make-sparse-keymap) special-mode-map))
    (pcase-dolist (`(,key ,run) offers)
      (local-set-key (kbd key) run))
    (setq header-line-format (gtools--offers-line offers))))

(defun gtools--dismiss (buffer)
  "Remove BUFFER and its windows, if it still lives."
  (when (buffer-live-p buffer)
    (gtools--remove-buffer buffer)))

(provide 'gtools-question)
;;; gtools-question.el ends here
