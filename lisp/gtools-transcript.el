;;; gtools-transcript.el --- See what the model did in a chat  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The program reads the log, groups the calls and draws their lines.  This
;; shows those lines in a buffer that folds, and that follows its chat.

;;; Code:

(require 'gtools-chat-diff)
(require 'gtools-undo)
(eval-when-compile (require 'let-alist))

(defvar-local gtools--transcript-of nil
  "The id of the conversation that this buffer shows, or nil for the latest.")

(defvar-local gtools--transcript-folds nil
  "An alist of the groups that the user has folded or opened, by their first call.")

(defvar-local gtools--transcript-state nil
  "Nil, or `reading' while the log is read, or `outdated' if it has grown since.")

(defconst gtools--transcript-keywords
  '((gtools--match-transcript-line
     (1 'success nil t) (2 'error nil t) (3 'warning nil t) (4 'shadow nil t) (5 'shadow nil t) (6 'shadow)))
  "The faces of the four markers, of a call that is undone, and of the duration.")

(defun gtools--match-transcript-line (limit)
  "Find the next line of a call or a group before LIMIT, but not one of a body."
  (cl-loop while (re-search-forward (concat "^ *\\(?:\\(✓\\)\\|\\(✗\\)\\|\\(\\?\\)\\|\\(⊘\\)\\) "
                                            "\\(?:\\(\\[undone] .*\\)\\|.*\\)\\( (.*)\\)$")
                                    limit t)
           for start = (match-beginning 0)
           thereis (not (eq (get-text-property start 'gtools-node)
                            (get-text-property (max (1- start) (point-min)) 'gtools-node)))))

(defvar gtools-transcript-mode-map
  (let ((map (make-sparse-keymap)))
    (define-key map (kbd "TAB") #'gtools-transcript-toggle)
    (define-key map (kbd "RET") #'gtools-transcript-visit)
    (define-key map "u" #'gtools-transcript-undo)
    (define-key map "U" #'gtools-transcript-undo-since)
    (define-key map "d" #'gtools-chat-diff)
    (define-key map "n" #'next-line)
    (define-key map "p" #'previous-line)
    map))

(define-derived-mode gtools-transcript-mode special-mode "Transcript"
  "Major mode of the buffer that lists the tool calls of a chat.

\\{gtools-transcript-mode-map}"
  (setq-local revert-buffer-function (lambda (&rest _) (gtools--refresh-transcript))
              font-lock-defaults '(gtools--transcript-keywords t)
              word-wrap t
              header-line-format (gtools--offers-line '(("TAB" gtools-transcript-toggle "fold")
                                                        ("RET" gtools-transcript-visit "visit")
                                                        ("u" gtools-transcript-undo "undo")
                                                        ("U" gtools-transcript-undo-since "undo from here on")
                                                        ("d" gtools-chat-diff "diff of all"))))
  (buffer-disable-undo)
  (add-hook 'gtools--logged-functions #'gtools--follow-chat))

;;;###autoload
(defun gtools-transcript ()
  "Show what the model did in this chat, and keep up with it.
Outside a chat, show the latest conversation."
  (interactive)
  (unless (derived-mode-p 'gtools-transcript-mode)
    ;; A chat that has called nothing yet gets its id now, so that it can be followed.
    (with-current-buffer (gtools--current-chat)
      (when (bound-and-true-p gptel-mode) (gtools--conversation)))
    (let ((subject (gtools--find-subject)))
      (pop-to-buffer (if subject (format "*gtools transcript: %s*" (gtools--subject-name subject)) "*gtools transcript*"))
      (unless (derived-mode-p 'gtools-transcript-mode) (gtools-transcript-mode))
      (setq gtools--subject subject
            gtools--transcript-of (and subject (gtools--subject-conversation subject)))))
  (gtools--refresh-transcript))

(defun gtools--follow-chat (request)
  "Bring each transcript of the chat of REQUEST up to date."
  (dolist (buffer (buffer-list))
    (with-current-buffer buffer
      (when (and (derived-mode-p 'gtools-transcript-mode)
                 (or (not gtools--transcript-of) (equal gtools--transcript-of (gtools--conversation-of request))))
        (let ((gtools--stays-offline t))
          (gtools--refresh-transcript))))))

(defun gtools--call-for-transcript (host name arguments format callback)
  "Run the command NAME with ARGUMENTS, and give CALLBACK all of it in FORMAT.
It runs on HOST, a prefix of TRAMP, or here if that is nil."
  (let ((gtools-format format)
        (gtools-budget gtools--largest-budget)
        (gtools-roots nil)
        (default-directory (concat host "/"))
        (gtools--conversation (or gtools--transcript-of ""))
        (buffer (current-buffer)))
    (gtools--launch (gtools--make-request name arguments nil) nil
                    (lambda (answer _envelope)
                      (when (buffer-live-p buffer)
                        (with-current-buffer buffer (funcall callback answer)))))))

(defun gtools--refresh-transcript ()
  "Read the log anew, or do so again once the present reading is done."
  (if gtools--transcript-state
      (setq gtools--transcript-state 'outdated)
    (setq gtools--transcript-state 'reading)
    (let ((stays-offline gtools--stays-offline))
      (gtools--read-transcript
       (lambda (envelope)
         (let ((is-outdated (eq (cl-shiftf gtools--transcript-state nil) 'outdated))
               (gtools--stays-offline stays-offline))
           (gtools--draw-transcript envelope)
           (when is-outdated (gtools--refresh-transcript))))))))

(defun gtools--transcript-host ()
  "Return the host of this transcript's chat, if that is another machine."
  (and gtools--subject (file-remote-p (gtools--subject-directory gtools--subject))))

(defun gtools--read-transcript (callback)
  "Give CALLBACK the envelope of this transcript.
That of a chat on another host includes what was logged there."
  (cl-flet ((read-here (arguments warning)
              (gtools--call-for-transcript
               nil "transcript" arguments 'json
               (lambda (answer)
                 (let ((envelope (gtools--parse-envelope answer)))
                   (when warning (cl-callf vconcat (alist-get 'warnings envelope) (list warning)))
                   (funcall callback envelope))))))
    (if-let* ((host (gtools--transcript-host)))
        (gtools--call-for-transcript
         host "transcript" nil 'json
         (lambda (answer)
           (let-alist (gtools--parse-envelope answer)
             (read-here `((host_log . ,.data.log))
                        (and (not .data.log) (format "The calls on %s are missing: %s" host .error.message))))))
      (read-here nil nil))))

(defun gtools--draw-transcript (envelope)
  "Fill this buffer from ENVELOPE.  A window that was at its end stays there."
  (let* ((inhibit-read-only t)
         (place (lambda (position) (and (< position (point-max)) (line-number-at-pos position))))
         (position-of (lambda (line)
                        (goto-char (point-min))
                        (forward-line (1- (or line (point-max))))
                        (point)))
         (own-place (funcall place (point)))
         (places (mapcar (lambda (window) (cons window (funcall place (window-point window))))
                         (get-buffer-window-list nil nil t))))
    (erase-buffer)
    (let-alist envelope
      (when (and .data.conversation (not gtools--transcript-of))
        (setq gtools--subject (gtools--subject-of-log .data.conversation .data.items)))
      (insert (propertize (or .summary "No answer") 'font-lock-face 'bold) "\n")
      (seq-doseq (warning .warnings) (insert (propertize warning 'font-lock-face 'warning) "\n"))
      (seq-doseq (node .data.items) (gtools--insert-node node 0)))
    (pcase-dolist (`(,window . ,line) places)
      (set-window-point window (funcall position-of line)))
    (funcall position-of own-place)))

(defun gtools--subject-of-log (conversation nodes)
  "Return the subject for CONVERSATION, whose log has NODES."
  (if-let* ((chat (gtools--chat-of conversation)))
      (gtools--subject-of chat)
    (let* ((node (and (length> nodes 0) (aref nodes 0)))
           (folder (and node (or (alist-get 'cwd node) (alist-get 'cwd (aref (alist-get 'items node) 0))))))
      (gtools--make-subject conversation "the latest conversation"
                            (if folder (file-name-as-directory folder) default-directory) gtools-roots))))

(defun gtools--group-key (group)
  "Return a key for GROUP that stays the same as it grows."
  (alist-get 'id (aref (alist-get 'items group) 0)))

(defun gtools--folded-p (node)
  "Return non-nil if NODE is a group that is folded."
  (and (equal (alist-get 'type node) "group")
       (alist-get (gtools--group-key node) gtools--transcript-folds (alist-get 'folded node) nil #'equal)))

(defun gtools--insert-node (node depth)
  "Insert NODE, which lies in DEPTH others, with all of it that is not folded."
  (let ((start (point))
        (is-folded (gtools--folded-p node)))
    (insert (alist-get (if is-folded 'folded_text 'text) node))
    (add-text-properties start (point) (list 'gtools-node node 'gtools-depth depth))
    (unless is-folded
      (seq-doseq (item (alist-get 'items node))
        (gtools--insert-node item (1+ depth))))))

(defun gtools--depth-at-point ()
  "Return the number of nodes around the one on this line."
  (or (get-text-property (point) 'gtools-depth) 0))

(defun gtools--node-at-point ()
  "Return the call or the group on this line."
  (or (get-text-property (point) 'gtools-node) (user-error "There is no call on this line")))

(defun gtools-transcript-toggle ()
  "Fold or open the group at point, or fold the one that point is in."
  (interactive nil gtools-transcript-mode)
  (goto-char (gtools--group-start))
  (let* ((group (gtools--node-at-point))
         (depth (gtools--depth-at-point))
         (start (point))
         (inhibit-read-only t))
    (setf (alist-get (gtools--group-key group) gtools--transcript-folds nil nil #'equal) (not (gtools--folded-p group)))
    (forward-line)
    (while (> (gtools--depth-at-point) depth)
      (forward-line))
    (delete-region start (point))
    (gtools--insert-node group depth)
    (goto-char start)))

(defun gtools--group-start ()
  "Return the start of the line of the group at or around point."
  (save-excursion
    (beginning-of-line)
    (while (equal (alist-get 'type (gtools--node-at-point)) "call")
      (let ((depth (gtools--depth-at-point)))
        (when (zerop depth) (user-error "This call is in no group"))
        (while (>= (gtools--depth-at-point) depth)
          (forward-line -1))))
    (point)))

(defun gtools-transcript-visit ()
  "Show the diff of the call at point, or else its file.  On a group, fold it."
  (interactive nil gtools-transcript-mode)
  (let-alist (gtools--node-at-point)
    (let ((host (gtools--host-of-call .host)))
      (cond ((equal .type "group") (gtools-transcript-toggle))
            (.change_id (gtools--call-for-transcript host "show_change" `((id . ,.change_id)) 'text
                                                     (apply-partially #'gtools--show-diff (gtools--file-on host .cwd))))
            ;; The path is a model's, and one that was refused may be anything, such as a remote host.
            ((and .path (equal .status "ok") (not (file-remote-p .path)) (file-exists-p (gtools--file-on host .path)))
             (find-file-other-window (gtools--file-on host .path))
             (when .line
               (goto-char (point-min))
               (forward-line (1- .line))))
            (t (user-error "This call has no file to visit"))))))

(defun gtools--host-of-call (host)
  "Return the host of this transcript's chat if HOST is non-nil.
HOST comes from the log of that machine, which must not name another."
  (and host (gtools--transcript-host)))

(defun gtools--show-diff (directory diff)
  "Show DIFF, whose paths are relative to DIRECTORY."
  (pop-to-buffer "*gtools change*")
  (let ((inhibit-read-only t))
    (erase-buffer)
    (save-excursion (insert diff)))
  (setq default-directory (file-name-as-directory directory)
        buffer-read-only t)
  (diff-mode))

(defun gtools--undo-from-transcript (argument question)
  "Pass the change at point to `undo_change' as ARGUMENT, after the QUESTION.
In that, %s stands for the title of its call."
  (gtools--select-clicked-window)
  (let-alist (gtools--node-at-point)
    (unless .change_id (user-error "This call has changed nothing"))
    (when (and .undone (eq argument 'id))
      (user-error "This change is undone; to redo it, undo its undo"))
    (let ((subject (copy-sequence gtools--subject)))
      (when (or .host (file-directory-p .cwd))
        (setf (gtools--subject-directory subject)
              (file-name-as-directory (gtools--file-on (gtools--host-of-call .host) .cwd))))
      (when (y-or-n-p (format question .title))
        (gtools--undo subject `((,argument . ,.change_id)))))))

(defun gtools-transcript-undo ()
  "Undo the change of the call at point."
  (interactive nil gtools-transcript-mode)
  (gtools--undo-from-transcript 'id "Undo %s? "))

(defun gtools-transcript-undo-since ()
  "Undo the change of the call at point and all later ones, or else none."
  (interactive nil gtools-transcript-mode)
  (gtools--undo-from-transcript 'since "Undo all changes from this one on (%s)? "))

(provide 'gtools-transcript)
;;; gtools-transcript.el ends here
