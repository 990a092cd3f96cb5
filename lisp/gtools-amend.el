;;; gtools-amend.el --- Edit what a question proposes  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The buffer of a question has an introduction, and then the text that is
;; proposed: a diff or a plan.  While the user edits that text, the keys
;; that answer are out of the way.  An edit is found by comparing the text,
;; however it was made, and one that is not used is kept in a buffer.

;;; Code:

(require 'gtools-window)

(defvar-local gtools--proposal-start nil
  "The marker at which the proposed text of this buffer starts.")

(defvar-local gtools--proposed-text nil
  "The text of this buffer as it was proposed.")

(defvar-local gtools--answer-map nil
  "The keymap to go back to.  It is non-nil only while the user edits.")

(defvar-local gtools--answer-line nil
  "The header line that this buffer has while the user does not edit.")

(defvar gtools--editing-map
  (let ((map (make-sparse-keymap)))
    (define-key map (kbd "C-c C-c") #'gtools-finish-editing)
    (define-key map (kbd "C-c C-k") #'gtools-discard-edits)
    (define-key map [remap read-only-mode] #'gtools-finish-editing)
    map)
  "The keys that end the editing of a proposal.")

(defun gtools--insert-proposal (text)
  "Insert the proposed TEXT after the introduction, which is all of this buffer."
  (add-text-properties (point-min) (point-max) '(read-only t front-sticky (read-only) rear-nonsticky t))
  (goto-char (point-max))
  (setq gtools--proposal-start (point-marker)
        gtools--proposed-text text)
  (save-excursion (insert text)))

(defun gtools--edited-proposal ()
  "Return the proposed text of this buffer if the user has changed it."
  (when gtools--proposed-text
    (let ((text (save-restriction (widen) (buffer-substring gtools--proposal-start (point-max)))))
      (unless (equal text gtools--proposed-text)
        text))))

(defun gtools--replace-proposal (text)
  "Put TEXT in the place of what this buffer proposes."
  (let ((inhibit-read-only t))
    (widen)
    (delete-region gtools--proposal-start (point-max))
    (goto-char gtools--proposal-start)
    (save-excursion (insert text))))

(defun gtools--set-answer-line (line)
  "Make LINE the header line, or have it be that once the user stops editing."
  (setq gtools--answer-line line)
  (unless gtools--answer-map
    (setq header-line-format line)))

(defun gtools--start-editing (&optional keymap)
  "Let the user edit the proposed text, with the further keys of KEYMAP."
  (unless gtools--answer-map
    (setq gtools--answer-map (current-local-map)
          buffer-read-only nil
          header-line-format (gtools--offers-line '(("C-c C-c" gtools-finish-editing "done, back to the answers")
                                                    ("C-c C-k" gtools-discard-edits "discard all edits"))))
    (use-local-map (make-composed-keymap gtools--editing-map keymap))
    (add-hook 'pre-command-hook #'gtools--keep-before-return nil t)
    (buffer-enable-undo)
    (goto-char (max (point) gtools--proposal-start))))

(defun gtools--keep-before-return ()
  "Have what is typed at the end of a CRLF line go before its CR."
  (when (and (eolp) (eq (char-before) ?\r) (not (memq this-command '(forward-char right-char))))
    (backward-char)))

(defun gtools-finish-editing ()
  "Stop editing the proposal, so that the keys answer its question again."
  (interactive)
  (gtools--select-clicked-window)
  (when gtools--answer-map
    (use-local-map gtools--answer-map)
    (setq gtools--answer-map nil
          buffer-read-only t
          header-line-format gtools--answer-line)))

(defun gtools-discard-edits ()
  "Go back to what the model proposed.  You can undo that."
  (interactive)
  (gtools--select-clicked-window)
  (when (gtools--edited-proposal)
    (gtools--replace-proposal gtools--proposed-text)
    (message "This is the model's proposal again"))
  (gtools-finish-editing))

(defun gtools--keep-unused-edit (text)
  "Keep TEXT, an edit by the user that has had no effect, and say where it is."
  (unless (string-blank-p text)
    (with-current-buffer (generate-new-buffer "*gtools unused edit*")
      (insert (substring-no-properties text))
      (goto-char (point-min))
      (let ((inhibit-message nil))
        (message "gtools: Your edit was not used; it is kept in %s" (buffer-name))))))

(provide 'gtools-amend)
;;; gtools-amend.el ends here
