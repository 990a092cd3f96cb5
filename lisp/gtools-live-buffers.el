;;; gtools-live-buffers.el --- Buffers, as the bridge serves them  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Lists, reads and changes buffers.  The program decides which ones a
;; model may reach; what is never to be written is refused here.

;;; Code:

(require 'gtools-buffers)
(require 'gtools-operations)
(require 'gtools-org-changes)
(eval-when-compile (require 'let-alist))

(defconst gtools--largest-buffer 32000000
  "The most characters of a buffer that is read.  Emacs waits while it sends them.")

(defun gtools--hidden-p (buffer)
  "Return non-nil if BUFFER is the minibuffer, or internal to some package."
  (or (minibufferp buffer) (string-prefix-p " " (buffer-name buffer))))

(defun gtools--file-of (buffer)
  "Return the file whose text BUFFER has, if any."
  (buffer-file-name (or (buffer-base-buffer buffer) buffer)))

(defun gtools--stale-p (buffer)
  "Return non-nil if BUFFER is unmodified, and its file has changed since."
  (let ((file (gtools--file-of buffer)))
    (and file (not (buffer-modified-p buffer)) (not (file-remote-p file)) (file-exists-p file)
         (not (verify-visited-file-modtime (or (buffer-base-buffer buffer) buffer))))))

(defun gtools--mode-lineage (mode)
  "Return MODE, followed by the modes that it derives from."
  (cl-loop for each = mode then (get each 'derived-mode-parent)
           repeat 20 while each collect each))

(defun gtools--buffer-facts (buffer)
  "Return a plist that describes BUFFER."
  (with-current-buffer buffer
    (let* ((file (gtools--file-of buffer))
           (place (or file (and (derived-mode-p 'dired-mode) default-directory))))
      (list :name (buffer-name)
            :file file
            :folder (and default-directory
                         (if (file-remote-p default-directory) default-directory (expand-file-name default-directory)))
            :listsFolder (gtools--boolean (and place (not file)))
            :isRemote (gtools--boolean (file-remote-p (or place default-directory "")))
            :isIndirect (gtools--boolean (buffer-base-buffer))
            :modes (vconcat (gtools--mode-lineage major-mode))
            :size (buffer-size)
            :isModified (gtools--boolean (buffer-modified-p))
            :isStale (gtools--boolean (gtools--stale-p buffer))
            :isReadOnly (gtools--boolean buffer-read-only)
            :hasChecker (gtools--boolean (or (bound-and-true-p flymake-mode) (bound-and-true-p flycheck-mode)))))))

(defun gtools--list-buffers (request)
  "Describe the buffers that are not hidden, or on REQUEST the unsaved ones."
  (vconcat (cl-loop for buffer in (buffer-list)
                    unless (gtools--hidden-p buffer)
                    when (or (not (alist-get 'unsaved request))
                             (and (buffer-file-name buffer) (buffer-modified-p buffer)))
                    collect (gtools--buffer-facts buffer))))

(defun gtools--require-buffer (name file)
  "Return the buffer NAME, or signal if it is gone, hidden or no longer has FILE."
  (let ((buffer (get-buffer name)))
    (unless (and buffer (not (gtools--hidden-p buffer)) (equal (gtools--file-of buffer) file))
      (gtools--buffer-gone name))
    buffer))

(defun gtools--whole-text ()
  "Return all text of the current buffer, as the program sees it."
  (when (> (buffer-size) gtools--largest-buffer)
    (gtools--fail "too_large" (format "%s has over %d characters" (buffer-name) gtools--largest-buffer)
                  "Ask the user to save it as a file."))
  (save-restriction
    (widen)
    (gtools--unicode (buffer-substring-no-properties (point-min) (point-max)))))

(defun gtools--refuse-change (code problem &optional hint)
  "Signal the error CODE, as the current buffer has PROBLEM.  HINT is the remedy."
  (gtools--fail code (format "The buffer %s %s" (buffer-name) problem) (or hint "Tell the user.")))

(defun gtools--buffer-gone (name)
  "Signal that the buffer NAME is not what it was a moment ago."
  (gtools--fail "conflict" (format "The buffer %s was killed or renamed meanwhile" name) "Call list_buffers."))

(defun gtools--read-buffer (request)
  "Return the text of the buffer that REQUEST names, and the line of its point."
  (let-alist request
    (with-current-buffer (gtools--require-buffer .name .file)
      (list :text (gtools--whole-text) :pointLine (line-number-at-pos nil t)))))

;;;; Changes

(defun gtools--follow-files (request)
  "Bring unmodified buffers up to date with the files in REQUEST."
  (let ((enable-local-variables :safe))
    (gtools--refresh-buffers (alist-get 'files request) (alist-get 'folder request)))
  t)

(defun gtools--change-buffers (request)
  "Make each change in REQUEST or none, or only check them."
  (let ((changes (alist-get 'changes request)))
    (mapc #'gtools--check-change changes)
    (unless (alist-get 'onlyCheck request)
      (gtools--apply-changes changes)
      (gtools--tell-org-of-change (remq nil (mapcar (lambda (change) (alist-get 'file change)) changes))))
    t))

(defun gtools--check-change (change)
  "Signal what stands in the way of CHANGE."
  (let-alist change
    (cond
     (.before (with-current-buffer (gtools--require-buffer .name .file)
                (gtools--check-writable)
                (unless (equal .before (secure-hash 'sha256 (encode-coding-string (gtools--whole-text) 'utf-8-unix)))
                  (gtools--refuse-change "conflict" "has changed meanwhile" "Read it again, then repeat the call."))
                (save-restriction
                  (widen)
                  (mapc #'gtools--check-splice .splices))))
     ((string-prefix-p " " .name)
      (gtools--fail "denied" "A name that starts with a space is that of a hidden buffer" "Choose another name."))
     ((get-buffer .name)
      (gtools--fail "conflict" (format "A buffer %s was made meanwhile" .name) "Read it, then repeat the call.")))))

(defun gtools--check-writable ()
  "Signal if the current buffer must not be changed, or Emacs would ask first."
  (let ((base (or (buffer-base-buffer) (current-buffer))))
    (cond
     ((or (get-buffer-process (current-buffer)) (get-buffer-process base))
      (gtools--refuse-change "denied" "belongs to a process" "No tool writes to such a buffer."))
     (buffer-read-only
      (gtools--refuse-change "denied" "is read-only" "Ask the user whether to make it writable."))
     ((or (not (buffer-file-name base)) (buffer-modified-p base)))
     ((gtools--stale-p base)
      (gtools--refuse-change "conflict" "is older than its file" "Call edit_file, or ask the user to revert it."))
     ((stringp (file-locked-p (buffer-file-name base)))
      (gtools--refuse-change "unsaved_buffer" "has a file that another Emacs is editing")))))

(defun gtools--check-splice (splice)
  "Signal if SPLICE cannot be made in the current buffer without a loss."
  (let-alist splice
    (let ((start (1+ .start))
          (end (1+ .end)))
      (when (text-property-not-all start end 'read-only nil)
        (gtools--refuse-change "denied" "has read-only text there"))
      (when (string-match-p gtools--not-unicode (string-to-multibyte (buffer-substring-no-properties start end)))
        (gtools--refuse-change "invalid_input" "has raw bytes there, which no undo could bring back"
                               "Leave each U+FFFD where it is."))
      (when-let* ((coding (cond ((not enable-multibyte-characters) 'us-ascii)
                                ((not buffer-file-name) nil)
                                ((not (eq (coding-system-type buffer-file-coding-system) 'undecided))
                                 buffer-file-coding-system)))
                  (position (unencodable-char-position 0 (length .text) coding nil .text)))
        (gtools--refuse-change "invalid_input"
                               (format "is in %s, which cannot hold %c" (coding-system-base coding) (aref .text position))
                               "Write it another way, or ask the user to convert the file to UTF-8.")))))

(defun gtools--apply-changes (pending)
  "Make each change in PENDING as one step of undo, or take back all."
  (when pending
    (let-alist (car pending)
      (let ((buffer (get-buffer-create .name))
            (is-done nil))
        (unwind-protect
            (with-current-buffer buffer
              (unless .before (gtools--set-up-buffer .mode .folder))
              (undo-boundary)
              (atomic-change-group
                (gtools--splice .splices)
                (gtools--apply-changes (cdr pending)))
              (undo-boundary)
              (setq is-done t))
          (when (if is-done (not .after) (not .before))
            (let ((kill-buffer-query-functions nil))
              (kill-buffer buffer))))))))

(defun gtools--set-up-buffer (mode folder)
  "Give the current buffer, which is new, its MODE and FOLDER.
It is still empty, since a major mode acts on some of the text that it finds."
  (when folder (setq default-directory (file-name-as-directory folder)))
  (when (equal mode "org-mode") (org-mode)))

(defun gtools--splice (splices)
  "Apply SPLICES, which count characters from 0, to the current buffer."
  (save-excursion
    (save-restriction
      (widen)
      (dolist (splice (reverse splices))
        (let-alist splice
          ;; With the new text first, a marker at either end of the old text stays at that end.
          (goto-char (1+ .start))
          (insert .text)
          (delete-region (point) (+ (point) (- .end .start))))))))

(provide 'gtools-live-buffers)
;;; gtools-live-buffers.el ends here
