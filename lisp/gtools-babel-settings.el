;;; gtools-babel-settings.el --- What a batch Emacs needs to run the user's Babel blocks  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The languages, paths and plain options of this Emacs.

;;; Code:

(require 'gtools-operations)
(require 'org)

(defun gtools--babel-settings (_request)
  "Return the settings with which a batch Emacs is to run blocks."
  (let ((local (lambda (folders)
                 (vconcat (mapcar #'expand-file-name (seq-remove #'file-remote-p (seq-filter #'stringp folders)))))))
    (list :executable (expand-file-name invocation-name invocation-directory)
          :loadPath (funcall local load-path)
          :execPath (funcall local exec-path)
          :languages (vconcat (gtools--babel-languages))
          :options (let ((print-length nil) (print-level nil))
                     (prin1-to-string (gtools--babel-options))))))

(defun gtools--babel-languages ()
  "Return the names of the ob- libraries that are enabled or loaded."
  (seq-uniq (append (cl-loop for (language . is-enabled) in org-babel-load-languages
                             when is-enabled collect (symbol-name language))
                    (cl-loop for feature in features
                             when (string-prefix-p "ob-" (symbol-name feature))
                             collect (substring (symbol-name feature) 3)))))

(defun gtools--babel-options ()
  "Return an alist of the Babel options that the user may have set."
  (let (options)
    (dolist (name (nconc (all-completions "org-babel-" obarray #'default-boundp)
                         (list "org-src-preserve-indentation" "org-global-properties" "org-link-file-path-type")))
      (let ((symbol (intern name)))
        (when (and (boundp symbol)
                   (not (eq symbol 'org-babel-load-languages))
                   (or (custom-variable-p symbol) (string-match-p "-default-.*header-args\\|-command\\'" name))
                   (gtools--plain-data-p (default-value symbol)))
          (push (cons symbol (default-value symbol)) options))))
    options))

(defun gtools--plain-data-p (value)
  "Return non-nil if VALUE is only symbols, numbers and strings, in lists."
  (if (consp value)
      (and (not (functionp value)) (gtools--plain-data-p (car value)) (gtools--plain-data-p (cdr value)))
    (or (symbolp value) (numberp value) (stringp value))))

(provide 'gtools-babel-settings)
;;; gtools-babel-settings.el ends here
