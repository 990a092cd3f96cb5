;;; gtools-approval.el --- Ask the user about a tool call  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; A call that needs approval waits in a queue, and the first of the queue
;; is shown in a window that is not selected.  Nothing here reads a key,
;; so typing elsewhere cannot answer a question by accident.

;;; Code:

(require 'gtools-approval-view)
(require 'gtools-image)
(require 'gtools-request)
(eval-when-compile (require 'let-alist))

(defvar gtools--queue nil
  "The requests that wait for the user, oldest first.")

(defvar gtools--held nil
  "The changes that wait for an earlier one of their chat, oldest first.")

(defvar gtools--era 0
  "Goes up whenever files or rules change, which may outdate a question.")

(defvar gtools--logged-functions nil
  "Called with a request whenever the program may have logged something of it.")

(defun gtools--run (request &optional token)
  "Run REQUEST, with the approval TOKEN if any, until it has an answer."
  (setf (gtools--request-era request) gtools--era)
  (gtools--launch
   request token
   (lambda (answer envelope)
     (run-hook-with-args 'gtools--logged-functions request)
     (let-alist envelope
       (if (equal .error.code "approval_required")
           (progn (setf (gtools--request-question request) .error.details)
                  (add-to-list 'gtools--queue request :append #'eq)
                  (gtools--advance))
         (when .data.written
           (cl-incf gtools--era))
         ;; The user who has approved learns how it went, as the model does.
         (when token
           (message "gtools: %s" (or (alist-get 'summary (gtools--parse-envelope answer))
                                     (car (split-string answer "\n")))))
         (gtools--answer request (if .data.media_type
                                     (gtools--attach-image request .data.path answer)
                                   answer)))))))

(defun gtools--answer (request answer)
  "End REQUEST with ANSWER, in its buffer if that still lives."
  (let ((buffer (gtools--request-buffer request))
        (was-queued (memq request gtools--queue)))
    (setq gtools--queue (remq request gtools--queue))
    (unwind-protect
        (with-current-buffer (if (buffer-live-p buffer) buffer (current-buffer))
          (funcall (gtools--request-callback request) answer))
      (when was-queued (gtools--advance)))))

(defun gtools--release (request)
  "Run REQUEST, which was held back.
It will probably ask as well, so an open window stays open for it.
Otherwise the key meant for it would be typed into another buffer."
  (setq gtools--held (remq request gtools--held))
  (when (get-buffer gtools--question-buffer)
    (setq gtools--queue (append gtools--queue (list request))))
  (gtools--run request))

(defun gtools--decline (request code message hint)
  "End REQUEST, which is not running, with an error's CODE, MESSAGE and HINT."
  (when-let* ((token (alist-get 'token (gtools--request-question request))))
    (gtools--launch-utility request "refuse" `((token . ,token))
                            (lambda (_answer) (run-hook-with-args 'gtools--logged-functions request))))
  (gtools--answer request (gtools--failure-text (gtools--request-name request) (list code message hint)
                                                (gtools--request-format request))))

(defun gtools--advance ()
  "Show the first question of the queue, once it is up to date.
The second of two edits to one file is thus shown as it applies after
the first, and one that a new rule allows is not shown at all."
  (let ((request (car gtools--queue)))
    (when (and request
               (not (gtools--request-process request))
               (/= (gtools--request-era request) gtools--era))
      (gtools--run request))
    ;; Whatever goes wrong with a window, the call must still be answered.
    (with-demoted-errors "gtools could not show its question: %S"
      (cond ((not request) (gtools--close-question))
            ((gtools--request-process request) (gtools--show-working))
            (t (gtools--show-question request (+ (length gtools--queue) (length gtools--held))
                                      #'gtools--refuse-all))))))

(defun gtools--asked ()
  "Return the request that the user is being asked about."
  (let ((request (car gtools--queue)))
    (when (or (not request) (gtools--request-process request))
      (user-error "No call is waiting for your approval"))
    request))

(defun gtools--seen ()
  "Return the request that the user is being asked about, and can see."
  (let ((request (gtools--asked)))
    (unless (get-buffer-window gtools--question-buffer 'visible)
      (gtools--advance)
      (user-error "This is the question; answer again to allow it"))
    request))

(defun gtools--offer (request)
  "Return the rules that are offered with the question of REQUEST."
  (or (append (alist-get 'offer (gtools--request-question request)) nil)
      (user-error "A call like this can only be allowed once")))

(defun gtools--refuse-all ()
  "Refuse every question, as the user has killed their buffer."
  (dolist (request gtools--queue)
    (unless (gtools--request-process request)
      (setq gtools--queue (remq request gtools--queue))
      (run-at-time 0 nil #'gtools--decline request
                   "denied" "The user dismissed the question" "Do not repeat the call unasked."))))

;;;###autoload
(defun gtools-review ()
  "Go to the question that waits for your answer."
  (interactive)
  (if gtools--question-buffers
      (pop-to-buffer (car gtools--question-buffers))
    (gtools--asked)
    (gtools--advance)
    (pop-to-buffer gtools--question-buffer)))

;;;###autoload
(defun gtools-allow-once ()
  "Allow the call that is shown, exactly as it is shown."
  (interactive)
  (let ((request (gtools--seen)))
    (gtools--run request (alist-get 'token (gtools--request-question request)))
    (gtools--advance)))

;;;###autoload
(defun gtools-allow-in-chat ()
  "Allow the call that is shown, and the offered pattern for the rest of its chat."
  (interactive)
  (let* ((request (gtools--seen))
         (rules (gtools--offer request)))
    (when (buffer-live-p (gtools--request-buffer request))
      (with-current-buffer (gtools--request-buffer request)
        (setq gtools--allowed (append gtools--allowed rules))))
    (cl-incf gtools--era)
    (gtools-allow-once)))

;;;###autoload
(defun gtools-allow-always ()
  "Allow the call that is shown, and add the offered pattern to the config."
  (interactive)
  (let* ((request (gtools--seen))
         (rules (gtools--write-json (vconcat (gtools--offer request)))))
    (gtools--launch-utility request "allow" `((rules . ,rules))
                            (lambda (answer)
                              (message "gtools: %s" (string-trim answer))
                              (cl-incf gtools--era)
                              (when gtools--queue (gtools--advance))))
    ;; This chat need not wait for the config to be written.
    (gtools-allow-in-chat)))

;;;###autoload
(defun gtools-refuse (&optional reason)
  "Refuse the call that is shown.  The model gets REASON, if there is one."
  (interactive (let ((request (gtools--asked))
                     (reason (read-string "Reason for the model (optional): ")))
                 (unless (eq request (gtools--asked))
                   (user-error "That call was cancelled meanwhile"))
                 (list reason)))
  (let ((request (gtools--asked))
        (has-reason (and reason (not (string-blank-p reason)))))
    (gtools--decline request "denied"
                     (format "The user refused to %s%s"
                             (alist-get 'title (gtools--request-question request))
                             (if has-reason (concat ", and said: " reason) ""))
                     (if has-reason "Nothing was done. Act on what they said."
                       "Nothing was done. Ask the user what they want instead."))))

(provide 'gtools-approval)
;;; gtools-approval.el ends here
