;;; gtools-babel-watch.el --- Make Babel tell what happens, in a batch Emacs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Org returns the same whether a block ran, failed or was declined.  The
;; advice here admits each block, and watches the programs that Org starts.

;;; Code:

(require 'gtools-babel)

(defconst gtools--longest-output 1000000
  "The most characters of one result, or of one stream.")

(defvar gtools--approved nil
  "Markers at the blocks that the user has seen.")

(defvar gtools--admitted nil
  "The index in `gtools--approved' of the innermost block that runs.")

(defvar gtools--outcome nil
  "What is known of the block that runs, as a plist.")

(defvar gtools--watches-shell nil
  "Non-nil where ob-shell starts a program without the help of Babel.")

(defvar gtools--in-reference nil
  "Non-nil while a block is run for the sake of another.")

(defvar gtools--scratch-folder nil
  "Where the program finds the text so far, and what a block has printed.")

(defun gtools--scratch-file (name)
  "Return the file with NAME in `gtools--scratch-folder'."
  (expand-file-name name gtools--scratch-folder))

(defun gtools--note-outcome (&rest facts)
  "Add FACTS, a plist, to `gtools--outcome'."
  (setq gtools--outcome (org-combine-plists gtools--outcome facts)))

(defun gtools--drop-middle (text)
  "Return TEXT without its middle, if it is a string that is too long."
  (let ((half (/ gtools--longest-output 2)))
    (if (and (stringp text) (length> text gtools--longest-output))
        (format "%s\n[%d characters left out]\n%s"
                (substring text 0 half) (- (length text) gtools--longest-output) (substring text (- half)))
      text)))

(defun gtools--without-nul (result)
  "Return RESULT with a sign for each NUL, which would make the Org file binary."
  (cond ((stringp result) (string-replace "\0" "\u2400" result))
        ((proper-list-p result) (mapcar #'gtools--without-nul result))
        (t result)))

(defun gtools--admit-block (info)
  "Let the block with INFO run only if the user has seen it."
  (setq gtools--admitted
        (cl-position-if (lambda (marker) (and (eq (marker-buffer marker) (current-buffer)) (= marker (nth 5 info))))
                        gtools--approved))
  (unless gtools--admitted
    (error "It needs the block %s, which may not run" (or (nth 4 info) (nth 0 info))))
  (gtools--note-outcome :hasRun t)
  t)

(defun gtools--require-input (check info)
  "Call CHECK with INFO, and fail if another block needs one that may not run."
  (or (funcall check info)
      (and gtools--in-reference (error "It needs the block %s, whose :eval header forbids it" (nth 4 info)))))

(defun gtools--note-exit (status stderr)
  "Note the STATUS and STDERR of a program, whose output is in this buffer."
  (gtools--note-outcome :exitStatus (and (integerp status) status) :stdout (buffer-string)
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

(defun gtools--print-to-files (run program &optional input destination &rest arguments)
  "Call RUN with PROGRAM, INPUT, DESTINATION and ARGUMENTS, by way of files.
What the program prints then outlasts a deadline."
  (pcase destination
    (`(t ,(and (pred stringp) error-file))
     (let ((stdout (gtools--scratch-file "stdout"))
           (stderr (gtools--scratch-file "stderr"))
           ;; `process-file' makes a file of its own, which a kill would leave behind.
           (temporary-file-directory gtools--scratch-folder))
       (prog1 (apply run program input `((:file ,stdout) ,stderr) arguments)
         (insert-file-contents stdout)
         (delete-file stdout)
         (rename-file stderr error-file t))))
    (_ (apply run program input destination arguments))))

(defun gtools--let-plots-fail (arguments)
  "Return ARGUMENTS of ob-R without its handler, which draws an error as a plot."
  (mapcar (lambda (argument)
            (if (stringp argument)
                (replace-regexp-in-string "error=function(e){plot(x=-1:1.*dev\\.off()"
                                          "error=stop); invisible(dev.off())" argument t t)
              argument))
          arguments))

(defun gtools--advise-babel ()
  "Make Org tell what happens."
  (advice-add 'org-babel-confirm-evaluate :override #'gtools--admit-block)
  (advice-add 'org-babel-check-evaluate :around #'gtools--require-input)
  (advice-add 'org-babel-ref-resolve :around
              (lambda (&rest call) (let ((gtools--in-reference t)) (apply call))))
  (advice-add 'org-babel-execute-src-block :around
              (lambda (&rest call) (let ((gtools--admitted nil)) (apply call))))
  (advice-add 'org-babel--shell-command-on-region :around #'gtools--watch-command)
  (advice-add 'org-babel-sh-evaluate :around
              (lambda (&rest call) (let ((gtools--watches-shell t)) (apply call))))
  (advice-add 'process-file :around #'gtools--print-to-files)
  (advice-add 'process-file :around #'gtools--watch-script)
  (advice-add 'call-process-shell-command :around #'gtools--watch-script)
  (advice-add 'org-babel-R-evaluate :filter-args #'gtools--let-plots-fail)
  (advice-add 'org-babel-insert-result :filter-args
              (lambda (arguments) (cons (gtools--without-nul (gtools--drop-middle (car arguments))) (cdr arguments)))))

(provide 'gtools-babel-watch)
;;; gtools-babel-watch.el ends here
