;;; gtools-org-agenda.el --- Org's agenda as data, in a batch Emacs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Org draws its agenda as it would for the user, and each line of that
;; becomes an item.  No date is worked out here.

;;; Code:

(require 'gtools-org-diary)
(require 'gtools-org-files)
(eval-when-compile (require 'let-alist))

(defconst gtools--agenda-looks
  '((org-agenda-start-on-weekday) (org-agenda-sticky) (org-agenda-use-time-grid) (org-agenda-timegrid-use-ampm)
    (org-agenda-start-with-clockreport-mode) (org-agenda-start-with-entry-text-mode)
    (org-agenda-start-with-follow-mode) (org-agenda-view-columns-initially) (org-agenda-category-icon-alist)
    (org-agenda-default-appointment-duration) (org-agenda-skip-unavailable-files)
    (org-agenda-inhibit-startup . t) (org-agenda-window-setup . current-window)
    (org-agenda-format-date . "%F") (org-agenda-prefix-format . "%t %s") (org-agenda-cmp-user-defined . ignore)
    (org-agenda-timerange-leaders "" "%d/%d"))
  "The options that only say how the agenda looks, with values fit for a program.")

(defconst gtools--agenda-collectors
  '((org-agenda-get-scheduled . "scheduled entries") (org-agenda-get-deadlines . "deadlines")
    (org-agenda-get-timestamps . "timestamps") (org-agenda-get-blocks . "ranges")
    (org-agenda-get-sexps . "diary entries") (org-agenda-get-progress . "log entries"))
  "The functions that search a file for one day's items, with what each finds.")

(defvar gtools--agenda-gaps nil
  "A plist for each place that the agenda has had to leave out.")

(defun gtools--org-agenda (request)
  "Return the agenda that REQUEST asks for."
  (gtools--with-org-files
   request
   (lambda ()
     (let-alist request
       (pcase-dolist (`(,option . ,value) gtools--agenda-looks)
         (set-default option value))
       (gtools--open-agenda-files .agendaFiles .withDiary)
       (gtools--guard-diary-forms #'gtools--note-agenda-gap)
       (pcase-dolist (`(,collect . ,what) gtools--agenda-collectors)
         (advice-add collect :around (apply-partially #'gtools--survive-bad-entry what)))
       (let* ((first (if .from (org-time-string-to-absolute .from) (org-today)))
              (last (if .to (org-time-string-to-absolute .to) (+ first 6))))
         (org-agenda-list nil first (max 1 (- last first -1)))
         (list :today (gtools--iso-day (org-today)) :from (gtools--iso-day first) :to (gtools--iso-day last)
               :items (vconcat (gtools--agenda-items .tags))
               :gaps (vconcat (reverse gtools--agenda-gaps))))))))

(defun gtools--open-agenda-files (names with-diary)
  "Make NAMES the agenda files.  Add the diary if WITH-DIARY and the user want it."
  (setq org-agenda-files names
        org-agenda-archives-mode (bound-and-true-p org-agenda-start-with-archives-mode)
        org-agenda-include-diary (and with-diary org-agenda-include-diary)
        diary-file (expand-file-name diary-file))
  (mapc #'gtools--sent-buffer names)
  (let ((all (append (org-agenda-files t 'ifmode) (and org-agenda-include-diary (list diary-file)))))
    (dolist (name all)
      (gtools--sent-file name))
    (gtools--stop-if-files-are-wanted)
    (gtools--claim-that-files-exist all)))

(defun gtools--claim-that-files-exist (names)
  "Have the files with NAMES seem to exist, as one that was never saved must."
  (put 'always 'operations '(file-exists-p file-readable-p))
  (dolist (name (seq-remove #'file-readable-p names))
    (push (cons (concat "\\`" (regexp-quote name) "\\'") 'always) file-name-handler-alist)))

(defun gtools--note-agenda-gap (reason)
  "Note that the line at point is left out for REASON."
  (cl-pushnew (list :file buffer-file-name :line (line-number-at-pos) :reason reason)
              gtools--agenda-gaps :test #'equal))

(defun gtools--survive-bad-entry (what collect &rest arguments)
  "Call COLLECT with ARGUMENTS, and note a failure as a gap in WHAT it is for.
Org itself would give up on every file."
  (condition-case problem
      (apply collect arguments)
    (error (gtools--note-agenda-gap (format "Org fails there with \"%s\", so the file's other %s may be missing too"
                                            (error-message-string problem) what))
           nil)))

(defun gtools--iso-day (number)
  "Return the day with the absolute NUMBER, as 2027-01-04."
  (pcase-let ((`(,month ,day ,year) (calendar-gregorian-from-absolute number)))
    (format "%04d-%02d-%02d" year month day)))

(defun gtools--agenda-items (tags)
  "Return an item for each visible line of the agenda that has all TAGS."
  (set-buffer org-agenda-buffer-name)
  (goto-char (point-min))
  (cl-loop until (eobp)
           when (and (org-get-at-bol 'type) (not (eq (org-get-at-bol 'org-todo-blocked) 'invisible))
                     (seq-every-p #'gtools--agenda-line-has-tag-p tags))
           collect (gtools--agenda-item)
           do (forward-line)))

(defun gtools--agenda-line-has-tag-p (wanted)
  "Return non-nil if this line's entry has the tag WANTED, or one in that group."
  (when-let* ((marker (org-get-at-bol 'org-marker))
              (case-fold-search t))
    (org-with-point-at marker
      (and (derived-mode-p 'org-mode)
           (seq-intersection (org-tags-expand (or (car (assoc-string wanted org-tag-groups-alist-for-agenda t)) wanted) t)
                             (if (org-before-first-heading-p) org-file-tags (org-get-tags))
                             #'gtools--same-tag-p)))))

(defun gtools--same-tag-p (one other)
  "Return non-nil if the tags ONE and OTHER match.  Either may be a {regexp}."
  (cond ((string-prefix-p "{" one) (string-match-p (substring one 1 -1) other))
        ((string-prefix-p "{" other) (gtools--same-tag-p other one))
        (t (equal (downcase one) (downcase other)))))

(defun gtools--agenda-item ()
  "Return a plist that describes the agenda's line at point."
  (let ((type (org-get-at-bol 'type))
        (marker (org-get-at-bol 'org-marker))
        (heading (org-get-at-bol 'org-hd-marker))
        (planned (org-get-at-bol 'ts-date))
        (clock (org-get-at-bol 'time)))
    `( :day ,(gtools--iso-day (org-get-at-bol 'day))
       :type ,type
       :file ,(and marker (buffer-file-name (marker-buffer marker)))
       :category ,(org-get-at-bol 'org-category)
       :time ,(and clock (string-match "[0-9+:]+\\(?:-[0-9+:]+\\)?" clock)
                   (replace-regexp-in-string "\\b[0-9]:" "0\\&" (match-string 0 clock)))
       :plannedDay ,(and planned (gtools--iso-day planned))
       :leader ,(org-get-at-bol 'extra)
       :repeater ,(and marker (not (equal type "block")) (gtools--repeater-at marker))
       :isHabit ,(gtools--boolean (org-get-at-bol 'org-habit-p))
       :isBlocked ,(gtools--boolean (org-get-at-bol 'org-todo-blocked))
       ,@(if heading
             (org-with-point-at heading (gtools--describe-org-entry))
           (list :line (and marker (org-with-point-at marker (line-number-at-pos)))
                 :title (string-trim (replace-regexp-in-string org-tag-group-re "" (org-get-at-bol 'txt)))
                 :todo nil :priority nil :tags (vconcat (org-get-at-bol 'tags)))))))

(defun gtools--repeater-at (marker)
  "Return the repeater of the timestamp at MARKER, if it has one."
  (org-with-point-at marker
    (and (looking-at org-repeat-re) (match-string 1))))

(provide 'gtools-org-agenda)
;;; gtools-org-agenda.el ends here
