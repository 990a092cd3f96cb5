;;; gtools-batch.el --- One operation in a batch Emacs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The program starts a batch Emacs for Babel blocks, for the agenda and its
;; entries, and for help when no Emacs runs.  The request comes on standard
;; input, and the messages of gtools-framing.el go to standard output.

;;; Code:

(require 'gtools-framing)
(eval-when-compile (require 'let-alist))

(defun gtools--batch-serve ()
  "Carry out the request on standard input."
  (let ((line (read-from-minibuffer ""))
        (standard-output #'ignore)
        (has-responded nil))
    (gtools--serve line 'batch
                   (lambda (bytes is-response)
                     ;; Other code may have printed half a line.
                     (send-string-to-terminal (concat "\n" bytes))
                     (setq has-responded is-response))
                   #'gtools--batch-prepare)
    (while (not has-responded)
      (accept-process-output nil 0.001))))

(defun gtools--batch-prepare (request)
  "Take on the paths and load the libraries that REQUEST names, and return it."
  (let-alist request
    ;; This package stays first, as the user's Emacs may have another release of it.
    (setq load-path (append (list (car load-path)) .loadPath (cdr load-path)))
    (setq exec-path (append .execPath exec-path))
    ;; As it loads, this part of Org makes a folder, which a kill would leave behind.
    (when .scratchFolder
      (let ((temporary-file-directory .scratchFolder))
        (require 'org-persist nil t)))
    (dolist (library .libraries)
      (require (intern library) nil t)))
  request)

(provide 'gtools-batch)
;;; gtools-batch.el ends here
