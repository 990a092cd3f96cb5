;;; gtools-org-update.el --- Change an entry with Org's own commands, in a batch Emacs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The commands change buffers that are never saved.  The program gets their
;; texts, and makes a change of them that can be approved and undone.

;;; Code:

(require 'gtools-org-files)
(require 'org-archive)
(require 'org-refile)
(eval-when-compile (require 'let-alist))

(defvar gtools--org-entry nil
  "A marker at the heading of the entry, which follows it when it is moved.")

(defvar gtools--org-versions nil
  "Each text that a file has had on the way, as a plist, the latest first.")

(defvar gtools--org-facts nil
  "A plist of what has happened that the texts do not show.")

(defun gtools--org-update (request)
  "Carry out REQUEST, and return the new texts with the entry."
  (gtools--with-org-files
   request
   (lambda ()
     (let-alist request
       (set 'org-element-use-cache nil)
       (setq gtools--org-entry (gtools--heading-at .entry))
       (let ((parent (and .refileTo (gtools--heading-at .refileTo))))
         (gtools--change-entry request)
         (when (or .refileTo .archive)
           (gtools--move-entry parent .refileTo)))
       (mapc #'gtools--note-last-version (seq-filter #'buffer-file-name (buffer-list)))
       (append (list :versions (vconcat (reverse gtools--org-versions))
                     :entry (org-with-point-at gtools--org-entry (gtools--describe-changed-entry)))
               gtools--org-facts)))))

(defun gtools--heading-at (place)
  "Return a marker at PLACE, which has a `file' and perhaps a `line'."
  (let-alist place
    (with-current-buffer (gtools--sent-buffer .file)
      (goto-char (point-min))
      (forward-line (1- (or .line 1)))
      (point-marker))))

(defun gtools--note-version (buffer)
  "Add the text that BUFFER has to `gtools--org-versions'."
  (with-current-buffer buffer
    (push (list :file buffer-file-name :text (org-with-wide-buffer (buffer-string))) gtools--org-versions)))

(defun gtools--note-last-version (buffer)
  "Note the text of BUFFER as saving would leave it.
Org's log may take the last line end away, and counts on that."
  (with-current-buffer buffer
    (goto-char (point-max))
    (when (and (not (bolp)) (string-suffix-p "\n" (or (alist-get 'text (gtools--sent-file buffer-file-name)) "\n")))
      (insert "\n")))
  (gtools--note-version buffer))

(defun gtools--note-org-fact (fact)
  "Note that FACT, a keyword, is true."
  (setq gtools--org-facts (plist-put gtools--org-facts fact t)))

(defun gtools--describe-changed-entry ()
  "Return a plist that describes the entry at point, with its place and dates."
  (append (gtools--describe-org-entry)
          (list :file buffer-file-name :parents (vconcat (org-get-outline-path))
                :scheduled (org-entry-get nil "SCHEDULED") :deadline (org-entry-get nil "DEADLINE")
                :closed (org-entry-get nil "CLOSED"))))

(defun gtools--at-entry (command &rest arguments)
  "Call COMMAND with ARGUMENTS at the entry, and then write Org's log of it."
  (org-with-point-at gtools--org-entry
    (apply command arguments))
  ;; Org logs once the user's command is over, and may then ask for a note.
  (when (memq #'org-add-log-note (default-value 'post-command-hook))
    (when (eq org-log-note-how 'note)
      (gtools--note-org-fact :lacksNote)
      (setq org-log-note-how 'time))
    (save-current-buffer (org-add-log-note))))

;;;; State, dates, priority, tags and properties

(defun gtools--change-entry (request)
  "Carry out all of REQUEST but its move."
  (let-alist request
    (let* ((dates (seq-filter #'cdr `(("SCHEDULED" . ,.scheduled) ("DEADLINE" . ,.deadline))))
           (set-date (lambda (date) (gtools--at-entry #'gtools--set-date (car date) (cdr date))))
           ;; Org takes CLOSED away with a new date, but would move that date on if the entry repeats.
           (later (and (org-with-point-at gtools--org-entry (org-get-repeat))
                       (seq-remove (lambda (date) (equal (cdr date) "none")) dates))))
      (mapc set-date (seq-difference dates later))
      (when .todo (gtools--at-entry #'gtools--set-state .todo))
      (mapc set-date later))
    (when .priority (gtools--at-entry #'gtools--set-priority .priority))
    (when .tags (gtools--at-entry #'gtools--set-tags .tags))
    (dolist (property .properties)
      (gtools--at-entry #'gtools--set-property (alist-get 'name property) (alist-get 'value property)))))

(defun gtools--set-state (wanted)
  "Give this entry the state WANTED, in any case, or none."
  (let* ((state (or (car (or (member wanted org-todo-keywords-1) (member-ignore-case wanted org-todo-keywords-1)))
                    (unless (equal wanted "none")
                      (gtools--fail "invalid_input" (format "%s is not a state in this file" wanted)
                                    (format "Pass one of %s, or none." (string-join org-todo-keywords-1 ", "))))))
         (is-changed (equal state (org-get-todo-state)))
         (org-after-todo-state-change-hook (cons (lambda () (setq is-changed t)) org-after-todo-state-change-hook))
         (org-todo-repeat-hook (cons (lambda () (gtools--note-org-fact :hasRepeated)) org-todo-repeat-hook))
         (org-block-entry-blocking nil))
    (unless is-changed
      ;; Org asks whether to go on when a ++ repeater is more than ten steps behind.
      (cl-letf (((symbol-function 'y-or-n-p) #'always))
        (org-todo (or state 'none))))
    (unless is-changed
      (gtools--fail "conflict"
                    (format "Org does not let it become %s, as it is blocked by %s" state
                            (if org-block-entry-blocking (format "\"%s\"" org-block-entry-blocking) "an open checkbox"))
                    "Nothing was changed. Finish that first, or ask the user."))))

(defun gtools--set-date (keyword date)
  "Set the date after KEYWORD in this entry to DATE, or remove it if that is none.
Unless DATE is exact, the time, repeater and warning that it leaves out stay."
  (let ((command (if (equal keyword "DEADLINE") #'org-deadline #'org-schedule))
        (old (org-entry-get nil keyword)))
    (cond ((equal date "none") (when old (funcall command '(4))))
          ((string-prefix-p "<%%" (or old ""))
           (gtools--fail "conflict" (format "Its date is a diary form, %s" old) "Change that with edit_file."))
          (t (let-alist date
               (let* ((part (lambda (given regexp)
                              (or given
                                  (when (and old (not .isExact) (string-match regexp old))
                                    (gtools--note-org-fact :hasKeptParts)
                                    (match-string 1 old)))))
                      (time (funcall part .time " \\([0-9]+:[0-9]+\\(?:-[0-9]+:[0-9]+\\)?\\)"))
                      (cookies (list (funcall part .repeater " \\([.+]?\\+[0-9]+[hdwmy]\\(?:/[0-9]+[hdwmy]\\)?\\)")
                                     (funcall part .warning " \\(--?[0-9]+[hdwmy]\\)"))))
                 (funcall command nil (string-join (remq nil (list .day time)) " "))
                 (gtools--set-cookies keyword (remq nil cookies))))))))

(defun gtools--set-cookies (keyword cookies)
  "Have the date after KEYWORD in this entry end in COOKIES, and in no others."
  (goto-char gtools--org-entry)
  (re-search-forward (concat keyword ": *<[^>\n]*?\\(\\(?: [-.+][^ >\n]+\\)*\\)>") (line-end-position 2))
  (replace-match (mapconcat (lambda (cookie) (concat " " cookie)) cookies "") t t nil 1))

(defun gtools--set-priority (priority)
  "Give this entry PRIORITY, a letter, a number or none."
  (if (equal priority "none")
      (when (looking-at org-priority-regexp) (org-priority 'remove))
    (let ((value (org-priority-to-value priority))
          (show (lambda (limit) (format (if (< limit ?A) "%d" "%c") limit))))
      ;; Org would take 32 for a space, which removes the priority.
      (unless (and (<= org-priority-highest value org-priority-lowest) (equal (funcall show value) priority) (/= value ?\s))
        (gtools--fail "invalid_input" (format "%s is not a priority in this file" priority)
                      (format "Pass one from %s to %s, or none."
                              (funcall show org-priority-highest) (funcall show org-priority-lowest))))
      (org-priority value))))

(defun gtools--set-tags (change)
  "Change this entry's own tags.  CHANGE has those to `add' and `remove'.
The others stay if it has `keepsOthers'."
  (let-alist change
    (let* ((own (org-get-tags nil t))
           (wanted (seq-uniq (append (and .keepsOthers (seq-difference own .remove)) .add))))
      (unless (equal wanted own)
        (org-set-tags wanted))
      (when-let* ((inherited (seq-intersection .remove (org-get-tags))))
        (gtools--fail "conflict" (format "It inherits %s" (string-join inherited ", "))
                      "Nothing was changed. Remove that from the parent or the #+FILETAGS that has it.")))))

(defun gtools--set-property (name value)
  "Set the property NAME of this entry to VALUE, or remove it if that is nil."
  (when (member-ignore-case name (append '("END" "PROPERTIES") (remove "CATEGORY" org-special-properties)))
    (gtools--fail "invalid_input" (format "%s is Org's own, and no property to set" name)
                  "The state, dates, priority and tags have arguments of their own."))
  (cond ((not value) (org-entry-delete nil name))
        ((not (equal value (org-entry-get nil name nil t))) (org-entry-put nil name value))))

;;;; Refiling and archiving

(defun gtools--move-entry (parent destination)
  "Refile the entry under PARENT, a marker at DESTINATION, or else archive it."
  (advice-add 'org-paste-subtree :around #'gtools--follow-subtree)
  ;; Org 9.5 mistakes where an entry ends that has no line end.
  (org-with-point-at gtools--org-entry
    (org-end-of-subtree t t)
    (unless (bolp) (insert "\n")))
  (if (not parent)
      (let ((org-archive-subtree-save-file-p nil))
        (gtools--at-entry org-archive-default-command))
    (let ((org-refile-keep nil)
          (file (buffer-file-name (marker-buffer parent)))
          (position (and (alist-get 'line destination) (marker-position parent))))
      (when (and position (eq (marker-buffer parent) (marker-buffer gtools--org-entry))
                 (org-with-point-at gtools--org-entry (<= (point) position (org-end-of-subtree t))))
        (gtools--fail "invalid_input" "An entry cannot be refiled under itself" "Pass another heading as refile_to."))
      (gtools--at-entry #'org-refile nil nil (list "" file nil position)))))

(defun gtools--follow-subtree (paste &rest arguments)
  "Call PASTE with ARGUMENTS, and have `gtools--org-entry' point at what it pastes.
The text is noted before and after, so that no diff can take the entry's
neighbours for what has moved."
  (gtools--note-version (current-buffer))
  (apply paste arguments)
  (setq gtools--org-entry (copy-marker (line-beginning-position)))
  (gtools--note-version (current-buffer)))

(provide 'gtools-org-update)
;;; gtools-org-update.el ends here
