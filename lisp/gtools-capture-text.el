;;; gtools-capture-text.el --- Put a model's text into a capture template  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Org never sees the model's text.  It fills and places the template with
;; stand-ins, which are replaced afterwards, so no escape in the text is
;; expanded.

;;; Code:

(require 'org-capture)
(require 'subr-x)

(defconst gtools--text-stand-in "gtoolsqtextq")

(defconst gtools--title-stand-in "gtoolsqtitleq")

(defun gtools--lay-out (template text title)
  "Return TEMPLATE with stand-ins and no prompt, and the final TITLE and TEXT."
  (with-temp-buffer
    (insert (if (org-string-nw-p template) template (gtools--default-template)))
    (let ((case-fold-search nil)
          (in-heading "^\\*+ .*?\\(%[?i]\\|%:description\\|%:initial\\)"))
      (cl-flet ((find (regexp) (goto-char (point-min)) (re-search-forward regexp nil t)))
        (when (and (not title) (or (find in-heading) (find "^\\*+ .*%\\^{[^}]*}\\(?:[^CgGLptTuU]\\|$\\)")))
          (string-match "\\`[ \t\r\n]*\\([^\r\n]*\\)[\r\n]*" text)
          (setq title (match-string 1 text) text (substring text (match-end 0))))
        (cond ((gtools--answer-prompts (and title gtools--title-stand-in)))
              ((not title))
              ((find in-heading) (goto-char (match-beginning 1)) (insert gtools--title-stand-in))
              (t (setq text (concat title "\n" text))))
        ;; Lines of text would break a heading or a property.
        (while (find "^\\(?:\\*+\\|[ \t]*:[^ \n]+:\\) .*?\\(%i\\|%:initial\\)")
          (replace-match "" t t nil 1))
        (cond ((or (find "%i\\|%:initial") (string-blank-p text)))
              ((and (find "^.*%\\?") (not (string-match-p "\\`\\(?:\\*+\\|[ \t]*:[^ ]+:\\) " (match-string 0))))
               (backward-char 2)
               (insert gtools--text-stand-in))
              (t (goto-char (point-max))
                 (insert (if (bolp) "" "\n") gtools--text-stand-in))))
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

(provide 'gtools-capture-text)
;;; gtools-capture-text.el ends here
