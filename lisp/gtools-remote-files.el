;;; gtools-remote-files.el --- Follow what a call has done on another host  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; After a call, unmodified buffers get the new text of their files, and
;; images are fetched for the model.  TRAMP would keep Emacs waiting for both,
;; so the bytes come through the link.

;;; Code:

(require 'gtools-link)
(require 'gtools-remote-names)
(eval-when-compile (require 'let-alist))

(declare-function tramp-dissect-file-name "tramp")
(declare-function tramp-flush-directory-properties "tramp-cache")

(defvar gtools--unfollowed nil
  "An alist of hosts and the changes there that buffers have yet to follow.")

(defvar gtools--private-folder nil
  "A private folder on this machine, which goes when Emacs ends.")

(defun gtools--make-private-folder (name)
  "Return the folder NAME in `gtools--private-folder', made if need be."
  (unless (and gtools--private-folder (file-directory-p gtools--private-folder))
    (let ((folder (setq gtools--private-folder (make-temp-file "gtools-remote" :folder))))
      (add-hook 'kill-emacs-hook (lambda () (ignore-errors (delete-directory folder :recursive))))))
  (let ((folder (expand-file-name name gtools--private-folder)))
    (make-directory folder :parents)
    folder))

(defun gtools--save-copy (bytes path)
  "Write BYTES to a new local file with the extension of PATH, and return its name."
  (let ((coding-system-for-write 'binary)
        (file-name-handler-alist nil)
        (inhibit-message t)
        (message-log-max nil))
    (make-temp-file (expand-file-name "copy" (gtools--make-private-folder "copies"))
                    nil (file-name-extension path :period) bytes)))

;;;; Buffers

(defun gtools--follow-later (host request)
  "Keep REQUEST, a \"follow-files\" from HOST, for the end of its call."
  (let-alist request
    (push (list :folder .folder :files (vconcat .files)) (alist-get host gtools--unfollowed nil nil #'equal))))

(defun gtools--note-followed-files (host errors)
  "Keep each \"follow-files\" in ERRORS, the standard error of a call on HOST."
  (dolist (line (split-string errors "\n"))
    (when (string-prefix-p "{\"operation\":\"follow-files\"" line)
      (ignore-errors (gtools--follow-later host (gtools--read-json line 'list))))))

(defun gtools--follow-host (host callback)
  "Bring the unmodified buffers of HOST up to date, and then call CALLBACK."
  (let* ((changes (reverse (cdr (assoc host gtools--unfollowed))))
         (buffers (and changes (seq-filter (lambda (buffer)
                                             (and (gtools--path-on-machine (buffer-file-name buffer) host)
                                                  (not (buffer-modified-p buffer))))
                                           (buffer-list))))
         (visited (mapcar (lambda (buffer)
                            (list (gtools--path-on-machine (buffer-file-name buffer) host) buffer
                                  (buffer-chars-modified-tick buffer)))
                          buffers)))
    (setq gtools--unfollowed (assoc-delete-all host gtools--unfollowed))
    (when changes
      (dolist (prefix (delete-dups (cons host (mapcar (lambda (buffer) (file-remote-p (buffer-file-name buffer))) buffers))))
        (tramp-flush-directory-properties (tramp-dissect-file-name prefix) "/")))
    (if (not (and visited (gtools--link-of host)))
        (funcall callback)
      (gtools--exchange host "follow"
                        (list (gtools--json-bytes (list :visited (vconcat (delete-dups (mapcar #'car visited)))
                                                        :changes (vconcat changes))))
                        (lambda (parts failure _may-have-run)
                          (unwind-protect
                              (if failure
                                  (message "gtools could not refresh the buffers of %s: %s" host (cadr failure))
                                (seq-mapn (lambda (file bytes) (gtools--follow-visits file bytes visited))
                                          (gtools--read-json (gtools--decode-chunks (list (car parts))) 'list) (cdr parts)))
                            (funcall callback)))))))

(defun gtools--follow-visits (file bytes visited)
  "Have each of the VISITED buffers of FILE follow it, and its new BYTES.
A buffer in which the user has typed meanwhile stays as it is."
  (let-alist file
    (pcase-dolist (`(,path ,buffer ,tick) visited)
      (when (and (equal path .visited) (buffer-live-p buffer) (eql tick (buffer-chars-modified-tick buffer)))
        (with-current-buffer buffer
          (with-demoted-errors "gtools could not refresh a buffer: %S"
            (unless (equal .path .visited)
              (gtools--visit-instead (concat (file-remote-p buffer-file-name) .path)))
            (cond ((not .time) (message "gtools removed the file of %s; the text is still in Emacs" (buffer-name)))
                  ;; A mode that shows something else than the text, such as an image, has its own way.
                  ((memq revert-buffer-function '(nil revert-buffer--default)) (gtools--replace-text bytes .time))
                  (t (revert-buffer :ignore-auto :noconfirm :preserve-modes)))))))))

(defun gtools--visit-instead (file)
  "Make this buffer visit FILE.  `set-visited-file-name' would wait for its host."
  (setq buffer-file-name file
        buffer-file-truename file
        default-directory (file-name-directory file)
        buffer-backed-up nil)
  (rename-buffer (file-name-nondirectory file) :unique)
  (when buffer-auto-save-file-name (setq buffer-auto-save-file-name (make-auto-save-file-name)))
  (run-hooks 'after-set-visited-file-name-hook))

(defun gtools--replace-text (bytes time)
  "Revert this buffer from BYTES, which its file has held since TIME."
  (let ((copy (gtools--save-copy bytes buffer-file-name))
        (coding-system-for-read (if enable-multibyte-characters (car buffer-file-coding-system-explicit) 'no-conversion))
        (was-read-only buffer-read-only))
    (run-hooks 'before-revert-hook)
    (unwind-protect
        ;; Without a file, Emacs neither locks it nor asks the host whether it has changed.
        (let ((buffer-file-name nil)
              (buffer-file-truename nil)
              (inhibit-read-only t))
          (save-restriction
            (widen)
            (undo-boundary)
            (insert-file-contents copy nil nil nil :replace)
            (setq buffer-file-coding-system last-coding-system-used))
          (set-buffer-modified-p nil))
      (delete-file copy))
    (set-visited-file-modtime (time-convert time 'list))
    (setq buffer-read-only was-read-only)
    (run-hooks 'after-revert-hook)))

;;;; Images

(defun gtools--fetch-attachments (host directory envelope callback)
  "Fetch the attachments of a call on HOST, in DIRECTORY.
Give CALLBACK its ENVELOPE with local copies in their place.
A path that the host names is never opened on this machine."
  (let ((paths (mapcar (lambda (each) (format "%s" (alist-get 'path each))) (alist-get 'attachments envelope))))
    (if (not paths)
        (funcall callback envelope)
      (gtools--exchange
       host "read" (mapcar (lambda (path) (encode-coding-string path 'utf-8-unix)) paths)
       (lambda (parts _failure _may-have-run)
         (let ((copies (seq-mapn (lambda (attachment path)
                                   (let ((bytes (pop parts)))
                                     `((path . ,(if (length> bytes 0) (gtools--save-copy bytes path) ""))
                                       (name . ,(string-remove-prefix (file-local-name directory) path))
                                       ,@attachment)))
                                 (alist-get 'attachments envelope) paths)))
           (funcall callback (cons (cons 'attachments (vconcat copies)) envelope))))))))

(provide 'gtools-remote-files)
;;; gtools-remote-files.el ends here
