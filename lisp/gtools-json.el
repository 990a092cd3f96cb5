;;; gtools-json.el --- JSON for and from the gtools program  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The one writer and the one reader of JSON, for arguments, envelopes,
;; requests and responses alike.

;;; Code:

(require 'cl-lib)
(require 'json)
(require 'subr-x)

(defconst gtools--not-unicode "[^\0-\ud7ff\ue000-\U0010ffff]"
  "Matches a raw byte, and any other character that JSON cannot hold.")

(defun gtools--unicode (text)
  "Return TEXT with one U+FFFD for each character that is not Unicode."
  (replace-regexp-in-string gtools--not-unicode "\ufffd" (string-to-multibyte text) t t))

(defun gtools--boolean (value)
  "Return the JSON boolean for whether VALUE is non-nil."
  (if value t :false))

(defun gtools--write-json (value &optional is-input)
  "Return VALUE as JSON text.
A plist or an alist is an object, a vector is an array, and nil is
null.  False and null may also be spelt as gptel and llm spell them.
A character that is not Unicode becomes U+FFFD.

If IS-INPUT is non-nil, VALUE holds the arguments of a tool.  Such a
character is then an error, because the tool might write it to a file,
and a field that is null is left out."
  ;; Emacs 30 returns bytes, and earlier ones return text.
  (gtools--utf-8-text (json-serialize (gtools--json-value value is-input))))

(defun gtools--json-bytes (value)
  "Return VALUE as JSON in UTF-8."
  (encode-coding-string (gtools--write-json value) 'utf-8-unix))

(defun gtools--utf-8-text (string)
  "Return STRING as text, decoded from UTF-8 if it is made of bytes."
  (if (multibyte-string-p string) string (decode-coding-string string 'utf-8-unix)))

(defun gtools--json-value (value is-input)
  "Return VALUE in the form that `json-serialize' takes.
See `gtools--write-json' for IS-INPUT."
  (pcase value
    ((or 'nil :null) :null)
    ((or :false :json-false) :false)
    ('t t)
    ((pred symbolp) (gtools--json-value (symbol-name value) is-input))
    ((pred stringp) (if is-input value (gtools--unicode value)))
    ((pred vectorp) (vconcat (mapcar (lambda (item) (gtools--json-value item is-input)) value)))
    (`(,(pred keywordp) . ,_)
     (gtools--json-object (cl-loop for (key field) on value by #'cddr collect (cons key field)) is-input))
    ((pred consp) (gtools--json-object value is-input))
    (_ value)))

(defun gtools--json-object (alist is-input)
  "Return ALIST as a table for `json-serialize'.  The last value of a key wins.
See `gtools--write-json' for IS-INPUT."
  (let ((table (make-hash-table :test #'equal :size (length alist))))
    (pcase-dolist (`(,key . ,value) alist)
      (unless (and is-input (memq value '(nil :null)))
        (puthash (string-remove-prefix ":" (format "%s" key)) (gtools--json-value value is-input) table)))
    table))

(defun gtools--read-json (text array-type)
  "Return the JSON in TEXT, with objects as alists, and false and null as nil.
ARRAY-TYPE is `list' or `array'."
  (condition-case problem
      (json-parse-string text :object-type 'alist :array-type array-type :null-object nil :false-object nil)
    (json-parse-error
     (unless (string-search "\\u0000" text)
       (signal (car problem) (cdr problem)))
     ;; The fast parser of Emacs 28 refuses NUL.
     (let ((json-object-type 'alist)
           (json-array-type (if (eq array-type 'list) 'list 'vector))
           (json-key-type 'symbol)
           (json-false nil)
           (json-null nil))
       (json-read-from-string text)))))

(provide 'gtools-json)
;;; gtools-json.el ends here
