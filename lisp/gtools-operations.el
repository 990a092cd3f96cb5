;;; gtools-operations.el --- What the gtools program may ask of an Emacs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The fixed list of operations, and their JSON.  A request names an
;; operation and gives it data.  Nothing in it is ever read as Lisp.

;;; Code:

(require 'gtools-process)
(require 'json)

(defconst gtools--operations
  '(("buffers" gtools-live-buffers gtools--list-buffers)
    ("read-buffer" gtools-live-buffers gtools--read-buffer)
    ("change-buffers" gtools-live-buffers gtools--change-buffers)
    ("follow-files" gtools-live-buffers gtools--follow-files)
    ("apropos" gtools-apropos gtools--apropos :later)
    ("describe" gtools-help gtools--describe)
    ("source" gtools-help gtools--source)
    ("info-folders" gtools-help gtools--info-folders)
    ("babel-settings" gtools-babel-settings gtools--babel-settings)
    ("capture-templates" gtools-capture gtools--capture-templates)
    ("capture" gtools-capture gtools--capture :later)
    ("ask" gtools-question gtools--ask :later)
    ("snippets" gtools-snippets gtools--snippets))
  "The name, feature and function of each operation.
The function gets the request, an alist, and returns the result.
One marked :later also gets a function to call with the result, and
one through which to run its later steps, as with `gtools--guard'.")

(defun gtools--perform (request respond &optional operations)
  "Carry out REQUEST, and call RESPOND with the response, a plist.
OPERATIONS replaces `gtools--operations'."
  (pcase-let* ((name (alist-get 'operation request))
               (`(,feature ,function ,is-later) (cdr (assoc name (or operations gtools--operations))))
               (finish (lambda (result) (funcall respond (list :result result)))))
    (gtools--guard
     respond
     (lambda ()
       (unless function
         (gtools--fail "emacs_unavailable" "This Emacs has an older gtools package than the program"
                       "Ask the user to upgrade the package, and to restart Emacs."))
       (require feature)
       (if is-later
           (funcall function request finish (apply-partially #'gtools--guard respond))
         (funcall finish (funcall function request)))))))

(defun gtools--guard (respond function)
  "Call FUNCTION so that it cannot prompt.  Give RESPOND any failure."
  (condition-case problem
      ;; A process filter runs within any command that waits, under whatever that has bound.
      (let ((inhibit-interaction t)
            (inhibit-read-only nil)
            (inhibit-modification-hooks nil)
            (inhibit-message t)
            (deactivate-mark nil))
        (save-current-buffer (save-match-data (funcall function))))
    ((error quit)
     (pcase-let ((`(,code ,message ,hint)
                  (pcase (car problem)
                    ('gtools-error (cdr problem))
                    ('inhibited-interaction
                     '("failed" "Emacs would have had to ask the user something" "Ask the user to do it by hand."))
                    (_ (list "failed" (concat "Emacs reports: " (error-message-string problem)) "Tell the user.")))))
       (funcall respond `(:error (:code ,code :message ,message :hint ,hint)))))))

;;;; JSON

(defconst gtools--not-unicode "[^\0-\ud7ff\ue000-\U0010ffff]"
  "Matches a raw byte, and any other character that JSON cannot hold.")

(defun gtools--unicode (text)
  "Return TEXT with one U+FFFD for each character that is not Unicode."
  (replace-regexp-in-string gtools--not-unicode "\ufffd" (string-to-multibyte text) t t))

(defun gtools--boolean (value)
  "Return the JSON boolean for whether VALUE is non-nil."
  (if value t :false))

(defun gtools--read-line (bytes)
  "Return the JSON in BYTES, with objects as alists and arrays as lists."
  (let ((text (decode-coding-string bytes 'utf-8-unix)))
    ;; The fast parser of Emacs 28 refuses NUL.
    (if (string-search "\\u0000" text)
        (let ((json-object-type 'alist) (json-array-type 'list) (json-key-type 'symbol)
              (json-false nil) (json-null nil))
          (json-read-from-string text))
      (json-parse-string text :object-type 'alist :array-type 'list :null-object nil :false-object nil))))

(defun gtools--write-line (value)
  "Return VALUE as the bytes of one line of JSON.
A plist is an object, a vector an array, and nil is null."
  (concat (encode-coding-string (json-serialize (gtools--serializable value)) 'utf-8-unix) "\n"))

(defun gtools--serializable (value)
  "Return VALUE, as for `gtools--write-line', in the form for `json-serialize'."
  (pcase value
    ('nil :null)
    ((or 't :false (pred numberp)) value)
    ((pred stringp) (gtools--unicode value))
    ((pred symbolp) (gtools--unicode (symbol-name value)))
    ((pred vectorp) (vconcat (mapcar #'gtools--serializable value)))
    (_ (cl-loop for (key field) on value by #'cddr
                nconc (list key (gtools--serializable field))))))

(provide 'gtools-operations)
;;; gtools-operations.el ends here
