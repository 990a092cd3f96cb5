;;; gtools-envelope.el --- What goes into a call, and what comes out  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Arguments as gptel and llm deliver them, and envelopes as the program
;; prints them.

;;; Code:

(require 'gtools-json)
(require 'gtools-process)

(defconst gtools--cancellation '("cancelled" "The user cancelled the call" "Do not repeat it unasked.")
  "The failure with which a call ends that the user has cancelled.")

(defun gtools--encode-arguments (arguments)
  "Return the alist ARGUMENTS as the bytes of a JSON object."
  (condition-case nil
      (encode-coding-string (if arguments (gtools--write-json arguments :is-input) "{}") 'utf-8-unix)
    (error (gtools--fail "invalid_input" "An argument cannot be written as JSON"
                         "Pass only Unicode text, numbers, booleans, arrays and objects."))))

(defun gtools--parse-envelope (text)
  "Return the envelope in TEXT as an alist, or nil if there is none.
It is one line, and an extension may have printed others around it."
  (when-let* ((start (string-match "^{\"version\"" text)))
    (ignore-errors (gtools--read-json (substring text start (string-search "\n" text start)) 'array))))

(defun gtools--failure-text (name failure format)
  "Return FAILURE of the tool NAME as the program would print it in FORMAT."
  (pcase-let* ((`(,code ,raw-message ,hint) failure)
               (message (gtools--decode-chunks (list (encode-coding-string raw-message 'utf-8))))
               (summary (format "error %s: %s" code (string-replace "\n" " " message))))
    (if (eq format 'json)
        (gtools--write-json
         `( :version 1 :ok :false :tool ,name :summary ,summary :data nil
            :truncated :false :next nil :warnings []
            :error (:code ,code :message ,message :hint ,hint :details ,(make-hash-table))))
      (format "%s\nhint: %s\n" summary hint))))

(provide 'gtools-envelope)
;;; gtools-envelope.el ends here
