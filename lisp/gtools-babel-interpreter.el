;;; gtools-babel-interpreter.el --- The R, Python or shell behind a session  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Org types code at a prompt, and guesses where the output ends.  That gives
;; no exit status, and waits for ever on a program that has died.  So here the
;; interpreter runs a loop from the folder drivers/.  The loop reads the name
;; of a script from descriptor 7, runs it, and writes a line to descriptor 8:
;;
;;   done              It is ready, or the script has ended well.
;;   error             The script has raised an error.
;;   interrupted       SIGINT has stopped the script.
;;   status N          The script of a shell has ended with that status.
;;   status N passed   A command had that status, and the script went on.
;;   status 0 last     This shell tells only of the last command.
;;
;; Before it replies, it writes its working directory to SCRIPT.folder.  Before
;; the program sends SIGINT, it makes the file SCRIPT.interrupted.
;;
;; What is printed goes to the files stdout and stderr, where the program
;; finds it even if this Emacs has been killed.

;;; Code:

(require 'gtools-babel-files)
(require 'gtools-babel-watch)

(defconst gtools--drivers
  (expand-file-name "drivers" (file-name-directory (or load-file-name buffer-file-name default-directory))))

(defvar gtools--interpreter nil
  "The process of this Emacs's session.")

(defun gtools--driver-command (kind command)
  "Return a shell command to run the loop for KIND with COMMAND."
  (let ((driver (lambda (name) (shell-quote-argument (expand-file-name name gtools--drivers)))))
    (pcase kind
      ;; A killed R would leave its temporary folder behind.
      ("R" (format "TMPDIR=%s %s <%s" (shell-quote-argument gtools--scratch-folder) command (funcall driver "session.R")))
      ("python" (format "%s %s" command (funcall driver "session.py")))
      ;; Where sh is dash, it cannot tell of a failure in the middle of a block.
      (_ (format "%s %s" (if (and (equal command "sh") (executable-find "bash")) "bash -O xpg_echo" command)
                 (funcall driver "session.sh"))))))

(defun gtools--start-interpreter (kind command)
  "Start COMMAND as the interpreter for KIND, and return non-nil once it is ready."
  (setq gtools--interpreter
        (make-process :name "session" :buffer (generate-new-buffer " *replies*") :connection-type 'pipe
                      :coding 'utf-8-unix :noquery t :sentinel #'ignore
                      :command (list "/bin/sh" "-c"
                                     ;; The outer shell must outlive an interrupt.
                                     (concat "exec 7<&0 8>&1 </dev/null >>\"$1\" 2>>\"$2\"; trap : INT; "
                                             (gtools--driver-command kind command))
                                     "sh" (gtools--scratch-file "stdout") (gtools--scratch-file "stderr"))))
  (gtools--await-reply))

(defun gtools--await-reply ()
  "Return the words of the interpreter's next line, or nil if it has ended."
  (with-current-buffer (process-buffer gtools--interpreter)
    (while (and (not (eq (char-before (point-max)) ?\n)) (process-live-p gtools--interpreter))
      (accept-process-output gtools--interpreter 0.1))
    (split-string (delete-and-extract-region (point-min) (point-max)))))

(defun gtools--send-script (code)
  "Have the interpreter start to run CODE."
  (let ((script (gtools--scratch-file "block")))
    (gtools--forget-printed)
    (write-region code nil script nil 'silent)
    (process-send-string gtools--interpreter (concat script "\n"))))

(defun gtools--move-interpreter (kind folder)
  "Make FOLDER the working directory of the interpreter, which is of KIND."
  (gtools--send-script (pcase kind
                         ("R" (format "base::setwd(%S)" folder))
                         ("python" (format "__import__('os').chdir(%s)" (gtools--write-json folder)))
                         (_ (concat "cd " (shell-quote-argument folder)))))
  (pcase (gtools--await-reply)
    ((or '("done") `("status" "0" . ,_)))
    (_ (error "Its session could not move to %s" folder))))

(defun gtools--interpreter-folder ()
  "Return the folder in which the last script has left the interpreter, or nil."
  (let ((folder (string-remove-suffix "\n" (gtools--read-printed "block.folder"))))
    (and (file-name-absolute-p folder) folder)))

(defun gtools--forget-printed ()
  "Empty the files to which the interpreter prints."
  (dolist (stream '("stdout" "stderr"))
    (write-region "" nil (gtools--scratch-file stream) nil 'silent)))

(defun gtools--read-printed (stream)
  "Return what the script has printed to STREAM, less its middle if it is long."
  (let* ((file (gtools--scratch-file stream))
         (size (or (file-attribute-size (file-attributes file)) 0))
         ;; The note about the gap must fit too.
         (half (- (/ gtools--longest-output 2) 50))
         (part (lambda (start end) (decode-coding-string (gtools--file-bytes file start end) 'utf-8-unix))))
    (cond ((zerop size) "")
          ((<= size gtools--longest-output) (funcall part 0 size))
          (t (format "%s\n[%d bytes left out]\n%s"
                     (funcall part 0 half) (- size half half) (funcall part (- size half) size))))))

(provide 'gtools-babel-interpreter)
;;; gtools-babel-interpreter.el ends here
