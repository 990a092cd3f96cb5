;;; gtools-lisp-settings.el --- What a batch Emacs needs to compile the user's Lisp  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Which Emacs this is, and where it finds its libraries.

;;; Code:

(require 'gtools-buffers)

(defun gtools--lisp-settings (_request)
  "Return the program, the `load-path' and the init files of this Emacs."
  (list :executable (expand-file-name invocation-name invocation-directory)
        :loadPath (vconcat (gtools--local-names (default-value 'load-path)))
        :initFiles (vconcat (gtools--init-files))))

(provide 'gtools-lisp-settings)
;;; gtools-lisp-settings.el ends here
