;;; gtools-approval.el --- Ask the user about a tool call  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; A call that needs approval waits in a queue, and the first of the queue
;; is shown in a window that is not selected.  Nothing here reads a key,
;; so typing elsewhere cannot answer a question by accident.

;;; Code:

(require 'gtools-approval-view)
(require 'gtools-gptel-context)
(require 'gtools-image)
(require 'gtools-request)
(eval-when-compile (require 'let-alist))

(declare-function gtools-stop "gtools-call")

(defvar gtools--queue nil
  "The requests that wait for the user, oldest first.")

(defvar gtools--held-requests nil
  "The changes that wait for an earlier one of their chat, oldest first.")

(defvar gtools--allowed-ahead nil
  "The requests that the user has allowed before they were asked about them.")

(defvar gtools--change-count 0
  "Goes up whenever files or rules change, which may outdate a question.")

(defvar gtools--logged-functions nil
  "Called with a request whenever the program may have logged something of it.")

(defvar gtools--turn-ended-functions (list #'gtools--stop-waiting-for)
  "Called with a chat's buffer when its request to the model has ended.")

(defun gtools--run-request (request &optional token)
  "Run REQUEST, with the approval TOKEN if any, until it has an answer.
The approval is of the preview as the user has left it."
  (setf (gtools--request-change-count request) gtools--change-count)
  (gtools--launch request token (apply-partially #'gtools--handle-reply request token)
                  (and token (gtools--edit-of request))))

(defun gtools--handle-reply (request token answer envelope)
  "Go on with REQUEST, whose run with TOKEN has given ANSWER and ENVELOPE."
  (run-hook-with-args 'gtools--logged-functions request)
  (let-alist envelope
    (cond
     ((equal .error.code "approval_required")
      (setf (gtools--request-question request) .error.details)
      (when .error.details.amendment_error
        (gtools--allow-nothing-ahead (gtools--request-buffer request)))
      (add-to-list 'gtools--queue request :append #'eq)
      (gtools--advance-queue))
     ;; The user may have typed elsewhere in the file.  They are asked about the change as it applies now.
     ((and .error.details.approval_outdated (gtools--amendable-p (gtools--request-question request)))
      (gtools--run-request request))
     (t (when .data.written
          (cl-incf gtools--change-count)
          (when token (gtools--forget-edit request)))
        ;; The user who has approved learns how it went, as the model does.
        (when token
          (message "gtools: %s" (or (alist-get 'summary (gtools--parse-envelope answer))
                                    (car (split-string answer "\n")))))
        (when .outcome (setq answer (propertize answer 'gtools-outcome .outcome)))
        (gtools--end-request request (if .attachments (gtools--attach-images request .attachments answer) answer))))))

(defun gtools--attach-images (request attachments answer)
  "Return ANSWER to REQUEST, with the images that its ATTACHMENTS name.
They are read before the next call starts, which might overwrite them."
  (let ((images (gtools--read-images request attachments))
        (format (gtools--request-format request))
        (buffer (gtools--request-buffer request)))
    (if (and (gtools--request-is-direct request) (gtools--gptel-chat-p buffer))
        (gtools--add-to-context answer format images buffer)
      (gtools--illustrate answer format images))))

(defun gtools--end-request (request answer)
  "End REQUEST with ANSWER, in its buffer if that still lives."
  (let ((buffer (gtools--request-buffer request))
        (was-queued (memq request gtools--queue))
        (unused-edit (gtools--forget-edit request)))
    (setq gtools--queue (remq request gtools--queue)
          gtools--allowed-ahead (remq request gtools--allowed-ahead))
    (unwind-protect
        (with-current-buffer (if (buffer-live-p buffer) buffer (current-buffer))
          (funcall (gtools--request-callback request) answer))
      (when was-queued (gtools--advance-queue))
      (when unused-edit (gtools--keep-unused-edit unused-edit)))))

(defun gtools--release-request (request)
  "Run REQUEST, which was held back.
It will probably ask as well, so an open window stays open for it.
Otherwise the key meant for it would be typed into another buffer."
  (setq gtools--held-requests (remq request gtools--held-requests))
  (when (get-buffer gtools--question-buffer)
    (setq gtools--queue (append gtools--queue (list request))))
  (gtools--run-request request))

(defun gtools--decline-request (request code message hint)
  "End REQUEST, which is not running, with an error's CODE, MESSAGE and HINT."
  (when-let* ((token (alist-get 'token (gtools--request-question request))))
    (let ((gtools--stays-offline t))
      (gtools--launch-utility request "refuse" `((token . ,token))
                              (lambda (_answer) (run-hook-with-args 'gtools--logged-functions request)))))
  (gtools--end-request request (gtools--failure-text (gtools--request-name request) (list code message hint)
                                                     (gtools--request-format request))))

(defun gtools--advance-queue ()
  "Show the first question of the queue, once it is up to date.
The second of two edits to one file is thus shown as it applies after
the first, and one that a new rule allows is not shown at all."
  (let ((request (car gtools--queue)))
    (when (and request (not (gtools--request-process request)))
      (gtools--run-if-due request))
    ;; Whatever goes wrong with a window, the call must still be answered.
    (with-demoted-errors "gtools could not show its question: %S"
      (cond ((not request) (gtools--close-question))
            ((gtools--request-process request) (gtools--show-working))
            (t (gtools--show-question request (append (cdr gtools--queue) gtools--held-requests) #'gtools--refuse-all))))))

(defun gtools--run-if-due (request)
  "Run REQUEST, which is first in the queue, unless its question is to be shown."
  (let-alist (gtools--request-question request)
    ;; If an edited preview is out of date, its token will say so.
    (cond ((gtools--being-amended-p request))
          ((/= (gtools--request-change-count request) gtools--change-count)
           (gtools--run-request request))
          ((and (memq request gtools--allowed-ahead) (not (gtools--singled-out-p (gtools--request-question request))))
           (setq gtools--allowed-ahead (remq request gtools--allowed-ahead))
           (gtools--run-request request .token)))))

(defun gtools--singled-out-p (question)
  "Return non-nil if QUESTION comes from a rule or a guard, not just from the mode."
  (let-alist question
    (or .caution (length= .offer 0) (string-search "." .token))))

(defun gtools--allow-nothing-ahead (chat)
  "Have each waiting call of CHAT ask after all."
  (setq gtools--allowed-ahead
        (seq-remove (lambda (request) (eq (gtools--request-buffer request) chat)) gtools--allowed-ahead)))

(defun gtools--asked-request ()
  "Return the request that the user is being asked about."
  (let ((request (car gtools--queue)))
    (when (or (not request) (gtools--request-process request))
      (user-error "No call is waiting for your approval"))
    request))

(defun gtools--seen-request ()
  "Return the request that the user is being asked about, and can see."
  (let ((request (gtools--asked-request)))
    (unless (and (gtools--buffer-showing request) (get-buffer-window gtools--question-buffer 'visible))
      (gtools--advance-queue)
      (user-error "This is the question; answer again to allow it"))
    (when (memq this-command '(gtools-allow-once gtools-allow-rest gtools-allow-in-chat gtools-allow-always))
      (with-current-buffer gtools--question-buffer (gtools--refuse-if-typed-ahead)))
    (when (and (gtools--edit-of request) (not (gtools--amendable-p (gtools--request-question request))))
      (user-error "This call cannot be allowed with edits; g discards them"))
    request))

(defun gtools--offered-rules (request)
  "Return the rules that are offered with the question of REQUEST."
  (or (append (alist-get 'offer (gtools--request-question request)) nil)
      (user-error "A call like this can only be allowed once")))

(defun gtools--refuse-all ()
  "Refuse every question and all that waits behind it, as the buffer is killed."
  (let* ((asking (seq-remove #'gtools--request-process gtools--queue))
         (chats (mapcar #'gtools--request-buffer asking))
         (behind (seq-filter (lambda (request) (memq (gtools--request-buffer request) chats)) gtools--held-requests)))
    (setq gtools--queue (seq-difference gtools--queue asking #'eq)
          gtools--held-requests (seq-difference gtools--held-requests behind #'eq))
    (dolist (request (append asking behind))
      (run-at-time 0 nil #'gtools--decline-request request
                   "denied" "The user dismissed the question" "Do not repeat the call unasked."))))

;;;###autoload
(defun gtools-review ()
  "Go to the question that waits for your answer."
  (interactive)
  (if gtools--question-buffers
      (pop-to-buffer (car gtools--question-buffers))
    (gtools--asked-request)
    (gtools--advance-queue)
    (pop-to-buffer gtools--question-buffer)))

;;;###autoload
(defun gtools-allow-once ()
  "Allow the call that is shown, exactly as it is shown.
What you have dropped is left out, and what you have edited is written
as you left it.  If you have dropped everything, the call is refused."
  (interactive)
  (let* ((request (gtools--seen-request))
         (edit (gtools--edit-of request)))
    (if (and edit (string-blank-p edit))
        (gtools-refuse)
      (gtools--run-request request (alist-get 'token (gtools--request-question request)))
      (gtools--advance-queue))))

;;;###autoload
(defun gtools-allow-rest ()
  "Allow the call that is shown, and the others of its chat that wait now.
You are still asked about one that a rule or a guard singles out, and
about the calls that the model makes later."
  (interactive)
  (let ((request (gtools--seen-request)))
    (setq gtools--allowed-ahead
          (append (gtools--of-chat (gtools--request-buffer request) (append (cdr gtools--queue) gtools--held-requests))
                  gtools--allowed-ahead))
    (gtools-allow-once)))

;;;###autoload
(defun gtools-allow-in-chat ()
  "Allow the call that is shown, and the offered pattern for the rest of its chat."
  (interactive)
  (let* ((request (gtools--seen-request))
         (rules (gtools--offered-rules request)))
    (when (buffer-live-p (gtools--request-buffer request))
      (with-current-buffer (gtools--request-buffer request)
        (setq gtools--allowed (append gtools--allowed rules))))
    (cl-incf gtools--change-count)
    (gtools-allow-once)))

;;;###autoload
(defun gtools-allow-always ()
  "Allow the call that is shown, and add the offered pattern to the config."
  (interactive)
  (let* ((request (gtools--seen-request))
         (rules (gtools--write-json (vconcat (gtools--offered-rules request)))))
    (gtools--launch-utility request "allow" `((rules . ,rules))
                            (lambda (answer)
                              (message "gtools: %s" (string-trim answer))
                              (cl-incf gtools--change-count)
                              (when gtools--queue (gtools--advance-queue))))
    ;; This chat need not wait for the config to be written.
    (gtools-allow-in-chat)))

;;;###autoload
(defun gtools-refuse (&optional reason)
  "Refuse the call that is shown.  The model gets REASON, if there is one."
  (interactive (let ((request (gtools--asked-request))
                     (reason (read-string "Reason for the model (optional): ")))
                 (unless (eq request (gtools--asked-request))
                   (user-error "That call was cancelled meanwhile"))
                 (list reason)))
  (let ((request (gtools--asked-request))
        (has-reason (and reason (not (string-blank-p reason)))))
    (gtools--decline-request request "denied"
                             (format "The user refused to %s%s"
                                     (alist-get 'title (gtools--request-question request))
                                     (if has-reason (concat ", and said: " reason) ""))
                             (if has-reason "Nothing was done. Act on what they said."
                               "Nothing was done. Ask the user what they want instead."))))

;;;###autoload
(defun gtools-refuse-and-stop ()
  "Refuse every call of the chat whose question is shown, and stop its model."
  (interactive)
  (let* ((request (or (car gtools--queue) (user-error "No call is waiting for your approval")))
         (chat (gtools--request-buffer request)))
    (gtools--allow-nothing-ahead chat)
    (gtools-stop chat)
    (gtools--stop-waiting-for chat)))

(defun gtools--enter-amendable-preview ()
  "Go to the preview that is shown, or signal if it cannot be amended."
  (unless (gtools--amendable-p (gtools--request-question (gtools--asked-request)))
    (user-error "This call can only be allowed or refused as a whole"))
  (unless (eq (current-buffer) (get-buffer gtools--question-buffer))
    (gtools--advance-queue)
    (pop-to-buffer gtools--question-buffer)))

(defun gtools-drop-hunk ()
  "Leave the hunk at point out of the change, or the file if point is on its name."
  (interactive)
  (gtools--enter-amendable-preview)
  (gtools--drop-here nil))

(defun gtools-drop-file ()
  "Leave the file at point out of the change."
  (interactive)
  (gtools--enter-amendable-preview)
  (gtools--drop-here :whole-part))

(defun gtools--insert-added-line ()
  "Break the line, and mark the new one as added."
  (interactive)
  (if (bolp)
      (progn (insert "+\n") (backward-char))
    (insert "\n+")))

(defun gtools-edit-proposal ()
  "Edit the proposed diff before you allow it."
  (interactive)
  (gtools--enter-amendable-preview)
  (remove-overlays nil nil 'gtools-fold t)
  (let ((map (make-sparse-keymap)))
    (define-key map (kbd "RET") #'gtools--insert-added-line)
    (gtools--start-editing (make-composed-keymap map gtools--preview-map)))
  (message "Edit, add or delete + lines.  To keep a - line, turn its - into a space"))

(defun gtools-visit-line (&optional event)
  "Visit the line of the preview that is at point, or at the mouse EVENT."
  (interactive (list last-nonmenu-event))
  (when (mouse-event-p event)
    (mouse-set-point event))
  (unless gtools--parts
    (user-error "This call names no lines to visit"))
  (unless (gtools--unfold-here)
    (pcase-let ((`(,part ,start ,end) (gtools--part-here)))
      (gtools--visit-part part (gtools--old-line-here start end)))))

(provide 'gtools-approval)
;;; gtools-approval.el ends here
