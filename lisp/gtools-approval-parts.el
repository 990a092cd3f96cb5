;;; gtools-approval-parts.el --- The files and hunks of a proposed change  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The program says of which parts a preview consists: each is the diff of
;; one file or buffer, or one line for a step such as a move.  So no name
;; is ever read out of the text.  The heading of a part has that part as
;; its property `gtools-part', and its line in the list of files has it as
;; `gtools-listed'.  That list never changes, since undo counts positions;
;; what has become of a part is shown by an overlay.

;;; Code:

(require 'gtools-amend)
(eval-when-compile (require 'let-alist))

(defvar-local gtools--parts nil
  "For each part of the preview, a cons of its details and its text as proposed.")

(defvar-local gtools--parts-tick nil
  "The value of `buffer-chars-modified-tick' when the list was last updated.")

(defun gtools--split-preview (preview parts)
  "Return a cons of each of PARTS and its text in PREVIEW, with its heading marked."
  (with-temp-buffer
    (insert preview)
    (goto-char (point-min))
    (mapcar (lambda (part)
              (let ((start (point))
                    (lines (alist-get 'lines part)))
                (add-text-properties start (line-beginning-position (1+ (min lines 2)))
                                     `(gtools-part ,part rear-nonsticky t))
                (forward-line lines)
                (cons part (buffer-substring start (point)))))
            parts)))

(defun gtools--insert-part-list ()
  "Insert a line for each part of the preview."
  (pcase-dolist (`(,part . ,_) gtools--parts)
    (let-alist part
      (insert (propertize
               (concat (format "  %-9s" .change)
                       (propertize .name 'font-lock-face 'diff-file-header)
                       (and (> .added 0) (concat " " (propertize (format "+%d" .added) 'font-lock-face 'diff-indicator-added)))
                       (and (> .deleted 0) (concat " " (propertize (format "-%d" .deleted) 'font-lock-face 'diff-indicator-removed)))
                       (and .buffer (propertize (if .path "  in its unsaved buffer, not on disk" "  a buffer, with no file")
                                                'font-lock-face 'warning))
                       "\n")
               'gtools-listed part)))))

(defun gtools--part-regions ()
  "Return each part that is still in the preview, with its start and its end."
  (save-excursion
    (goto-char gtools--proposal-start)
    (let (regions)
      (while (not (eobp))
        (when-let* ((part (get-text-property (point) 'gtools-part)))
          (when regions
            (setf (nth 2 (car regions)) (point)))
          (push (list part (point) (point-max)) regions))
        (goto-char (next-single-property-change (point) 'gtools-part nil (point-max))))
      (nreverse regions))))

(defun gtools--part-here ()
  "Return the part that point is in or on the line of, with its start and its end."
  (let ((listed (get-text-property (point) 'gtools-listed))
        (regions (gtools--part-regions)))
    (cond (listed (or (assq listed regions) (user-error "That is dropped; undo brings it back")))
          ((seq-find (pcase-lambda (`(,_ ,start ,_)) (<= start (point))) (reverse regions)))
          (t (user-error "Move to a file or a hunk first")))))

(defun gtools--hunk-here (start end)
  "Return the bounds of the hunk at point, in the part from START to END, if any."
  (save-excursion
    (when (and (>= (point) start)
               (progn (end-of-line) (re-search-backward "^@@ " start t)))
      (cons (point)
            (progn (forward-line)
                   (if (re-search-forward "^@@ " end t) (match-beginning 0) end))))))

(defun gtools--part-or-hunk-here (whole-part)
  "Return the part at point, its start, its end, and the bounds of the hunk there.
The last is nil if WHOLE-PART is non-nil, or the part has no other hunk."
  (when (and (get-text-property (point) 'gtools-listed) (gtools--unfold-here))
    (user-error "These are the other files; choose one"))
  (pcase-let ((`(,part ,start ,end) (gtools--part-here)))
    (list part start end (and (not whole-part) (> (how-many "^@@ " start end) 1) (gtools--hunk-here start end)))))

(defun gtools--drop-here (whole-part)
  "Take the hunk at point out of the preview.
Take out all of its part if WHOLE-PART is non-nil, or it has no other hunk."
  (pcase-let ((`(,part ,start ,end ,hunk) (gtools--part-or-hunk-here whole-part))
              (inhibit-read-only t))
    (if hunk
        (delete-region (car hunk) (cdr hunk))
      (delete-region start end))
    (when (get-text-property (point) 'gtools-listed)
      (forward-line))
    (gtools--update-part-list)
    (message (if (gtools--part-regions)
                 "Dropped %s%s; undo brings it back"
               "Dropped %s%s.  Nothing is left, so to allow is to refuse")
             (if hunk "a hunk of " "") (alist-get 'name part))))

(defun gtools--update-part-list ()
  "Have the list of files say which of them are dropped or edited."
  (unless (eq gtools--parts-tick (buffer-chars-modified-tick))
    (setq gtools--parts-tick (buffer-chars-modified-tick))
    (save-excursion
      (save-restriction
        (widen)
        (remove-overlays nil nil 'gtools-fate t)
        (let ((regions (gtools--part-regions)))
          (pcase-dolist (`(,part . ,proposed) gtools--parts)
            (let ((bounds (cdr (assq part regions))))
              (cond ((not bounds) (gtools--show-fate part "dropped"))
                    ((not (equal (apply #'buffer-substring bounds) proposed))
                     (gtools--show-fate part (apply #'gtools--describe-amended bounds)))))))))))

(defun gtools--describe-amended (start end)
  "Return the counts of added and removed lines in the part from START to END."
  (goto-char start)
  (forward-line 2)
  (let ((hunks (min (point) end)))
    (format "amended to +%d -%d" (how-many "^\\+" hunks end) (how-many "^-" hunks end))))

(defun gtools--show-fate (part fate)
  "Show the word FATE on the line of PART in the list of files."
  (goto-char (text-property-any (point-min) gtools--proposal-start 'gtools-listed part))
  (let ((overlay (make-overlay (point) (line-end-position))))
    (overlay-put overlay 'gtools-fate t)
    (overlay-put overlay 'face 'shadow)
    (overlay-put overlay 'after-string (propertize (concat "  " fate) 'face 'warning))))

(defun gtools--fold (start end label)
  "Show LABEL in place of the text from START to END, until that is unfolded."
  (let ((overlay (make-overlay start end)))
    (overlay-put overlay 'gtools-fold t)
    (overlay-put overlay 'evaporate t)
    (overlay-put overlay 'display (propertize label 'face 'warning))))

(defun gtools--fold-part-list (rows)
  "Hide the end of the list of files so as to gain ROWS, and return the gain."
  (let ((hidden (min (1+ rows) (1- (length gtools--parts)))))
    (when (> hidden 1)
      (gtools--fold (text-property-any (point-min) gtools--proposal-start 'gtools-listed (caar (last gtools--parts hidden)))
                    (1- gtools--proposal-start)
                    (format "  and %d more (RET here lists them)" hidden)))
    (max 0 (1- hidden))))

(defun gtools--fold-context ()
  "Hide the unchanged lines between point and the start of its hunk."
  (let ((start (save-excursion (re-search-backward "^@@ ") (line-end-position))))
    (when (< start (1- (point)))
      (gtools--fold start (1- (point)) "  (RET here shows the lines before)"))))

(defun gtools--unfold-here ()
  "Show all that is folded, if this line has a fold.  Return non-nil if so."
  (when (seq-some (lambda (overlay) (overlay-get overlay 'gtools-fold))
                  (overlays-in (line-beginning-position) (1+ (line-end-position))))
    (remove-overlays nil nil 'gtools-fold t)
    t))

(defun gtools--go-to-hunk-header (start end)
  "Move to the header of the hunk at point, in the part from START to END.
Return the start of the line that point stood for.  On a header, or
before the first, that is the next changed line."
  (unless (gtools--hunk-here start end)
    (goto-char start)
    (re-search-forward "^@@ " end t))
  (beginning-of-line)
  (when (looking-at-p "@@ ")
    (re-search-forward "^[-+]" end t))
  (prog1 (line-beginning-position)
    (goto-char (or (car (gtools--hunk-here start end)) start))))

(defun gtools--old-line-here (start end)
  "Return the line that point stands for, in the text before the change.
Point is in the part from START to END."
  (save-excursion
    (let ((here (gtools--go-to-hunk-header start end)))
      (if (looking-at "@@ -\\([0-9]+\\)")
          (let ((line (+ (string-to-number (match-string 1)) (how-many "^[- ]" (point) here))))
            ;; An added line stands for the one that it replaces, if there is any.
            (goto-char here)
            (while (and (eq (char-after) ?+) (zerop (forward-line -1))))
            (if (and (< (point) here) (eq (char-after) ?-)) (1- line) line))
        1))))

(defun gtools--new-line-here (start end)
  "Return the line that point stands for, in the text after the change.
Point is in the part from START to END."
  (save-excursion
    (let ((here (gtools--go-to-hunk-header start end)))
      (if (looking-at "@@ -[0-9,]+ \\+\\([0-9]+\\)")
          (+ (string-to-number (match-string 1)) (how-many "^[+ ]" (point) here))
        1))))

(defun gtools--visit-part (part line)
  "Go to LINE of the file or buffer of PART."
  (pop-to-buffer (gtools--buffer-of-part part) '(display-buffer-use-some-window (inhibit-same-window . t)))
  (widen)
  (goto-char (point-min))
  (forward-line (1- line)))

(defun gtools--file-on (host path)
  "Return the name of the file at PATH on HOST, a prefix of TRAMP or nil.
It is on that machine, even if PATH looks like the name of another."
  (concat host (and (string-match-p "\\`/[^/]*:" path) "/:") path))

(defun gtools--buffer-of-part (part)
  "Return the buffer of the text that PART would change."
  (let-alist part
    (let ((file (and .path (gtools--file-on (file-remote-p default-directory) .path))))
      (cond ((and .buffer (get-buffer .buffer)))
            ((and file (file-exists-p file)) (find-file-noselect file))
            (t (user-error "%s does not exist yet" .name))))))

(provide 'gtools-approval-parts)
;;; gtools-approval-parts.el ends here
