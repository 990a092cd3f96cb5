;;; gtools-call.el --- Call a gtools tool  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Turns a tool's name and arguments into a run of the program, with the
;; settings of the current chat, and whatever happens into one string.

;;; Code:

(require 'gtools-process)

(defcustom gtools-roots nil
  "The folders that tools may reach.
Set it buffer-locally to confine one chat.  When it is nil, the
program decides: by its config, else the home folder and the git
work tree of the chat's directory."
  :type '(repeat directory)
  :risky t
  :group 'gtools)

(defcustom gtools-format 'text
  "What the model gets: the compact `text' view, or the `json' envelope."
  :type '(choice (const :tag "Text view" text) (const :tag "JSON envelope" json))
  :group 'gtools)

(defcustom gtools-budget nil
  "The most bytes of text in one answer, or nil for the program's default."
  :type '(choice (const :tag "Default" nil) integer)
  :group 'gtools)

(defcustom gtools-timeout nil
  "The seconds that a call may take, or nil for the program's default."
  :type '(choice (const :tag "Default" nil) number)
  :group 'gtools)

(defconst gtools--longest-default-timeout 120
  "The most seconds that the program gives any tool by default.")

;;;###autoload
(defun gtools-call (name arguments callback)
  "Start the tool NAME with ARGUMENTS, an alist of names and values.
It runs in `default-directory', with the current buffer's settings.

CALLBACK is called exactly once, later, with the answer as a string,
and in this buffer if it still lives.  Any failure is such an answer
too.  Return the process, or nil if none could be started."
  (let* ((buffer (current-buffer))
         (format gtools-format)
         (on-end (lambda (output failure)
                   (with-current-buffer (if (buffer-live-p buffer) buffer (current-buffer))
                     (funcall callback (or output (gtools--failure-text name failure format)))))))
    (condition-case problem
        (gtools--start (gtools--command-line name) (gtools--encode arguments)
                       (gtools--seconds-to-wait) on-end)
      (error (run-at-time 0 nil on-end nil (gtools--as-failure problem))
             nil))))

(defun gtools-call-and-wait (name arguments)
  "Return the answer of the tool NAME to ARGUMENTS, as `gtools-call' gives it.
Timers and other processes run meanwhile, and quitting ends the call."
  (let* (answer
         (process (gtools-call name arguments (lambda (text) (setq answer text)))))
    (unwind-protect
        (while (not answer)
          (accept-process-output nil 0.01))
      (when process
        (gtools--stop process '("cancelled" "The user quit" ""))))
    answer))

(defun gtools--command-line (name)
  "Return the program's arguments for the tool NAME in the current buffer."
  (let ((remote (seq-find #'file-remote-p (cons default-directory (gtools--roots)))))
    (when remote
      (gtools--fail "denied" (format "%s is on a remote host, and gtools works only on this one" remote)
                    "Ask the user to move the chat to a local directory, with M-x cd.")))
  (unless (file-accessible-directory-p default-directory)
    (gtools--fail "not_found" (format "The chat's directory %s does not exist" default-directory)
                  "Ask the user to move the chat to another one, with M-x cd."))
  `(,(string-replace "_" "-" name) "--input" "-" "--format" ,(symbol-name gtools-format)
    ,@(mapcan (lambda (root) (list "--root" (expand-file-name root))) (gtools--roots))
    ,@(and gtools-budget (list "--budget" (number-to-string gtools-budget)))
    ,@(and gtools-timeout (list "--timeout" (number-to-string gtools-timeout)))))

(defun gtools--roots ()
  "Return `gtools-roots' as a list, also when it was set to one folder."
  (ensure-list gtools-roots))

(defun gtools--seconds-to-wait ()
  "Return how long to wait for a program that misses its own deadline."
  (+ gtools--seconds-to-stop
     (or gtools-timeout
         (max gtools--longest-default-timeout
              (string-to-number (or (getenv "GTOOLS_TIMEOUT") ""))))))

;;;; JSON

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

;;;; Failures that the program could not report itself

(defun gtools--as-failure (problem)
  "Return the code, message and hint for the Lisp error PROBLEM."
  (if (eq (car problem) 'gtools-error)
      (cdr problem)
    (list "failed" (error-message-string problem) "Tell the user.")))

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

(provide 'gtools-call)
;;; gtools-call.el ends here
