;;; gtools-request.el --- One call of a tool, as its chat made it  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; A request keeps the chat's directory and settings as they were when
;; the model called, so it can be run again after the user has approved
;; it, whatever has happened to the chat since.

;;; Code:

(require 'cl-lib)
(require 'gtools-bridge)
(require 'gtools-buffers)
(require 'gtools-envelope)

(defcustom gtools-roots nil
  "The folders that tools may reach.
Set it buffer-locally to confine one chat.  When it is nil, the
program decides: by its config, else the home folder and the git
work tree of the chat's directory."
  :type '(repeat directory)
  :risky t
  :group 'gtools)

(defcustom gtools-format 'text
  "What the model gets: the compact `text' view, or the `json' envelope."
  :type '(choice (const :tag "Text view" text) (const :tag "JSON envelope" json))
  :group 'gtools)

(defcustom gtools-budget nil
  "The most bytes of text in one answer, or nil for the program's default."
  :type '(choice (const :tag "Default" nil) integer)
  :group 'gtools)

(defcustom gtools-timeout nil
  "The seconds that a call may take, or nil for the program's default."
  :type '(choice (const :tag "Default" nil) number)
  :group 'gtools)

(defconst gtools--permission-modes '(normal plan apply yolo))

(defcustom gtools-permission-mode 'normal
  "Which calls of a model wait for your approval.
`gtools-set-permission-mode' switches it for one chat."
  :type '(choice (const :tag "Normal: ask before each change" normal)
                 (const :tag "Plan: refuse all changes" plan)
                 (const :tag "Apply: change files unasked, except those that run later" apply)
                 (const :tag "Yolo: ask nothing" yolo))
  :risky t
  :group 'gtools)

(defvar-local gtools--conversation nil
  "What tells this chat's changes from those of others.")

(defvar-local gtools--allowed nil
  "The allow rules that the user has added for this chat.")

(defvar-local gtools--chat-root nil
  "The folder in which this chat works, while `gtools-chat-mode' is on.")

(dolist (variable '(gtools-roots gtools-permission-mode gtools--conversation gtools--allowed))
  (put variable 'permanent-local t))

(defvar gtools--mode-switched-functions nil
  "Called in a chat with the permission mode that it has been switched to.")

(defvar gtools--stays-offline nil
  "Non-nil while a call is made that the user does not wait for.
A login would hold up Emacs, so it reaches only a host that is connected.")

(autoload 'gtools--start-in-remote-chat "gtools-remote")

(defconst gtools--longest-default-timeout 120
  "The most seconds that the program gives any tool by default.")

;;;###autoload
(defun gtools-set-permission-mode (mode &optional chat)
  "Switch to the permission MODE; see `gtools-permission-mode'.
It holds for CHAT, which by default is the current buffer.
Interactively, that is the chat that this buffer belongs to."
  (interactive
   (let ((chat (gtools--current-chat)))
     (list (intern (completing-read (format "Permission mode of %s (now %s): " (buffer-name chat)
                                            (buffer-local-value 'gtools-permission-mode chat))
                                    gtools--permission-modes nil t))
           chat)))
  (unless (memq mode gtools--permission-modes)
    (user-error "The permission modes are %s" gtools--permission-modes))
  (with-current-buffer (or chat (current-buffer))
    (setq-local gtools-permission-mode mode)
    (run-hook-with-args 'gtools--mode-switched-functions mode)
    (force-mode-line-update)
    (message "%s is in %s mode" (buffer-name) mode)))

(defun gtools--current-chat ()
  "Return the chat that the current buffer belongs to.
That is the buffer itself if it is a chat, else the latest chat that
`gtools' has opened for a folder around it, else the buffer after all."
  (let ((directory (expand-file-name default-directory)))
    (or (and (not (or gtools--conversation (bound-and-true-p gptel-mode)))
             (seq-find (lambda (buffer)
                         (when-let* ((root (buffer-local-value 'gtools--chat-root buffer)))
                           (string-prefix-p root directory)))
                       (buffer-list)))
        (current-buffer))))

(cl-defstruct (gtools--request (:constructor gtools--make-request (name arguments callback))
                               (:copier nil))
  "A call of a tool, with the settings of the buffer in which it was made."
  name arguments callback
  (buffer (current-buffer))
  (directory default-directory)
  (program gtools-program)
  (path exec-path)
  (environment `(,(concat "GTOOLS_CONVERSATION=" (gtools--conversation))
                 ,(format "GTOOLS_CALL=%x" (random))
                 ,@process-environment))
  (roots (ensure-list gtools-roots))
  (format gtools-format)
  (budget gtools-budget)
  (timeout gtools-timeout)
  (mode gtools-permission-mode)
  (process nil :documentation "Non-nil while it runs: a process, or a function that stops it for a reason.")
  (question nil :documentation "The details of the approval that it waits for.")
  (action nil :documentation "For a tool of the user's own, the function that runs it.")
  (change-count nil :documentation "The value of `gtools--change-count' when it last started.")
  (is-direct nil :documentation "Non-nil if the user has made it, or Lisp that waits for it.")
  (remote-folder (and (file-remote-p default-directory) default-directory)
                 :documentation "The chat's directory, if that is on another host.")
  (place nil :documentation "In such a chat, where it runs, once that is known: `host' or `here'.")
  (may-connect (not gtools--stays-offline) :documentation "Nil if it is not worth a login."))

(defun gtools--tool-name (request)
  "Return the name of the tool of REQUEST, with underscores."
  (string-replace "-" "_" (format "%s" (gtools--request-name request))))

(defun gtools--conversation ()
  "Return the id of the current buffer's chat."
  (or gtools--conversation
      (setq gtools--conversation
            (format "emacs-%d-%s" (emacs-pid) (format-time-string "%s%N")))))

(defun gtools--conversation-of (request)
  "Return the id of the chat of REQUEST."
  (getenv-internal "GTOOLS_CONVERSATION" (gtools--request-environment request)))

(defun gtools--chat-of (conversation)
  "Return the buffer whose chat has the id CONVERSATION, if any."
  (and conversation
       (seq-find (lambda (buffer) (equal (buffer-local-value 'gtools--conversation buffer) conversation))
                 (buffer-list))))

(defun gtools--launch (request token on-end &optional amendment)
  "Run REQUEST once, with the approval TOKEN if that is non-nil.
Call ON-END later with the answer, and with the envelope too if that
tells of a question, a change, an image or failed work.  AMENDMENT is the
edited preview that the user approves in place of the call's own."
  (let ((finish (lambda (output envelope failure)
                  (setf (gtools--request-process request) nil)
                  (funcall on-end
                           (or output (gtools--failure-text (gtools--request-name request) failure
                                                            (gtools--request-format request)))
                           envelope))))
    (gtools--try-to-start request finish
                          (lambda ()
                            (if (gtools--request-remote-folder request)
                                (gtools--start-in-remote-chat request token amendment finish)
                              (gtools--start-here request token amendment finish))))))

(defun gtools--try-to-start (request finish start)
  "Start REQUEST, or else give FINISH the failure, later.
START does the work, and returns what runs it."
  (setf (gtools--request-process request)
        (condition-case problem
            (funcall start)
          (error (run-at-time 0 nil finish nil nil
                              (if (eq (car problem) 'gtools-error)
                                  (cdr problem)
                                (list "failed" (error-message-string problem) "Tell the user.")))))))

(defun gtools--start-here (request token amendment finish &optional variables)
  "Run REQUEST on this machine, with TOKEN, AMENDMENT and further VARIABLES.
Call FINISH with its output and any envelope, or else with a failure as
the third argument.  Return the process."
  (let* ((default-directory (gtools--request-directory request))
         (gtools-program (gtools--request-program request))
         (exec-path (gtools--request-path request))
         (command-line (gtools--command-line request (gtools--local-roots request) token))
         (process-environment (append variables (gtools--program-environment request)))
         (input (gtools--encode-arguments (gtools--request-arguments request)))
         (amendment-file (and amendment (let ((coding-system-for-write 'utf-8-unix))
                                          (make-temp-file "gtools-amendment" nil nil amendment)))))
    (gtools--start-program (append command-line (and amendment (list "--amendment" amendment-file)))
                           input (gtools--seconds-to-wait request)
                           (lambda (output errors failure)
                             (when amendment-file (ignore-errors (delete-file amendment-file)))
                             (gtools--serve-stderr errors)
                             (funcall finish output (and output (gtools--parse-envelope errors)) failure)))))

(defun gtools--local-roots (request)
  "Return the roots of REQUEST, or signal if they or its directory are not here."
  (pcase-let (((cl-struct gtools--request directory roots) request))
    (when-let* ((remote (seq-find #'file-remote-p roots)))
      (gtools--fail "denied" (format "The root %s is on a remote host, but the chat's directory is not" remote)
                    "Ask the user to open the chat there, or to change `gtools-roots'."))
    (unless (file-accessible-directory-p directory)
      (apply #'gtools--fail (gtools--missing-directory directory)))
    (mapcar #'expand-file-name roots)))

(defun gtools--missing-directory (directory)
  "Return the failure of a chat whose DIRECTORY is gone."
  (list "not_found" (format "The chat's directory %s does not exist" directory)
        "Ask the user to move the chat to another one, with M-x cd."))

(defun gtools--launch-utility (request name arguments on-end)
  "Run the command NAME with ARGUMENTS and the settings of REQUEST.
Call ON-END later with its text view."
  (let ((copy (copy-sequence request)))
    (setf (gtools--request-name copy) name
          (gtools--request-arguments copy) arguments
          (gtools--request-format copy) 'text
          (gtools--request-may-connect copy) (not gtools--stays-offline))
    (gtools--launch copy nil (lambda (answer _envelope) (funcall on-end answer)))))

(defun gtools--command-line (request roots token)
  "Return the program's arguments for REQUEST, its ROOTS and the approval TOKEN."
  (pcase-let* (((cl-struct gtools--request name format budget timeout mode buffer) request)
               (allowed (and (buffer-live-p buffer) (buffer-local-value 'gtools--allowed buffer))))
    `(,(string-replace "_" "-" name) "--input" "-" "--format" ,(symbol-name format)
      "--permission-mode" ,(format "%s" mode)
      ,@(mapcan (lambda (root) (list "--root" root)) roots)
      ,@(and budget (list "--budget" (number-to-string budget)))
      ,@(and timeout (list "--timeout" (number-to-string timeout)))
      ,@(and allowed (list "--allow" (gtools--json-bytes (vconcat allowed))))
      ,@(and token (list "--approve" token)))))

(defun gtools--program-environment (request)
  "Return the environment of REQUEST, with what Emacs knows now of its files."
  (cl-flet ((variable (name separator files)
              (encode-coding-string (concat name "=" (string-join files separator)) 'utf-8)))
    `("GTOOLS_ENVELOPE_TO_STDERR=1"
      "GTOOLS_REQUESTS_TO_STDERR=1"
      ,(variable "GTOOLS_EMACS" "" (list (or (gtools--socket) "none")))
      ,(variable "GTOOLS_UNSAVED_FILES" "\n" (gtools--unsaved-files))
      ,(variable "GTOOLS_EMACS_INIT" ":" (gtools--init-files))
      ,(variable "GTOOLS_EMACS_LOAD_PATH" ":" (gtools--other-lisp-folders))
      ,@(gtools--request-environment request))))

(defun gtools--seconds-to-wait (request)
  "Return how long to wait if the program misses the deadline of REQUEST."
  (+ gtools--seconds-to-stop
     ;; The program's clock stands still while the user picks a region.
     (if (equal (gtools--tool-name request) "take_screenshot") 600 0)
     (or (gtools--request-timeout request)
         (max gtools--longest-default-timeout
              (string-to-number (or (getenv "GTOOLS_TIMEOUT") ""))))))

(provide 'gtools-request)
;;; gtools-request.el ends here
