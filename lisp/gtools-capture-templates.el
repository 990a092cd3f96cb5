;;; gtools-capture-templates.el --- The user's capture templates  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Describes each template, with all that a capture can fill in it.  A
;; template that a function makes is made only for a capture, and only once,
;; since that function may do anything.

;;; Code:

(require 'gtools-capture-prompts)
(require 'gtools-capture-text)
(require 'gtools-operations)

(defvar gtools--made-templates nil
  "An alist of keys, and of the text that their function has last made.")

(defun gtools--capture-entries ()
  "Return the user's templates, without the entries that only group them."
  (seq-filter #'cddr (org-capture-upgrade-templates org-capture-templates)))

(defun gtools--capture-entry (key)
  "Return the template with KEY, or signal that it is gone."
  (or (assoc key (gtools--capture-entries))
      (gtools--fail "conflict" "That template is gone" "Call list_capture_templates.")))

(defun gtools--capture-templates (request)
  "Describe each capture template, or the one that REQUEST wants to have made."
  (if-let* ((key (alist-get 'make request)))
      (let ((entry (gtools--capture-entry key)))
        (setf (alist-get key gtools--made-templates nil nil #'equal) (gtools--make-template entry))
        (vector (gtools--describe-template entry (gtools--template-text entry))))
    (vconcat (mapcar (lambda (entry) (gtools--describe-template entry (gtools--written-template entry)))
                     (gtools--capture-entries)))))

(defun gtools--describe-template (entry text)
  "Return a plist that describes ENTRY, whose template has TEXT if that is known."
  (pcase-let ((`(,key ,description ,type ,target ,template . ,options) entry))
    (list :key key :description description :type type
          :file (gtools--capture-file target)
          :place (pcase target
                   (`(,(or 'file+headline 'file+olp) ,_ . ,path) (mapconcat (apply-partially #'format "%s") path "/"))
                   (`(file ,_) nil)
                   (_ (format "(%s)" (car-safe target))))
          :template (and template (if (eq (car-safe template) 'function) "(made when it is used)" text))
          :templateFile (gtools--template-file entry)
          :isImmediate (gtools--boolean (plist-get options :immediate-finish))
          :fields (and text (gtools--template-fields entry text)))))

(defun gtools--capture-file (target)
  "Return the file of TARGET, if that is known beforehand."
  (and (string-prefix-p "file" (format "%s" (car-safe target)))
       (ignore-errors (expand-file-name (org-capture-expand-file (cadr target))))))

(defun gtools--template-fields (entry text)
  "Return a plist of what can be filled in ENTRY, whose template has TEXT."
  (let* ((target (car-safe (nth 3 entry)))
         (asks-for-day (and (memq target '(file+olp+datetree file+function function))
                            (plist-get (nthcdr 5 entry) :time-prompt))))
    (with-temp-buffer
      (gtools--insert-template text)
      (list :prompts (vconcat (mapcar #'gtools--describe-prompt (gtools--find-prompts)))
            :dateParts (vconcat (seq-uniq (append (and (or asks-for-day (eq target 'file+olp+datetree)) '(day))
                                                  (gtools--date-parts-shown))))
            :hasDateTree (gtools--boolean (eq target 'file+olp+datetree))
            :asksForDay (gtools--boolean asks-for-day)
            :hasTitlePlace (gtools--boolean (gtools--find-title-place))
            :takesText (gtools--boolean (or (not (eq (nth 2 entry) 'table-line))
                                            (gtools--search-template "%[?i]\\|%:initial")))
            :isEntry (gtools--boolean (memq (nth 2 entry) '(nil entry)))))))

(defun gtools--describe-prompt (prompt)
  "Return what the program needs to know of PROMPT."
  (list :name (plist-get prompt :name)
        :kind (plist-get prompt :kind)
        :default (plist-get prompt :default)
        :choices (vconcat (plist-get prompt :choices))
        :isInHeading (gtools--boolean (plist-get prompt :is-in-heading))))

;;;; The text of a template

(defun gtools--template-file (entry)
  "Return the file that has the template of ENTRY, if one does."
  (pcase (nth 4 entry)
    (`(file ,(and (pred stringp) name)) (expand-file-name name org-directory))))

(defun gtools--written-template (entry)
  "Return the template of ENTRY, if it is a string or in a file that is at hand."
  (let ((template (nth 4 entry))
        (file (gtools--template-file entry)))
    (cond ((or (not template) (stringp template)) (gtools--or-default-template template entry))
          ((and file (not (file-remote-p file)) (file-regular-p file) (file-readable-p file))
           (gtools--or-default-template (org-file-contents file) entry)))))

(defun gtools--make-template (entry)
  "Return the template of ENTRY, which Org gets from a function or a file."
  (when-let* ((file (gtools--template-file entry))
              ((not (file-readable-p file))))
    (gtools--fail "not_found" "The file with the text of that template is missing" "Tell the user."))
  (let ((org-capture-plist nil))
    (with-current-buffer (window-buffer)
      (save-excursion
        (org-capture-set-plist entry)
        (org-capture-get-template)))
    (gtools--or-default-template (org-capture-get :template) entry)))

(defun gtools--template-text (entry)
  "Return the template of ENTRY, as the program was last told of it."
  (or (gtools--written-template entry)
      (cdr (assoc (car entry) gtools--made-templates))
      (gtools--make-template entry)))

(defun gtools--or-default-template (text entry)
  "Return TEXT, or if that is blank, what Org takes for the type of ENTRY."
  (or (org-string-nw-p text)
      (pcase (nth 2 entry)
        ('item "- %?") ('checkitem "- [ ] %?") ('table-line "| %? |") ('plain "%?") (_ "* %?"))))

(provide 'gtools-capture-templates)
;;; gtools-capture-templates.el ends here
