;;; gtools-babel-settings.el --- What a batch Emacs needs to run the user's Babel blocks  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The languages, paths and plain options of this Emacs.

;;; Code:

(require 'gtools-buffers)
(require 'org)
(eval-when-compile (require 'let-alist))

(defun gtools--babel-settings (request)
  "Return the settings of the buffer or file in REQUEST, for a batch Emacs."
  (let-alist request
    (with-current-buffer (or (if .name (get-buffer .name) (find-buffer-visiting .file))
                             (get-buffer-create " *gtools*" t))
      (list :executable (expand-file-name invocation-name invocation-directory)
            :loadPath (vconcat (gtools--local-names load-path))
            :execPath (vconcat (gtools--local-names exec-path))
            :environment (vconcat process-environment)
            :languages (vconcat (gtools--babel-languages))
            :options (let ((print-length nil) (print-level nil))
                       (prin1-to-string (gtools--babel-options)))))))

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
                   (gtools--plain-data-p (symbol-value symbol)))
          (push (cons symbol (symbol-value symbol)) options))))
    options))

(defun gtools--plain-data-p (value)
  "Return non-nil if VALUE is only symbols, numbers and strings, in lists."
  (if (consp value)
      (and (not (functionp value)) (gtools--plain-data-p (car value)) (gtools--plain-data-p (cdr value)))
    (or (symbolp value) (numberp value) (stringp value))))

(provide 'gtools-babel-settings)
;;; gtools-babel-settings.el ends here
