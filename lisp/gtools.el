;;; gtools.el --- Safe hands and eyes for a language model  -*- lexical-binding: t; -*-

;; Version: 0.2.0
;; Package-Requires: ((emacs "28.1"))
;; Keywords: tools, convenience
;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Gives gptel and llm the tools of the gtools program: search, git,
;; files, buffers, help, Org, the web and screenshots.  Each call is a
;; process of its own, so Emacs never waits, and a change waits for your
;; approval.
;;
;; With gptel, this is the whole set-up:
;;
;;   (require 'gtools)
;;   (gtools-register-gptel)
;;
;; Then write @gtools in a prompt, or pick tools in gptel's menu.
;;
;; With llm, make the tools from their specs:
;;
;;   (mapcar (lambda (spec) (apply #'llm-make-tool spec)) (gtools-get-all))

;;; Code:

;; Installed on its own, this file takes the others from the program, which has them all.
(eval-and-compile
  (unless (locate-library "gtools-process")
    (let* ((program (executable-find (if (boundp 'gtools-program) (symbol-value 'gtools-program) "gtools")))
           (folder (and program (expand-file-name "../../lisp" (file-truename program)))))
      (unless (and folder (file-exists-p (expand-file-name "gtools-process.el" folder)))
        (error "The gtools program was not found; install it, or set `gtools-program' first"))
      (add-to-list 'load-path folder :append))))

;;;###autoload (autoload 'gtools-register-gptel "gtools" nil t)
;;;###autoload (autoload 'gtools-bridge-mode "gtools" nil t)

(require 'gtools-bridge)
(require 'gtools-call)
(require 'gtools-tools)
(require 'gtools-gptel)
(require 'gtools-transcript)

(provide 'gtools)
;;; gtools.el ends here
