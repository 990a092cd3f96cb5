;;; gtools-capture-edits.el --- Tell a capture's edits from all others  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; A capture stays open while the user goes on with other work, in the same
;; file too.  Its undo must take back only its own edits: what Org and its
;; hooks do as it opens, ends and is refiled, and what is typed into the note.
;;
;; An edit log has a record for each file that its capture has edited.  A
;; record has the whole text before and after each stretch of such edits.
;; Any other edit ends a stretch.  The program merges the stretches out.

;;; Code:

(require 'gtools-json)
(require 'org-capture)

(defconst gtools--largest-logged-buffer 10000000
  "The most characters of a buffer whose edits are logged.")

(cl-defstruct (gtools--edit-log (:constructor gtools--make-edit-log) (:copier nil))
  "The edits of one capture, whose NOTE is its capture buffer."
  note records)

(cl-defstruct (gtools--edit-record (:constructor gtools--make-edit-record) (:copier nil))
  "The edits of one capture in one BUFFER.
STRETCHES has conses of two texts, the latest first.  One under way
has no second text yet.  FAREWELL describes a buffer that was killed."
  buffer is-new was-unsaved stretches farewell)

(defvar gtools--edit-logs nil
  "The logs of the captures that are open.")

(defvar gtools--acting-capture nil
  "A cons of the log whose capture is at work, and the depth of the minibuffer.")

(defun gtools--start-edit-log ()
  "Return a new log, to be kept until `gtools--stop-edit-log'."
  (add-hook 'before-change-functions #'gtools--log-edit)
  (add-hook 'kill-buffer-hook #'gtools--log-kill)
  (car (push (gtools--make-edit-log) gtools--edit-logs)))

(defun gtools--stop-edit-log (log)
  "Add nothing more to LOG."
  (setq gtools--edit-logs (delq log gtools--edit-logs))
  (unless gtools--edit-logs
    (remove-hook 'before-change-functions #'gtools--log-edit)
    (remove-hook 'kill-buffer-hook #'gtools--log-kill)))

(defun gtools--act-for-capture (log function)
  "Call FUNCTION, and count all that it edits as part of the capture of LOG."
  (let ((gtools--acting-capture (cons log (minibuffer-depth))))
    (unwind-protect (funcall function)
      (mapc #'gtools--end-stretch (gtools--edit-log-records log)))))

;;;; Logging

(defun gtools--log-edit (start end)
  "Tell each log that the text from START to END is about to change."
  (let ((buffer (or (buffer-base-buffer) (current-buffer))))
    ;; A file gets its true name only once it is read, which for a compressed one looks like an edit.
    (when (and (buffer-file-name buffer) (buffer-local-value 'buffer-file-truename buffer))
      (save-match-data
        (dolist (log gtools--edit-logs)
          (let ((record (gtools--find-edit-record log buffer)))
            (cond ((not (gtools--own-edit-p log start end)) (when record (gtools--end-stretch record)))
                  (record (gtools--begin-stretch record))
                  ;; Org gives the name of a file to its scratch copies too.
                  ((eq buffer (get-file-buffer (buffer-file-name buffer)))
                   (gtools--begin-stretch (gtools--add-edit-record log buffer))))))))))

(defun gtools--own-edit-p (log start end)
  "Return non-nil if the edit from START to END belongs to the capture of LOG."
  (cond (revert-buffer-in-progress-p nil)
        ;; While a refile prompts, the user can leave the minibuffer and edit anything.
        ((eql (cdr gtools--acting-capture) (minibuffer-depth)) (eq (car gtools--acting-capture) log))
        ((eq (current-buffer) (gtools--edit-log-note log))
         (<= (org-capture-get :begin-marker 'local) start end (org-capture-get :end-marker 'local)))))

(defun gtools--find-edit-record (log buffer)
  "Return the record that LOG has of BUFFER, if any."
  (cl-find buffer (gtools--edit-log-records log) :key #'gtools--edit-record-buffer))

(defun gtools--add-edit-record (log buffer)
  "Give LOG a record of BUFFER, and return that."
  (let ((file (buffer-file-name buffer)))
    (car (push (gtools--make-edit-record :buffer buffer
                                         :is-new (not (or (file-remote-p file) (file-exists-p file)))
                                         :was-unsaved (buffer-modified-p buffer))
               (gtools--edit-log-records log)))))

(defun gtools--recorded-text (record)
  "Return all text of the buffer of RECORD, or `too-large'."
  (with-current-buffer (gtools--edit-record-buffer record)
    (if (> (buffer-size) gtools--largest-logged-buffer)
        'too-large
      (org-with-wide-buffer (buffer-substring-no-properties (point-min) (point-max))))))

(defun gtools--begin-stretch (record)
  "See to it that a stretch of RECORD is under way."
  (let ((latest (car (gtools--edit-record-stretches record))))
    (when (or (not latest) (cdr latest))
      (let ((text (gtools--recorded-text record)))
        (if (equal text (cdr latest))
            (setcdr latest nil)
          (push (list text) (gtools--edit-record-stretches record)))))))

(defun gtools--end-stretch (record)
  "End the stretch of RECORD, if one is under way."
  (let ((latest (car (gtools--edit-record-stretches record))))
    (when (and (not (cdr latest)) (buffer-live-p (gtools--edit-record-buffer record)))
      (setcdr latest (gtools--recorded-text record)))))

(defun gtools--log-kill ()
  "Have each log describe the current buffer while it still can."
  (dolist (log gtools--edit-logs)
    (when-let* ((record (gtools--find-edit-record log (current-buffer))))
      (setf (gtools--edit-record-farewell record) (gtools--describe-edit-record record :is-killed)))))

;;;; What a log is for

(defun gtools--describe-edits (log)
  "Return a vector that describes each file that the capture of LOG has edited."
  (vconcat (seq-filter #'identity
                       (mapcar (lambda (record)
                                 (if (buffer-live-p (gtools--edit-record-buffer record))
                                     (gtools--describe-edit-record record nil)
                                   (gtools--edit-record-farewell record)))
                               (reverse (gtools--edit-log-records log))))))

(defun gtools--describe-edit-record (record is-killed)
  "Return a plist that describes RECORD, whose buffer may be one that IS-KILLED.
Its texts are in base64: the bytes of the file, or of the buffer in
UTF-8 if that is unsaved."
  (gtools--end-stretch record)
  (with-current-buffer (gtools--edit-record-buffer record)
    (let* ((is-saved (or is-killed (not (buffer-modified-p))))
           (stretches (gtools--edit-record-stretches record))
           (text (gtools--recorded-text record))
           (encode (lambda (version)
                     (if is-saved
                         (encode-coding-string version (or buffer-file-coding-system 'utf-8-unix))
                       (encode-coding-string (gtools--unicode version) 'utf-8-unix))))
           (pack (lambda (version) (base64-encode-string (funcall encode version) :no-line-break)))
           (obstacle (cond ((or (not buffer-file-name) (file-remote-p buffer-file-name)) 'elsewhere)
                           ((memq 'too-large (cons text (flatten-tree stretches))) 'too-large)
                           ((and is-saved (not (gtools--file-has-bytes-p (funcall encode text)))) 'differs))))
      `( :name ,(buffer-name) :file ,buffer-file-name
         :isSaved ,(gtools--boolean is-saved)
         :isNew ,(gtools--boolean (gtools--edit-record-is-new record))
         :wasUnsaved ,(gtools--boolean (gtools--edit-record-was-unsaved record))
         :obstacle ,obstacle
         ,@(unless obstacle
             (list :stretches (vconcat (mapcar (lambda (stretch)
                                                 (list :before (funcall pack (car stretch))
                                                       :after (funcall pack (cdr stretch))))
                                               stretches))
                   :present (and (not (equal text (cdar stretches))) (funcall pack text))))))))

(defun gtools--file-has-bytes-p (bytes)
  "Return non-nil if the file of this buffer has BYTES, as no encrypted one does."
  (let ((file buffer-file-name))
    (with-temp-buffer
      (set-buffer-multibyte nil)
      (and (ignore-error file-error (insert-file-contents-literally file))
           (equal (buffer-string) bytes)))))

(defun gtools--take-back-edits (log &optional only)
  "Restore the buffers of LOG, or ONLY that one, which have had no other edit."
  (dolist (record (gtools--edit-log-records log))
    (let ((buffer (gtools--edit-record-buffer record))
          (text (caar (last (gtools--edit-record-stretches record)))))
      (when (and (memq only (list nil buffer)) (buffer-live-p buffer) (buffer-modified-p buffer) (stringp text))
        (with-current-buffer buffer
          (org-with-wide-buffer (replace-region-contents (point-min) (point-max) (lambda () text)))
          (set-buffer-modified-p (gtools--edit-record-was-unsaved record)))))))

(provide 'gtools-capture-edits)
;;; gtools-capture-edits.el ends here
