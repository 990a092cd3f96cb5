;;; gtools-remote.el --- Chats whose directory is on another host  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Decides where each call of such a chat runs, and runs it there.  What is
;; about the project goes to the host, through gtools-link.el.  All else runs
;; on this machine, in the home folder.  Both learn of the chat from
;; GTOOLS_REMOTE, which src/base/remote-chat.ts describes.

;;; Code:

(require 'gtools-remote-bridge)
(require 'gtools-remote-files)
(require 'gtools-request)
(eval-when-compile (require 'let-alist))

(defvar gtools--remote-settings nil
  "What \"gtools remote-settings\" last said, after the stamp that it holds for.")

(defvar gtools--lost-runs nil
  "The runs whose answers were lost, each as its chat's id, its name and its tool.")

(defvar gtools--remote-changes nil
  "For each chat on another host, its changes, newest first.
Each is a cons of its id and of the place where it was made.")

(defconst gtools--commands-of-user '("show_change" "revert_part" "transcript" "refuse" "allow" "stop_jobs")
  "The commands whose answers no model reads.")

(defun gtools--connect-ahead (host)
  "Log in on HOST now, so that Emacs need not wait for that in a call."
  (unless (gtools--link-of host)
    (gtools--exchange host "read" nil
                      (lambda (_parts failure _may-have-run)
                        (when failure
                          (message "gtools: %s.  M-x gtools-install-remote may mend that" (cadr failure)))))))

(defun gtools--start-in-remote-chat (request token amendment finish)
  "Run REQUEST where it belongs, with TOKEN and AMENDMENT.
FINISH is as for `gtools--start-here'.  Return what runs it."
  (let ((start (lambda (settings)
                 (gtools--choose-place request settings)
                 (let ((finish (lambda (output envelope failure)
                                 (gtools--note-change request envelope)
                                 (funcall finish output envelope failure))))
                   (if (eq (gtools--request-place request) 'host)
                       (gtools--start-on-host request settings token amendment finish)
                     (gtools--start-here request token amendment finish
                                         (list (concat "GTOOLS_REMOTE="
                                                       (gtools--json-bytes (gtools--describe-chat request))))))))))
    (if (equal (car gtools--remote-settings) (gtools--settings-stamp request (cdr gtools--remote-settings)))
        (funcall start (cdr gtools--remote-settings))
      (gtools--read-remote-settings request finish start))))

;;;; Where a call runs

(defun gtools--settings-stamp (request settings)
  "Return a stamp for REQUEST, with which its SETTINGS go out of date."
  (let ((attributes (when-let* ((file (alist-get 'config_file settings)))
                      (file-attributes (file-truename file))))
        (process-environment (gtools--request-environment request)))
    (list (gtools--request-program request) (getenv "HOME") (getenv "XDG_CONFIG_HOME")
          (file-attribute-status-change-time attributes) (file-attribute-inode-number attributes))))

(defun gtools--read-remote-settings (request finish start)
  "Ask this machine's program for its settings, then START REQUEST with them.
If there are none, FINISH gets the failure: no call goes ahead without
the user's rules.  Return what runs meanwhile."
  (let ((asking (copy-sequence request))
        (stop-reason nil))
    (setf (gtools--request-name asking) "remote_settings"
          (gtools--request-arguments asking) nil
          (gtools--request-format asking) 'json
          (gtools--request-directory asking) "/"
          (gtools--request-roots asking) nil)
    (gtools--start-here
     asking nil nil
     (lambda (output _envelope failure)
       (let-alist (and output (gtools--parse-envelope output))
         (if (or stop-reason (not .ok))
             (funcall finish nil nil (or stop-reason failure (list .error.code .error.message .error.hint)))
           (setq gtools--remote-settings (cons (gtools--settings-stamp request .data) .data))
           (gtools--try-to-start request finish (lambda () (funcall start .data)))))))
    (lambda (reason) (setq stop-reason reason))))

(defun gtools--choose-place (request settings)
  "Settle the place of REQUEST by SETTINGS, unless an earlier run has done so."
  (unless (gtools--request-place request)
    (setf (gtools--request-place request) (if (gtools--for-host-p request settings) 'host 'here)))
  (when (and (eq (gtools--request-place request) 'here) (file-remote-p (gtools--request-directory request)))
    (let ((roots (gtools--request-roots request)))
      (setf (gtools--request-directory request) (expand-file-name "~/" "/")
            ;; A chat that is confined to the host must not get the usual roots here.
            (gtools--request-roots request) (or (seq-remove #'file-remote-p roots)
                                                (and roots (list (gtools--make-private-folder "empty"))))))))

(defun gtools--for-host-p (request settings)
  "Return non-nil if REQUEST belongs on its chat's host, by SETTINGS.
Only the host knows its roots and secrets, so it also gets a call about
one of its buffers."
  (let* ((folder (gtools--request-remote-folder request))
         (host (file-remote-p folder)))
    (pcase (gtools--tool-name request)
      ((or "read_buffer" "edit_buffer" "append_to_buffer")
       (gtools--names-buffer-of-host-p (gtools--argument-of request "buffer") folder))
      ("editor_context" (gtools--buffer-of-host-p (gtools--last-buffer (gtools--conversation-of request)) host))
      ("undo_change" (not (gtools--undoes-change-here-p request)))
      (name (seq-contains-p (alist-get 'on_host settings) name)))))

(defun gtools--argument-of (request name)
  "Return the argument NAME of REQUEST, or nil if it is left out or empty."
  (let* ((json (decode-coding-string (gtools--encode-arguments (gtools--request-arguments request)) 'utf-8))
         (value (alist-get (intern name) (gtools--read-json json 'list))))
    (and (not (equal value "")) value)))

;;;; Two journals

(defun gtools--note-change (request envelope)
  "Remember where REQUEST has made the change in ENVELOPE, if it has made one."
  (let-alist envelope
    (let ((conversation (gtools--conversation-of request)))
      (cond ((not .data.change_id))
            (.data.undoes (cl-callf2 assoc-delete-all .data.undoes
                                     (alist-get conversation gtools--remote-changes nil nil #'equal)))
            (t (push (cons .data.change_id (gtools--request-place request))
                     (alist-get conversation gtools--remote-changes nil nil #'equal)))))))

(defun gtools--changes-made-here (conversation)
  "Return the id of each change that CONVERSATION has made on this machine."
  (cl-loop for (id . place) in (cdr (assoc conversation gtools--remote-changes))
           when (eq place 'here) collect id))

(defun gtools--undoes-change-here-p (request)
  "Return non-nil if REQUEST, of `undo_change', means a change on this machine."
  (let ((changes (cdr (assoc (gtools--conversation-of request) gtools--remote-changes)))
        (id (or (gtools--argument-of request "id") (gtools--argument-of request "since"))))
    (and (not (gtools--argument-of request "whole_conversation"))
         (eq (cdr (if id (assoc id changes) (car changes))) 'here))))

(defun gtools--notices-for (request)
  "Return what the answer to REQUEST must say, though its host cannot know it."
  (when-let* (((pcase (gtools--tool-name request)
                 ("list_changes" t)
                 ("show_change" (not (gtools--argument-of request "id")))
                 ("undo_change" (or (gtools--argument-of request "whole_conversation")
                                    (gtools--argument-of request "since")))))
              (ids (gtools--changes-made-here (gtools--conversation-of request))))
    (list (format "This does not cover the chat's changes on the user's own machine, which undo_change takes by id: %s."
                  (string-join ids ", ")))))

;;;; On the host

(defun gtools--describe-chat (request &rest more)
  "Return the GTOOLS_REMOTE of REQUEST, as a plist with MORE."
  (let ((folder (gtools--request-remote-folder request)))
    `( :prefix ,(file-remote-p folder) :folder ,(file-name-as-directory (gtools--expand-on-host "" folder))
       :isOnHost ,(gtools--boolean (eq (gtools--request-place request) 'host)) ,@more)))

(defun gtools--start-on-host (request settings token amendment finish)
  "Run REQUEST on its host, with SETTINGS, TOKEN and AMENDMENT.
FINISH is as for `gtools--start-here'.  Return a function that stops it."
  (let* ((gc-cons-threshold (max gc-cons-threshold gtools--bytes-between-collections))
         (host (file-remote-p (gtools--request-remote-folder request)))
         (name (gtools--tool-name request))
         (conversation (gtools--conversation-of request))
         (run (and (not (seq-contains-p (alist-get 'only_read settings) name))
                   (not (member name '("read_buffer" "editor_context" "refuse" "allow" "stop_jobs")))
                   (format "%x%x" (random) (random))))
         (lost (and (not (member name gtools--commands-of-user))
                    (seq-filter (lambda (each) (equal (car each) conversation)) gtools--lost-runs)))
         (stop-reason nil)
         (stop nil)
         (end-watch nil))
    (unless (or (gtools--request-may-connect request) (gtools--link-of host))
      (gtools--fail "failed" (format "There is no connection to %s" host) "Repeat the call, which connects anew."))
    (setq stop
          (gtools--exchange
           host "run" (gtools--describe-run request settings token amendment run lost)
           (lambda (parts failure may-have-run)
             (funcall end-watch)
             (cond (parts (gtools--decode-in-turns
                           parts (lambda (texts) (gtools--finish-on-host request texts stop-reason lost finish))))
                   ((and run may-have-run)
                    (push (list conversation run name) gtools--lost-runs)
                    (funcall finish nil nil (list (car failure) (cadr failure) "The call may or may not have made its \
change, so do not repeat it. Call list_changes, which connects anew and says what became of it.")))
                   (t (funcall finish nil nil (or stop-reason failure)))))))
    (let ((stop-for (lambda (reason) (setq stop-reason reason) (funcall stop))))
      (setq end-watch (gtools--watch-deadline (gtools--seconds-to-wait request) stop-for))
      stop-for)))

(defun gtools--describe-run (request settings token amendment run lost)
  "Return the parts of the message with which to start REQUEST on its host.
It is under the rules in SETTINGS, and has TOKEN and AMENDMENT.  RUN
names it if it may change something, and it is to say what became of
the LOST ones."
  (let* ((host (file-remote-p (gtools--request-remote-folder request)))
         (roots (seq-remove #'null (mapcar (lambda (root) (gtools--path-on-host root host)) (gtools--request-roots request))))
         (chat (apply #'gtools--describe-chat request
                      :rules (alist-get 'rules settings)
                      :lost (vconcat (mapcar (pcase-lambda (`(,_ ,run ,tool)) (list :run run :tool tool)) lost))
                      :notices (vconcat (gtools--notices-for request))
                      (and run (list :run run)))))
    `(,(gtools--json-bytes
        (list :args (vconcat (mapcar #'gtools--utf-8-text (gtools--command-line request roots token)))
              :folder (file-name-unquote (file-local-name (gtools--request-directory request)))
              :hasBridge (gtools--boolean (gtools--socket))
              :env (list :GTOOLS_ENVELOPE_TO_STDERR "1"
                         :GTOOLS_REQUESTS_TO_STDERR "1"
                         :GTOOLS_CONVERSATION (gtools--conversation-of request)
                         :GTOOLS_CALL (getenv-internal "GTOOLS_CALL" (gtools--request-environment request))
                         :GTOOLS_UNSAVED_FILES (string-join (gtools--unsaved-files-on host) "\n")
                         :GTOOLS_REMOTE (gtools--write-json chat))))
      ,(gtools--encode-arguments (gtools--request-arguments request))
      ,@(and amendment (list (encode-coding-string amendment 'utf-8-unix))))))

(defun gtools--decode-in-turns (parts callback &optional texts)
  "Give CALLBACK the text of each of PARTS, after the earlier TEXTS.
Between two, Emacs sees to other things."
  (if (not parts)
      (funcall callback texts)
    (let ((gc-cons-threshold (max gc-cons-threshold gtools--bytes-between-collections)))
      (run-at-time 0 nil #'gtools--decode-in-turns (cdr parts) callback
                   (append texts (list (gtools--decode-chunks (list (car parts)))))))))

(defun gtools--finish-on-host (request texts stop-reason lost finish)
  "Follow what REQUEST has done, whose run has ended with TEXTS.
STOP-REASON is why it was stopped, if it was.  It has told of the LOST
runs.  Then call FINISH."
  (pcase-let* ((gc-cons-threshold (max gc-cons-threshold gtools--bytes-between-collections))
               (directory (gtools--request-directory request))
               (host (file-remote-p directory))
               (`(,end ,output ,errors) texts)
               (failure (let-alist (gtools--read-json end 'list)
                          (if .lacksFolder
                              (gtools--missing-directory directory)
                            (gtools--explain-exit .status (or .status .signal) stop-reason output errors))))
               (envelope (and (not failure) (gtools--parse-envelope errors))))
    ;; The model never sees an answer that asks for approval.
    (unless (or failure (equal (let-alist envelope .error.code) "approval_required"))
      (setq gtools--lost-runs (seq-difference gtools--lost-runs lost #'eq)))
    (gtools--note-followed-files host errors)
    (when lost (gtools--follow-later host '((folder . "/") (files . (((path . "/")))))))
    (gtools--follow-host
     host (lambda ()
            (gtools--fetch-attachments host directory envelope
                                       (lambda (envelope) (funcall finish (and (not failure) output) envelope failure)))))))

(provide 'gtools-remote)
;;; gtools-remote.el ends here
