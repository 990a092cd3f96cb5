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

(defun gtools--remapped-mode (mode)
  "Return the mode that is used in the place of MODE, or else MODE."
  (let ((remapped (alist-get mode (bound-and-true-p major-mode-remap-alist))))
    (if (and remapped (symbolp remapped)) remapped mode)))

(defun gtools--snippet-modes (mode)
  "Return the modes whose templates apply in MODE, or in what it is remapped to."
  (let ((lineage (seq-mapcat #'gtools--mode-parents (list mode (gtools--remapped-mode mode)))))
    (seq-uniq (append lineage
                      (seq-filter (lambda (other) (memq (gtools--remapped-mode other) lineage))
                                  (mapcar #'car (bound-and-true-p major-mode-remap-alist)))
                      '(fundamental-mode)))))

(defun gtools--mode-parents (mode)
  "Return MODE, and all modes that `derived-mode-p' takes it to derive from."
  ;; A mode that has not been loaded does not know its parent yet.
  (when (autoloadp (symbol-function mode))
    (autoload-do-load (symbol-function mode)))
  (if (fboundp 'derived-mode-all-parents) (derived-mode-all-parents mode) (gtools--mode-lineage mode)))

;;;; Tempel

(defun gtools--tempel-snippets (mode)
  "Return tempel's templates for MODE, or for every mode if that is nil."
  (let ((modes (and mode (gtools--snippet-modes mode))))
    (cl-loop for (owner name . elements) in (append (gtools--tempel-files) (gtools--tempel-sources mode))
             when (or (not mode) (memq owner modes))
             collect (let ((options (cl-member-if #'keywordp elements)))
                       (list :package 'tempel :mode owner :key name
                             :description (seq-find #'stringp (list (plist-get options :doc) (plist-get options :ann)))
                             :text (gtools--tempel-text (cl-ldiff elements options)))))))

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
  (let ((major-mode (gtools--remapped-mode (or mode 'fundamental-mode))))
    (cl-loop for source in (remq 'tempel-path-templates (default-value 'tempel-template-sources))
             nconc (mapcar (lambda (template) (cons major-mode template))
                           (if (functionp source) (funcall source) (symbol-value source))))))

(defun gtools--tempel-text (elements)
  "Return ELEMENTS of a template as text, with ${...} for each field.
It is what tempel inserts on an empty line, with no region, and before
the major mode indents it."
  (let ((pieces nil)
        (fields nil)
        (line-has-text nil))
    (cl-labels
        ((add (shown &optional (inserted shown))
           (push shown pieces)
           (setq line-has-text (or (string-match-p "[^ \t\n][^\n]*\\'" inserted)
                                   (and line-has-text (not (string-search "\n" inserted))))))
         (add-field (&optional prompt name noinsert)
           (let* ((default (if (stringp prompt) prompt (and prompt (gtools--tempel-form prompt))))
                  (value (or default (alist-get name fields) "")))
             (when name (push (cons name value) fields))
             (unless noinsert
               (add (format "${%s%s%s}" (or name "") (if (and name default) ":" "") (or default "")) value))))
         (add-element (element)
           (pcase element
             ((pred stringp) (add element))
             ((or 'n 'n>) (add "\n"))
             ('& (when line-has-text (add "\n")))
             ;; The last two look at the text after the template, of which there is none.
             ((or 'nil '> '% 'o))
             ((or 'p 'q 'r 'r>) (add-field))
             (`(l . ,inner) (mapc #'add-element inner))
             (`(quote ,inner) (add-element inner))
             (`(s ,name) (add-field nil name))
             (`(,(or 'p 'P 'r 'r>) . ,arguments) (apply #'add-field (seq-take arguments 3)))
             ((guard (assq element fields)) (add-field nil element))
             (_ (add (gtools--tempel-form element))))))
      (mapc #'add-element elements))
    (apply #'concat (nreverse pieces))))

(defun gtools--tempel-form (form)
  "Return FORM as text, between backquotes."
  (let ((print-length nil)
        (print-level nil))
    (format "`%S`" form)))

;;;; Yasnippet

(defun gtools--yasnippets (mode)
  "Return yasnippet's templates for MODE, or for every mode if that is nil."
  (when (= 0 (hash-table-count yas--tables) (hash-table-count yas--scheduled-jit-loads))
    (yas-reload-all))
  (dolist (each (if mode (gtools--snippet-modes mode) (hash-table-keys yas--scheduled-jit-loads)))
    (let ((major-mode each)) (yas--load-pending-jits)))
  (cl-loop for owner in (if mode
                            (seq-uniq (seq-mapcat #'yas--modes-to-activate (gtools--snippet-modes mode)))
                          (hash-table-keys yas--tables))
           for table = (gethash owner yas--tables)
           when table
           nconc (mapcar (lambda (template)
                           (list :package 'yasnippet :mode owner :key (yas--template-key template)
                                 :description (yas--template-name template)
                                 :text (format "%s" (yas--template-content template))))
                         (hash-table-values (yas--table-uuidhash table)))))

(provide 'gtools-snippets)
;;; gtools-snippets.el ends here
