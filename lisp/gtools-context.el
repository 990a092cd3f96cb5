;;; gtools-context.el --- What the user sees  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The windows, and the place where the user was last at work.  The program
;; first learns which buffers those are, and then asks about the ones that a
;; model may reach.  Nothing here moves point, a mark or a window.

;;; Code:

(require 'add-log)
(require 'gtools-approval-view)
(require 'gtools-live-buffers)
(require 'gtools-problems)
(require 'project)
(eval-when-compile (require 'let-alist))

(declare-function org-before-first-heading-p "org")
(declare-function org-back-to-heading "org")
(declare-function org-end-of-subtree "org")
(declare-function org-get-heading "org")

(defconst gtools--largest-parsed-buffer 2000000
  "The most characters of a buffer whose major mode is asked for a definition.")

(defconst gtools--seconds-for-mode 1
  "How long the code of a major mode or of a project may keep Emacs waiting.")

;;;; Which buffers

(defun gtools--chat-p (buffer)
  "Return non-nil if BUFFER is a chat.
A file from which the user has merely sent a request is none."
  (with-current-buffer buffer
    (or (bound-and-true-p gptel-mode)
        (and gtools--conversation (not (gtools--file-of buffer)))
        (and (buffer-base-buffer) (gtools--chat-p (buffer-base-buffer))))))

(defun gtools--incidental-p (buffer)
  "Return non-nil if BUFFER is hidden, lists completions, or belongs to gtools."
  (or (gtools--hidden-p buffer)
      (memq buffer gtools--question-buffers)
      (string-prefix-p "*gtools" (buffer-name buffer))
      (string-match-p "\\`\\(?:gtools-\\|completion-list-mode\\'\\)"
                      (symbol-name (buffer-local-value 'major-mode buffer)))))

(defun gtools--last-buffer (conversation)
  "Return the buffer that the user was last at work in, if any.
If CONVERSATION is held in a source file, that is the one."
  (seq-find (lambda (buffer)
              (and buffer (not (gtools--incidental-p buffer)) (not (gtools--chat-p buffer))))
            (cons (gtools--chat-of conversation)
                  (seq-filter (lambda (buffer)
                                (or (buffer-local-value 'buffer-display-time buffer) (get-buffer-window buffer t)))
                              (buffer-list)))))

(defun gtools--visible-windows ()
  "Return the windows that the user can see, those of the selected frame first."
  (mapcan (lambda (frame) (window-list frame 'no-minibuffer (frame-first-window frame)))
          (cons (selected-frame)
                ;; On a terminal, and in a daemon, frames that nobody sees count as visible.
                (seq-filter (lambda (frame)
                              (and (not (eq frame (selected-frame)))
                                   (or (display-graphic-p frame) (eq frame (tty-top-frame frame)))))
                            (visible-frame-list)))))

(defun gtools--editor-view (request)
  "Describe the windows, and name the buffers that matter to REQUEST."
  (let ((current (gtools--last-buffer (alist-get 'conversation request)))
        (compilation (gtools--last-compilation)))
    (list :windows (vconcat (cl-loop for window in (gtools--visible-windows)
                                     for buffer = (window-buffer window)
                                     unless (and (gtools--incidental-p buffer) (not (gtools--chat-p buffer)))
                                     collect (gtools--window-facts window)))
          :current (and current (gtools--buffer-facts current))
          :compilation (and compilation (gtools--buffer-facts compilation)))))

(defun gtools--window-facts (window)
  "Return a plist that describes WINDOW."
  (with-current-buffer (window-buffer window)
    (list :buffer (gtools--buffer-facts (current-buffer))
          :isChat (gtools--boolean (gtools--chat-p (current-buffer)))
          :lines (gtools--line-span (window-start window) (or (window-end window t) (point-max)))
          :selected (and (gtools--has-selection-p) (gtools--line-span (region-beginning) (region-end))))))

(defun gtools--has-selection-p ()
  "Return non-nil if some text of the current buffer is selected."
  (and (region-active-p) (< (region-beginning) (region-end))))

(defun gtools--line-span (start end)
  "Return the first and the last line of the text from START to END."
  (save-restriction
    (widen)
    (list :first (line-number-at-pos start)
          :last (line-number-at-pos (max start (1- (min end (point-max))))))))

;;;; The place in a buffer

(defun gtools--buffer-focus (request)
  "Describe the user's place in the buffer that REQUEST names."
  (let-alist request
    (with-current-buffer (gtools--require-buffer .name .file)
      (save-excursion
        (goto-char (gtools--user-point))
        (let ((with-text (and .withText (<= (buffer-size) gtools--largest-buffer))))
          (list :text (and with-text (gtools--whole-text))
                :point (gtools--line-and-column (point))
                :narrowing (and (buffer-narrowed-p) (gtools--line-span (point-min) (point-max)))
                :selection (gtools--selection (and with-text .maxLength))
                :definition (and with-text (gtools--definition))
                :projectRoot (gtools--local-project-root)))))))

(defun gtools--user-point ()
  "Return point in the window where the user last had the current buffer."
  (if-let* ((windows (get-buffer-window-list nil 'no-minibuffer t)))
      (window-point (car (seq-sort-by #'window-use-time #'> windows)))
    (point)))

(defun gtools--selection (max-length)
  "Describe the active region, if any, with up to MAX-LENGTH characters of it.
If MAX-LENGTH is nil, leave its text out."
  (when (gtools--has-selection-p)
    (let* ((is-rectangle (bound-and-true-p rectangle-mark-mode))
           (rows (if is-rectangle (region-bounds) (list (cons (region-beginning) (region-end))))))
      (list :start (gtools--line-and-column (caar rows))
            :end (gtools--line-and-column (cdar (last rows)))
            :isRectangle (gtools--boolean is-rectangle)
            :length (1- (cl-loop for (start . end) in rows sum (1+ (- end start))))
            :text (and max-length
                       (string-join (cl-loop for (start . end) in rows
                                             for room = max-length then (- room (length row) 1)
                                             while (>= room 0)
                                             for row = (buffer-substring-no-properties start (min end (+ start room)))
                                             collect row)
                                    "\n"))))))

(defun gtools--call-briefly (function fallback)
  "Return the value of FUNCTION, which may run the code of other packages.
Return FALLBACK if it fails, prompts or waits, or the user presses a key."
  (let* ((inhibit-interaction t)
         (non-essential t)
         (result (ignore-errors
                   (with-timeout (gtools--seconds-for-mode)
                     (while-no-input
                       (list (save-excursion (save-restriction (funcall function)))))))))
    (if (consp result) (car result) fallback)))

(defun gtools--local-project-root ()
  "Return the root of the current buffer's project, if it has a local one."
  (unless (file-remote-p default-directory)
    (gtools--call-briefly (lambda ()
                            (when-let* ((project (project-current)))
                              (directory-file-name (expand-file-name (project-root project)))))
                          nil)))

(defun gtools--definition ()
  "Describe the definition around point, or return nil if there is none.
Return \"unknown\" if there is no telling.  Imenu and Which Function mode
are left alone, as they index the whole buffer or ask a language server."
  (let ((find (cond ((derived-mode-p 'org-mode) #'gtools--enclosing-entry)
                    ((or (derived-mode-p 'prog-mode) beginning-of-defun-function) #'gtools--enclosing-defun))))
    (cond ((not find) nil)
          ((> (buffer-size) gtools--largest-parsed-buffer) "unknown")
          (t (gtools--call-briefly (lambda () (widen) (funcall find)) "unknown")))))

(defun gtools--enclosing-entry ()
  "Describe the Org entry around point, if any."
  (unless (org-before-first-heading-p)
    (org-back-to-heading :invisible-ok)
    (list :name (org-get-heading :no-tags)
          :lines (gtools--line-span (point) (org-end-of-subtree :invisible-ok)))))

(defun gtools--enclosing-defun ()
  "Describe the innermost definition around the line of point, if any."
  (let ((line-start (line-beginning-position))
        (until (+ (float-time) gtools--seconds-for-mode))
        (is-outermost nil)
        (start nil)
        (end nil))
    (save-excursion
      (end-of-line)
      ;; The definition that starts last before point may be an inner one that has ended.
      (while (and (not end) (not is-outermost) (gtools--previous-defun))
        (when (> (float-time) until)
          (error "The major mode is too slow"))
        (setq start (point)
              is-outermost (zerop (current-indentation)))
        (save-excursion
          (end-of-defun)
          (when (> (point) line-start)
            (setq end (point))))))
    (when end
      (list :name (add-log-current-defun) :lines (gtools--line-span start end)))))

(defun gtools--previous-defun ()
  "Move back to the start of a definition.  Return nil if there is none."
  (let ((from (point)))
    (and (beginning-of-defun) (< (point) from))))

(provide 'gtools-context)
;;; gtools-context.el ends here
