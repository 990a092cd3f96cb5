;;; check-lisp.el --- Compile, checkdoc and package-lint the files on the command line  -*- lexical-binding: t; -*-

(require 'bytecomp)
(require 'checkdoc)
(require 'package)

(add-to-list 'package-directory-list "/usr/share/emacs/site-lisp/elpa")
(package-initialize)
(require 'package-lint)
(setq package-lint-main-file (expand-file-name "lisp/gtools.el"))

(let* ((scratch (make-temp-file "gtools-elc" t))
       (byte-compile-error-on-warn t)
       (byte-compile-dest-file-function
        (lambda (file) (expand-file-name (concat (file-name-base file) ".elc") scratch)))
       (failed nil)
       (checkdoc-create-error-function
        (lambda (text start &rest _)
          (setq failed t)
          (message "%s:%d: %s" (buffer-file-name) (line-number-at-pos start) text)
          nil)))
  (dolist (file command-line-args-left)
    (unless (byte-compile-file file)
      (setq failed t))
    (with-current-buffer (find-file-noselect file)
      (checkdoc-current-buffer t)
      (pcase-dolist (`(,line ,_ ,_ ,text) (package-lint-buffer))
        ;; The project has no public address, and Debian's package-lint is older than Emacs 28.
        (unless (string-match-p "Homepage or URL header\\|uninstallable in all released" text)
          (setq failed t)
          (message "%s:%d: %s" file line text)))))
  (delete-directory scratch t)
  (kill-emacs (if failed 1 0)))
