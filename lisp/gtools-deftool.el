;;; gtools-deftool.el --- Define a tool that runs inside Emacs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Such a tool is your own Lisp.  It joins the getters and gptel's presets,
;; but does not pass through the program: no roots, modes or transcript.

;;; Code:

(require 'cl-lib)
(require 'gtools-process)
(require 'seq)

(defvar gtools--own-tools nil
  "The symbols of the tools that `gtools-deftool' has defined, oldest first.")

(defvar gtools-post-define-functions nil
  "Abnormal hook run after each `gtools-deftool', with a fresh spec of the tool.")

;;;###autoload
(defmacro gtools-deftool (name options arguments docstring &rest body)
  "Define the tool NAME, with the variable and the function `gtools/NAME'.

OPTIONS is a plist that is not evaluated.  It may have :category,
:tags, :confirm and :include, as for `gptel-make-tool'; :name, by
default NAME with underscores; and :async, with which BODY gets a
function `callback' to call with its result.

Each of ARGUMENTS is (SYMBOL DESCRIPTION [KEY VALUE]...), where :type
is by default `string', and other keys are those of JSON Schema.
Those after `&optional' need not be given.  JSON's false and null are
nil.  DOCSTRING is what the model reads.

The value of BODY goes to the model as text, and so does any error."
  (declare (indent 1) (doc-string 4) (debug (&define name sexp sexp stringp def-body)))
  (unless (and (symbolp name) (stringp docstring)
               (seq-every-p (lambda (argument) (or (eq argument '&optional) (stringp (car-safe (cdr-safe argument)))))
                            arguments))
    (error "Write (gtools-deftool NAME (OPTION...) ((ARGUMENT \"Description\")...) \"Docstring\" BODY...)"))
  (let ((symbol (intern (format "gtools/%s" name)))
        (variables (mapcar #'car (remq '&optional arguments)))
        (is-async (plist-get options :async)))
    `(progn
       (defun ,symbol (,@(and is-async '(callback)) ,@(and variables '(&optional)) ,@variables)
         ,docstring
         (gtools--run-own-tool ,(and is-async 'callback)
                               (lambda (,(if is-async 'callback '_) ,@variables) ,@body)
                               (list ,@variables)))
       (gtools--define-own-tool ',symbol ',name ',options ',arguments ,docstring))))

(defun gtools--define-own-tool (symbol name options arguments description)
  "Make SYMBOL the tool NAME, with OPTIONS, ARGUMENTS and DESCRIPTION."
  (set symbol
       (list :name (or (plist-get options :name) (string-replace "-" "_" (symbol-name name)))
             :description description
             :function symbol
             :args (mapcar (lambda (argument) (gtools--own-argument argument (memq argument (memq '&optional arguments))))
                           (remq '&optional arguments))
             :async (plist-get options :async)
             :category (format "%s" (or (plist-get options :category) "emacs"))
             :tags (mapcar (lambda (tag) (intern (format "%s" tag))) (ensure-list (plist-get options :tags)))
             :confirm (plist-get options :confirm)
             :include (plist-get options :include)))
  (add-to-list 'gtools--own-tools symbol :append)
  (run-hook-wrapped 'gtools-post-define-functions
                    (lambda (function) (funcall function (gtools--own-spec symbol)) nil))
  symbol)

(defun gtools--own-argument (argument is-optional)
  "Return the spec of ARGUMENT, which IS-OPTIONAL or not."
  (pcase-let ((`(,variable ,description . ,schema) argument))
    `( :name ,(string-replace "-" "_" (symbol-name variable))
       :description ,description
       ,@(unless (plist-get schema :type) '(:type string))
       ,@(cl-loop for (key value) on schema by #'cddr
                  append (list key (if (eq key :enum) (vconcat value) value)))
       ,@(and is-optional '(:optional t)))))

(defun gtools--own-spec (symbol)
  "Return a fresh copy of the spec of the tool SYMBOL."
  (copy-tree (symbol-value symbol) t))

(defun gtools--run-own-tool (callback body values)
  "Call BODY with a callback and VALUES, and answer with text exactly once.
The answer goes to CALLBACK, or without one is returned."
  (let* ((has-answered nil)
         (answer (lambda (result)
                   (let ((text (gtools--decode-chunks (list (encode-coding-string (format "%s" result) 'utf-8-unix)))))
                     (cond ((not callback) text)
                           ((not (cl-shiftf has-answered t)) (funcall callback text)))))))
    (condition-case problem
        (let ((result (apply body answer (mapcar (lambda (value) (unless (memq value '(:json-false :null)) value)) values))))
          (unless callback (funcall answer result)))
      (quit (funcall answer "error cancelled: The user cancelled the call"))
      (error (funcall answer (concat "error failed: " (error-message-string problem)))))))

(provide 'gtools-deftool)
;;; gtools-deftool.el ends here
