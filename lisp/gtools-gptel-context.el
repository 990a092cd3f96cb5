;;; gtools-gptel-context.el --- Send the user's own image with their next message  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; When the user takes a screenshot in a chat, no request is under way that
;; could carry it.  So it joins that chat's `gptel-context', where they can see
;; and remove it, and leaves again with their next message.

;;; Code:

(require 'gtools-gptel-images)

(declare-function gptel-fsm-info "ext:gptel-request")
(defvar gptel-context)
(defvar gptel-model)
(defvar gptel-use-context)

(defvar-local gtools--passing-context nil
  "The entries of this chat's `gptel-context' that are for one message only.")

(defun gtools--gptel-chat-p (buffer)
  "Return non-nil if BUFFER is one from which the user talks through gptel."
  (and (featurep 'gptel)
       (buffer-live-p buffer)
       (or (buffer-local-value 'gptel-mode buffer) (local-variable-p 'gptel-model buffer))))

(defun gtools--add-to-context (answer format images chat)
  "Return ANSWER, which is in FORMAT, once IMAGES wait for a message in CHAT."
  (with-current-buffer chat
    (unless gptel-use-context (gtools--rule-out-images images "`gptel-use-context' is nil"))
    (gtools--rule-out-for-model images gptel-model)
    (dolist (image (gtools--usable-images images))
      (let ((entry (list (gtools--image-file image) :mime (gtools--image-type image))))
        (require 'gptel-context)
        (unless (assoc (car entry) gptel-context)
          ;; The context is global by default, but a screenshot is not for other chats and their providers.
          (setq-local gptel-context (append gptel-context (list entry)))
          (push entry gtools--passing-context)
          (add-hook 'gptel-prompt-transform-functions #'gtools--clear-passing-context 90)))))
  (gtools--note-images (gtools--make-illustrated answer format images)
                       "to be attached to the user's next message, and no later one"))

(defun gtools--clear-passing-context (machine)
  "Take the images out of the chat of MACHINE, whose request has its own copy."
  (let ((info (gptel-fsm-info machine)))
    (with-current-buffer (plist-get info :buffer)
      (when (and gtools--passing-context (not (plist-get info :dry-run)))
        (setq gptel-context (seq-difference gptel-context gtools--passing-context)
              gtools--passing-context nil)
        (when (equal gptel-context (default-value 'gptel-context))
          (kill-local-variable 'gptel-context))))))

(provide 'gtools-gptel-context)
;;; gtools-gptel-context.el ends here
