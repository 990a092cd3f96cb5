;;; gtools-capture.el --- Fill one of the user's capture templates  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Opens a capture, and reports what the user makes of it.

;;; Code:

(require 'gtools-buffers)
(require 'gtools-capture-edits)
(require 'gtools-capture-templates)
(require 'gtools-capture-text)
(require 'gtools-capture-view)
(require 'gtools-live-buffers)
(require 'gtools-operations)
(require 'org-capture)
(eval-when-compile (require 'let-alist))

(defvar-local gtools--lost-answers nil
  "The names of the answers that did not reach the note in this capture buffer.")

(defvar-local gtools--capture-end-function nil
  "The function through which the command that ends this capture is run.")

(defun gtools--capture (request finish guard)
  "Capture what REQUEST has, and call FINISH once it is filed or cancelled.
Later steps run through GUARD."
  (let-alist request
    (let* ((entry (gtools--capture-entry .key))
           (is-immediate (plist-get (nthcdr 5 entry) :immediate-finish)))
      (cond
       ((and gtools--caller-waits (not is-immediate))
        (gtools--fail "emacs_unavailable" "The user cannot edit a capture while Lisp waits for this call"
                      "Make the call with a callback."))
       ((not (process-live-p .client)))
       ((active-minibuffer-window)
        (run-at-time 0.2 nil guard (lambda () (gtools--capture request finish guard))))
       (t (gtools--freshen-target (gtools--capture-file (nth 3 entry)))
          (let ((log (gtools--start-edit-log)))
            (gtools--call-or-clear-away log (lambda () (gtools--open-capture entry request log)))
            (with-current-buffer (gtools--edit-log-note log)
              (let ((answer (if is-immediate finish (gtools--await-user finish))))
                (gtools--watch-capture log answer)
                (add-hook 'org-capture-prepare-finalize-hook #'gtools--keep-windows 90 t)
                (if is-immediate
                    (gtools--call-or-clear-away log #'gtools--finish-capture-at-once)
                  (let ((withdraw (gtools--capture-withdrawer log answer)))
                    (set-process-sentinel .client (lambda (&rest _) (funcall guard withdraw))))
                  (gtools--show-capture))))))))))

(defun gtools--freshen-target (file)
  "Read FILE anew if a buffer has it and it has changed, as after a sync."
  (when-let* ((buffer (and file (find-buffer-visiting file))))
    (with-current-buffer buffer
      (cond ((not (buffer-modified-p)) (gtools--revert-if-visiting file))
            ((not (verify-visited-file-modtime))
             (gtools--fail "conflict" (format "%s has changed both on disk and in Emacs" file)
                           "Ask the user to settle that first."))))))

(defun gtools--call-or-clear-away (log function)
  "Call FUNCTION for the capture of LOG.  If it fails, leave nothing of that."
  (let (is-done)
    (unwind-protect (progn (gtools--act-for-capture log function)
                           (setq is-done t))
      ;; A capture whose log has stopped was filed and reported, and only a later hook has failed.
      (when (and (not is-done) (memq log gtools--edit-logs))
        (gtools--stop-edit-log log)
        (when (buffer-live-p (gtools--edit-log-note log))
          (with-current-buffer (gtools--edit-log-note log)
            (kill-local-variable 'kill-buffer-hook)
            (kill-buffer)))
        (gtools--take-back-edits log)))))

;;;; Opening

(defun gtools--open-capture (entry request log)
  "Give LOG a capture buffer for ENTRY, filled from REQUEST, but not shown."
  (pcase-let* ((`(,template . ,stand-ins) (gtools--lay-out (gtools--template-text entry) request))
               (is-immediate (plist-get (nthcdr 5 entry) :immediate-finish))
               (options (append '(:immediate-finish nil :time-prompt nil) (and is-immediate '(:jump-to-captured nil))))
               (date (alist-get 'date request)))
    (let ((org-capture-entry `(,@(seq-take entry 4) ,template
                               ,@(org-combine-plists (nthcdr 5 entry) options)))
          (org-overriding-default-time (and date (gtools--start-of-date date)))
          ;; Org would take the small hours of a date for the evening before.
          (org-extend-today-until (if date 0 org-extend-today-until))
          (org-capture-mode-hook (cons (lambda () (setf (gtools--edit-log-note log) (current-buffer)))
                                       org-capture-mode-hook)))
      ;; Org would have to ask for another coding when it saves.
      (gtools--run-org-capture (lambda () (when is-immediate (gtools--check-encodable stand-ins)))))
    (with-current-buffer (gtools--edit-log-note log)
      (gtools--mend-capture-start)
      (setq gtools--lost-answers (gtools--replace-stand-ins stand-ins)))))

(defun gtools--run-org-capture (check-target)
  "Have Org open `org-capture-entry', with no window, link or question.
CHECK-TARGET is called in the target's buffer before the note is placed."
  (let ((org-capture-initial gtools--text-stand-in)
        (org-capture-link-is-already-stored t)
        (org-capture-use-agenda-date nil)
        (org-store-link-plist nil)
        (current-prefix-arg nil)
        (enable-local-variables :safe)
        (display-buffer-overriding-action '(display-buffer-no-window (allow-no-window . t)))
        (locate (symbol-function 'org-capture-set-target-location))
        (fill (symbol-function 'org-capture-fill-template)))
    (cl-letf (((symbol-function 'delete-other-windows) #'ignore)
              ((symbol-function 'org-read-property-value) (lambda (_property &optional _place default) default))
              ((symbol-function 'org-capture-set-target-location)
               (lambda (&rest arguments)
                 ;; Org 9.7 hashes a file that it opens, and would ask how to encode a stray byte.
                 (let ((select-safe-coding-system-function nil))
                   (apply locate arguments))
                 (with-current-buffer (org-capture-get :buffer) (funcall check-target))))
              ((symbol-function 'org-capture-fill-template)
               (lambda (&rest _)
                 (let ((filled (funcall fill)))
                   (when (string-match "%!\\[.*\\]" filled)
                     (error "The template's own Lisp has failed, or wants to prompt: %s" (match-string 0 filled)))
                   filled))))
      (save-window-excursion
        (with-current-buffer (window-buffer)
          (save-excursion (save-restriction (org-capture))))))))

(defun gtools--check-encodable (stand-ins)
  "Signal if the file of this buffer cannot hold the value of one of STAND-INS."
  (org-with-wide-buffer
   (dolist (stand-in stand-ins)
     (gtools--check-splice `((start . 0) (end . 0) (text . ,(plist-get stand-in :value)))))))

(defun gtools--mend-capture-start ()
  "Have the current capture start no later than its text.
Org 9.5 is off by the blank lines that it has removed before the text."
  (let ((start (org-capture-get :begin-marker 'local)))
    (when (and (buffer-narrowed-p) (not (org-capture-get :unnarrowed 'local)))
      (set-marker start (min start (point-min))))))

;;;; Ending

(defun gtools--finish-capture-at-once ()
  "File the current capture, or signal if Emacs would ask how to save its file."
  (cl-letf (((symbol-function 'select-safe-coding-system-interactively)
             (lambda (&rest _)
               (gtools--fail "failed" (format "%s has bytes or characters that its encoding does not allow" (buffer-name))
                             "Ask the user to mend the file, or to save it in another encoding."))))
    (gtools--end-capture #'org-capture-finalize)))

(defun gtools--run-capture-end (command &rest arguments)
  "Call COMMAND, which ends a capture, with ARGUMENTS.
No hook of Org's comes after the refile that may be part of it."
  (funcall (or gtools--capture-end-function #'funcall) (lambda () (apply command arguments))))

(defun gtools--watch-capture (log finish)
  "Call FINISH with what becomes of the current capture, whose edits LOG has."
  (advice-add 'org-capture-finalize :around #'gtools--run-capture-end)
  (advice-add 'org-capture-refile :around #'gtools--run-capture-end)
  (let* ((note (current-buffer))
         (target (buffer-base-buffer))
         (lost (vconcat gtools--lost-answers))
         text place is-ending
         (note-place (lambda () (setq place (or (gtools--last-stored-place) place))))
         (report (lambda ()
                   (gtools--stop-edit-log log)
                   (when (buffer-live-p target)
                     (with-current-buffer target (remove-hook 'kill-buffer-hook note-place t)))
                   (funcall finish `( :edits ,(gtools--describe-edits log)
                                      ,@(if text
                                            `(:status "filed" :text ,text :lostAnswers ,lost ,@(funcall note-place))
                                          '(:status "cancelled")))))))
    (with-current-buffer target (add-hook 'kill-buffer-hook note-place nil t))
    (add-hook 'org-capture-before-finalize-hook (lambda () (setq text (gtools--captured-text))) 90 t)
    (add-hook 'kill-buffer-hook
              (lambda ()
                (when (or org-note-abort (not text))
                  (setq text nil)
                  ;; Org takes the entry out when it is aborted, but not when its buffer is killed.
                  (org-with-wide-buffer
                   (delete-region (org-capture-get :begin-marker 'local) (org-capture-get :end-marker 'local))))
                (unless is-ending (funcall report)))
              nil t)
    (setq gtools--capture-end-function
          (lambda (end)
            (if is-ending
                (funcall end)
              (setq is-ending t)
              (unwind-protect (gtools--act-for-capture log end)
                (setq is-ending nil)
                (unless (buffer-live-p note) (funcall report))))))))

(defun gtools--last-stored-place ()
  "Return a plist of where Org has last filed a note, unless that buffer is gone."
  (when (marker-buffer org-capture-last-stored-marker)
    (org-with-point-at org-capture-last-stored-marker
      (list :file (buffer-file-name (buffer-base-buffer))
            :line (line-number-at-pos)
            :outline (vconcat (and (derived-mode-p 'org-mode)
                                   (not (org-before-first-heading-p))
                                   (org-get-outline-path t)))))))

(provide 'gtools-capture)
;;; gtools-capture.el ends here
