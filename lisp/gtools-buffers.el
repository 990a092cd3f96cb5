;;; gtools-buffers.el --- Keep buffers and changed files in step  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; What the program must know of this Emacs before it changes a file, and
;; what this Emacs must do afterwards.

;;; Code:

(require 'seq)
(eval-when-compile (require 'let-alist))
(require 'gtools-org-changes)

(defun gtools--file-buffers ()
  "Return the buffers that visit local files."
  (seq-filter (lambda (buffer)
                (let ((file (buffer-file-name buffer)))
                  (and file (not (file-remote-p file)))))
              (buffer-list)))

(defun gtools--unsaved-files ()
  "Return the local files whose buffers are modified."
  (mapcar #'buffer-file-name (seq-filter #'buffer-modified-p (gtools--file-buffers))))

(defun gtools--local-names (files)
  "Return the absolute names of the local ones among FILES, which may hold nil."
  (mapcar (lambda (file) (directory-file-name (expand-file-name file)))
          (seq-filter (lambda (file) (and (stringp file) (not (file-remote-p file)))) files)))

(defun gtools--init-files ()
  "Return the init files and folders of this Emacs."
  (gtools--local-names (list user-emacs-directory user-init-file (bound-and-true-p custom-file)
                             (bound-and-true-p package-user-dir))))

(defun gtools--other-lisp-folders ()
  "Return the folders of `load-path' that `gtools--init-files' does not cover."
  (let ((covered (mapcar #'file-name-as-directory (gtools--init-files))))
    (seq-remove (lambda (folder) (seq-some (lambda (above) (string-prefix-p above folder)) covered))
                (gtools--local-names load-path))))

(defun gtools--refresh-buffers (files directory)
  "Bring unmodified buffers up to date with FILES, from a call in DIRECTORY.
Each of FILES has a `path', and a `destination' if it has moved.
One with `counts' is a folder, in which any file may have changed.
One with `isRepository' is a work tree whose HEAD or index has."
  (let* ((folder (file-truename directory))
         (absolute (lambda (path) (if (string-prefix-p "/" path) path (concat folder "/" path))))
         moves written summarised gone)
    (seq-doseq (file files)
      (let-alist file
        (let ((path (funcall absolute .path)))
          (cond (.destination
                 (push (cons (expand-file-name path) (expand-file-name (funcall absolute .destination))) moves))
                (.isRepository (gtools--refresh-vc-soon path))
                (.counts (push path summarised))
                (t (push path written))))))
    (setq moves (nreverse moves))
    (dolist (buffer (seq-remove #'buffer-modified-p (gtools--file-buffers)))
      (with-demoted-errors "gtools could not refresh a buffer: %S"
        (with-current-buffer buffer
          (let ((has-moved (and moves (gtools--follow-moves moves))))
            ;; There can be thousands of files, so they are gone through only for a buffer that is stale.
            (when (and (not (verify-visited-file-modtime))
                       (or has-moved
                           (seq-some (lambda (path) (file-in-directory-p buffer-file-name path)) summarised)
                           (member buffer-file-name written)
                           (seq-some (lambda (path) (file-equal-p buffer-file-name path)) written)
                           (gtools--removed-with-p written)))
              (if (file-exists-p buffer-file-name)
                  (gtools--revert-if-visiting buffer-file-name)
                (push (buffer-name) gone)))))))
    (gtools--tell-org-of-change written)
    (when gone
      (let ((inhibit-message nil))
        (message "gtools removed the file of %s; the text is still in Emacs" (mapconcat #'identity gone ", "))))))

(defun gtools--removed-with-p (paths)
  "Return non-nil if this buffer's file is gone, and was among or in PATHS."
  (and (not (file-exists-p buffer-file-name))
       (let ((visited (concat (file-truename buffer-file-name) "/")))
         (seq-some (lambda (path) (string-prefix-p (concat (expand-file-name path) "/") visited)) paths))))

(defun gtools--revert-if-visiting (file)
  "Read the current buffer anew if it visits FILE, under any of its names."
  (when (and (file-equal-p buffer-file-name file) (not (verify-visited-file-modtime)))
    (let ((was-read-only buffer-read-only))
      (save-restriction
        (revert-buffer :ignore-auto :noconfirm :preserve-modes))
      (setq buffer-read-only was-read-only))))

(defun gtools--follow-moves (routes)
  "Make the current buffer follow its file along ROUTES, and say if it has moved.
Each of ROUTES is a cons of a file or folder and its destination."
  (let ((visited (concat (file-truename (file-name-directory buffer-file-name))
                         (file-name-nondirectory buffer-file-name)))
        (time-read (visited-file-modtime))
        (change-major-mode-with-file-name nil)
        has-moved)
    (pcase-dolist (`(,from . ,to) routes)
      (when (string-prefix-p (concat from "/") (concat visited "/"))
        (setq visited (concat to (substring visited (length from)))
              has-moved t)))
    (when has-moved
      (set-visited-file-name visited :no-query :along-with-file)
      ;; The new name has made Emacs forget that the file may have changed before it was moved.
      (set-visited-file-modtime time-read))
    has-moved))

;;;; The state of version control

(defvar gtools--stale-vc-buffers nil
  "The buffers whose mode line has yet to follow their repository.")

(defvar gtools--vc-timer nil
  "The timer that refreshes the next of `gtools--stale-vc-buffers'.")

(defun gtools--refresh-vc-soon (top)
  "Have the mode lines of the files under TOP follow their repository.
Each takes a few runs of git, so they take turns, the latest used first."
  (dolist (buffer (reverse (gtools--file-buffers)))
    (when (string-prefix-p (file-name-as-directory top)
                           (expand-file-name (or (buffer-local-value 'buffer-file-truename buffer) "/")))
      (setq gtools--stale-vc-buffers (cons buffer (delq buffer gtools--stale-vc-buffers)))))
  (gtools--schedule-vc-refresh))

(defun gtools--schedule-vc-refresh ()
  "See to it that the next stale mode line is refreshed, if there is one."
  (when (and gtools--stale-vc-buffers (not gtools--vc-timer))
    (setq gtools--vc-timer (run-at-time 0.1 nil #'gtools--refresh-next-vc))))

(defun gtools--refresh-next-vc ()
  "Refresh one stale mode line, unless the user is typing."
  (setq gtools--vc-timer nil)
  (unwind-protect
      (let ((buffer (and (not (input-pending-p)) (pop gtools--stale-vc-buffers))))
        (when (buffer-live-p buffer)
          (with-current-buffer buffer
            ;; For a link, Emacs would ask whether to follow it.
            (when (and buffer-file-name (not (file-symlink-p buffer-file-name)) (file-directory-p default-directory))
              (with-demoted-errors "gtools could not refresh a mode line: %S"
                (vc-refresh-state))))))
    (gtools--schedule-vc-refresh)))

(provide 'gtools-buffers)
;;; gtools-buffers.el ends here
