;;; check-lisp.el --- Compile and checkdoc the files on the command line  -*- lexical-binding: t; -*-

(require 'bytecomp)
(require 'checkdoc)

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
      (checkdoc-current-buffer t)))
  (delete-directory scratch t)
  (kill-emacs (if failed 1 0)))
