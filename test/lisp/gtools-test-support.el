;;; gtools-test-support.el --- What the Lisp tests share  -*- lexical-binding: t; -*-

(require 'ert)
(require 'gtools)

(defun gtools-test-wait (predicate)
  "Let processes and timers run until PREDICATE holds."
  (with-timeout (30 (ert-fail "Nothing happened"))
    (while (not (funcall predicate))
      (accept-process-output nil 0.02))))

(defun gtools-test-answer (start &optional meanwhile)
  "Return the one answer that START, a function of a callback, leads to.
Call MEANWHILE while it is awaited."
  (let (answers)
    (funcall start (lambda (answer) (push answer answers)))
    (should-not answers)
    (when meanwhile (funcall meanwhile))
    (gtools-test-wait (lambda () answers))
    (accept-process-output nil 0.2)
    (should (length= answers 1))
    (should (json-serialize (vector (car answers))))
    (gtools-test-wait (lambda () (not (process-list))))
    (car answers)))

(defun gtools-test-call (name &optional arguments meanwhile)
  "Return the one answer of the tool NAME to ARGUMENTS, calling MEANWHILE."
  (gtools-test-answer (apply-partially #'gtools-call name arguments) meanwhile))

(defun gtools-test-question ()
  "Wait until a question can be answered, and return its text."
  (gtools-test-wait (lambda () (ignore-errors (gtools--asked-request))))
  (with-current-buffer "*gtools approval*" (buffer-string)))

(defun gtools-test-press (key)
  "Run the command that KEY has in the buffer of the question."
  (with-current-buffer "*gtools approval*"
    (call-interactively (key-binding key))))

(defun gtools-test-program (script)
  "Return an executable that runs the shell SCRIPT, to stand in for a broken gtools."
  (let ((file (make-temp-file (expand-file-name "~/program") nil nil (concat "#!/bin/sh\n" script))))
    (set-file-modes file #o755)
    file))

(provide 'gtools-test-support)
