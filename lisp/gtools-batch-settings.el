;;; gtools-batch-settings.el --- What of this Emacs can be carried over to a batch Emacs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Its program, its paths, its environment, and options that hold only data.

;;; Code:

(require 'gtools-buffers)

(defun gtools--batch-settings (options)
  "Return a plist with which to start an Emacs like this one, with OPTIONS.
Those are an alist of variables and their values."
  (list :executable (expand-file-name invocation-name invocation-directory)
        :loadPath (vconcat (gtools--local-names load-path))
        :environment (vconcat process-environment)
        :options (let ((print-length nil) (print-level nil))
                   (prin1-to-string options))))

(defun gtools--plain-data-p (value)
  "Return non-nil if VALUE is only symbols, numbers and strings, in lists."
  (if (consp value)
      (and (not (functionp value)) (gtools--plain-data-p (car value)) (gtools--plain-data-p (cdr value)))
    (or (symbolp value) (numberp value) (stringp value))))

(provide 'gtools-batch-settings)
;;; gtools-batch-settings.el ends here
