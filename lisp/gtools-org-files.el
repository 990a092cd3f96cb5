;;; gtools-org-files.el --- The user's Org files, in a batch Emacs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; This Emacs opens no file of the user's.  The program sends each text,
;; since it knows the roots, the secrets and the unsaved buffers.  When Org
;; wants a file that was not sent, such as an archive, the work ends with
;; the names of those files, and the program asks again.

;;; Code:

(require 'gtools-batch-settings)
(require 'gtools-operations)
(require 'gtools-org-inert)
(eval-when-compile (require 'let-alist))

(defvar gtools--sent-files nil
  "An alist from the name of each file that was sent to its description.")

(defvar gtools--wanted-files nil
  "The names of the files that Org has wanted, and that were not sent.")

(defun gtools--with-org-files (request work)
  "Take on the settings and files of REQUEST, and call WORK.
Return a plist with its result as :value, or else with the files :wanted."
  (let-alist request
    (pcase-dolist (`(,option . ,value) (read .options))
      (set-default option value))
    (setq gtools--sent-files (mapcar (lambda (file) (cons (alist-get 'name file) file)) .files)))
  (gtools--make-org-inert)
  (setq org-modules nil)
  (dolist (option '(org-element-cache-persistent org-id-track-globally org-bookmark-names-plist))
    (set option nil))
  (advice-add 'org-file-contents :override #'gtools--setup-text)
  (advice-add 'find-file-noselect :override #'gtools--sent-buffer)
  (or (catch 'gtools-wanted (list :value (funcall work)))
      (list :wanted (vconcat (reverse gtools--wanted-files)))))

(defun gtools--sent-file (name)
  "Return the file NAME as it was sent, or else note that it is wanted."
  (or (cdr (assoc name gtools--sent-files))
      (ignore (cl-pushnew name gtools--wanted-files :test #'equal))))

(defun gtools--stop-if-files-are-wanted ()
  "End the work if Org has had to do without a file so far."
  (when gtools--wanted-files
    (throw 'gtools-wanted nil)))

(defun gtools--setup-text (name &rest _)
  "Return the text of the setup file NAME, or nil if it may not be read."
  (alist-get 'text (cdr (assoc name gtools--sent-files))))

(defun gtools--sent-buffer (name &rest _)
  "Return a buffer with the file NAME, in Org mode unless it is empty."
  (or (get-file-buffer name)
      (let-alist (or (gtools--sent-file (expand-file-name name)) (gtools--stop-if-files-are-wanted))
        (or (and .real (seq-find (lambda (buffer) (equal (buffer-local-value 'buffer-file-truename buffer) .real))
                                 (buffer-list)))
            (with-current-buffer (generate-new-buffer (file-name-nondirectory .name))
              (insert (or .text ""))
              (setq buffer-file-name .name
                    buffer-file-truename .real
                    default-directory (file-name-directory .name))
              ;; Org gives a new archive its mode line only if it has to turn the mode on.
              (when (or .text (string-suffix-p ".org" .name))
                (gtools--start-org-mode (and .options (read .options))))
              (current-buffer))))))

(defun gtools--start-org-mode (options)
  "Turn Org mode on, with OPTIONS and those local variables that are harmless."
  (let ((org-inhibit-startup t))
    (org-mode))
  ;; What Org has just taken from the text is newer.
  (pcase-dolist (`(,option . ,value) options)
    (unless (local-variable-p option)
      (set (make-local-variable option) value)))
  (let ((enable-local-variables :all)
        (enable-dir-local-variables nil)
        (read-circle nil))
    (cl-letf (((symbol-function 'hack-local-variables-apply) #'ignore))
      (ignore-errors (hack-local-variables 'no-mode))))
  (pcase-dolist (`(,option . ,value) file-local-variables-alist)
    (when (memq option gtools--local-org-options)
      (set (make-local-variable option) value))))

(defun gtools--describe-org-entry ()
  "Return a plist that describes the entry at point."
  (save-excursion
    (org-back-to-heading t)
    (pcase-let ((`(,_ ,_ ,todo ,_ ,title) (org-heading-components)))
      (list :line (line-number-at-pos)
            :title (or title "")
            :todo todo
            :priority (and (looking-at org-priority-regexp) (match-string 2))
            :tags (vconcat (org-get-tags))))))

(provide 'gtools-org-files)
;;; gtools-org-files.el ends here
