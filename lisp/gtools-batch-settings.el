;;; gtools-batch-settings.el --- What of this Emacs can be carried over to a batch Emacs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Its program, its paths, its environment, and options that hold only data.

;;; Code:

(require 'gtools-buffers)

(defconst gtools--local-org-options
  '( indent-tabs-mode tab-width calendar-date-style org-adapt-indentation org-archive-location org-category
     org-deadline-warning-days org-log-done org-log-into-drawer org-log-redeadline org-log-refile org-log-repeat
     org-log-reschedule org-odd-levels-only org-reverse-note-order org-tags-column)
  "What an Org file may have for itself.  None of these is ever evaluated.")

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
