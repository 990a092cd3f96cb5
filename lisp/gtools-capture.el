;;; gtools-capture.el --- Fill one of the user's capture templates  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Opens a capture, and reports what the user makes of it.

;;; Code:

(require 'gtools-buffers)
(require 'gtools-capture-text)
(require 'gtools-capture-view)
(require 'gtools-operations)
(require 'org-capture)
(eval-when-compile (require 'let-alist))

(defun gtools--capture-entries ()
  "Return the user's templates, without the entries that only group them."
  (seq-filter #'cddr (org-capture-upgrade-templates org-capture-templates)))

(defun gtools--capture-templates (_request)
  "Describe each capture template."
  (vconcat (mapcar (pcase-lambda (`(,key ,description ,type ,target ,template . ,options))
                     (list :key key :description description :type type
                           :file (gtools--capture-file target)
                           :place (pcase target
                                    (`(,(or 'file+headline 'file+olp) ,_ . ,path) (mapconcat (apply-partially #'format "%s") path "/"))
                                    (`(file ,_) nil)
                                    (_ (format "(%s)" (car-safe target))))
                           :template (if (stringp template) template (and template "(made when it is used)"))
                           :isImmediate (gtools--boolean (plist-get options :immediate-finish))))
                   (gtools--capture-entries))))

(defun gtools--capture-file (target)
  "Return the file of TARGET, if that is known beforehand."
  (and (string-prefix-p "file" (format "%s" (car-safe target)))
       (ignore-errors (expand-file-name (org-capture-expand-file (cadr target))))))

(defun gtools--capture (request finish guard)
  "Capture what REQUEST has, and call FINISH once it is filed or cancelled.
Later steps run through GUARD."
  (let-alist request
    (let* ((entry (or (assoc .key (gtools--capture-entries))
                      (gtools--fail "conflict" "That template is gone" "Call list_capture_templates.")))
           (is-immediate (plist-get (nthcdr 5 entry) :immediate-finish)))
      (cond
       ((and gtools--caller-waits (not is-immediate))
        (gtools--fail "emacs_unavailable" "The user cannot edit a capture while Lisp waits for this call"
                      "Make the call with a callback."))
       ((not (process-live-p .client)))
       ((active-minibuffer-window)
        (run-at-time 0.2 nil guard (lambda () (gtools--capture request finish guard))))
       (t (gtools--freshen-target (gtools--capture-file (nth 3 entry)))
          (let* ((unsaved (gtools--unsaved-files))
                 (buffer (gtools--open-capture entry .text .title))
                 (answer (gtools--await-user finish)))
            (with-current-buffer buffer
              (gtools--watch-capture answer)
              (add-hook 'org-capture-prepare-finalize-hook #'gtools--keep-windows 90 t)
              (if is-immediate
                  (gtools--end-capture #'org-capture-finalize)
                (let ((withdraw (gtools--capture-withdrawer unsaved answer)))
                  (set-process-sentinel .client (lambda (&rest _) (funcall guard withdraw))))
                (gtools--show-capture)))))))))

(defun gtools--freshen-target (file)
  "Read FILE anew if a buffer has it and it has changed, as after a sync."
  (when-let* ((buffer (and file (find-buffer-visiting file))))
    (with-current-buffer buffer
      (cond ((not (buffer-modified-p)) (gtools--revert-if-visiting file))
            ((not (verify-visited-file-modtime))
             (gtools--fail "conflict" (format "%s has changed both on disk and in Emacs" file)
                           "Ask the user to settle that first."))))))

(defun gtools--open-capture (entry text title)
  "Return a capture buffer for ENTRY, filled with TEXT and TITLE, but not shown."
  (let* ((options (append '(:immediate-finish nil :time-prompt nil)
                          (and (plist-get (nthcdr 5 entry) :immediate-finish) '(:jump-to-captured nil))))
         (org-capture-entry (append (seq-take entry 5) (org-combine-plists (nthcdr 5 entry) options)))
         (org-capture-initial gtools--text-stand-in)
         (org-capture-link-is-already-stored t)
         (org-store-link-plist nil)
         (org-overriding-default-time nil)
         (enable-local-variables :safe)
         (display-buffer-overriding-action '(display-buffer-no-window (allow-no-window . t)))
         (fill (symbol-function 'org-capture-fill-template))
         (buffer nil)
         (org-capture-mode-hook (cons (lambda () (setq buffer (current-buffer))) org-capture-mode-hook)))
    (cl-letf (((symbol-function 'delete-other-windows) #'ignore)
              ((symbol-function 'org-capture-fill-template)
               (lambda (&rest _)
                 (pcase-let ((`(,template ,heading ,body) (gtools--lay-out (org-capture-get :template) text title)))
                   (setq title heading text body)
                   (let ((filled (funcall fill template)))
                     (when (string-match "%!\\[.*\\]" filled)
                       (error "The template's own Lisp has failed, or wants to prompt: %s" (match-string 0 filled)))
                     filled)))))
      (save-window-excursion
        (with-current-buffer (window-buffer)
          (save-excursion (save-restriction (org-capture))))))
    (with-current-buffer buffer
      (gtools--mend-capture-start)
      (gtools--replace-stand-ins text title)
      buffer)))

(defun gtools--mend-capture-start ()
  "Have the current capture start no later than its text.
Org 9.5 is off by the blank lines that it has removed before the text."
  (let ((start (org-capture-get :begin-marker 'local)))
    (when (and (buffer-narrowed-p) (not (org-capture-get :unnarrowed 'local)))
      (set-marker start (min start (point-min))))))

(defun gtools--watch-capture (finish)
  "Call FINISH with what becomes of the capture in the current buffer."
  (let (filed)
    (add-hook 'org-capture-before-finalize-hook
              (lambda () (setq filed (gtools--captured-text)))
              90 t)
    (add-hook 'kill-buffer-hook
              (lambda ()
                (if (and filed (not org-note-abort))
                    (gtools--report-capture filed finish)
                  ;; Org takes the entry out when it is aborted, but not when its buffer is killed.
                  (org-with-wide-buffer
                   (delete-region (org-capture-get :begin-marker 'local) (org-capture-get :end-marker 'local)))
                  (funcall finish '(:status "cancelled"))))
              nil t)))

(defun gtools--report-capture (text finish)
  "Call FINISH with where TEXT was filed, once any refiling is over."
  (let ((marker org-capture-last-stored-marker))
    (if (bound-and-true-p org-capture-is-refiling)
        (run-at-time 0.1 nil #'gtools--report-capture text finish)
      (funcall finish
               `( :status "filed" :text ,text
                  ,@(and (marker-buffer marker)
                         (org-with-point-at marker
                           (list :file (buffer-file-name (buffer-base-buffer))
                                 :line (line-number-at-pos)
                                 :outline (vconcat (and (derived-mode-p 'org-mode)
                                                        (not (org-before-first-heading-p))
                                                        (org-get-outline-path t)))))))))))

(provide 'gtools-capture)
;;; gtools-capture.el ends here
