;;; gtools-gptel.el --- Register gtools with gptel  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Makes the tools known to gptel, with presets that turn them on in groups.

;;; Code:

(require 'gtools-response)
(require 'gtools-tools)

(declare-function gptel-make-tool "ext:gptel-request")
(declare-function gptel-tool-name "ext:gptel-request")
(declare-function gptel-tool-args "ext:gptel-request")
(declare-function gptel-tool-function "ext:gptel-request")
(declare-function gptel-fsm-info "ext:gptel-request")
(declare-function gptel-make-preset "ext:gptel")
(defvar gptel--known-tools)
(defvar gptel-tools)

(defcustom gtools-presets
  '((gtools "Every gtools tool")
    (gtools-read "Search, read and inspect git; change nothing" read)
    (gtools-explore "Search, find, list and read files" explore)
    (gtools-edit "Search, find, list, read and change files" explore edit)
    (gtools-code "Explore, check and refactor code with language servers" explore code)
    (gtools-shell "Run commands in a sandbox, if the config allows it" shell)
    (gtools-emacs "Read and edit buffers, and search Emacs's help" emacs)
    (gtools-org "Find and read notes, capture, and work in Org buffers" org explore emacs)
    (gtools-web "Search and read the web" web)
    (gtools-git "Inspect a git repository" git))
  "The gptel presets that `gtools-register-gptel' adds.
Each is (NAME DESCRIPTION TAG...), and turns on the tools that have
any of the TAGs, or all tools if there is none.  A model reads the
schema of every active tool in every request, so a small group is
cheaper."
  :type '(repeat (cons symbol (cons string (repeat symbol))))
  :group 'gtools)

(defvar gtools--gptel-tools nil
  "The tools that the last `gtools-register-gptel' made.")

;;;###autoload
(defun gtools-register-gptel ()
  "Make the available tools known to gptel, and add `gtools-presets'.
This turns on `gtools-bridge-mode', but no tool: write @gtools in a
prompt, or pick tools in gptel's menu.  Call it again after upgrading
gtools or installing a program, and it replaces the stale tools
everywhere.  Return the tools."
  (interactive)
  (unless (or (fboundp 'gptel-make-preset) (require 'gptel nil t))
    (user-error "Install gptel first; gtools cannot load it"))
  (gtools--load-catalogue)
  (unless gtools-bridge-mode (gtools-bridge-mode))
  (advice-add 'gptel--map-tool-args :around #'gtools--keep-unknown-arguments)
  (advice-add 'gptel--realize-query :after #'gtools--answer-absent-tools)
  (add-hook 'gtools-post-define-functions #'gtools--make-gptel-tools)
  (add-hook 'gptel-prompt-transform-functions #'gtools--fit-tools-to-mode 90)
  (funcall (if gtools--has-response-hook #'add-hook #'remove-hook)
           'gptel-post-response-functions #'gtools--pass-response)
  (gtools--make-gptel-tools))

(defun gtools--make-gptel-tools (&rest _)
  "Make all tools and presets anew, and return the tools."
  (let ((stale gtools--gptel-tools))
    (setq gtools--gptel-tools (mapcar (lambda (spec) (apply #'gptel-make-tool spec)) (gtools--all-specs)))
    (when stale (gtools--retire-gptel-tools stale)))
  (pcase-dolist (`(,name ,description . ,tags) gtools-presets)
    (gptel-make-preset name :description description :tools (list :append (gtools--gptel-paths tags))))
  gtools--gptel-tools)

(defun gtools--fit-tools-to-mode (machine)
  "Leave a request the tools of its chat's mode.  MACHINE is gptel's for it.
In plan mode that is all, as the plan may be approved before it ends."
  (let* ((info (gptel-fsm-info machine))
         (mode (buffer-local-value 'gtools-permission-mode (plist-get info :buffer)))
         (planner (seq-filter (lambda (tool) (equal (gptel-tool-name tool) "present_plan")) gtools--gptel-tools)))
    (when (seq-intersection gptel-tools gtools--gptel-tools #'eq)
      (let* ((all (append (seq-difference gptel-tools planner #'eq) planner))
             (absent (seq-remove (lambda (tool) (or (eq mode 'plan) (gtools--exists-p (gptel-tool-name tool) mode)))
                                 (seq-intersection all gtools--gptel-tools #'eq))))
        (plist-put info :gtools-absent absent)
        (setq-local gptel-tools (seq-difference all absent #'eq))))))

(defun gtools--answer-absent-tools (machine)
  "Let the request of MACHINE run the tools that its model is not told of.
A model may call one from memory.  gptel would hang, where gtools refuses."
  (let ((info (gptel-fsm-info machine)))
    (when-let* ((absent (plist-get info :gtools-absent)))
      (plist-put info :tools (append (plist-get info :tools) absent)))))

(defun gtools--keep-unknown-arguments (map tool arguments)
  "Apply MAP to TOOL and ARGUMENTS, and append the unknown ones.
Left alone, gptel drops an argument that it does not know, so a
misspelt \"dry-run\" would write.  Passed on, it is mended or refused."
  (let* ((values (funcall map tool arguments))
         (known (mapcar (lambda (parameter) (concat ":" (plist-get parameter :name)))
                        (gptel-tool-args tool)))
         (others (and (memq (gptel-tool-function tool) (mapcar #'gtools--symbol gtools--catalogue))
                      (seq-remove (lambda (pair) (member (format "%s" (car pair)) known))
                                  (seq-partition arguments 2)))))
    (if others
        (append values (list (mapcar (lambda (pair) (cons (car pair) (cadr pair))) others)))
      values)))

(defun gtools--gptel-paths (tags)
  "Return gptel's paths of the tools that have any of TAGS, or of all if none."
  (mapcan (lambda (spec)
            (when (or (null tags) (seq-intersection tags (plist-get spec :tags)))
              (list (list (plist-get spec :category) (plist-get spec :name)))))
          (gtools--all-specs)))

(defun gtools--retire-gptel-tools (stale)
  "Take the tools STALE out of gptel, and give each chat their successors."
  ;; gptel has no public way to remove a tool.
  (dolist (category gptel--known-tools)
    (setcdr category (seq-remove (lambda (entry) (memq (cdr entry) stale)) (cdr category))))
  (setq gptel--known-tools (seq-filter #'cdr gptel--known-tools))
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
