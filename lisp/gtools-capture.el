;;; gtools-capture.el --- Fill one of the user's capture templates  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Org never sees the model's text.  It fills and places the template with
;; stand-ins, which are replaced afterwards, so no escape in the text is
;; expanded.

;;; Code:

(require 'gtools-operations)
(require 'org-capture)
(eval-when-compile (require 'let-alist))

(defconst gtools--text-stand-in "gtoolsqtextq")

(defconst gtools--title-stand-in "gtoolsqtitleq")

(defun gtools--capture-entries ()
  "Return the user's templates, without the entries that only group them."
  (seq-filter #'cddr (org-capture-upgrade-templates org-capture-templates)))

(defun gtools--capture-templates (_request)
  "Describe each capture template."
  (vconcat (mapcar (pcase-lambda (`(,key ,description ,type ,target ,template . ,options))
                     (list :key key :description description :type type
                           :file (gtools--capture-file target)
                           :place (pcase target
                                    (`(,(or 'file+headline 'file+olp) ,_ . ,path) (mapconcat (apply-partially #'format "%s") path "/"))
                                    (`(file ,_) nil)
                                    (_ (format "(%s)" (car-safe target))))
                           :template (if (stringp template) template (and template "(made when it is used)"))
                           :isImmediate (gtools--boolean (plist-get options :immediate-finish))))
                   (gtools--capture-entries))))

(defun gtools--capture-file (target)
  "Return the file of TARGET, if that is known beforehand."
  (and (string-prefix-p "file" (format "%s" (car-safe target)))
       (ignore-errors (expand-file-name (org-capture-expand-file (cadr target))))))

(defun gtools--capture (request finish guard)
  "Capture what REQUEST has, and call FINISH once it is filed or cancelled.
Later steps run through GUARD."
  (let-alist request
    (let* ((entry (or (assoc .key (gtools--capture-entries))
                      (gtools--fail "conflict" "That template is gone" "Call list_capture_templates.")))
           (is-immediate (plist-get (nthcdr 5 entry) :immediate-finish)))
      (cond
       ((and gtools--caller-waits (not is-immediate))
        (gtools--fail "emacs_unavailable" "The user cannot edit a capture while Lisp waits for this call"
                      "Make the call with a callback."))
       ((not (process-live-p .client)))
       ((active-minibuffer-window)
        (run-at-time 0.2 nil guard (lambda () (gtools--capture request finish guard))))
       (t (with-current-buffer (gtools--open-capture entry .text .title)
            (gtools--watch-capture (gtools--await-user finish))
            (when is-immediate (org-capture-finalize))))))))

(defun gtools--open-capture (entry text title)
  "Return a capture buffer for ENTRY, filled with TEXT and TITLE."
  (let* ((options (append '(:immediate-finish nil :time-prompt nil)
                          (and (plist-get (nthcdr 5 entry) :immediate-finish) '(:jump-to-captured nil))))
         (org-capture-entry (append (seq-take entry 5) (org-combine-plists (nthcdr 5 entry) options)))
         (org-capture-initial gtools--text-stand-in)
         (org-capture-link-is-already-stored t)
         (org-store-link-plist nil)
         (org-overriding-default-time nil)
         (enable-local-variables :safe)
         (fill (symbol-function 'org-capture-fill-template))
         (buffer nil)
         (org-capture-mode-hook (cons (lambda () (setq buffer (current-buffer))) org-capture-mode-hook)))
    (cl-letf (((symbol-function 'org-capture-fill-template)
               (lambda (&rest _)
                 (pcase-let ((`(,template ,heading ,body) (gtools--lay-out (org-capture-get :template) text title)))
                   (setq title heading text body)
                   (funcall fill template)))))
      (with-current-buffer (window-buffer) (org-capture)))
    (with-current-buffer buffer
      (gtools--replace-stand-ins text title)
      buffer)))

(defun gtools--lay-out (template text title)
  "Return TEMPLATE with stand-ins and no prompt, and the final TITLE and TEXT."
  (with-temp-buffer
    (insert (if (org-string-nw-p template) template (gtools--default-template)))
    (let* ((case-fold-search nil)
           (line-at (lambda (regexp)
                      (goto-char (point-min))
                      (and (re-search-forward regexp nil t) (line-beginning-position))))
           (has-title-place (gtools--answer-prompts (and title gtools--title-stand-in)))
           (has-text-place (funcall line-at "%i\\|%:initial"))
           (cursor-line (funcall line-at "%\\?"))
           (is-cursor-in-heading (and cursor-line (eq (char-after cursor-line) ?*))))
      (when (and is-cursor-in-heading (not title))
        (save-match-data
          (string-match "\\`[ \t\r\n]*\\([^\r\n]*\\)[\r\n]*" text)
          (setq title (match-string 1 text) text (substring text (match-end 0)))))
      (cond ((and cursor-line title (not has-title-place) (or is-cursor-in-heading has-text-place))
             (replace-match (concat gtools--title-stand-in "%?") t t)
             (setq has-title-place t))
            ((and cursor-line (not is-cursor-in-heading) (not has-text-place))
             (replace-match (concat gtools--text-stand-in "%?") t t)
             (setq has-text-place t)))
      (when (and title (not has-title-place))
        (setq text (concat title "\n" text)))
      (unless (or has-text-place (string-blank-p text))
        (goto-char (point-max))
        (insert (if (bolp) "" "\n") gtools--text-stand-in))
      (list (buffer-string) title text))))

(defun gtools--default-template ()
  "Return what Org takes for an empty template."
  (pcase (org-capture-get :type)
    ('item "- %?") ('checkitem "- [ ] %?") ('table-line "| %? |") ('plain "%?") (_ "* %?")))

(defun gtools--answer-prompts (title)
  "Replace each prompt in this buffer by its default, but the first by TITLE.
Return non-nil if TITLE has found a place."
  (let (answers)
    (goto-char (point-min))
    ;; The clipboard and the kill ring are the user's, and the model is told what was filed.
    (while (re-search-forward "\\(?:^\\|[^\\]\\|\\=\\)\\(%\\(?:[cx]\\|\\^\\(?:{\\([^}]*\\)}\\)?\\([CgGLptTuU]\\)?\\)\\)" nil t)
      (let ((prompt (match-string 2))
            (key (match-string 3)))
        (replace-match (cond ((member key '("t" "T" "u" "U")) (concat "%" key))
                             ((or key (not prompt)) "")
                             (t (car (push (or (and (not answers) title)
                                               (save-match-data (cadr (split-string prompt "|")))
                                               "")
                                           answers))))
                       t t nil 1)))
    (goto-char (point-min))
    (while (re-search-forward "%\\\\\\([1-9][0-9]*\\)" nil t)
      (replace-match (or (nth (1- (string-to-number (match-string 1))) (reverse answers)) "") t t))
    (and title answers)))

(defun gtools--replace-stand-ins (text title)
  "Put TEXT and TITLE in the place of their stand-ins in this capture buffer."
  (let ((case-fold-search t)
        (has-text (string-blank-p text)))
    (org-with-wide-buffer
     (goto-char (org-capture-get :begin-marker 'local))
     (while (re-search-forward (regexp-opt (list gtools--text-stand-in gtools--title-stand-in))
                               (org-capture-get :end-marker 'local) t)
       (let ((is-text (equal (downcase (match-string 0)) gtools--text-stand-in))
             (start (match-beginning 0))
             (end (match-end 0)))
         (setq has-text (or has-text is-text))
         (goto-char start)
         (insert (gtools--as-plain-text (if is-text text title) (not is-text)))
         (delete-char (- end start))))
     (unless has-text
       (goto-char (1- (org-capture-get :end-marker 'local)))
       (insert "\n")
       (insert (gtools--as-plain-text text nil))))))

(defun gtools--as-plain-text (text one-line)
  "Return TEXT as it must stand at point to start no entry, item or cell.
If ONE-LINE is non-nil, join its lines."
  (let* ((type (org-capture-get :type 'local))
         (lead (buffer-substring-no-properties (line-beginning-position) (point)))
         (indentation (if (memq type '(item checkitem))
                          (make-string (+ 2 (current-indentation)) ?\s)
                        (if (string-blank-p lead) lead "")))
         (lines (split-string (string-trim-right text) "\r?\n")))
    (cond ((eq type 'table-line) (string-replace "|" "\\vert{}" (string-join lines " ")))
          ((and (not one-line) (org-between-regexps-p "^[ \t]*#\\+begin_\\(?:src\\|example\\)" "^[ \t]*#\\+end_"))
           (org-escape-code-in-string (string-join lines "\n")))
          ;; At the start of a line, stars make a heading, and the agenda evaluates a %%(...).
          (t (substring (replace-regexp-in-string
                         "^\\(?:\\*+\\(?:[ \t]\\|$\\)\\|&?%%(\\)" " \\&"
                         (concat (if (bolp) "" "x") (string-join lines (if one-line " " (concat "\n" indentation))))
                         t)
                        (if (bolp) 0 1))))))

(defun gtools--watch-capture (finish)
  "Call FINISH with what becomes of the capture in the current buffer."
  (let (filed)
    (add-hook 'org-capture-before-finalize-hook
              (lambda ()
                (setq filed (buffer-substring-no-properties (org-capture-get :begin-marker 'local)
                                                            (org-capture-get :end-marker 'local))))
              90 t)
    (add-hook 'kill-buffer-hook
              (lambda ()
                (if (and filed (not org-note-abort))
                    (gtools--report-capture filed finish)
                  (funcall finish '(:status "cancelled"))))
              nil t)))

(defun gtools--report-capture (text finish)
  "Call FINISH with where TEXT was filed, once any refiling is over."
  (let ((marker org-capture-last-stored-marker))
    (if (bound-and-true-p org-capture-is-refiling)
        (run-at-time 0.1 nil #'gtools--report-capture text finish)
      (funcall finish
               `( :status "filed" :text ,text
                  ,@(and (marker-buffer marker)
                         (org-with-point-at marker
                           (list :file (buffer-file-name (buffer-base-buffer))
                                 :line (line-number-at-pos)
                                 :outline (vconcat (and (derived-mode-p 'org-mode)
                                                        (not (org-before-first-heading-p))
                                                        (org-get-outline-path t)))))))))))

(provide 'gtools-capture)
;;; gtools-capture.el ends here
