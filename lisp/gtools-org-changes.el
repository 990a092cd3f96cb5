;;; gtools-org-changes.el --- Tell Org of changed files, without loading it  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; This is no part of gtools-buffers.el, since an operation needs it also
;; in an Emacs that has loaded that file from an earlier release.

;;; Code:

(declare-function gtools--follow-org-entries "gtools-org-follow")

(defun gtools--tell-org-of-change (files)
  "Have Org, if it is loaded, find its clock and its IDs in the changed FILES."
  (when (featurep 'org)
    (with-demoted-errors "gtools could not follow an Org entry: %S"
      (require 'gtools-org-follow)
      (gtools--follow-org-entries files))))

(provide 'gtools-org-changes)
;;; gtools-org-changes.el ends here
