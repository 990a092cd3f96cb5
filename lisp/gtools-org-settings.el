;;; gtools-org-settings.el --- What a batch Emacs needs to be the user's Org  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The options of this Emacs that decide what the agenda lists, and how an
;; entry is changed.  The user's own functions cannot be carried over, so
;; the options that hold any are named instead.

;;; Code:

(require 'gtools-batch-settings)
(require 'gtools-org-places)
(require 'org-agenda)
(require 'org-archive)

(defconst gtools--org-option-families
  (rx bos "org-" (or "agenda" "archive" "datetree" "deadline" "enforce" "habit" "inlinetask" "log" "priority"
                     "scheduled" "tag" "tags" "todo" "treat" "use")
      "-")
  "Matches the names of the options that are carried over.")

(defconst gtools--other-org-options
  '( org-adapt-indentation org-auto-align-tags org-blank-before-new-entry org-closed-keep-when-no-todo
     org-extend-today-until org-global-properties org-group-tags org-hierarchical-todo-statistics
     org-odd-levels-only org-property-format org-provide-todo-statistics org-reverse-note-order
     org-sort-agenda-notime-is-late org-time-stamp-rounding-minutes
     calendar-date-style calendar-holidays calendar-latitude calendar-location-name calendar-longitude
     diary-date-forms diary-file diary-show-holidays-flag
     indent-tabs-mode system-time-locale tab-width user-full-name)
  "The options outside `gtools--org-option-families' that are carried over.")

(defconst gtools--org-function-options
  '((agenda org-agenda-skip-function-global org-agenda-before-sorting-filter-function)
    (update org-blocker-hook org-trigger-hook org-after-todo-state-change-hook org-after-todo-statistics-hook
            org-todo-repeat-hook org-after-tags-change-hook org-tags-sort-function org-property-changed-functions
            org-after-refile-insert-hook org-archive-hook org-archive-default-command))
  "For each kind of work, the options whose functions Org would call.")

(defun gtools--org-settings (request)
  "Return the settings of this Emacs for the kind of work in REQUEST."
  (let ((libraries (seq-filter (lambda (library) (or (featurep library) (memq library org-modules)))
                               '(org-habit org-inlinetask)))
        (work (intern (alist-get 'work request))))
    (mapc #'require libraries)
    ;; The current buffer may have an environment of its own, as with envrc.
    (with-temp-buffer
      (append (gtools--batch-settings (append (gtools--plain-org-options) (gtools--stock-org-functions)))
              (list :places (gtools--org-places request)
                    :openFiles (vconcat (mapcar #'gtools--describe-open-file (org-buffer-list 'files)))
                    :libraries (vconcat libraries)
                    :ownFunctions (vconcat (seq-filter #'gtools--holds-own-function-p
                                                       (alist-get work gtools--org-function-options))))))))

(defun gtools--describe-open-file (buffer)
  "Return a plist of the file of BUFFER, and the options that it has for itself."
  (with-current-buffer buffer
    (list :real (expand-file-name (or buffer-file-truename buffer-file-name))
          :options (prin1-to-string
                    (cl-loop for option in gtools--local-org-options
                             when (and (local-variable-p option) (atom (symbol-value option))
                                       (gtools--plain-data-p (symbol-value option)))
                             collect (cons option (symbol-value option)))))))

(defun gtools--plain-org-options ()
  "Return an alist of the options that are carried over, and hold only data."
  (cl-loop for option in (append (apropos-internal gtools--org-option-families #'custom-variable-p)
                                 (apropos-internal "\\`holiday-.*-holidays\\'")
                                 gtools--other-org-options)
           when (and (default-boundp option)
                     (not (string-match-p "-\\(?:hook\\|function\\|command\\)" (symbol-name option)))
                     (gtools--plain-data-p (default-value option)))
           collect (cons option (default-value option))))

(defun gtools--stock-org-functions ()
  "Return an alist of `gtools--org-function-options', less the user's functions."
  (cl-loop for option in (seq-mapcat #'cdr gtools--org-function-options)
           for stock = (seq-filter #'gtools--stock-org-function-p (gtools--functions-in option))
           when stock collect (cons option (if (gtools--hook-p option) stock (car stock)))))

(defun gtools--holds-own-function-p (option)
  "Return non-nil if there is a function in OPTION that a batch Emacs lacks."
  (seq-remove #'gtools--stock-org-function-p
              ;; Loading org-attach adds this one, which does nothing unless it is told to.
              (remq (and (not (bound-and-true-p org-attach-archive-delete)) 'org-attach-archive-delete-maybe)
                    (gtools--functions-in option))))

(defun gtools--hook-p (option)
  "Return non-nil if OPTION is a list of functions."
  (string-match-p "-\\(?:hook\\|functions\\)\\'" (symbol-name option)))

(defun gtools--functions-in (option)
  "Return each function or form in OPTION."
  (when-let* ((value (and (default-boundp option) (default-value option))))
    (if (and (gtools--hook-p option) (not (functionp value))) value (list value))))

(defun gtools--stock-org-function-p (function)
  "Return non-nil if FUNCTION, or a call of it, is known in any Emacs with Org."
  (let ((name (if (consp function) (car function) function)))
    (and (symbolp name)
         (gtools--plain-data-p function)
         (member (file-name-base (or (symbol-file name 'defun) "")) '("org" "org-agenda" "org-archive" "org-macs")))))

(provide 'gtools-org-settings)
;;; gtools-org-settings.el ends here
