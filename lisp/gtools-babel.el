;;; gtools-babel.el --- Read the blocks of an Org text, in a batch Emacs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Inspection comes before the user's approval, so it evaluates nothing,
;; whatever the config allows.  This file advises Org, and is never loaded
;; into the user's own Emacs.

;;; Code:

(require 'gtools-operations)
(require 'gtools-org-inert)
(require 'ob)
(require 'ob-lob)
(require 'org)
(require 'org-element)
(eval-when-compile (require 'let-alist))

(defconst gtools--lisp-languages '("emacs-lisp" "elisp" "eshell" "calc" "org")
  "The languages whose blocks have Emacs evaluate Lisp.")

(defconst gtools--posix-shells '("sh" "bash" "zsh" "ash" "dash" "ksh" "mksh" "posh")
  "The shells that can run drivers/session.sh.")

(defconst gtools--runnable-types '(src-block inline-src-block babel-call inline-babel-call))

(defvar gtools--stock-header-args
  (append org-babel-default-header-args org-babel-default-inline-header-args org-babel-default-lob-header-args)
  "The header arguments that go without saying.")

(defvar gtools--evaluates-lisp nil
  "Non-nil if Lisp in header arguments and tables is evaluated.")

(defvar gtools--unevaluated-lisp nil
  "The last Lisp form that was left as text.")

(defun gtools--babel-read (read cell &optional inhibit)
  "Call READ with CELL and INHIBIT, but have it evaluate no Lisp."
  (if (or inhibit gtools--evaluates-lisp (not (gtools--lisp-cell-p cell)))
      (funcall read cell inhibit)
    (setq gtools--unevaluated-lisp cell)))

(defun gtools--lisp-cell-p (cell)
  "Return non-nil if Org would evaluate CELL, and it is more than quoted data."
  (and (stringp cell)
       (or (string-match-p "\\`[(`]" cell)
           ;; A function as the value of a header would be called.
           (and (string-prefix-p "'" cell) (functionp (cadr (ignore-errors (read cell))))))))

(defun gtools--babel-confine ()
  "Keep Org from evaluating Lisp, and from reaching other machines."
  (gtools--make-org-inert)
  (setq org-confirm-babel-evaluate nil)
  (set 'org-element-use-cache nil)
  (advice-add 'org-babel-read :around #'gtools--babel-read))

(defun gtools--babel-open (request)
  "Make a buffer with the Org text of REQUEST current."
  (let-alist request
    (pcase-dolist (`(,option . ,value) (and .options (read .options)))
      (set-default option value))
    (gtools--babel-confine)
    (set-buffer (generate-new-buffer "gtools babel"))
    (setq default-directory (file-name-as-directory .folder))
    (insert .text)
    (let ((org-inhibit-startup t)) (org-mode))
    (setq buffer-file-name .file)
    (dolist (language .languages)
      (ignore-errors (require (intern (concat "ob-" language)) nil t)))))

(defun gtools--babel-elements ()
  "Return each block and call of the buffer, and all else that has a name."
  (org-element-map (org-element-parse-buffer) (append gtools--runnable-types org-element-all-elements)
    (lambda (element)
      (and (or (memq (org-element-type element) gtools--runnable-types) (org-element-property :name element))
           element))))

(defun gtools--babel-start (element)
  "Return the position by which Org knows ELEMENT."
  (or (org-element-property :post-affiliated element) (org-element-property :begin element)))

(defun gtools--babel-info (element &optional resolved)
  "Return Org's description of the block or call ELEMENT.
If RESOLVED is non-nil, run whatever its header arguments refer to."
  (goto-char (gtools--babel-start element))
  (if (org-element-property :call element)
      (or (org-babel-lob-get-info element) (error "There is no block %s" (org-element-property :call element)))
    (org-babel-get-src-block-info (not resolved) element)))

(defun gtools--babel-load (language)
  "Load Org's support for LANGUAGE, under whichever name that has."
  (let ((library (cond ((member language `("fish" "csh" ,@gtools--posix-shells)) "shell")
                       ((member language '("cpp" "C++" "D")) "C")
                       (t language))))
    (when (string-match-p "\\`[[:alnum:]-]+\\'" library)
      (ignore-errors (require (intern (concat "ob-" library)) nil t)))
    library))

(defun gtools--session-name (parameters)
  "Return the session in the header arguments PARAMETERS, or nil if there is none.
It is empty if it has no name.  As in Org, asterisks around it do not count."
  (let ((name (format "%s" (or (alist-get :session parameters "none") ""))))
    (and (not (equal name "none")) (string-trim name "\\*" "\\*"))))

(defun gtools--lasting-session (language parameters)
  "Return the kind and name of the session for LANGUAGE and PARAMETERS, as a plist.
Return nil if the block has none, or none that can outlast the run."
  (when-let* ((name (gtools--session-name parameters))
              (program (if (equal language "shell") (file-name-nondirectory shell-file-name) language))
              (kind (cond ((member program '("R" "python")) program)
                          ;; With either of these, Org runs a script apart from the session.
                          ((or (alist-get :stdin parameters) (alist-get :cmdline parameters)) nil)
                          ((member program gtools--posix-shells) "shell"))))
    (list :kind kind :name (cond ((not (string-empty-p name)) name) ((equal kind "python") "Python") (t program)))))

(defun gtools--babel-inspect (request)
  "Describe each element of the Org text in REQUEST that may take part in a run."
  (gtools--babel-open request)
  (cl-letf (((symbol-function 'org-babel-ref-resolve) (lambda (reference) (format "<<%s>>" reference)))
            ((symbol-function 'org-babel-execute-src-block) (lambda (&rest _) (error "It needs a run to be read")))
            ((symbol-function 'find-file-noselect) (lambda (&rest _) (error "It needs a block of another file"))))
    (vconcat (mapcar (lambda (element) (gtools--babel-describe element request)) (gtools--babel-elements)))))

(defun gtools--babel-describe (element request)
  "Return a plist that describes ELEMENT, under the settings in REQUEST."
  (let ((start (gtools--babel-start element))
        (is-runnable (memq (org-element-type element) gtools--runnable-types)))
    `( :position ,start :line ,(line-number-at-pos start) :name ,(org-element-property :name element)
       :isRunnable ,(gtools--boolean is-runnable)
       ,@(if is-runnable
             (condition-case problem
                 (gtools--babel-describe-block element request)
               (error (list :language (org-element-property :language element) :headers "" :body ""
                            :obstacle (error-message-string problem))))
           (list :headers "" :body (buffer-substring-no-properties start (org-element-property :end element)))))))

(defun gtools--babel-describe-block (element request)
  "Return what the block or call ELEMENT would run, under the settings in REQUEST."
  (let* ((language (or (car (gtools--babel-info element)) (error "It names no language")))
         ;; A language brings header arguments of its own.
         (library (and (alist-get 'anyLanguage request) (gtools--babel-load language)))
         (gtools--unevaluated-lisp nil)
         (info (gtools--babel-info element))
         (called (if-let* ((name (org-element-property :call element))) (org-babel-lob--src-info name) info))
         (headers (seq-remove (lambda (header) (or (member header gtools--stock-header-args) (equal (cdr header) "")))
                              (nth 2 info)))
         (lisp (or gtools--unevaluated-lisp (seq-some #'gtools--lisp-in-header headers))))
    (list :language language
          :library library
          :source (org-element-property :value element)
          :headers (mapconcat (lambda (header) (format "%s %s" (car header) (or (cdr header) ""))) headers " ")
          :body (org-babel--expand-body info)
          :session (gtools--lasting-session language (nth 2 info))
          :obstacle
          (cond ((not (and (org-babel-check-confirm-evaluate info) (org-babel-check-confirm-evaluate called)))
                 "Its :eval header forbids it")
                ((and (not (alist-get 'allowLisp request)) (or lisp (member language gtools--lisp-languages)))
                 (format "%s evaluated only if the config sets babel.allow_lisp"
                         (if lisp (format "The Lisp %s in its header is" lisp) (format "Blocks in %s are" language))))
                ((fboundp (intern (concat "org-babel-execute:" language))) nil)
                (library (format "Org has no support for %s" language))
                (t (format "%s is not enabled; the user can add it to org-babel-load-languages" language))))))

(defun gtools--lisp-in-header (header)
  "Return the Lisp that HEADER, a key with its value, would have evaluated."
  (let ((value (if (and (eq (car header) :var) (stringp (cdr header)))
                   (replace-regexp-in-string "\\`[^=]*=\\s-*" "" (cdr header))
                 (cdr header))))
    (and (gtools--lisp-cell-p value) value)))

(provide 'gtools-babel)
;;; gtools-babel.el ends here
