;;; gtools-json.el --- JSON for and from the gtools program  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Arguments as gptel and llm deliver them, and envelopes as the program
;; prints them.

;;; Code:

(require 'gtools-process)

(defun gtools--encode (arguments)
  "Return the alist ARGUMENTS as the bytes of a JSON object."
  (condition-case nil
      (encode-coding-string (json-serialize (gtools--json-object arguments)) 'utf-8-unix)
    (error (gtools--fail "invalid_input" "An argument cannot be written as JSON"
                         "Pass only Unicode text, numbers, booleans, arrays and objects."))))

(defun gtools--json-object (alist)
  "Return ALIST as a table for `json-serialize', without what is null."
  (let ((table (make-hash-table :test #'equal)))
    (pcase-dolist (`(,key . ,value) alist)
      (unless (memq value '(nil :null))
        (puthash (string-remove-prefix ":" (format "%s" key)) (gtools--json-value value) table)))
    table))

(defun gtools--json-value (value)
  "Return VALUE for `json-serialize', from the form that gptel or llm gives it."
  (pcase value
    ((or :json-false :false) :false)
    ((or 'nil :null) :null)
    ('t t)
    ((pred symbolp) (symbol-name value))
    ((pred vectorp) (vconcat (mapcar #'gtools--json-value value)))
    (`(,(pred keywordp) . ,_)
     (gtools--json-object (mapcar (lambda (pair) (cons (car pair) (cadr pair)))
                                  (seq-partition value 2))))
    ((pred consp) (gtools--json-object value))
    (_ value)))

(defun gtools--parse-envelope (text)
  "Return the envelope in TEXT as an alist, or nil if there is none."
  (let ((envelope (ignore-errors
                    (json-parse-string (substring text (string-match "^{\"version\"" text))
                                       :object-type 'alist :null-object nil :false-object nil))))
    (and (listp envelope) envelope)))

(defun gtools--failure-text (name failure format)
  "Return FAILURE of the tool NAME as the program would print it in FORMAT."
  (pcase-let* ((`(,code ,raw-message ,hint) failure)
               (message (gtools--decode (list (encode-coding-string raw-message 'utf-8))))
               (summary (format "error %s: %s" code (string-replace "\n" " " message))))
    (if (eq format 'json)
        (decode-coding-string
         (json-serialize
          `( :version 1 :ok :false :tool ,name :summary ,summary :data :null
             :truncated :false :next :null :warnings []
             :error (:code ,code :message ,message :hint ,hint :details ,(make-hash-table))))
         'utf-8-unix)
      (format "%s\nhint: %s\n" summary hint))))

(provide 'gtools-json)
;;; gtools-json.el ends here
