;;; gtools-link.el --- The connection to gtools on another host  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; To start a process, TRAMP logs in anew while Emacs waits.  So each host
;; has one process, "gtools relay", and all calls go through that.  A link is
;; this end of it.  An exchange is one request and its answer, which comes
;; exactly once: if the link breaks, as a failure.
;;
;; A message is one line of ASCII, as src/frontends/relay/frames.ts says.  Any
;; other line, such as the banner of a login shell, is passed over.

;;; Code:

(require 'gtools-process)

(declare-function tramp-cleanup-connection "tramp-cmds")
(declare-function tramp-dissect-file-name "tramp")
(declare-function tramp-get-connection-process "tramp")
(declare-function tramp-get-connection-property "tramp-cache")

(defvar tramp-connection-timeout)
(defvar tramp-dont-suspend-timers)

(defcustom gtools-remote-patience 15
  "The seconds for which a host may be silent before its connection counts as lost.
A host that is at work on a long call still gives signs of life."
  :type 'natnum
  :group 'gtools)

(defconst gtools--remote-folder "\"${XDG_DATA_HOME:-$HOME/.local/share}/gtools\""
  "Where `gtools-install-remote' puts the program, in the syntax of a shell.")

(defconst gtools--relay-script
  (concat "p=" gtools--remote-folder "/program/bin/run.js; [ -x \"$p\" ] || p=$(command -v gtools); "
          "command -v node >/dev/null || exec echo gtools-relay no-node 0; "
          "[ -n \"$p\" ] || exec echo gtools-relay missing 0; exec \"$p\" relay")
  "Starts the relay, or says in its words why there is none.")

(defconst gtools--bytes-ahead 131072
  "How much is sent before the relay has confirmed it.
ssh takes so much even if the network is gone, so that sending never hangs.")

(defconst gtools--bytes-at-once 2048
  "How much is written at a time.  A terminal takes little more.")

(defconst gtools--seconds-to-send 0.015
  "How long Emacs goes on sending before it sees to other things.")

(defconst gtools--seconds-between-pings 60
  "How often an idle link is tested.  Its relay ends if it hears nothing.")

(defvar gtools--links nil
  "The links that are open or being opened.")

(defvar gtools--link-message-function #'ignore
  "Called with the link, kind, number and parts of any other message.")

(cl-defstruct (gtools--link (:constructor gtools--make-link (host)) (:copier nil))
  "The connection to the relay on HOST, which is a prefix of TRAMP."
  host process clock
  (is-ready nil :documentation "Non-nil once the relay has said hello.")
  (count 0 :documentation "The number of the latest exchange.")
  (exchanges nil :documentation "An alist of the numbers of the open exchanges and their callbacks.")
  (outbox nil :documentation "The lines to send, each after the number of its exchange.")
  (position 0 :documentation "How much of the first of them has been sent.")
  (sent 0) (confirmed 0) (is-sending nil)
  (pieces nil :documentation "Those of the line that is coming in, the last first.")
  (noise "" :documentation "The end of what the host has printed besides messages.")
  (silence 0 :documentation "For how many seconds of its clock nothing has come.")
  (tunnel nil :documentation "An alist of the connections to the bridge that are open."))

(defun gtools--link-of (host)
  "Return the link to HOST, if there is one."
  (seq-find (lambda (link) (equal (gtools--link-host link) host)) gtools--links))

(defun gtools--exchange (host kind parts callback)
  "Send the request KIND with PARTS, which are bytes, to the relay on HOST.
Connect if need be.  Call CALLBACK later with the parts of the answer, or
else with nil and a failure, and whether the relay may have got the
request.  Return a function that stops the exchange."
  (let* ((link (or (gtools--link-of host) (gtools--open-link host)))
         (id (cl-incf (gtools--link-count link))))
    (push (cons id callback) (gtools--link-exchanges link))
    (gtools--send-message link kind id parts)
    (lambda () (gtools--stop-exchange link id))))

(defun gtools--stop-exchange (link id)
  "Have the exchange ID of LINK end soon."
  (if (gtools--link-is-ready link)
      (gtools--send-message link "stop" id nil)
    (setf (gtools--link-outbox link) (assq-delete-all id (gtools--link-outbox link)))
    (run-at-time 0 nil #'gtools--end-exchange link id nil '("cancelled" "The call was stopped" "Tell the user.") nil)))

(defun gtools--end-exchange (link id parts &optional failure may-have-run)
  "Give PARTS, FAILURE and MAY-HAVE-RUN to the exchange ID of LINK, if it is open."
  (when-let* ((callback (alist-get id (gtools--link-exchanges link))))
    (setf (gtools--link-exchanges link) (assq-delete-all id (gtools--link-exchanges link)))
    ;; In a timer, an error of one callback holds up no other.
    (run-at-time 0 nil callback parts failure may-have-run)))

;;;; Opening and closing

(defun gtools--when-tramp-is-free (host function)
  "Call FUNCTION later, while TRAMP is not in the middle of a command on HOST."
  (run-at-time 0 nil (lambda ()
                       (if (gtools--tramp-busy-p host)
                           (run-at-time 0.05 nil #'gtools--when-tramp-is-free host function)
                         (funcall function)))))

(defun gtools--tramp-busy-p (host)
  "Return non-nil if TRAMP waits for an answer from HOST."
  (when-let* ((process (tramp-get-connection-process (tramp-dissect-file-name host))))
    (and (process-live-p process) (tramp-get-connection-property process "locked" nil))))

(defun gtools--open-link (host)
  "Return a new link to HOST, which connects in a moment."
  (let ((link (gtools--make-link host)))
    (push link gtools--links)
    (gtools--when-tramp-is-free host (lambda () (gtools--connect link)))
    link))

(defun gtools--connect (link)
  "Start the relay of LINK.  Emacs waits while TRAMP logs in."
  (let* ((host (gtools--link-host link))
         (default-directory (concat host "/"))
         (process-adaptive-read-buffering nil)
         ;; The time at a password prompt does not count.
         (tramp-connection-timeout (min tramp-connection-timeout gtools-remote-patience))
         ;; Emacs 30 would stop the clock of that timeout along with all others.
         (tramp-dont-suspend-timers t)
         ;; Whatever waits for a call may have forbidden prompts, but a login needs them.
         (inhibit-interaction nil)
         (inhibit-quit nil)
         (non-essential nil))
    (condition-case problem
        (let ((process (make-process :name "gtools relay" :command (list "sh" "-c" gtools--relay-script)
                                     :file-handler t :noquery t :coding 'binary
                                     :filter (lambda (_ bytes) (gtools--take-bytes link bytes))
                                     :sentinel (lambda (process _)
                                                 (unless (process-live-p process) (gtools--lose-link link))))))
          (unless (processp process) (error "This method of TRAMP cannot run programs"))
          (setf (gtools--link-process link) process
                (gtools--link-clock link) (run-at-time 1 nil #'gtools--tick-link link))
          (if (memq link gtools--links) (gtools--send-soon link) (delete-process process)))
      ((error quit)
       (gtools--close-link link (list "failed" (format "Could not connect to %s (%s)" host (error-message-string problem))
                                      "Nothing was done. Ask the user to check the connection, as by opening a file there."))))))

(defun gtools--close-link (link failure)
  "Close LINK, and end each of its exchanges with FAILURE."
  (when (memq link gtools--links)
    (setq gtools--links (remq link gtools--links))
    (when (gtools--link-clock link) (cancel-timer (gtools--link-clock link)))
    (when (gtools--link-process link) (delete-process (gtools--link-process link)))
    (dolist (connection (gtools--link-tunnel link))
      (funcall gtools--link-message-function link "closed" (car connection) nil))
    (dolist (exchange (reverse (gtools--link-exchanges link)))
      (gtools--end-exchange link (car exchange) nil failure (gtools--link-is-ready link)))))

(defun gtools--lose-link (link)
  "Close LINK, whose process has ended or fallen silent."
  (let ((host (gtools--link-host link))
        (noise (string-trim (gtools--decode-chunks (cons (gtools--link-noise link) (gtools--link-pieces link))))))
    (gtools--close-link
     link
     (cond ((gtools--link-is-ready link)
            (list "failed" (format "The connection to %s was lost" host) "Repeat the call, which connects anew."))
           ;; The first release has no relay.
           ((string-search "unknown_tool" noise) (gtools--unfitting-program host "is too old"))
           (t (list "failed" (format "gtools did not start on %s: %s" host (string-limit noise 500 :end))
                    "Nothing was done. Tell the user.  M-x gtools-install-remote installs it anew."))))))

(defun gtools--unfitting-program (host problem)
  "Return the failure for a HOST whose gtools has PROBLEM."
  (list "missing_dependency" (format "gtools %s on %s" problem host)
        "Ask the user to run M-x gtools-install-remote in this chat. Tools for the editor and the web work without it."))

(defun gtools--missing-node (host)
  "Return the failure for a HOST that lacks Node."
  (list "missing_dependency" (format "gtools needs Node 20.19 or later, which TRAMP does not find on %s" host)
        "Ask the user to install it there, or to add its folder to `tramp-remote-path', and then to run \
M-x gtools-install-remote."))

(defun gtools--tick-link (link)
  "Count a second of LINK, and test it if it has been silent.
Seconds in which Emacs was too busy to listen are not counted."
  (let* ((silence (cl-incf (gtools--link-silence link)))
         (is-awaited (or (gtools--link-exchanges link) (not (gtools--link-is-ready link))))
         (overdue (if is-awaited silence (- silence gtools--seconds-between-pings))))
    (if (> overdue gtools-remote-patience)
        (gtools--give-up-link link)
      (setf (gtools--link-clock link) (run-at-time 1 nil #'gtools--tick-link link))
      (when (and (> overdue 0) (not (gtools--link-outbox link)))
        (gtools--send-message link "ping" 0 nil)))))

(defun gtools--give-up-link (link)
  "Close LINK, which has fallen silent, and TRAMP's own connection along with it.
The next login would otherwise try to share that."
  (gtools--lose-link link)
  (unless (gtools--tramp-busy-p (gtools--link-host link))
    (with-demoted-errors "gtools could not close TRAMP's connection: %S"
      (tramp-cleanup-connection (tramp-dissect-file-name (gtools--link-host link))
                                :keep-debug :keep-password :keep-processes))))

;;;; Sending

(defun gtools--send-message (link kind id parts)
  "Have LINK send the message KIND of the exchange ID, with the bytes in PARTS."
  (let ((line (apply #'concat `(,(format "gtools-relay %s %d" kind id)
                                ,@(mapcan (lambda (part) (list " ." (base64-encode-string part :no-line-break))) parts)
                                "\n"))))
    ;; The patience is for an answer, and does not count the time for which the link was idle.
    (unless (or (equal kind "ping") (cdr (gtools--link-exchanges link)))
      (setf (gtools--link-silence link) 0))
    (setf (gtools--link-outbox link) (nconc (gtools--link-outbox link) (list (cons id line))))
    (gtools--send-soon link)))

(defun gtools--send-soon (link)
  "Have LINK send what is waiting, from a timer.
To send is also to receive, so a filter would get its lines out of order."
  (when (and (gtools--can-send-p link) (not (gtools--link-is-sending link)))
    (setf (gtools--link-is-sending link) t)
    (run-at-time 0 nil #'gtools--send-waiting link)))

(defun gtools--send-waiting (link)
  "Send what LINK has waiting, but leave Emacs time for other things."
  (let ((until (+ (float-time) gtools--seconds-to-send)))
    (unwind-protect
        (while (and (gtools--can-send-p link) (< (float-time) until))
          (gtools--send-piece link)
          (when (gtools--link-outbox link) (gtools--let-terminal-drain)))
      (setf (gtools--link-is-sending link) nil)
      (gtools--send-soon link))))

(defun gtools--let-terminal-drain ()
  "Pause between two writes.  Emacs waits far longer whenever a terminal is full."
  (sleep-for 0.0001))

(defun gtools--can-send-p (link)
  "Return non-nil if LINK has something to send, and its relay is ready for it."
  (and (gtools--link-outbox link) (gtools--link-is-ready link) (process-live-p (gtools--link-process link))
       (< (- (gtools--link-sent link) (gtools--link-confirmed link)) gtools--bytes-ahead)))

(defun gtools--send-piece (link)
  "Send the next few bytes of LINK."
  (let* ((line (cdar (gtools--link-outbox link)))
         (start (gtools--link-position link))
         (end (min (length line) (+ start gtools--bytes-at-once))))
    (cl-incf (gtools--link-sent link) (- end start))
    (setf (gtools--link-position link) (% end (length line)))
    (when (= end (length line)) (pop (gtools--link-outbox link)))
    ;; A process that has ended is reported by its sentinel.
    (ignore-errors (process-send-string (gtools--link-process link) (substring line start end)))))

;;;; Receiving

(defun gtools--take-bytes (link bytes)
  "Add BYTES to what LINK has received, and act on each line that they end."
  (setf (gtools--link-silence link) 0)
  (let* ((start 0)
         (lines (cl-loop for end = (string-search "\n" bytes start) while end
                         collect (apply #'concat (nreverse (cons (substring bytes start end)
                                                                 (cl-shiftf (gtools--link-pieces link) nil))))
                         do (setq start (1+ end)))))
    (push (substring bytes start) (gtools--link-pieces link))
    (dolist (line lines) (gtools--take-line link line))))

(defun gtools--take-line (link line)
  "Act on LINE, which has come through LINK."
  (pcase (and-let* ((start (string-search "gtools-relay " line)))
           (gtools--read-words line start))
    (`(,_ ,kind ,(and (app string-to-number id) (pred (string-match-p "\\`[0-9]+\\'"))) . ,parts)
     (condition-case nil
         (setq parts (mapcar (lambda (part) (base64-decode-string (substring part 1))) parts))
       (error (setq kind "garbled")))
     (gtools--take-message link kind id parts))
    (_ (setf (gtools--link-noise link) (string-limit (concat (gtools--link-noise link) line "\n") 2000 :end)))))

(defun gtools--read-words (line start)
  "Return the words of LINE from START on.  It may be too long for a regexp."
  (let ((end (- (length line) (cl-loop for at downfrom (1- (length line)) while (eq (aref line at) ?\r) count t))))
    (cl-loop for space = (or (string-search " " line start) end)
             collect (substring line start space)
             while (< space end)
             do (setq start (1+ space)))))

(defun gtools--take-message (link kind id parts)
  "Act on the message KIND with ID and PARTS, which has come through LINK."
  (let ((host (gtools--link-host link)))
    (pcase kind
      ("got" (setf (gtools--link-confirmed link) id)
       (gtools--send-soon link))
      ("done" (gtools--end-exchange link id parts))
      ("failed" (gtools--end-exchange
                 link id nil (list "failed" (format "On %s: %s" host (gtools--decode-chunks parts)) "Tell the user.")))
      ("hello" (gtools--accept-hello link (gtools--decode-chunks parts)))
      ("missing" (gtools--close-link link (gtools--unfitting-program host "is not installed")))
      ("no-node" (gtools--close-link link (gtools--missing-node host)))
      ("garbled" (gtools--lose-link link))
      (_ (funcall gtools--link-message-function link kind id parts)))))

(defun gtools--accept-hello (link version)
  "Start to use LINK, if the VERSION of its program fits this package."
  (if (ignore-errors (not (gtools--earlier-series-p version gtools-version)))
      (progn (setf (gtools--link-is-ready link) t)
             (gtools--send-soon link))
    (gtools--close-link link (gtools--unfitting-program
                              (gtools--link-host link)
                              (format "is version %s, too old for %s in Emacs," version gtools-version)))))

(provide 'gtools-link)
;;; gtools-link.el ends here
