;;; gtools-org-follow.el --- Keep Org's clock and its IDs on entries that have moved  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; When Org moves an entry, it takes the running clock along, and notes the
;; new file of each ID.  When gtools does, or undoes that, this Emacs sees
;; only a new text.  So both are looked for again after a change.

;;; Code:

(require 'gtools-org-visit)

(declare-function org-id-add-location "org-id")
(declare-function org-id-locations-load "org-id")
(defvar org-clock-start-time)
(defvar org-id-locations)
(defvar org-id-track-globally)

(defconst gtools--most-followed-files 20
  "A change of more Org files is no move of an entry, and is not read.")

(defun gtools--follow-org-entries (files)
  "Bring the clock and the IDs up to date with the changed FILES."
  (setq files (seq-filter (lambda (file) (string-match-p "\\.org\\(?:_archive\\)?\\'" file)) files))
  (when (length> files gtools--most-followed-files)
    (setq files nil))
  (when (and (featurep 'org-id) org-id-track-globally)
    (mapc #'gtools--follow-ids files))
  (when (marker-buffer org-clock-marker)
    (gtools--follow-clock files)))

(defun gtools--call-on-text (file function)
  "Call FUNCTION at the start of FILE's present text, without visiting it."
  (if-let* ((buffer (find-buffer-visiting file)))
      (with-current-buffer buffer
        (org-with-point-at (copy-marker 1) (funcall function)))
    (when (file-regular-p file)
      (with-temp-buffer
        (insert-file-contents file)
        (funcall function)))))

(defun gtools--follow-ids (file)
  "Note FILE for each ID in it that Org knows in another one."
  (unless org-id-locations (org-id-locations-load))
  (when (hash-table-p org-id-locations)
    (gtools--call-on-text
     file (lambda ()
            (while (re-search-forward "^[ \t]*:ID:[ \t]+\\(\\S-+\\)" nil t)
              (let* ((id (match-string-no-properties 1))
                     (known (gethash id org-id-locations)))
                (when (and known (not (file-equal-p known file)))
                  (org-id-add-location id file))))))))

(defun gtools--follow-clock (files)
  "If the running clock has lost its line, find that in its own file or in FILES."
  (let* ((stamp (concat "CLOCK: *\\[" (format-time-string "%F[^]\n]* %R" org-clock-start-time) "\\]"))
         (find-line (lambda () (and (re-search-forward (concat "^[ \t]*\\(" stamp "\\)[ \t]*$") nil t)
                                    (goto-char (match-end 1)))))
         (own (marker-buffer org-clock-marker)))
    (unless (org-with-point-at org-clock-marker (beginning-of-line) (looking-at-p (concat "[ \t]*" stamp)))
      (when-let* ((file (seq-find (lambda (file) (and file (gtools--call-on-text file find-line)))
                                  `(,(buffer-file-name own) ,@files ,@(gtools--unsaved-org-files)))))
        (with-current-buffer (or (find-buffer-visiting file) (gtools--visit-inertly file))
          (org-with-point-at (copy-marker 1)
            (funcall find-line)
            (move-marker org-clock-marker (point) (current-buffer))
            (org-back-to-heading t)
            (move-marker org-clock-hd-marker (point) (current-buffer))))))))

(defun gtools--unsaved-org-files ()
  "Return the Org files whose buffers are modified."
  (mapcar #'buffer-file-name (seq-filter #'buffer-modified-p (org-buffer-list 'files))))

(provide 'gtools-org-follow)
;;; gtools-org-follow.el ends here
