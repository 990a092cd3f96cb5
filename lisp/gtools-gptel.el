;;; gtools-gptel.el --- Register gtools with gptel  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Makes the tools known to gptel, with presets that turn them on in groups.

;;; Code:

(require 'gtools-gptel-blocks)
(require 'gtools-gptel-request)
(require 'gtools-response)
(require 'gtools-tools)

(declare-function gptel-make-tool "ext:gptel-request")
(declare-function gptel-tool-name "ext:gptel-request")
(declare-function gptel-tool-args "ext:gptel-request")
(declare-function gptel-tool-category "ext:gptel-request")
(declare-function gptel-fsm-info "ext:gptel-request")
(declare-function gptel-make-preset "ext:gptel")
(defvar gptel--known-tools)
(defvar gptel-tools)

(autoload 'gtools--save-chat "gtools-chat-state")
(autoload 'gtools--resume-with-gptel-mode "gtools-chat-state")

(defcustom gtools-presets
  '((gtools "Every gtools tool")
    (gtools-read "Search, read and inspect git; change nothing" read)
    (gtools-explore "Search, find, list and read files" explore)
    (gtools-edit "Search, find, list, read and change files" explore edit)
    (gtools-code "Explore, check and refactor code" explore code)
    (gtools-shell "Run commands in a sandbox, if the config allows it" shell)
    (gtools-emacs "Read and edit buffers, and search Emacs's help" emacs)
    (gtools-org "The agenda, tasks, notes, capture and source blocks of Org" org explore emacs)
    (gtools-web "Search and read the web" web)
    (gtools-git "Inspect a git repository; commit, branch and merge" git))
  "The gptel presets that `gtools-register-gptel' adds.
Each is (NAME DESCRIPTION TAG...), and turns on the tools that have
any of the TAGs, or all tools if there is none.  A model reads the
schema of every active tool in every request, so a small group is
cheaper."
  :type '(repeat (cons symbol (cons string (repeat symbol))))
  :group 'gtools)

(defvar gtools--new-tools-functions nil
  "Functions to call with the tools that are new, after all were made anew.")

;;;###autoload
(defun gtools-register-gptel ()
  "Make the available tools known to gptel, and add `gtools-presets'.
This turns on `gtools-bridge-mode', but no tool: open a chat with
`gtools', write @gtools in a prompt, or pick tools in gptel's menu.
A tool of your own with the same name stays as it is.  Call this again
after upgrading gtools or installing a program, and it replaces the
stale tools everywhere.  Return the tools."
  (interactive)
  (unless (or (fboundp 'gptel-make-preset) (require 'gptel nil t))
    (user-error "Install gptel first; gtools cannot load it"))
  (gtools--load-catalogue)
  (unless gtools-bridge-mode (gtools-bridge-mode))
  (advice-add 'gptel--map-tool-args :around #'gtools--keep-unknown-arguments)
  (advice-add 'gptel--realize-query :after #'gtools--steer-request)
  (advice-add 'gptel--display-tool-calls :around #'gtools--display-calls-in-order)
  (advice-add 'gptel--display-tool-results :around #'gtools--display-results)
  (advice-add 'gptel--save-state :around #'gtools--save-chat)
  (advice-add 'gptel-abort :after #'gtools--abort-tools)
  (add-hook 'gtools--stop-functions #'gtools--end-requests)
  (add-hook 'gptel-mode-hook #'gtools--resume-with-gptel-mode)
  (add-hook 'gtools-post-define-functions #'gtools--make-gptel-tools)
  (add-hook 'gptel-prompt-transform-functions #'gtools--fit-tools 90)
  (funcall (if gtools--has-response-hook #'add-hook #'remove-hook)
           'gptel-post-response-functions #'gtools--pass-response)
  (gtools--make-gptel-tools))

(defun gtools--make-gptel-tools (&rest _)
  "Make all tools and presets anew, and return the tools."
  (let ((stale gtools--gptel-tools))
    (gtools--unlist-tools stale)
    (setq gtools--gptel-tools (mapcar #'gtools--make-gptel-tool (gtools--all-specs)))
    (when stale
      (gtools--replace-stale-tools stale)
      (run-hook-with-args 'gtools--new-tools-functions
                          (seq-difference gtools--gptel-tools (gtools--successors stale stale) #'eq))))
  (pcase-dolist (`(,name ,description . ,tags) gtools-presets)
    (gptel-make-preset name :description description
                       :tools (list :append (mapcar #'gtools--gptel-path (gtools--tools-with-tags tags)))))
  gtools--gptel-tools)

(defun gtools--make-gptel-tool (spec)
  "Make the tool with SPEC, and list it in gptel behind those of the user.
Where it would still replace or hide one of them, its category is gtools."
  (let* ((name (plist-get spec :name))
         (has-name (lambda (category) (assoc name (cdr category))))
         (own-and-later (member (assoc (plist-get spec :category) gptel--known-tools) gptel--known-tools))
         (category (if (seq-some has-name own-and-later) "gtools" (plist-get spec :category)))
         (tool (let ((gptel--known-tools nil))
                 (apply #'gptel-make-tool (plist-put spec :category category)))))
    (unless (assoc category gptel--known-tools)
      (setq gptel--known-tools (append gptel--known-tools (list (list category)))))
    (nconc (assoc category gptel--known-tools) (list (cons name tool)))
    tool))

(defun gtools--fit-tools (machine)
  "Leave a request one tool of each name, and those of its chat's mode.
MACHINE is gptel's for it.  In plan mode all tools stay, as the plan may
be approved before the request ends."
  (when (seq-intersection gptel-tools gtools--gptel-tools #'eq)
    (let* ((info (gptel-fsm-info machine))
           (mode (buffer-local-value 'gtools-permission-mode (plist-get info :buffer)))
           (planner (gtools--find-tool '(:name "present_plan") gtools--gptel-tools))
           (all (gtools--without-namesakes (append gptel-tools (and planner (list planner)))))
           (absent (seq-remove (lambda (tool) (or (eq mode 'plan) (gtools--tool-exists-p (gptel-tool-name tool) mode)))
                               (seq-intersection all gtools--gptel-tools #'eq))))
      (plist-put info :gtools-absent absent)
      (setq-local gptel-tools (seq-difference all absent #'eq)))))

(defun gtools--without-namesakes (tools)
  "Return TOOLS with one of each name.  The user's own outranks that of gtools."
  (seq-uniq (append (seq-difference tools gtools--gptel-tools #'eq) (seq-intersection tools gtools--gptel-tools #'eq))
            (lambda (one other) (equal (gptel-tool-name one) (gptel-tool-name other)))))

(defun gtools--keep-unknown-arguments (map tool arguments)
  "Apply MAP to TOOL and ARGUMENTS, and append the unknown ones.
Left alone, gptel drops an argument that it does not know, so a
misspelt \"dry-run\" would write.  Passed on, it is mended or refused."
  (let* ((values (funcall map tool arguments))
         (known (mapcar (lambda (parameter) (concat ":" (plist-get parameter :name)))
                        (gptel-tool-args tool)))
         (others (and (gtools--program-tool-p tool)
                      (seq-remove (lambda (pair) (member (format "%s" (car pair)) known))
                                  (seq-partition arguments 2)))))
    (if others
        (append values (list (mapcar (lambda (pair) (cons (car pair) (cadr pair))) others)))
      values)))

(defun gtools--tools-with-tags (tags)
  "Return gptel's tools that have any of TAGS, or all of gtools' if there is none."
  (let ((names (mapcan (lambda (spec)
                         (when (or (null tags) (seq-intersection tags (plist-get spec :tags)))
                           (list (plist-get spec :name))))
                       (gtools--all-specs))))
    (seq-filter (lambda (tool) (member (gptel-tool-name tool) names)) gtools--gptel-tools)))

(defun gtools--gptel-path (tool)
  "Return the category and the name under which gptel has TOOL."
  (list (or (gptel-tool-category tool) "misc") (gptel-tool-name tool)))

(defun gtools--unlist-tools (tools)
  "Take TOOLS out of those that gptel knows.  It has no public way to do so."
  (dolist (category gptel--known-tools)
    (setcdr category (seq-remove (lambda (entry) (memq (cdr entry) tools)) (cdr category))))
  (setq gptel--known-tools (seq-filter #'cdr gptel--known-tools)))

(defun gtools--replace-stale-tools (stale)
  "Give each chat the successors of the tools STALE."
  (setq-default gptel-tools (gtools--successors (default-value 'gptel-tools) stale))
  (dolist (buffer (buffer-list))
    (with-current-buffer buffer
      (when (local-variable-p 'gptel-tools)
        (setq gptel-tools (gtools--successors gptel-tools stale))))))

(defun gtools--successors (tools stale)
  "Return TOOLS, with each one among STALE replaced by its successor or dropped."
  (mapcan (lambda (tool)
            (if (memq tool stale)
                (seq-filter (lambda (new) (equal (gptel-tool-name new) (gptel-tool-name tool)))
                            gtools--gptel-tools)
              (list tool)))
          tools))

(provide 'gtools-gptel)
;;; gtools-gptel.el ends here
