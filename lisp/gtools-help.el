;;; gtools-help.el --- Emacs's own documentation, as the bridge serves it  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Describes a function or a variable, and finds its source.  Nothing is
;; loaded, visited or shown for that.

;;; Code:

(require 'find-func)
(require 'gtools-operations)
(require 'help-fns)
(eval-when-compile (require 'let-alist))

(declare-function info-initialize "info")
(defvar Info-directory-list)
(defvar Info-additional-directory-list)

(defconst gtools--longest-value 100000
  "The most characters of a variable's value that are sent.")

(defun gtools--defined-p (symbol kind)
  "Return non-nil if SYMBOL is defined as KIND, \"function\" or \"variable\"."
  (if (equal kind "function")
      (fboundp symbol)
    (and (not (keywordp symbol))
         (or (boundp symbol) (get symbol 'variable-documentation)))))

(defun gtools--documentation (symbol kind &optional raw)
  "Return the documentation of SYMBOL as KIND, or an empty string.
If RAW is non-nil, leave its key sequences and quotes as they are written."
  (or (ignore-errors
        (if (equal kind "function")
            (documentation symbol raw)
          (documentation-property symbol 'variable-documentation raw)))
      ""))

(defun gtools--defining-file (symbol kind)
  "Return the file or library that has SYMBOL as KIND, `C-source' or nil."
  (let ((definition (and (equal kind "function") (indirect-function symbol))))
    (cond ((autoloadp definition) (cadr definition))
          ((symbol-file symbol (if definition 'defun 'defvar)))
          ((if definition
               (subrp (if (advice--p definition) (advice--cd*r definition) definition))
             (integerp (get symbol 'variable-documentation)))
           'C-source))))

(defun gtools--symbol-type (symbol kind)
  "Return in a word or two what SYMBOL is, as KIND."
  (cond ((equal kind "variable") (if (custom-variable-p symbol) "user option" "variable"))
        ((special-form-p symbol) "special form")
        ((macrop symbol) "macro")
        ((commandp symbol) "command")
        (t "function")))

(defun gtools--symbol-facts (symbol kind)
  "Return a plist that describes SYMBOL as KIND."
  (let* ((is-function (equal kind "function"))
         (text (gtools--documentation symbol kind))
         (parts (and is-function (help-split-fundoc text symbol)))
         (arguments (and is-function (not parts) (ignore-errors (help-function-arglist symbol t))))
         (file (gtools--defining-file symbol kind))
         (target (if is-function (symbol-function symbol) (indirect-variable symbol)))
         (obsolete (get symbol (if is-function 'byte-obsolete-info 'byte-obsolete-variable))))
    (list :name (symbol-name symbol)
          :type (gtools--symbol-type symbol kind)
          :signature (cond (parts (car parts))
                           ((not is-function) nil)
                           ((listp arguments) (format "%s" (help--make-usage symbol arguments)))
                           (t (format "(%s ...)" symbol)))
          :doc (string-trim (if parts (or (cdr parts) "") text))
          :library (if (stringp file) (file-name-base (string-remove-suffix ".gz" file)) (and file "C source"))
          :aliasOf (and target (symbolp target) (not (eq target symbol)) (symbol-name target))
          :obsolete (and obsolete (format "since %s%s" (nth 2 obsolete)
                                          (if (car obsolete) (format "; use %s" (car obsolete)) ""))))))

(defun gtools--find-symbol (name kinds)
  "Return (SYMBOL . KIND) for NAME and the first of KINDS that it is."
  (let* ((symbol (intern-soft name))
         (kind (and (or symbol (equal name "nil"))
                    (seq-find (apply-partially #'gtools--defined-p symbol) kinds))))
    (if kind
        (cons symbol kind)
      (gtools--fail "not_found" (format "Emacs knows no %s %s" (string-join kinds " or ") name)
                    (gtools--not-found-hint name kinds)))))

(defun gtools--not-found-hint (name kinds)
  "Return advice for NAME, which is none of KINDS."
  (let ((symbol (intern-soft name))
        (reach (max 2 (/ (length name) 3)))
        (words (sort (split-string name "-" t) #'string<))
        near)
    (mapatoms
     (lambda (other)
       (let ((other-name (symbol-name other)))
         (when (and (<= (abs (- (length other-name) (length name))) reach)
                    (if (cdr kinds) (or (fboundp other) (boundp other)) (gtools--defined-p other (car kinds))))
           (let ((distance (if (and (= (length other-name) (length name))
                                    (string-search (or (car words) "") other-name)
                                    (equal (sort (split-string other-name "-" t) #'string<) words))
                               0
                             (string-distance name other-name))))
             (when (<= distance reach) (push (cons distance other-name) near)))))))
    (concat (cond ((not symbol) nil)
                  ((fboundp symbol) "It is a function. ")
                  ((gtools--defined-p symbol "variable") "It is a variable. "))
            (and near (format "Near names: %s. " (mapconcat #'cdr (seq-take (sort near #'car-less-than-car) 5) ", ")))
            "Kind apropos searches by words.")))

(defun gtools--describe (request)
  "Describe the function or variable that REQUEST names."
  (let-alist request
    (pcase-let ((`(,symbol . ,kind) (gtools--find-symbol .name (list .kind))))
      (append (gtools--symbol-facts symbol kind)
              (list :keys (vconcat (and (equal kind "function") (commandp symbol) (gtools--global-keys symbol)))
                    :value (and .withValue (gtools--printed-value symbol)))))))

(defun gtools--global-keys (command)
  "Return the descriptions of the global keys of COMMAND."
  (mapcar #'key-description
          (seq-remove (lambda (key) (memq (aref key 0) '(menu-bar tool-bar tab-bar remap)))
                      (where-is-internal command (list (current-global-map))))))

(defun gtools--printed-value (variable)
  "Return the global value of VARIABLE as text."
  (let ((print-length 1000) (print-level 12) (print-circle t) (print-escape-newlines t))
    (if (default-boundp variable)
        (let ((text (prin1-to-string (default-value variable))))
          (if (length> text gtools--longest-value) (concat (substring text 0 gtools--longest-value) "…") text))
      "(void)")))

;;;; Source

(defun gtools--source (request)
  "Return the definition of the function or variable that REQUEST names."
  (pcase-let* ((`(,given . ,kind) (gtools--find-symbol (alist-get 'name request) '("function" "variable")))
               (symbol (if (equal kind "function") (gtools--unalias given) (indirect-variable given)))
               (file (gtools--source-file symbol kind)))
    (with-temp-buffer
      (insert-file-contents file)
      (set-syntax-table emacs-lisp-mode-syntax-table)
      (unless (gtools--goto-definition symbol kind)
        (gtools--no-source symbol (format "is made in %s by a macro, without a definition of its own" file)))
      (list :name (symbol-name symbol) :kind kind :file file :line (line-number-at-pos)
            :isLibrary (gtools--boolean (member (file-name-directory file)
                                                (mapcar #'file-name-as-directory (remq nil load-path))))
            :text (buffer-substring-no-properties (point) (scan-sexps (point) 1))))))

(defun gtools--unalias (function)
  "Return the symbol for which FUNCTION stands, which may be itself."
  (let ((definition (symbol-function function)))
    (if (and definition (symbolp definition)) (gtools--unalias definition) function)))

(defun gtools--no-source (symbol reason)
  "Signal that SYMBOL has no source to show, for REASON."
  (gtools--fail "not_found" (format "%s %s" symbol reason) "Kind function or variable gives its documentation."))

(defun gtools--source-file (symbol kind)
  "Return the Lisp file that has SYMBOL as KIND."
  (let* ((library (gtools--defining-file symbol kind))
         (file (cond ((eq library 'C-source) (gtools--no-source symbol "is written in C"))
                     ((not library) (gtools--no-source symbol "was not defined from a file"))
                     ((file-remote-p library) library)
                     ((ignore-errors (find-library-name library)))
                     ((and (file-regular-p library) (not (string-suffix-p ".elc" library))) library)
                     (t (gtools--no-source symbol (format "is in %s, whose source is not installed" library))))))
    ;; To read either, Emacs could ask for a password.
    (when (or (file-remote-p file) (string-suffix-p ".gpg" file))
      (gtools--no-source symbol "is defined in a remote or encrypted file"))
    file))

(defun gtools--goto-definition (symbol kind)
  "Move to the form that has SYMBOL as KIND, and return non-nil if there is one."
  (let ((name (regexp-quote (symbol-name symbol)))
        (case-fold-search nil))
    (seq-some (lambda (regexp)
                (goto-char (point-min))
                (cl-loop while (re-search-forward (format regexp name) nil t)
                         for start = (match-beginning 0)
                         ;; A defvar without a value only declares.
                         unless (save-excursion (goto-char start) (looking-at-p "\\s-*(defvar\\s-+[^ \t\n)]+\\s-*)"))
                         return (progn (goto-char start) (skip-chars-forward "^("))))
              (list (if (equal kind "function") find-function-regexp find-variable-regexp)
                    "^[ \t]*(\\(?:cl-\\)?def[^ \t\n]*[ \t\n]+['(]?%s[ \t\n)]"))))

(defun gtools--info-folders (_request)
  "Return the folders that hold Info's manuals."
  (require 'info)
  (info-initialize)
  (vconcat (mapcar #'expand-file-name
                   (seq-remove #'file-remote-p (append Info-directory-list Info-additional-directory-list)))))

(provide 'gtools-help)
;;; gtools-help.el ends here
