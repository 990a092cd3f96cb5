;;; gtools-babel-show.el --- Show the results of a run to the user  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The Org buffer gets a window beside the user's work and their chats, and
;; its images are drawn.  A model may have written the text, so nothing in it
;; is evaluated, and nothing that it names is fetched.

;;; Code:

(require 'gtools-org-visit)
(require 'org)
(eval-when-compile (require 'let-alist))

(defvar tramp-mode)

(defun gtools--babel-show (request)
  "Show the buffer or file in REQUEST at its line, without selecting it."
  (let-alist request
    ;; A link or a setup file may name another machine.
    (let ((tramp-mode nil)
          (non-essential t))
      (with-current-buffer (or (if .name (get-buffer .name) (find-buffer-visiting .file))
                               (if .name (error "The buffer is gone") (gtools--visit-inertly .file)))
        (let* ((visible (get-buffer-window nil 'visible))
               (window (or visible (gtools--display-beside-chats))))
          ;; A window in which the user has moved is theirs to scroll.
          (when (and window (or (not visible) (gtools--as-left-p window)))
            (gtools--scroll-to-line window .line)
            (set-window-parameter window 'gtools--shown (copy-marker (window-point window))))
          (when (derived-mode-p 'org-mode)
            (gtools--draw-images window))
          (gtools--boolean window))))))

(defun gtools--display-beside-chats ()
  "Show the current buffer in a window that is not selected and has no chat.
Return that window, or nil if there is no room for one."
  (let ((spared (seq-filter (lambda (window)
                              (and (not (window-dedicated-p window))
                                   (or (memq window (list (selected-window) (minibuffer-selected-window)))
                                       (with-current-buffer (window-buffer window)
                                         (or (bound-and-true-p gtools--conversation) (bound-and-true-p gptel-mode))))))
                            (window-list))))
    (unwind-protect
        (save-selected-window
          (dolist (window spared) (set-window-dedicated-p window t))
          (display-buffer (current-buffer)
                          '((display-buffer-pop-up-window gtools--display-in-free-window display-buffer-at-bottom
                                                          display-buffer-no-window)
                            (allow-no-window . t)
                            (inhibit-same-window . t)
                            (inhibit-switch-frame . t))))
      (dolist (window spared) (set-window-dedicated-p window nil)))))

(defun gtools--display-in-free-window (buffer alist)
  "Show BUFFER in a window of this frame that is not dedicated, if there is one.
ALIST is that of `display-buffer'."
  (when-let* ((window (get-lru-window nil nil :not-selected)))
    (window--display-buffer buffer window 'reuse alist)))

(defun gtools--as-left-p (window)
  "Return non-nil if WINDOW is not selected, and is where an earlier run put it."
  (let ((place (window-parameter window 'gtools--shown)))
    (and place (not (eq window (selected-window))) (equal place (copy-marker (window-point window))))))

(defun gtools--scroll-to-line (window line)
  "Have WINDOW show LINE of this buffer, below the end of its block."
  (save-excursion
    (goto-char (org-with-wide-buffer (goto-char (point-min)) (line-beginning-position line)))
    (when (and (derived-mode-p 'org-mode) (org-invisible-p))
      (org-reveal))
    (set-window-start window (line-beginning-position -3) :noforce)
    (set-window-point window (point))))

(defun gtools--draw-images (window)
  "Draw the images of this buffer as their files are now, for the frame of WINDOW."
  (with-selected-frame (if window (window-frame window) (selected-frame))
    (when (display-graphic-p)
      ;; This empties the cache of images too, in which a file that was written anew would be stale.
      (org-display-inline-images))))

(provide 'gtools-babel-show)
;;; gtools-babel-show.el ends here
