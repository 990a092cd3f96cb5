;;; gtools.el --- Safe hands and eyes for a language model  -*- lexical-binding: t; -*-

;; Version: 0.1.0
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

(require 'gtools-bridge)
(require 'gtools-call)
(require 'gtools-tools)
(require 'gtools-gptel)
(require 'gtools-transcript)

(provide 'gtools)
;;; gtools.el ends here
