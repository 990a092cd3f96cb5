;;; gtools-org-visit.el --- Open an Org file that a model may have written  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; In the user's own Emacs.  A batch Emacs has gtools-org-inert.el instead.

;;; Code:

(require 'org)

(defun gtools--visit-inertly (file)
  "Return a new buffer that visits FILE, and has run and fetched nothing for it."
  (cl-letf ((enable-local-variables (and enable-local-variables :safe))
            (enable-local-eval nil)
            ;; A start-up option can run LaTeX, or realign tables.
            (org-inhibit-startup t)
            ;; Org 9.7 hashes the text, and would ask how to encode a stray byte.
            (select-safe-coding-system-function nil)
            ((symbol-function 'url-retrieve-synchronously) #'ignore)
            ;; Before Emacs 29.3, this evaluates parts of a macro.  An export calls it again.
            ((symbol-function 'org-macro-initialize-templates) #'ignore))
    (with-current-buffer (find-file-noselect file :nowarn)
      ;; Before Emacs 29.4, to parse such a link is to call the function that it names.
      (setq org-link-abbrev-alist-local
            (seq-remove (lambda (entry) (string-search "%(" (format "%s" (cdr entry)))) org-link-abbrev-alist-local))
      (current-buffer))))

(provide 'gtools-org-visit)
;;; gtools-org-visit.el ends here
