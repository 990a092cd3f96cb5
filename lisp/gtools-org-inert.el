;;; gtools-org-inert.el --- Keep Org from running what a text says, in a batch Emacs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Merely to open and parse a text, Org may evaluate Lisp in it, or reach
;; another host.  This file is never loaded into the user's own Emacs.

;;; Code:

(require 'org)

(defun gtools--make-org-inert ()
  "Have Org read a text without evaluating, fetching or locking anything."
  (setq enable-local-variables nil
        create-lockfiles nil
        file-name-handler-alist (rassq-delete-all 'tramp-autoload-file-name-handler file-name-handler-alist))
  (set-default-coding-systems 'utf-8-unix)
  (advice-add 'url-retrieve-synchronously :override (lambda (url &rest _) (error "%s is not fetched" url)))
  ;; Before 9.7.5, Org calls the function that a #+LINK names, and before 9.6.23 it expands a #+MACRO's Lisp.
  (advice-add 'org-link-expand-abbrev :override #'identity)
  (advice-add 'org-macro-initialize-templates :override #'ignore))

(provide 'gtools-org-inert)
;;; gtools-org-inert.el ends here
