;;; gtools-org-places.el --- Where the user keeps notes, and how they are marked  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The agenda files, TODO keywords and tag groups of this Emacs.  No note
;; is opened, and no remote name is looked up.

;;; Code:

(require 'gtools-buffers)
(require 'org)

(defun gtools--org-places (_request)
  "Return where the notes of this Emacs are, with their keywords and tag groups."
  (with-temp-buffer
    (let* ((directory (car (gtools--local-names (list org-directory))))
           (default-directory (file-name-as-directory (or directory "~")))
           (named (if (stringp org-agenda-files) (org-read-agenda-file-list) org-agenda-files)))
      (list :directory directory
            :agendaFiles (vconcat (delete-dups (mapcan #'gtools--agenda-files-at (gtools--local-names named))))
            :remoteAgendaFileCount (seq-count #'file-remote-p named)
            :todoSequences (vconcat (gtools--todo-sequences))
            :tagGroups (vconcat (gtools--tag-groups))
            :linkAbbreviations (vconcat (gtools--link-abbreviations))))))

(defun gtools--agenda-files-at (name)
  "Return the agenda files that NAME, an item of the user's list, stands for."
  (if (file-directory-p name) (directory-files name t org-agenda-file-regexp) (list name)))

(defun gtools--todo-sequences ()
  "Return each sequence of `org-todo-keywords', as a #+TODO: line would have it."
  (mapcar (lambda (sequence) (string-join (cdr sequence) " "))
          (if (stringp (car org-todo-keywords)) `((sequence ,@org-todo-keywords)) org-todo-keywords)))

(defun gtools--tag-groups ()
  "Return each tag that stands for others, with those."
  (mapcar (lambda (group) (list :tag (car group) :members (vconcat (cdr group))))
          (and org-group-tags (org-tag-alist-to-groups (append org-tag-persistent-alist org-tag-alist)))))

(defun gtools--link-abbreviations ()
  "Return each item of `org-link-abbrev-alist' that is text, and not a function."
  (mapcan (pcase-lambda (`(,name . ,template))
            (and (stringp template) (list (list :name name :template template))))
          org-link-abbrev-alist))

(provide 'gtools-org-places)
;;; gtools-org-places.el ends here
