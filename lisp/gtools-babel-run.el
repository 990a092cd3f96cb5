;;; gtools-babel-run.el --- Run Babel blocks in a batch Emacs, and tell the truth  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Org returns the same whether a block ran, failed or was declined.  The
;; advice here watches the programs that it starts.  After each block, its
;; outcome is printed and the text is saved, so a deadline loses neither.

;;; Code:

(require 'gtools-babel)
(require 'gtools-babel-files)
(require 'gtools-batch)
(eval-when-compile (require 'let-alist))

(defvar ess-ask-for-ess-directory)

(defconst gtools--longest-output 1000000
  "The most characters of one result, or of one stream.")

(defvar gtools--approved nil
  "Markers at the blocks that the user has seen.")

(defvar gtools--outcome nil
  "What is known of the block that runs, as a plist.")

(defvar gtools--watches-shell nil
  "Non-nil where ob-shell starts a program without the help of Babel.")

(defun gtools--note (&rest facts)
  "Add FACTS, a plist, to `gtools--outcome'."
  (setq gtools--outcome (org-combine-plists gtools--outcome facts)))

(defun gtools--shorten (text)
  "Return TEXT without its middle, if it is a string that is too long."
  (let ((half (/ gtools--longest-output 2)))
    (if (and (stringp text) (length> text gtools--longest-output))
        (format "%s\n[%d characters left out]\n%s"
                (substring text 0 half) (- (length text) gtools--longest-output) (substring text (- half)))
      text)))

;;;; Advice

(defun gtools--admit-block (info)
  "Let the block with INFO run only if the user has seen it."
  (unless (seq-some (lambda (marker) (and (eq (marker-buffer marker) (current-buffer)) (= marker (nth 5 info))))
                    gtools--approved)
    (error "It needs the block %s, which may not run" (or (nth 4 info) (nth 0 info))))
  (gtools--note :hasRun t)
  t)

(defun gtools--note-exit (status stderr)
  "Note the STATUS and STDERR of a program, whose output is in this buffer."
  (gtools--note :exitStatus (and (integerp status) status) :stdout (buffer-string)
                :stderr (concat (plist-get gtools--outcome :stderr) stderr))
  (if (eql status 0) status
    (error (if (integerp status) "Exit status %s" "It was ended by a signal: %s") status)))

(defun gtools--watch-command (run command error-buffer)
  "Call RUN with COMMAND and ERROR-BUFFER, and note how the program ends."
  (let* ((gtools--watches-shell nil)
         (status (funcall run command error-buffer)))
    (gtools--note-exit status (with-current-buffer error-buffer (buffer-string)))))

(defun gtools--watch-script (run &rest arguments)
  "Call RUN with ARGUMENTS, and if that is for ob-shell, note how it ends."
  (let ((status (let ((gtools--watches-shell nil)) (apply run arguments))))
    (if gtools--watches-shell (gtools--note-exit status "") status)))

(defun gtools--let-plots-fail (arguments)
  "Return ARGUMENTS of ob-R without its handler, which draws an error as a plot."
  (mapcar (lambda (argument)
            (if (stringp argument)
                (string-replace "error=function(e){plot(x=-1:1" "error=function(e){stop(e); plot(x=-1:1" argument)
              argument))
          arguments))

(defun gtools--watch-python-session (send session code)
  "Call SEND with SESSION and CODE, and fail on an exception.
Org stops listening just before Python prints a traceback."
  (pcase-let ((`(,output ,traceback)
               (split-string (funcall send session
                                      (concat "try:\n" (replace-regexp-in-string "^" "    " code)
                                              "\nexcept BaseException:\n"
                                              "    print('\\x1e' + __import__('traceback').format_exc())"))
                             "\036")))
    (when traceback
      (gtools--note :stdout output :stderr traceback)
      (error "It raised an exception in its session"))
    output))

(defun gtools--advise-babel ()
  "Make Org tell what happens."
  (advice-add 'org-babel-confirm-evaluate :override #'gtools--admit-block)
  (advice-add 'org-babel--shell-command-on-region :around #'gtools--watch-command)
  (advice-add 'org-babel-sh-evaluate :around
              (lambda (&rest call) (let ((gtools--watches-shell t)) (apply call))))
  (advice-add 'process-file :around #'gtools--watch-script)
  (advice-add 'call-process-shell-command :around #'gtools--watch-script)
  (dolist (send '(org-babel-python--send-string org-babel-python-send-string))
    (advice-add send :around #'gtools--watch-python-session))
  (advice-add 'org-babel-R-evaluate :filter-args #'gtools--let-plots-fail)
  (advice-add 'org-babel-insert-result :filter-args
              (lambda (arguments) (cons (gtools--shorten (car arguments)) (cdr arguments)))))

;;;; Running

(defun gtools--babel-run (request)
  "Run the blocks that REQUEST names by their positions."
  (gtools--babel-open request)
  (gtools--advise-babel)
  (setq ess-ask-for-ess-directory nil)
  (let-alist request
    (when .allowLisp
      (setq gtools--evaluates-lisp t)
      (let ((enable-local-variables :all) (enable-dir-local-variables nil))
        (hack-local-variables)))
    (let* ((mark (lambda (position) (copy-marker position t)))
           (gtools--approved (mapcar mark .approved))
           (buffer (current-buffer)))
      (dolist (marker (mapcar mark .blocks))
        (let ((outcome (gtools--run-block marker)))
          (set-buffer buffer)
          (gtools--save-progress .resultFile)
          (gtools--batch-print (list :progress outcome))))))
  t)

(defun gtools--save-progress (file)
  "Replace FILE, at a stroke, with the text of this buffer."
  (let ((draft (concat file ".draft"))
        (coding-system-for-write 'utf-8-unix))
    (write-region (gtools--unicode (org-with-wide-buffer (buffer-string))) nil draft nil 'silent)
    (rename-file draft file t)))

(defun gtools--run-block (marker)
  "Run the block or call at MARKER, and return a plist of its outcome."
  (goto-char marker)
  (let* ((gtools--outcome nil)
         (info nil)
         (result nil)
         (fault (condition-case problem
                    (save-current-buffer
                      ;; The first is kept, should a block that the second runs fail.
                      (setq info (gtools--babel-info (org-element-context)))
                      (setq info (gtools--babel-info (org-element-context) :resolved))
                      (gtools--note :hasRun nil :stdout nil :exitStatus nil)
                      (goto-char marker)
                      (let* ((file (gtools--claimed-file info))
                             (stamp (and file (gtools--file-stamp file)))
                             (standard-output #'ignore))
                        (setq result (org-babel-execute-src-block nil info '((:async . "no"))))
                        (and (plist-get gtools--outcome :hasRun)
                             (or (gtools--session-fault info result) (gtools--check-file file stamp)))))
                  (error (error-message-string problem)))))
    (list :status (cond (fault "failed") ((plist-get gtools--outcome :hasRun) "ok") (t "skipped"))
          :reason (cond (fault (gtools--insert-fault marker info fault) fault)
                        ((not (org-babel-check-evaluate info)) "Its :eval header forbids it")
                        ((not (plist-get gtools--outcome :hasRun)) "Its cached result is current")
                        ((gtools--in-session-p info) "A session gives no exit status, so check the output"))
          :output (gtools--shorten (gtools--output-of (and (not (gtools--claimed-file info)) result)))
          :stderr (gtools--shorten (or (plist-get gtools--outcome :stderr) ""))
          :exitStatus (plist-get gtools--outcome :exitStatus)
          :file (plist-get gtools--outcome :file))))

(defun gtools--claimed-file (info)
  "Return the absolute name of the :file of the block with INFO, if it has one."
  (when-let* ((headers (nth 2 info))
              (file (alist-get :file headers)))
    (expand-file-name (format "%s" file) (format "%s" (or (alist-get :dir headers) ".")))))

(defun gtools--check-file (file stamp)
  "Return what is wrong with FILE, which had STAMP, or else note it."
  (when file
    (if-let* ((fault (gtools--file-fault file stamp)))
        (format "Its :file %s %s" (file-relative-name file) fault)
      (gtools--note :file (list :path file :size (car (gtools--file-stamp file))))
      nil)))

(defun gtools--in-session-p (info)
  "Return non-nil if the block with INFO is run in a session."
  (not (equal (alist-get :session (nth 2 info) "none") "none")))

(defun gtools--session-fault (info result)
  "Return a fault if the block with INFO has a session, and RESULT an error."
  (let ((case-fold-search nil))
    (and (gtools--in-session-p info)
         (string-match-p "^Error\\(?: in \\|: \\)\\|: \\(?:command \\)?not found$" (gtools--output-of result))
         "Its session reports an error")))

(defun gtools--output-of (result)
  "Return what the block has printed, and its RESULT if that is different."
  (let* ((stdout (or (plist-get gtools--outcome :stdout) ""))
         (row (lambda (cells) (mapconcat (apply-partially #'format "%s") (ensure-list cells) " | ")))
         (value (cond ((proper-list-p result) (mapconcat row (remq 'hline result) "\n"))
                      (t (format "%s" result))))
         (essence (lambda (text) (replace-regexp-in-string "[^[:alpha:]1-9]+" "" (string-limit text 10000)))))
    (cond ((string-blank-p stdout) value)
          ((or (string-blank-p value) (equal (funcall essence value) (funcall essence stdout))) stdout)
          (t (concat (string-trim-right stdout) "\n" value)))))

(defun gtools--insert-fault (marker info fault)
  "Put FAULT where the result of the block at MARKER, with INFO, would be."
  (let ((how (split-string (or (alist-get :results (nth 2 info)) ""))))
    (when (and info (not (seq-intersection how '("silent" "none"))))
      (set-buffer (marker-buffer marker))
      (goto-char marker)
      (ignore-errors
        (org-babel-insert-result
         (string-trim (concat "FAILED: " fault "\n"
                              (and (memq (org-element-type (org-element-context)) '(src-block babel-call))
                                   (string-limit (or (plist-get gtools--outcome :stderr) "") 2000 t))))
         (or (seq-intersection how '("append" "prepend")) '("replace"))
         info)))))

(provide 'gtools-babel-run)
;;; gtools-babel-run.el ends here
