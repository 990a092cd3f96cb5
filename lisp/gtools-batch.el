;;; gtools-batch.el --- One operation in a batch Emacs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The program starts a batch Emacs for Babel blocks, and for help when no
;; Emacs runs.  The request is one line of base64 on standard input.

;;; Code:

(require 'gtools-operations)

(defconst gtools--batch-operations
  `(("babel-inspect" gtools-babel gtools--babel-inspect)
    ("babel-run" gtools-babel-run gtools--babel-run)
    ,@gtools--operations)
  "As `gtools--operations', with those that the bridge does not offer.")

(defun gtools--batch-print (message)
  "Print the plist MESSAGE at once, on a line of its own."
  (send-string-to-terminal (concat "\n\036" (gtools--write-line message))))

(defun gtools--batch-serve ()
  "Carry out the request on standard input."
  (let ((request (gtools--read-line (base64-decode-string (read-from-minibuffer ""))))
        (response nil))
    (setq load-path (append (list (car load-path)) (alist-get 'loadPath request) (cdr load-path))
          exec-path (append (alist-get 'execPath request) exec-path))
    (dolist (library (alist-get 'libraries request))
      (require (intern library) nil t))
    (gtools--perform request (lambda (value) (setq response value)) gtools--batch-operations)
    (while (not response)
      (accept-process-output nil 0.001))
    (gtools--batch-print response)))

(provide 'gtools-batch)
;;; gtools-batch.el ends here
