;;; gtools-compile.el --- The byte compiler's findings in one file  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The program starts a batch Emacs with this file for each file that it
;; checks.  The request is a line of JSON on standard input, and each report
;; is one on standard output.  src/features/byte-compile/isolated-emacs.ts has
;; their types.
;;
;; Whatever is loaded here is known to the compiler, and would hide that the
;; checked file fails to require it.  So this file stands apart from
;; gtools-batch.el, and uses nothing but the compiler and what is preloaded.

;;; Code:

(require 'bytecomp)

(defvar package-alist)
(defvar package-directory-list)
(declare-function package-load-all-descriptors "package")
(declare-function package-desc-dir "package" t t)

(defvar gtools--compile-texts nil
  "An alist of files, and the texts that are read in their place.")

(defvar gtools--compile-buffer nil
  "The compiler's buffer with the text that is checked.")

(defvar gtools--compile-form nil
  "The start and end of the top-level form that is being compiled.
While the next form is being read, that is the start, and the end is nil.")

(defvar gtools--compile-error nil
  "The data of the error that the compiler is reporting.")

(defvar gtools--compile-is-complete nil
  "Whether the compiler has come to the end of the text.")

;;;; Requests and reports

(defun gtools--compile-read-request ()
  "Return the request on standard input, an alist.
It comes in base64, which neither a locale nor a line end can change."
  (json-parse-string (gtools--compile-decode (read-from-minibuffer ""))
                     :object-type 'alist :array-type 'list :null-object nil :false-object nil))

(defun gtools--compile-decode (base64)
  "Return the text whose UTF-8 is in BASE64."
  (decode-coding-string (base64-decode-string base64) 'utf-8-unix))

(defun gtools--compile-report (&rest report)
  "Send REPORT, a plist, to the program."
  (let ((json (json-serialize report)))
    ;; Other code may have printed half a line.  Emacs 30 returns bytes, and earlier ones return text.
    (send-string-to-terminal
     (concat "\n" (if (multibyte-string-p json) (encode-coding-string json 'utf-8-unix) json) "\n"))))

(defun gtools--compile-unicode (text)
  "Return TEXT with one U+FFFD for each character that JSON cannot hold."
  (replace-regexp-in-string "[^\1-\ud7ff\ue000-\U0010ffff]" "\ufffd" (string-to-multibyte text) t t))

;;;; Installed packages

(defun gtools--compile-list-packages ()
  "Report the `load-path' that has the installed packages.  None is loaded."
  (let ((request (gtools--compile-read-request))
        folders)
    (require 'package)
    (setq package-directory-list (append (alist-get 'packageFolders request) package-directory-list))
    (package-load-all-descriptors)
    (dolist (package package-alist)
      ;; The newest version comes first.
      (push (package-desc-dir (cadr package)) folders))
    (dolist (builds '("straight/build/*" "elpaca/builds/*" ".local/straight/build-*/*"))
      (setq folders (append folders (file-expand-wildcards (expand-file-name builds user-emacs-directory)))))
    (gtools--compile-report
     :loadPath (vconcat (mapcar (lambda (folder) (gtools--compile-unicode (expand-file-name folder)))
                                (append folders (delq nil load-path)))))))

;;;; Texts in the place of files

(defun gtools--compile-use-texts (texts)
  "Have the files in TEXTS read as the texts that are given with them."
  (dolist (entry texts)
    (push (cons (alist-get 'file entry) (gtools--compile-decode (alist-get 'base64 entry))) gtools--compile-texts))
  (push (cons (concat "\\`" (regexp-opt (mapcar #'car gtools--compile-texts)) "c?\\'") #'gtools--compile-handle-file)
        file-name-handler-alist))

(put 'gtools--compile-handle-file 'operations '(file-exists-p file-readable-p insert-file-contents load))

(defun gtools--compile-handle-file (operation file &rest arguments)
  "Carry out OPERATION with ARGUMENTS on the text that stands for FILE.
A compiled version of such a file does not exist."
  (let ((text (cdr (assoc file gtools--compile-texts))))
    (cond ((memq operation '(file-exists-p file-readable-p)) (and text t))
          ((and text (eq operation 'load)) (load-with-code-conversion file file nil t))
          ((and text (eq operation 'insert-file-contents))
           (save-excursion (insert text))
           (setq last-coding-system-used 'utf-8-unix)
           (list file (length text)))
          ((and (eq operation 'load) (car arguments)) nil)
          (text (let ((file-name-handler-alist nil)) (apply operation file arguments)))
          (t (signal 'file-missing (list "Cannot open load file" "No such file or directory" file))))))

;;;; Following the compiler

(defun gtools--compile-note-buffer (buffer)
  "Note BUFFER, if it is the first that is compiled."
  (unless gtools--compile-buffer
    (setq gtools--compile-buffer buffer)
    (gtools--compile-note-next-form 1)))

(defun gtools--compile-note-next-form (position)
  "Note that the reader is at the first form after POSITION."
  (with-current-buffer gtools--compile-buffer
    (save-excursion
      (goto-char position)
      (while (progn (skip-chars-forward " \t\n\f") (eq (char-after) ?\;))
        (forward-line))
      (setq gtools--compile-form (list (point))))))

(defun gtools--compile-follow-form (compile &rest arguments)
  "Call COMPILE with ARGUMENTS for a top-level form, and note where that is."
  (if (or (not (eq (current-buffer) gtools--compile-buffer)) (cdr gtools--compile-form))
      (apply compile arguments)
    (let ((end (point)))
      (setcdr gtools--compile-form end)
      (prog1 (apply compile arguments)
        (gtools--compile-note-next-form end)))))

(defun gtools--compile-follow-error (report problem &rest arguments)
  "Call REPORT with PROBLEM and ARGUMENTS, and let the log know of PROBLEM."
  (let ((gtools--compile-error (and (consp problem) problem)))
    (apply report problem arguments)))

(defun gtools--compile-note-end (&rest _)
  "Note that the last form has been compiled."
  (when (and (eq (current-buffer) gtools--compile-buffer) (not (cdr gtools--compile-form)))
    (setq gtools--compile-is-complete t)))

(defun gtools--compile-cause ()
  "Return the name of the cause of the current error, if the program knows it."
  (let ((is-reading (not (cdr gtools--compile-form)))
        (kind (car gtools--compile-error)))
    (cond ((and is-reading (eq kind 'end-of-file)) "unclosed")
          ((and is-reading (eq kind 'invalid-read-syntax))
           (if (member (cadr gtools--compile-error) '(")" "]")) "unopened" "unreadable"))
          ((equal (cadr gtools--compile-error) "Cannot open load file") "missing-library"))))

(defun gtools--compile-position (position cause)
  "Return where a problem with CAUSE is, which the compiler has put at POSITION.
By the time of an error's report, the compiler may have lost its place."
  (let ((start (car gtools--compile-form))
        (end (cdr gtools--compile-form)))
    (cond ((member cause '("unopened" "unreadable")) (1- (point)))
          ((not (integerp position)) start)
          ((not gtools--compile-error) position)
          ((and end (<= start position end) (not cause)) position)
          (t start))))

(defun gtools--compile-log (message position &optional _fill level)
  "Report MESSAGE of LEVEL at POSITION, as `byte-compile-log-warning-function'."
  ;; What is said while a library loads is about that library.
  (unless load-in-progress
    (let ((cause (gtools--compile-cause))
          (line 1)
          (column 1))
      (when gtools--compile-buffer
        (with-current-buffer gtools--compile-buffer
          (save-excursion
            (goto-char (gtools--compile-position position cause))
            (setq line (line-number-at-pos)
                  column (1+ (- (point) (line-beginning-position)))))))
      (gtools--compile-report
       :problem (list :line line :column column
                      :severity (if (eq level :error) "error" "warning")
                      :message (gtools--compile-unicode (substring message 0 (min (length message) 5000)))
                      :cause (or cause :null))))))

(defun gtools--compile-check-file ()
  "Compile the file of the request, write nothing, and report each problem."
  (let ((request (gtools--compile-read-request)))
    ;; Each of these would have the native compiler write files.
    (dolist (option '(comp-enable-subr-trampolines native-comp-enable-subr-trampolines
                      native-comp-deferred-compilation native-comp-jit-compilation))
      (set option nil))
    (gtools--compile-use-texts (alist-get 'texts request))
    (add-function :before (symbol-function 'byte-compile-from-buffer) #'gtools--compile-note-buffer)
    (add-function :around (symbol-function 'byte-compile-toplevel-file-form) #'gtools--compile-follow-form)
    (add-function :around (symbol-function 'byte-compile-report-error) #'gtools--compile-follow-error)
    (add-function :after (symbol-function 'byte-compile-warn-about-unresolved-functions) #'gtools--compile-note-end)
    ;; A file may name any function that ends in -mode as its mode.
    (add-function :override (symbol-function 'set-auto-mode) (lambda (&rest _) (emacs-lisp-mode)))
    (let ((load-path (append (alist-get 'loadPath request) load-path))
          (load-prefer-newer t)
          (gc-cons-threshold 50000000)
          (ignored-local-variables (append '(eval mode no-byte-compile byte-compile-error-on-warn) ignored-local-variables))
          (byte-compile-dest-file-function #'ignore)
          (byte-compile-log-warning-function #'gtools--compile-log)
          (default-directory (file-name-directory (alist-get 'file request)))
          (text-quoting-style 'grave)
          (standard-output #'ignore))
      (byte-compile-file (alist-get 'file request)))
    (gtools--compile-report :end (list :isComplete (if gtools--compile-is-complete t :false)
                                       :version emacs-major-version))))

(provide 'gtools-compile)
;;; gtools-compile.el ends here
