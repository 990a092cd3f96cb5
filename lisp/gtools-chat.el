;;; gtools-chat.el --- A gptel chat with the tools on  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; `gtools' opens a chat at the root of the project.  `gtools-chat-mode' is
;; what makes a gptel buffer such a chat: its tools, its part of the system
;; prompt, and its part of the header line.

;;; Code:

(require 'format-spec)
(require 'gtools-gptel)
(require 'gtools-instructions)

(declare-function gptel "ext:gptel")
(declare-function gptel-fsm-info "ext:gptel-request")
(declare-function gptel-mode "ext:gptel")
(declare-function gptel--parse-directive "ext:gptel-request")
(declare-function project-root "project")
(autoload 'gtools--connect-ahead "gtools-remote")
(autoload 'gtools-menu "gtools-menu" nil t)
(autoload 'gtools-resume-chat "gtools-chat-state")
(declare-function gptel-tool-name "ext:gptel-request")
(defvar gptel-display-buffer-action)
(defvar gptel-mode)
(defvar gptel-tools)
(defvar gptel-use-tools)

(defcustom gtools-chat-tags nil
  "Which tools `gtools' turns on in a new chat.
If nil, that is all but those with the tag `extra', since a model reads
the schema of every tool in every request.  If t, it is all tools.  A
list of tags means the tools that have any of them; see `gtools-presets'."
  :type '(choice (const :tag "The usual tools" nil) (const :tag "All tools" t) (repeat :tag "Tags" symbol))
  :group 'gtools)

(defcustom gtools-system-prompt
  "You work in the user's Emacs, through tools.  The project's root is %r, and relative paths start there.  \
Today is %d.  %m
When the user speaks of \"this\", of a selection or of an error, call editor_context first.  \
Read a file before you change it, and say truly what you have changed."
  "What a chat of `gtools' adds to gptel's system prompt, with each message.
In it, %r stands for the root, %d for the date, %m for a sentence about
the permission mode, and %% for a percent sign.  The text of
`gtools-instructions-file' follows it."
  :type 'string
  :risky t
  :group 'gtools)

(defconst gtools--mode-sentences
  '((normal . "The mode is normal: the user is shown each change, and approves it.")
    (plan . "The mode is plan: nothing can be changed until the user approves a plan.  Investigate, and then call \
present_plan.  Its answer says which mode holds from then on.")
    (apply . "The mode is apply: changes to files are made without asking, and the user can undo them.")
    (yolo . "The mode is yolo: nothing asks the user, so take care."))
  "What the model is told of each permission mode.")

(defconst gtools--header-segment '(gtools-chat-mode (:eval (gtools--header-text)))
  "The part of the header line that is ours.")

;;;###autoload
(defun gtools (&optional new)
  "Open the chat of this project, in which the model has the tools of gtools.
If NEW is non-nil (interactively, with a prefix argument), start another
one.  In the file of a saved chat, go on with that.  Return its buffer."
  (interactive "P")
  (unless gtools--gptel-tools (gtools-register-gptel))
  (let* ((root (or gtools--chat-root (gtools--project-root)))
         (chat (or (and (not new) (or (gtools-resume-chat) (gtools--chat-at root)))
                   (gtools--make-chat root))))
    (pop-to-buffer chat gptel-display-buffer-action)
    (when-let* ((host (file-remote-p default-directory))) (gtools--connect-ahead host))
    (message "%s" (substitute-command-keys "\\[gptel-send] sends, and \\[gtools-menu] has the other commands"))
    chat))

(defun gtools--project-root ()
  "Return the root of the current project, or else the current directory."
  (let ((project (project-current)))
    (file-name-as-directory (expand-file-name (if project (project-root project) default-directory)))))

(defun gtools--chat-at (root)
  "Return the chat at ROOT that was last used, if there is one."
  (seq-find (lambda (buffer) (equal (buffer-local-value 'gtools--chat-root buffer) root)) (buffer-list)))

(defun gtools--make-chat (root)
  "Return a new chat at ROOT."
  (let ((name (generate-new-buffer-name (format "*gtools: %s*" (file-name-nondirectory (directory-file-name root))))))
    (with-current-buffer (gptel name)
      (setq default-directory root)
      (gtools-chat-mode)
      (goto-char (point-max))
      (current-buffer))))

;;;###autoload
(defun gtools-new-chat ()
  "Start another chat for this project; see `gtools'."
  (interactive)
  (gtools :new))

(defvar gtools-chat-mode-map
  (let ((map (make-sparse-keymap)))
    (define-key map (kbd "C-c ?") 'gtools-menu)
    map))

;;;###autoload
(define-minor-mode gtools-chat-mode
  "Keep the tools of gtools on in this gptel chat, and tell the model where it is.
The header line shows the permission mode, and what is running or waiting.

\\{gtools-chat-mode-map}"
  :group 'gtools
  (if gtools-chat-mode (gtools--set-up-chat) (gtools--take-down-chat)))

(defun gtools--set-up-chat ()
  "Make the current buffer a chat that works in its present directory."
  (unless gtools--gptel-tools (gtools-register-gptel))
  (unless gptel-mode (gptel-mode))
  (gtools--conversation)
  (setq gtools--chat-root (or gtools--chat-root (expand-file-name default-directory)))
  (setq-local gptel-use-tools (or gptel-use-tools t)
              ;; Saving the chat would otherwise turn off `gptel-mode' before that has saved its state.
              change-major-mode-with-file-name nil
              gptel-tools (gtools--without-namesakes (append gptel-tools (gtools--chat-tools))))
  (add-hook 'gtools--new-tools-functions #'gtools--offer-new-tools)
  (add-hook 'gptel-prompt-transform-functions #'gtools--add-system-prompt 80)
  (add-hook 'after-save-hook #'gtools--return-to-root nil t)
  (gtools--join-header-line))

(defun gtools--chat-tools ()
  "Return gptel's tools that `gtools-chat-tags' chooses."
  (pcase gtools-chat-tags
    ('nil (seq-difference gtools--gptel-tools (gtools--tools-with-tags '(extra)) #'eq))
    ('t gtools--gptel-tools)
    (tags (gtools--tools-with-tags tags))))

(defun gtools--offer-new-tools (tools)
  "Turn on in each open chat those of the new TOOLS that a new chat would have."
  (dolist (buffer (buffer-list))
    (with-current-buffer buffer
      (when gtools-chat-mode
        (setq gptel-tools (gtools--without-namesakes
                           (append gptel-tools (seq-intersection tools (gtools--chat-tools) #'eq))))))))

(defun gtools--take-down-chat ()
  "Make the current buffer a plain gptel chat again."
  (setq gtools--chat-root nil)
  (when (local-variable-p 'gptel-tools)
    (setq gptel-tools (seq-difference gptel-tools gtools--gptel-tools #'eq)))
  (remove-hook 'after-save-hook #'gtools--return-to-root t))

(defun gtools--return-to-root ()
  "Keep this chat at its root, though saving it has moved it to its file."
  (if (equal default-directory (file-name-directory buffer-file-name))
      (setq default-directory gtools--chat-root)
    (setq gtools--chat-root (expand-file-name default-directory))))

;;;; The system prompt

(defun gtools--add-system-prompt (machine)
  "Add our part to the system prompt of a request.  MACHINE is gptel's for it."
  (when-let* ((text (let ((tools gptel-tools))
                      (with-current-buffer (plist-get (gptel-fsm-info machine) :buffer)
                        (and gtools-chat-mode (gtools--system-prompt tools)))))
              (variable (if (boundp 'gptel-system-prompt) 'gptel-system-prompt 'gptel--system-message)))
    (pcase-let* ((`(,system . ,template) (gptel--parse-directive (symbol-value variable) 'raw))
                 (joined (if system (concat system "\n\n" text) text)))
      (set (make-local-variable variable) (if template (cons joined template) joined)))))

(defun gtools--system-prompt (tools)
  "Return this chat's part of the system prompt, for a request with TOOLS."
  (concat (format-spec gtools-system-prompt
                       `((?r . ,(directory-file-name (file-local-name (expand-file-name default-directory))))
                         (?d . ,(let ((system-time-locale "C")) (format-time-string "%A, %F")))
                         (?m . ,(alist-get gtools-permission-mode gtools--mode-sentences "")))
                       'ignore)
          (when-let* ((host (file-remote-p default-directory)))
            (format "  The project is on %s, where the tools for files, search, git, code and the shell run.  \
Those for Emacs, Org, the web and the screen run on the user's own machine." host))
          (gtools--describe-absent-extras tools)
          (with-demoted-errors "gtools could not read the project's instructions: %S" (gtools--instructions))))

(defun gtools--describe-absent-extras (tools)
  "Return a sentence about the extra tools that are not among TOOLS, or nil.
An answer may point to one of them, and the user may ask for its work."
  (when-let* ((names (seq-difference (mapcar #'gptel-tool-name (gtools--tools-with-tags '(extra)))
                                     (mapcar #'gptel-tool-name tools))))
    (format "  These tools are off: %s.  If yours will not do, ask the user to put @gtools in their next message."
            (string-join names ", "))))

;;;; The header line

(defun gtools--join-header-line ()
  "Put our segment first in the header line, so that it fits a narrow window."
  ;; gptel replaces the second element by its status, so the first must hold both.
  (cond ((not (bound-and-true-p gptel-use-header-line))
         (setq header-line-format (list "" gtools--header-segment)))
        ((not (eq (car-safe (cdr-safe (car header-line-format))) gtools--header-segment))
         (setcar header-line-format (list "" gtools--header-segment (car header-line-format))))))

(defun gtools--header-text ()
  "Return the permission mode of this chat, and what is running or waiting."
  (let* ((requests (reverse (gtools--requests-of (current-buffer))))
         (asking (seq-find #'gtools--waits-for-user-p requests))
         (first (or asking (car requests)))
         (more (if (cdr requests) (format " (+%d)" (length (cdr requests))) "")))
    (concat (gtools--header-button (format "[%s]" gtools-permission-mode)
                                   (pcase gtools-permission-mode ('yolo 'error) ('apply 'warning) (_ 'bold))
                                   #'gtools-set-permission-mode)
            (cond (asking (gtools--header-button (format "%s waits for you%s" (gtools--request-name first) more)
                                                 'warning #'gtools-review))
                  (first (gtools--header-button (format "%s is running%s" (gtools--request-name first) more)
                                                'mode-line-emphasis #'gtools-stop))))))

(defun gtools--waits-for-user-p (request)
  "Return non-nil if REQUEST cannot go on until the user has answered."
  (if (gtools--request-process request)
      (seq-some (lambda (question) (eq (buffer-local-value 'gtools--asking-chat question) (gtools--request-buffer request)))
                gtools--question-buffers)
    (memq request gtools--queue)))

(defun gtools--header-button (label face command)
  "Return LABEL in FACE for the header line, as a button for COMMAND."
  (let ((map (make-sparse-keymap))
        (chat (current-buffer)))
    (define-key map [header-line mouse-1]
                (lambda () (interactive) (with-current-buffer chat (call-interactively command))))
    (concat (propertize (string-replace "%" "%%" label) 'face face 'mouse-face 'highlight 'keymap map
                        'help-echo (format "mouse-1: %s" command))
            " ")))

(provide 'gtools-chat)
;;; gtools-chat.el ends here
