;;; gtools-problems.el --- What Emacs knows to be wrong  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The findings of Flymake, Flycheck and the last compilation, as they stand.
;; No check is started, since a checker may run the code that it checks, and
;; no file that a message names is looked at.

;;; Code:

(require 'compile)
(require 'gtools-live-buffers)
(require 'warnings)
(eval-when-compile (require 'let-alist))

(declare-function flymake--severity "flymake")
(declare-function flymake-diagnostic-text "flymake")
(declare-function flymake-diagnostic-type "flymake")
(declare-function flymake-disabled-backends "flymake")
(declare-function flymake-reporting-backends "flymake")
(declare-function flymake-running-backends "flymake")
(declare-function flycheck-error-column "ext:flycheck")
(declare-function flycheck-error-filename "ext:flycheck")
(declare-function flycheck-error-id "ext:flycheck")
(declare-function flycheck-error-level "ext:flycheck")
(declare-function flycheck-error-level-compilation-level "ext:flycheck")
(declare-function flycheck-error-line "ext:flycheck")
(declare-function flycheck-error-message "ext:flycheck")
(defvar flycheck-check-syntax-automatically)
(defvar flycheck-current-errors)
(defvar flycheck-last-status-change)

(defconst gtools--most-compilation-problems 2000
  "The most messages of a compilation that are reported.")

(defconst gtools--most-unparsed-output 200000
  "The most characters of a compilation that are parsed while Emacs waits.")

(defconst gtools--severities ["note" "warning" "error"]
  "The name of each level of Compilation mode.")

(defun gtools--line-and-column (position)
  "Return the line and the column of POSITION, in spite of narrowing."
  (save-excursion
    (save-restriction
      (widen)
      (goto-char position)
      (forward-line 0)
      (list :line (line-number-at-pos) :column (1+ (- position (point)))))))

;;;; Checkers

(defun gtools--buffer-checks (request)
  "Describe each checker that is on in the buffer that REQUEST names."
  (let-alist request
    (let ((buffer (gtools--require-buffer .name .file)))
      (with-current-buffer (or (buffer-base-buffer buffer) buffer)
        (save-restriction
          (widen)
          (vconcat (and (bound-and-true-p flymake-mode) (list (gtools--flymake-check)))
                   (and (bound-and-true-p flycheck-mode) (list (gtools--flycheck-check)))))))))

(defun gtools--flymake-check ()
  "Describe what Flymake has found in the current buffer."
  (let* ((disabled (flymake-disabled-backends))
         (started (seq-difference (flymake-running-backends) disabled)))
    (list :checker "Flymake"
          :state (cond ((not started) "unchecked")
                       ((bound-and-true-p flymake--recent-changes) "stale")
                       ((seq-difference started (flymake-reporting-backends)) "running")
                       (t "finished"))
          ;; Before Emacs 30 that backend is in every buffer, and gives up in most.
          :failed (vconcat (seq-filter #'symbolp (remq 'flymake-proc-legacy-flymake disabled)))
          ;; Unlike its diagnostic, an overlay moves with the text.
          :problems (vconcat (cl-loop for overlay in (overlays-in (point-min) (point-max))
                                      for diagnostic = (overlay-get overlay 'flymake-diagnostic)
                                      when diagnostic
                                      collect (gtools--flymake-problem diagnostic (overlay-start overlay)))))))

(defun gtools--flymake-problem (diagnostic position)
  "Describe Flymake's DIAGNOSTIC, which is at POSITION."
  (let ((severity (flymake--severity (flymake-diagnostic-type diagnostic))))
    `( :file nil ,@(gtools--line-and-column position)
       :severity ,(cond ((>= severity (warning-numeric-level :error)) "error")
                        ((>= severity (warning-numeric-level :warning)) "warning")
                        (t "note"))
       :message ,(flymake-diagnostic-text diagnostic)
       :code nil)))

(defun gtools--flycheck-check ()
  "Describe what Flycheck has found in the current buffer."
  (list :checker "Flycheck"
        :state (cond ((eq flycheck-last-status-change 'running) "running")
                     ((not (eq flycheck-last-status-change 'finished)) "unchecked")
                     ((gtools--flycheck-stale-p) "stale")
                     (t "finished"))
        :failed []
        :problems (vconcat (mapcar #'gtools--flycheck-problem flycheck-current-errors))))

(defun gtools--flycheck-stale-p ()
  "Return non-nil if the current buffer may have changed since Flycheck ran."
  (or (bound-and-true-p flycheck-deferred-syntax-check)
      (memq 'idle-change (bound-and-true-p flycheck--idle-trigger-conditions))
      (and (buffer-modified-p) (not (memq 'idle-change flycheck-check-syntax-automatically)))))

(defun gtools--flycheck-problem (problem)
  "Describe Flycheck's PROBLEM."
  (let ((file (flycheck-error-filename problem))
        (code (flycheck-error-id problem)))
    (list :file (and (not (equal file buffer-file-name)) file)
          :line (flycheck-error-line problem)
          :column (flycheck-error-column problem)
          :severity (aref gtools--severities
                          (or (flycheck-error-level-compilation-level (flycheck-error-level problem)) 2))
          :message (or (flycheck-error-message problem) "")
          :code (and code (format "%s" code)))))

;;;; Compilations

(defun gtools--compilation-p (buffer)
  "Return non-nil if BUFFER has the output of a build that the user has started."
  (and (buffer-live-p buffer)
       (not (gtools--hidden-p buffer))
       (not (equal (buffer-name buffer) "*Async-native-compile-log*"))
       (with-current-buffer buffer
         (and (or (derived-mode-p 'compilation-mode) compilation-arguments)
              ;; Grep and its kin list matches, and so have another face for them.
              (not (local-variable-p 'compilation-error-face))))))

(defun gtools--last-compilation ()
  "Return the buffer of the compilation that was last run or shown, if any."
  (seq-find #'gtools--compilation-p
            (cons next-error-last-buffer
                  (seq-sort-by (lambda (buffer) (float-time (or (buffer-local-value 'buffer-display-time buffer) 0)))
                               #'> (buffer-list)))))

(defun gtools--compilation (request)
  "Describe the compilation in the buffer that REQUEST names."
  (let-alist request
    (with-current-buffer (gtools--require-buffer .name .file)
      (save-excursion
        (save-restriction
          (widen)
          (let* ((is-parsed (gtools--parse-compilation))
                 (problems (gtools--compilation-problems)))
            (list :command (car compilation-arguments)
                  :status (gtools--compilation-status)
                  :problems (vconcat problems)
                  :isWhole (gtools--boolean (and is-parsed (length< problems gtools--most-compilation-problems))))))))))

(defun gtools--compilation-status ()
  "Return how the current compilation stands, in the words of its mode line."
  (let ((label (car-safe mode-line-process)))
    (cond ((process-live-p (get-buffer-process (current-buffer))) "running")
          ((stringp label) (string-remove-prefix ":" label)))))

(defun gtools--parse-compilation ()
  "Parse what is left of the current compilation.  Return nil if that is too much."
  (let* ((parsed (if (markerp compilation--parsed) (marker-position compilation--parsed) (point-min)))
         (limit (min (point-max) (+ parsed gtools--most-unparsed-output)))
         (non-essential t))
    (compilation--ensure-parse limit)
    (= limit (point-max))))

(defun gtools--compilation-problems ()
  "Describe the errors and warnings of the current compilation, in their order."
  (goto-char (point-min))
  (cl-loop with line = 1
           with count = 0
           for start = (text-property-not-all (point) (point-max) 'compilation-message nil)
           while (and start (< count gtools--most-compilation-problems))
           for message = (get-text-property start 'compilation-message)
           do (cl-incf line (count-lines (point) (progn (goto-char start) (forward-line 0) (point))))
           when (and (compilation--message->loc message) (> (compilation--message->type message) 0))
           collect (gtools--compilation-problem message line) and do (cl-incf count)
           do (forward-line 1) (cl-incf line)))

(defun gtools--compilation-problem (message output-line)
  "Describe the MESSAGE of a compilation.  Point is on its line, OUTPUT-LINE."
  (pcase-let* ((location (compilation--message->loc message))
               (`(,file ,folder) (compilation--file-struct->file-spec (compilation--loc->file-struct location)))
               (column (compilation--loc->col location)))
    (list :file (if (bufferp file) (or (buffer-file-name file) "") file)
          :folders (vconcat (mapcar (lambda (each) (or each folder default-directory))
                                    (append compilation-search-path '(nil))))
          :line (compilation--loc->line location)
          :column (and column (max 1 (1+ (- column compilation-first-column))))
          :severity (aref gtools--severities (compilation--message->type message))
          :message (buffer-substring-no-properties (point) (min (line-end-position) (+ (point) 2000)))
          :outputLine output-line)))

(provide 'gtools-problems)
;;; gtools-problems.el ends here
