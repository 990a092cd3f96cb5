;;; gtools-question.el --- Put the question of a running tool to the user  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; A plan, a question from an extension, or a step of one that needs
;; approval.  Like an approval, it waits in a window that is not selected.
;; Its text is a model's or an extension's, so no major mode is run on it.
;;
;; The answer is a string, or nil for none.  A request that is `revisable'
;; takes a plist instead, which also has the text as the user has edited
;; it, and their reason for refusing.

;;; Code:

(require 'gtools-amend)
(eval-when-compile (require 'let-alist))

(defconst gtools--fixed-answers
  '(("approval" ("y" "yes" "allow") ("n" "no" "refuse"))
    ("plan" ("y" "normal" "approve") ("a" "apply" "approve in apply mode") ("n" "draft" "refuse")))
  "For each kind of question, the key, value and label of each answer.")

(defun gtools--display-question ()
  "Show the current buffer.  Select it if the user is waiting for a question."
  (let* ((allowed (car (bound-and-true-p gtools--queue)))
         ;; The call that the user has just allowed may ask about one of its steps.
         (is-awaited (and allowed (gtools--request-process allowed)
                          (eq (window-buffer) (get-buffer gtools--question-buffer))))
         (window (gtools--display-in-place)))
    (gtools--mark-as-new)
    (gtools--fit-window window)
    (when (and window is-awaited)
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
                    (pcase-lambda (`(,value ,text ,reason))
                      ;; The program would go on in the mode that it was started in.
                      (when (and (not was-planning) (funcall is-planning))
                        (setq value nil))
                      (when (and (equal .kind "plan") (member value '("normal" "apply")) (buffer-live-p chat))
                        (with-current-buffer chat (gtools-set-permission-mode (intern value))))
                      (funcall finish (if .revisable (list :value value :text text :reason reason) value)))))
           (buffer (gtools--make-question-buffer request chat answer)))
      ;; The call may be cancelled meanwhile.
      (set-process-sentinel .client (lambda (&rest _) (gtools--dismiss buffer)))
      (when gtools--caller-waits
        (let ((inhibit-interaction nil) (inhibit-message nil))
          (unwind-protect (with-local-quit (gtools--give-answer buffer request answer (gtools--read-answer request)))
            (gtools--dismiss buffer)))))))

(defun gtools--read-answer (request)
  "Ask the question in REQUEST in the minibuffer."
  (let ((prompt (concat (alist-get 'question request) " "))
        (values (mapcar (pcase-lambda (`(,_ ,value ,label)) (cons label value)) (gtools--answers-to request))))
    (if values
        (cdr (assoc (completing-read prompt values nil t) values))
      (read-string prompt))))

(defun gtools--give-answer (buffer request answer value)
  "Call ANSWER with VALUE, for the question of REQUEST in BUFFER.
Add the user's edit, and ask for a reason if they refuse a plan."
  (let* ((is-revisable (alist-get 'revisable request))
         (reason (and is-revisable (equal value "draft") (read-string "What should change (optional)? "))))
    (unless (buffer-live-p buffer)
      (user-error "That question was withdrawn meanwhile"))
    (with-current-buffer buffer
      (let ((edit (gtools--edited-proposal)))
        (when (and edit (not is-revisable))
          (user-error "This question takes no edits; g discards them"))
        (setq gtools--proposed-text nil)
        (funcall answer (list value edit reason))))
    (gtools--dismiss buffer)))

(defun gtools--make-question-buffer (request chat answer)
  "Show REQUEST from CHAT in a new buffer, whose keys call ANSWER."
  (let-alist request
    (with-current-buffer (generate-new-buffer (if (equal .kind "plan") "*gtools plan*" "*gtools question*"))
      (special-mode)
      (let ((inhibit-read-only t))
        (insert (propertize .question 'font-lock-face 'bold)
                (if chat (format "\nChat: %s" (buffer-name chat)) "")
                "\n\n")
        (gtools--insert-proposal (or .detail "")))
      (goto-char (point-min))
      (gtools--show-as-written (equal .kind "approval"))
      (font-lock-mode)
      (setq word-wrap t
            gtools--asking-chat chat)
      (setq-local revert-buffer-function (lambda (&rest _) (gtools-discard-edits)))
      (gtools--offer-answers request answer)
      (add-hook 'kill-buffer-hook
                (lambda ()
                  (setq gtools--question-buffers (remq (current-buffer) gtools--question-buffers))
                  (gtools--update-reminder)
                  (funcall answer nil)
                  (when-let* ((edit (gtools--edited-proposal)))
                    (gtools--keep-unused-edit edit)))
                nil t)
      (setq gtools--question-buffers (append gtools--question-buffers (list (current-buffer))))
      (gtools--update-reminder)
      (gtools--display-question)
      (let ((inhibit-message nil))
        (message "gtools asks: %s (%s)" .question (gtools--review-key)))
      (current-buffer))))

(defun gtools--edit-question ()
  "Edit the plan before you answer."
  (interactive)
  (gtools--select-clicked-window)
  (gtools--start-editing))

(defun gtools--offer-answers (request answer)
  "Bind a key for each answer to REQUEST, to call ANSWER with its value."
  (let* ((buffer (current-buffer))
         (command (lambda (get-value)
                    (lambda ()
                      (interactive)
                      (with-current-buffer buffer (gtools--refuse-if-typed-ahead))
                      (gtools--give-answer buffer request answer (funcall get-value)))))
         (answers (gtools--answers-to request))
         (offers (append (cl-loop for (key value label) in answers
                                  when key collect (list key (funcall command (apply-partially #'identity value)) label))
                         (unless (and answers (seq-every-p #'car answers))
                           `(("RET" ,(funcall command (apply-partially #'gtools--read-answer request)) "answer")))
                         (when (alist-get 'revisable request)
                           '(("e" gtools--edit-question "edit")))
                         (when gtools--asking-chat
                           `(("S" ,(lambda () (interactive) (gtools--stop-chat-of buffer)) "stop"))))))
    (use-local-map (make-composed-keymap (make-sparse-keymap) special-mode-map))
    (pcase-dolist (`(,key ,run) offers)
      (local-set-key (kbd key) run))
    (when (alist-get 'revisable request)
      (local-set-key [remap read-only-mode] #'gtools--edit-question))
    (gtools--set-answer-line (gtools--offers-line offers))))

(defun gtools--dismiss (buffer)
  "Remove BUFFER and its windows, if it still lives."
  (when (buffer-live-p buffer)
    (gtools--withdraw buffer)))

(provide 'gtools-question)
;;; gtools-question.el ends here
