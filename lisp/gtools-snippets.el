;;; gtools-snippets.el --- The user's tempel and yasnippet templates, as text  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Nothing in a template is evaluated: its Lisp is shown between backquotes.

;;; Code:

(require 'gtools-live-buffers)

(defvar tempel-path)
(defvar tempel-template-sources)
(defvar yas--tables)
(defvar yas--scheduled-jit-loads)
(declare-function yas-reload-all "ext:yasnippet")
(declare-function yas--load-pending-jits "ext:yasnippet")
(declare-function yas--modes-to-activate "ext:yasnippet")
(declare-function yas--table-uuidhash "ext:yasnippet")
(declare-function yas--template-content "ext:yasnippet")
(declare-function yas--template-key "ext:yasnippet")
(declare-function yas--template-name "ext:yasnippet")

(defun gtools--snippets (request)
  "Return the templates for the mode that REQUEST names, or for every mode."
  (let* ((name (alist-get 'mode request))
         (mode (and name (or (intern-soft name) (make-symbol name))))
         (packages (seq-filter (lambda (package) (require package nil t)) '(tempel yasnippet))))
    (list :packages (vconcat packages)
          :snippets (vconcat (and (memq 'tempel packages) (gtools--tempel-snippets mode))
                             (and (memq 'yasnippet packages) (gtools--yasnippets mode))))))

(defun gtools--snippet-modes (mode)
  "Return the modes whose templates apply in MODE."
  ;; A mode that has not been loaded does not know its parent yet.
  (when (autoloadp (symbol-function mode))
    (autoload-do-load (symbol-function mode)))
  (append (gtools--mode-lineage mode) '(fundamental-mode)))

;;;; Tempel

(defun gtools--tempel-snippets (mode)
  "Return tempel's templates for MODE, or for every mode if that is nil."
  (let ((modes (and mode (gtools--snippet-modes mode))))
    (cl-loop for (owner name . elements) in (append (gtools--tempel-files) (gtools--tempel-sources mode))
             when (or (not mode) (memq owner modes))
             collect (list :package 'tempel :mode owner :key name
                           :description (plist-get (cl-member-if #'keywordp elements) :doc)
                           :text (gtools--tempel-text elements)))))

(defun gtools--tempel-files ()
  "Return (MODE NAME ELEMENT...) for each template in `tempel-path'."
  (let (modes has-templates templates)
    (dolist (file (mapcan (lambda (path) (file-expand-wildcards path t)) (ensure-list tempel-path)))
      (let ((data (with-temp-buffer
                    (insert-file-contents file)
                    (car (read-from-string (concat "(" (buffer-string) "\n)"))))))
        (while data
          (pcase (pop data)
            ((pred keywordp) (pop data))
            ((and (pred symbolp) mode)
             (setq modes (cons mode (and (not has-templates) modes)) has-templates nil))
            (template (setq has-templates t)
                      (dolist (mode modes) (push (cons mode template) templates)))))))
    (nreverse templates)))

(defun gtools--tempel-sources (mode)
  "Return (MODE NAME ELEMENT...) for each template from the other sources."
  (let ((major-mode (or mode 'fundamental-mode)))
    (cl-loop for source in (remq 'tempel-path-templates (default-value 'tempel-template-sources))
             nconc (mapcar (lambda (template) (cons major-mode template))
                           (if (functionp source) (funcall source) (symbol-value source))))))

(defun gtools--tempel-text (elements)
  "Return ELEMENTS of a template as text, with ${...} for each field."
  (mapconcat (lambda (element)
               (pcase element
                 ((pred stringp) element)
                 ((or 'n 'n>) "\n")
                 ((or 'nil '> '& '% 'o) "")
                 ((or 'p 'q 'r 'r>) "${}")
                 (`(l . ,inner) (gtools--tempel-text inner))
                 (`(,(or 'p 'P 'r 'r> 's) ,label . ,_) (format "${%s}" label))
                 (_ (format "`%S`" element))))
             (seq-take-while (lambda (element) (not (keywordp element))) elements)
             ""))

;;;; Yasnippet

(defun gtools--yasnippets (mode)
  "Return yasnippet's templates for MODE, or for every mode if that is nil."
  (when (= 0 (hash-table-count yas--tables) (hash-table-count yas--scheduled-jit-loads))
    (yas-reload-all))
  (dolist (each (if mode (gtools--snippet-modes mode) (hash-table-keys yas--scheduled-jit-loads)))
    (let ((major-mode each)) (yas--load-pending-jits)))
  (cl-loop for owner in (if mode (seq-uniq (yas--modes-to-activate mode)) (hash-table-keys yas--tables))
           for table = (gethash owner yas--tables)
           when table
           nconc (mapcar (lambda (template)
                           (list :package 'yasnippet :mode owner :key (yas--template-key template)
                                 :description (yas--template-name template)
                                 :text (format "%s" (yas--template-content template))))
                         (hash-table-values (yas--table-uuidhash table)))))

(provide 'gtools-snippets)
;;; gtools-snippets.el ends here
