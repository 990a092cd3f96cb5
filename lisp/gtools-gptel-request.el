;;; gtools-gptel-request.el --- Steer and stop a gptel request  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; gptel drives each request by a state machine of its own.  This adds one
;; state to it, between a response and its tools, in which the calls are put
;; in order and those that cannot run are answered.  Stopping a chat takes
;; away the machine's way to another round.

;;; Code:

(require 'gtools-gptel-calls)
(require 'gtools-gptel-confirm)
(require 'gtools-tools)

(declare-function gptel-abort "ext:gptel-request")
(declare-function gptel-fsm-handlers "ext:gptel-request")
(declare-function gptel-fsm-info "ext:gptel-request")
(declare-function gptel-fsm-state "ext:gptel-request")
(declare-function gptel-fsm-table "ext:gptel-request")
(declare-function gptel-prompt-prefix-string "ext:gptel-request")
(declare-function gptel-tool-async "ext:gptel-request")
(declare-function gptel-tool-function "ext:gptel-request")
(declare-function gptel-tool-name "ext:gptel-request")
(declare-function gptel--fsm-transition "ext:gptel-request")
(declare-function gptel--make-tool "ext:gptel-request")
(declare-function gptel--process-tool-call "ext:gptel-request")
(defvar gptel--request-alist)
(defvar gptel-response-separator)

(defvar gtools--gptel-tools nil
  "The tools that the last `gtools-register-gptel' made.")

(defvar-local gtools--machines nil
  "The state machines of this chat's requests with gtools that are under way.")
(put 'gtools--machines 'permanent-local t)

(defun gtools--set-slot (object slot value)
  "Set the SLOT of gptel's structure OBJECT to VALUE.
This package is compiled without gptel, so `setf' does not know them."
  (aset object (cl-struct-slot-offset (type-of object) slot) value))

(defun gtools--program-tool-p (tool)
  "Return non-nil if gptel's TOOL is run by the gtools program."
  (seq-some (lambda (entry)
              (and (eq (gtools--tool-symbol entry) (gptel-tool-function tool)) (not (gtools--redefined-p entry))))
            gtools--catalogue))

(defun gtools--steer-request (machine)
  "Take part in the request of MACHINE, which gptel has just prepared."
  (let* ((info (gptel-fsm-info machine))
         (table (gptel-fsm-table machine))
         (chat (plist-get info :buffer))
         ;; A model may call a tool of another mode from memory.  The program says why it is refused.
         (tools (append (plist-get info :tools) (plist-get info :gtools-absent))))
    (unless (assq 'gtools-check table)
      (gtools--set-slot machine 'table `((TYPE (t . gtools-check)) (gtools-check ,@(alist-get 'TYPE table)) ,@table))
      (gtools--set-slot machine 'handlers (cons (list 'gtools-check #'gtools--check-turn) (gptel-fsm-handlers machine))))
    (when (seq-some #'gtools--program-tool-p tools)
      (plist-put info :tools (mapcar (lambda (tool) (gtools--keep-in-turn tool chat)) tools))
      (unless (plist-get info :dry-run) (gtools--watch-request machine)))))

(defun gtools--watch-request (machine)
  "Keep MACHINE among those of its chat until its request ends."
  (let* ((info (gptel-fsm-info machine))
         (chat (plist-get info :buffer))
         (on-end (lambda (_info)
                   (when (buffer-live-p chat)
                     (with-current-buffer chat
                       (setq gtools--machines (remq machine gtools--machines))
                       (gtools--start-prompt-after-break machine)))
                   (run-hook-with-args 'gtools--turn-ended-functions chat))))
    (plist-put info :post (cons on-end (plist-get info :post)))
    (with-current-buffer chat
      (push machine gtools--machines)
      (gtools--stop-when-killed))))

(defun gtools--start-prompt-after-break (machine)
  "Start a new prompt if the request of MACHINE was stopped, or failed halfway.
gptel does that only after a whole answer, so the next message would run
on from the last."
  (let* ((info (gptel-fsm-info machine))
         (answer-end (plist-get info :tracking-marker))
         (end (or answer-end (plist-get info :position))))
    (when (and gtools--chat-root (not buffer-read-only) (eq (marker-buffer end) (current-buffer))
               (= end (point-max))
               (pcase (gptel-fsm-state machine) ('ABRT t) ('ERRS answer-end)))
      (set-marker-insertion-type end nil)
      (save-excursion
        (goto-char end)
        (insert gptel-response-separator (gptel-prompt-prefix-string))))))

(defun gtools--keep-in-turn (tool chat)
  "Return TOOL, or for one of the user's a copy that waits for its turn in CHAT."
  (if (gtools--program-tool-p tool)
      tool
    (let ((copy (copy-sequence tool)))
      (gtools--set-slot copy 'async t)
      (gtools--set-slot copy 'function
                        (lambda (callback &rest values)
                          (with-current-buffer chat
                            (gtools--call-in-turn (gptel-tool-name tool) callback
                                                  (lambda () (gtools--run-user-tool tool chat callback values))))))
      copy)))

(defun gtools--run-user-tool (tool chat callback values)
  "Run TOOL on VALUES in CHAT, as gptel would, and give CALLBACK its result."
  (with-current-buffer chat
    (let ((function (gptel-tool-function tool)))
      (if (gptel-tool-async tool)
          (apply function callback values)
        (funcall callback (condition-case problem (apply function values)
                            (error (error-message-string problem))))))))

;;;; Between a response and its tools

(defun gtools--check-turn (machine)
  "Put the turn of MACHINE in order, answer what cannot run, and go on."
  (let* ((info (gptel-fsm-info machine))
         (refusals (and (gtools--concerns-us-p info)
                        (with-demoted-errors "gtools could not check the model's calls: %S"
                          (gtools--prepare-calls machine))))
         (is-all (and refusals (length= refusals (length (plist-get info :tool-use))))))
    ;; gptel goes on by itself from this state once the last call has its result.
    (when is-all (gtools--set-slot machine 'state 'TOOL))
    (pcase-dolist (`(,call . ,failure) refusals)
      (let ((name (format "%s" (plist-get call :name))))
        (gptel--process-tool-call machine (gptel--make-tool :name name :category "gtools" :include t) call
                                  (gtools--failure-text name failure
                                                        (buffer-local-value 'gtools-format (plist-get info :buffer))))))
    (unless is-all (gptel--fsm-transition machine))))

(defun gtools--prepare-calls (machine)
  "Make each call of MACHINE ready to run, and return those that cannot.
If its response broke off, none is to run, and the request fails."
  (let* ((info (gptel-fsm-info machine))
         (process (gtools--streaming-process machine))
         (stream (and process (with-current-buffer (process-buffer process)
                                (buffer-substring-no-properties (point-min) (point-max))))))
    ;; gptel notes that curl has failed only after it has run the calls.
    (if (and process (or (/= (process-exit-status process) 0) (gtools--broke-off-p info stream)))
        (ignore (plist-put info :error "The response broke off, so none of its calls was run")
                (plist-put info :status "Incomplete response"))
      (prog1 (gtools--refusals info (gtools--mend-calls info stream))
        (gtools--confirm-later-calls info)))))

(defun gtools--concerns-us-p (info)
  "Return non-nil if the request with INFO has a tool of gtools, or names one."
  (and (not (plist-get info :error))
       (buffer-live-p (plist-get info :buffer))
       (or (seq-some #'gtools--program-tool-p (plist-get info :tools))
           (seq-some (lambda (call) (gtools--find-tool call gtools--gptel-tools)) (plist-get info :tool-use)))))

(defun gtools--streaming-process (machine)
  "Return the process that has brought the response of MACHINE, if as a stream."
  (when-let* (((plist-get (gptel-fsm-info machine) :stream))
              (entry (seq-find (lambda (entry) (eq (cadr entry) machine)) gptel--request-alist))
              ((processp (car entry))))
    (car entry)))

(defun gtools--refusals (info cut)
  "Return each call in INFO that cannot run, with its failure.
CUT are those whose arguments are not whole."
  (let ((tools (plist-get info :tools)))
    (mapcan (lambda (call)
              (let ((name (plist-get call :name)))
                (cond ((equal name (bound-and-true-p gptel--ersatz-json-tool)) nil)
                      ((memq call cut)
                       `((,call "invalid_input" "The arguments were cut off, or are not a JSON object, so nothing was run"
                                "Call again. If a long text was cut off, send it in several shorter calls.")))
                      ((gtools--find-tool call tools) nil)
                      (t `((,call "unknown_tool"
                                  ,(format (if (gtools--find-tool call gtools--gptel-tools)
                                               "The tool %s is turned off in this chat"
                                             "There is no tool %s")
                                           name)
                                  "Use the tools that you are offered, or ask the user to turn it on, as with @gtools."))))))
            (plist-get info :tool-use))))

;;;; Stopping

(defun gtools--end-requests (chat is-killed)
  "Let no request of CHAT go on to another round.
IS-KILLED is non-nil if the buffer is about to go."
  (dolist (machine (buffer-local-value 'gtools--machines chat))
    (gtools--forbid-next-round machine is-killed)
    (when (seq-some (lambda (entry) (eq (cadr entry) machine)) gptel--request-alist)
      (gptel-abort chat))))

(defun gtools--forbid-next-round (machine is-killed)
  "Have MACHINE end where it would send again.
The results of its calls are still shown, unless its chat IS-KILLED."
  (if is-killed
      (progn (gtools--set-slot machine 'table `((,(gptel-fsm-state machine) (t . ABRT))))
             (gtools--set-slot machine 'handlers '((ABRT gptel--handle-post))))
    (gtools--set-slot machine 'table
                      (mapcar (pcase-lambda (`(,state . ,ways))
                                (cons state (mapcar (pcase-lambda (`(,test . ,next))
                                                      (cons test (if (eq next 'WAIT) 'ABRT next)))
                                                    ways)))
                              (gptel-fsm-table machine)))
    (gtools--withdraw-confirmations (gptel-fsm-info machine))))

(defun gtools--abort-tools (chat)
  "End each call and job of CHAT, which `gptel-abort' does not reach by itself."
  (when (buffer-live-p chat)
    (let ((requests (gtools--requests-of chat)))
      (dolist (machine (buffer-local-value 'gtools--machines chat))
        (gtools--forbid-next-round machine nil))
      (gtools--cancel-all requests)
      (gtools--stop-jobs chat nil)
      (when requests (message "Stopped %s" (buffer-name chat))))))

(provide 'gtools-gptel-request)
;;; gtools-gptel-request.el ends here
