;;; gtools-framing.el --- Requests and responses, as lines of JSON  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Every message between the program and an Emacs is one line of JSON in
;; UTF-8, whichever way it travels:
;;
;;   program: {"operation": NAME, ...its parameters}
;;   Emacs:   {"progress": VALUE}, any number of times
;;   Emacs:   {"result": VALUE} or {"error": {"code", "message", "hint"}}
;;
;; The program's side is in src/services/emacs/framing.ts.

;;; Code:

(require 'gtools-json)
(require 'gtools-operations)

(defun gtools--serve (line route send &optional prepare)
  "Carry out the request in LINE, which came by ROUTE.
Call SEND with the bytes of each message for the program, and with
whether it is the response, which comes last.  PREPARE gets the
request first, and returns the one to carry out.  See
`gtools--operations' for the routes."
  (let ((send-message (lambda (message)
                        (funcall send
                                 (concat (gtools--json-bytes message) "\n")
                                 (not (eq (car message) :progress))))))
    (gtools--guard send-message
                   (lambda ()
                     (let ((request (gtools--read-json (gtools--utf-8-text line) 'list)))
                       (gtools--perform (funcall (or prepare #'identity) request) route send-message))))))

(defun gtools--serve-stderr (text)
  "Carry out each request in TEXT, the standard error of a call that has ended."
  (dolist (line (split-string text "\n"))
    (when (string-prefix-p "{\"operation\":" line)
      (gtools--serve line 'stderr #'ignore))))

(provide 'gtools-framing)
;;; gtools-framing.el ends here
