;;; gtools-babel-settings.el --- What a batch Emacs needs to run the user's Babel blocks  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The languages, paths and plain options of this Emacs.

;;; Code:

(require 'gtools-batch-settings)
(require 'org)
(eval-when-compile (require 'let-alist))

(defun gtools--babel-settings (request)
  "Return the settings of the buffer or file in REQUEST, for a batch Emacs."
  (let-alist request
    (with-current-buffer (or (if .name (get-buffer .name) (find-buffer-visiting .file))
                             (get-buffer-create " *gtools*" t))
      (append (gtools--batch-settings (gtools--babel-options))
              (list :execPath (vconcat (gtools--local-names exec-path))
                    :languages (vconcat (gtools--babel-languages)))))))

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

(provide 'gtools-babel-settings)
;;; gtools-babel-settings.el ends here
