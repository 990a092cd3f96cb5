;;; gtools-capture-text.el --- Put a model's text into a capture template  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Org never sees the model's text.  It fills and places the template with
;; stand-ins, which are replaced afterwards, so no escape in the text is
;; expanded.  A stand-in is a plist of its :word, the :value that takes its
;; place, its :kind, and the :name of its prompt or argument.

;;; Code:

(require 'gtools-capture-prompts)
(require 'org-capture)
(require 'subr-x)
(eval-when-compile (require 'let-alist))

(defconst gtools--text-stand-in (gtools--stand-in-word 'text))

(defconst gtools--title-stand-in (gtools--stand-in-word 'title))

(defconst gtools--tags-stand-in (gtools--stand-in-word 'tags))

(defconst gtools--single-line "\\(?:\\*+\\|[ \t]*:[^ \n]+:\\) "
  "Matches the start of a heading or a property, which more lines would break.")

;;;; Before Org has the template

(defun gtools--search-template (regexp)
  "Move past the first match of REGEXP, and return nil if there is none."
  (let ((case-fold-search nil))
    (goto-char (point-min))
    (re-search-forward regexp nil t)))

(defun gtools--find-title-place ()
  "Move to the place that a heading has for a title, or else return nil."
  (and (gtools--search-template "^\\*+ .*?\\(%[?i]\\|%:description\\|%:initial\\)")
       (goto-char (match-beginning 1))))

(defun gtools--lay-out (template request)
  "Return TEMPLATE with no prompt, and then its stand-ins for what REQUEST has."
  (with-temp-buffer
    (let-alist request
      (gtools--insert-template template)
      (let ((stand-ins (gtools--answer-prompts .answers))
            (text .text))
        (gtools--settle-plain-escapes .date)
        (cond ((not .title))
              ((gtools--find-title-place)
               (insert gtools--title-stand-in)
               (push (list :word gtools--title-stand-in :name "title" :kind 'title :value .title) stand-ins))
              (t (setq text (concat .title "\n" text))))
        (when (org-string-nw-p .tags)
          (when (gtools--search-template "^\\*+ .*")
            (insert gtools--tags-stand-in))
          (push (list :word gtools--tags-stand-in :name "tags" :kind 'tags :value .tags) stand-ins))
        (gtools--make-room-for-text text)
        (cons (buffer-string) (cons (list :word gtools--text-stand-in :kind 'body :value text) stand-ins))))))

(defun gtools--make-room-for-text (text)
  "Give the template a place for TEXT, unless it has a %i that can take lines."
  (while (gtools--search-template (concat "^" gtools--single-line ".*?\\(%i\\|%:initial\\)"))
    (replace-match "" t t nil 1))
  (cond ((or (gtools--search-template "%i\\|%:initial") (string-blank-p text)))
        ((and (gtools--search-template "^.*%\\?")
              (not (string-match-p (concat "\\`" gtools--single-line) (match-string 0))))
         (backward-char 2)
         (insert gtools--text-stand-in))
        (t (goto-char (point-max))
           (insert (if (bolp) "" "\n") gtools--text-stand-in))))

;;;; Once Org has placed it

(defun gtools--replace-stand-ins (stand-ins)
  "Put the value of each of STAND-INS in its place in this capture buffer.
Return the names of those that the template's own Lisp has swallowed."
  (org-with-wide-buffer
   (let* ((places (gtools--find-stand-ins stand-ins))
          (lost (seq-remove (lambda (stand-in) (rassq stand-in places)) stand-ins)))
     ;; Tags end their heading, so they wait until the rest of it is there.
     (pcase-dolist (`(,place . ,stand-in)
                    (seq-sort-by (lambda (each) (if (eq (plist-get (cdr each) :kind) 'tags) 1 0)) #'< places))
       (goto-char place)
       (set-marker place nil)
       (gtools--replace-stand-in stand-in))
     (dolist (stand-in lost)
       (when (and (eq (plist-get stand-in :kind) 'body) (not (string-blank-p (plist-get stand-in :value))))
         (goto-char (1- (org-capture-get :end-marker 'local)))
         (insert "\n")
         (insert (gtools--as-plain-text (plist-get stand-in :value) nil))))
     (delq nil (mapcar (lambda (stand-in) (plist-get stand-in :name)) lost)))))

(defun gtools--find-stand-ins (stand-ins)
  "Return a marker and a stand-in for each place at which one of STAND-INS is."
  (let ((words (mapcar (lambda (stand-in) (cons (plist-get stand-in :word) stand-in)) stand-ins))
        ;; The template's Lisp may have changed their case.
        (case-fold-search t))
    (goto-char (org-capture-get :begin-marker 'local))
    (cl-loop while (re-search-forward (regexp-opt (mapcar #'car words)) (org-capture-get :end-marker 'local) t)
             collect (cons (copy-marker (match-beginning 0)) (cdr (assoc-string (match-string 0) words t))))))

(defun gtools--replace-stand-in (stand-in)
  "Replace STAND-IN, which is at point, by its value."
  (let ((value (plist-get stand-in :value))
        (size (length (plist-get stand-in :word))))
    (pcase (plist-get stand-in :kind)
      ('tags (delete-char size)
             (gtools--insert-tags (split-string value)))
      (kind (insert (gtools--as-plain-text (if (eq kind 'link) (gtools--as-link value) value) (eq kind 'title)))
            (delete-char size)))))

(defun gtools--as-link (text)
  "Return TEXT as a link, unless it is one, or is blank."
  (if (or (string-blank-p text) (string-match-p (concat "\\`" org-link-bracket-re "\\'") text))
      text
    (org-link-make-string text)))

(defun gtools--insert-tags (tags)
  "Add TAGS to the heading at point, or else insert them there."
  (if (not (org-at-heading-p))
      (insert (if (eq (char-before) ?:) "" ":") (string-join tags ":") (if (eq (char-after) ?:) "" ":"))
    ;; The template may have colons around its prompt, as Org adds only those that are missing.
    (when (looking-at-p ":[ \t]*$") (delete-char 1))
    (when (looking-back "[ \t]:" (- (point) 2)) (delete-char -1))
    (org-set-tags (seq-uniq (append (org-get-tags nil :local) tags)))))

(defun gtools--as-plain-text (text one-line)
  "Return TEXT as it must stand at point to start no entry, item or cell.
If ONE-LINE is non-nil, or point is in a heading or a property, join
its lines."
  (let* ((type (org-capture-get :type 'local))
         (lead (buffer-substring-no-properties (line-beginning-position) (point)))
         (one-line (or one-line (string-match-p (concat "\\`" gtools--single-line) lead)))
         (indentation (if (memq type '(item checkitem))
                          (make-string (+ 2 (current-indentation)) ?\s)
                        (if (string-blank-p lead) lead "")))
         ;; The agenda evaluates a timestamp <%%(...)>, wherever it stands.
         (lines (split-string (string-replace "<%%(" "< %%(" (string-trim-right text)) "\r?\n")))
    (cond ((and (not one-line) (org-between-regexps-p "^[ \t]*#\\+begin_\\(?:src\\|example\\)" "^[ \t]*#\\+end_"))
           (org-escape-code-in-string (string-join lines "\n")))
          ((or (eq type 'table-line) (string-match-p "\\`[ \t]*|" lead))
           (string-replace "|" "\\vert{}" (string-join lines " ")))
          ;; At the start of a line, stars make a heading, and the agenda evaluates a %%(...).
          (t (substring (replace-regexp-in-string
                         "^\\(?:\\*+\\(?:[ \t]\\|$\\)\\|&?%%(\\)" " \\&"
                         (concat (if (bolp) "" "x") (string-join lines (if one-line " " (concat "\n" indentation))))
                         t)
                        (if (bolp) 0 1))))))

(provide 'gtools-capture-text)
;;; gtools-capture-text.el ends here
