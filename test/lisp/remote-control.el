;;; remote-control.el --- Let a test play the user of a running Emacs  -*- lexical-binding: t; -*-

;; Each connection sends one form and ends its side with a NUL.  The answer is its value as JSON.

(require 'gtools)

(defun gtools-test-listen (socket)
  "Evaluate what arrives on SOCKET."
  (make-network-process
   :name "remote control" :server t :family 'local :service socket :coding 'utf-8-unix :noquery t
   :filter (lambda (client text)
             (process-put client 'form (concat (process-get client 'form) text))
             (when (string-suffix-p "\0" text)
               (process-send-string
                client (condition-case problem
                           (let ((value (save-current-buffer (eval (read (process-get client 'form)) t))))
                             (json-encode (list :value (and (not (or (bufferp value) (processp value))) value))))
                         (error (json-encode (list :error (error-message-string problem))))))
               (delete-process client)))))
