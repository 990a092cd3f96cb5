;;; gtools-babel-run.el --- Run Babel blocks in a batch Emacs, and tell the truth  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; After each block, its outcome is reported and the text is saved, so a
;; deadline loses neither.

;;; Code:

(require 'gtools-babel)
(require 'gtools-babel-files)
(require 'gtools-babel-relay)
(require 'gtools-babel-watch)
(eval-when-compile (require 'let-alist))

(defvar org-babel-temporary-directory)

(defun gtools--babel-run (request)
  "Run the blocks that REQUEST names by their positions."
  (gtools--babel-open request)
  (gtools--advise-babel)
  (let-alist request
    (setq gtools--scratch-folder .scratchFolder)
    (gtools--relay-sessions .report-progress)
    ;; Org calls into other packages, and counts on their autoloads.
    (dolist (file (mapcan (lambda (folder) (ignore-errors (directory-files folder t "-autoloads\\.el\\'"))) .loadPath))
      (ignore-errors (load file t t t)))
    (when .allowLisp
      (setq gtools--evaluates-lisp t)
      (let ((enable-local-variables :all) (enable-dir-local-variables nil))
        (hack-local-variables)))
    (let* ((mark (lambda (position) (copy-marker position t)))
           (gtools--approved (mapcar mark .approved))
           (uncached (mapcar mark .uncached))
           (buffer (current-buffer)))
      (dolist (marker (mapcar mark .blocks))
        (let ((outcome (gtools--run-block marker (member marker uncached))))
          (set-buffer buffer)
          (gtools--save-progress (gtools--scratch-file "result.org"))
          (funcall .report-progress outcome)))))
  t)

(defun gtools--save-progress (file)
  "Replace FILE, at a stroke, with the text of this buffer."
  (let ((draft (concat file ".draft"))
        (coding-system-for-write 'utf-8-unix))
    (write-region (gtools--unicode (org-with-wide-buffer (buffer-string))) nil draft nil 'silent)
    (rename-file draft file t)))

(defun gtools--run-block (marker ignores-cache)
  "Run the block or call at MARKER, and return a plist of its outcome.
If IGNORES-CACHE is non-nil, it runs even if its cached result is current."
  (goto-char marker)
  (let* ((gtools--outcome nil)
         (info nil)
         (result nil)
         (fault (condition-case problem
                    (save-current-buffer
                      ;; The first is kept, should a block that the second runs fail.
                      (setq info (gtools--babel-info (org-element-context)))
                      (setq info (gtools--babel-info (org-element-context) :resolved))
                      (gtools--note-outcome :hasRun nil :stdout nil :exitStatus nil :caveat nil :folder nil)
                      (goto-char marker)
                      (let* ((file (gtools--claimed-file info))
                             (stamp (and file (gtools--file-stamp file)))
                             ;; A batch Org never removes its temporary files.
                             (org-babel-temporary-directory gtools--scratch-folder)
                             (standard-output #'ignore))
                        (setq result (org-babel-execute-src-block ignores-cache info '((:async . "no"))))
                        (and (plist-get gtools--outcome :hasRun)
                             (or (gtools--session-fault info result) (gtools--check-file info result stamp)))))
                  (gtools-skipped (gtools--note-outcome :hasRun nil :obstacle (cadr problem)) nil)
                  (error (error-message-string problem)))))
    (list :status (cond (fault "failed") ((plist-get gtools--outcome :hasRun) "ok") (t "skipped"))
          :reason (cond (fault (gtools--insert-fault marker info fault) fault)
                        ((plist-get gtools--outcome :obstacle))
                        ((not (org-babel-check-evaluate info)) "Its :eval header forbids it")
                        ((not (plist-get gtools--outcome :hasRun)) "Its cached result is current")
                        ((plist-get gtools--outcome :caveat))
                        ((gtools--in-passing-session-p info)
                         (concat "Its session does not outlast this call"
                                 (and (not (plist-get gtools--outcome :exitStatus))
                                      ", and gives no exit status, so check the output"))))
          :output (gtools--drop-middle (gtools--output-of (and (not (gtools--claimed-file info)) result)))
          :stderr (gtools--drop-middle (or (plist-get gtools--outcome :stderr) ""))
          :exitStatus (plist-get gtools--outcome :exitStatus)
          :file (plist-get gtools--outcome :file)
          :folder (or (plist-get gtools--outcome :folder) (gtools--block-folder info))
          :isCached (gtools--boolean (not (or fault (plist-get gtools--outcome :hasRun) (plist-get gtools--outcome :obstacle))))
          :resultLine (gtools--result-line marker info))))

(defun gtools--result-line (marker info)
  "Return the line of the result of the block at MARKER with INFO, or else its own."
  (with-current-buffer (marker-buffer marker)
    (goto-char marker)
    (line-number-at-pos (or (ignore-errors (org-babel-where-is-src-block-result nil info)) marker))))

(defun gtools--result-words (info)
  "Return the words of the :results header in INFO."
  (split-string (or (alist-get :results (nth 2 info)) "")))

(defun gtools--claimed-file (info &optional result)
  "Return the absolute name of the file that the block with INFO links to.
That is its :file, or else perhaps its RESULT."
  (when-let* ((headers (nth 2 info))
              (file (or (alist-get :file headers)
                        (and (stringp result) (member "file" (gtools--result-words info)) (string-trim result)))))
    (expand-file-name (format "%s" file) (gtools--block-folder info))))

(defun gtools--block-folder (info)
  "Return the :dir of the block with INFO, or else the folder of the text."
  (expand-file-name (format "%s" (or (alist-get :dir (nth 2 info)) "."))))

(defun gtools--check-file (info result stamp)
  "Return what is wrong with the file of the block with INFO, or else note it.
RESULT is the block's, and STAMP is what the file had before."
  (when-let* ((file (gtools--claimed-file info result)))
    (if-let* ((fault (gtools--file-fault file stamp)))
        (format "Its file %s %s%s" (file-relative-name file) fault (gtools--file-advice info))
      (gtools--note-outcome :file (list :path file :size (car (gtools--file-stamp file))))
      nil)))

(defun gtools--file-advice (info)
  "Return the usual remedy for a bad file from the block with INFO."
  (let ((words (gtools--result-words info)))
    (cond ((and (equal (car info) "R") (member "graphics" words) (not (member "output" words)))
           "; R draws a ggplot only with :results output graphics file")
          ((and (alist-get :file (nth 2 info)) (member "file" words) (not (seq-intersection words '("link" "graphics"))))
           "; Org writes the block's value over it, unless :results has link")
          (t ""))))

(defun gtools--in-passing-session-p (info)
  "Return non-nil if the block with INFO has a session that is left to Org."
  (and (gtools--session-name (nth 2 info)) (not (gtools--lasting-session (car info) (nth 2 info)))))

(defun gtools--session-fault (info result)
  "Return a fault if the block with INFO has Org's session, and RESULT an error."
  (let ((case-fold-search nil))
    (and (gtools--in-passing-session-p info)
         (string-match-p ": \\(?:command \\)?not found$" (gtools--output-of result))
         "Its session reports an error")))

(defun gtools--output-of (result)
  "Return what the block has printed, and its RESULT if that is different."
  (let* ((stdout (or (plist-get gtools--outcome :stdout) ""))
         (row (lambda (cells) (mapconcat (apply-partially #'format "%s") (ensure-list cells) " | ")))
         (value (if (proper-list-p result) (mapconcat row (remq 'hline result) "\n") (format "%s" result)))
         (essence (lambda (text) (replace-regexp-in-string "[^[:alpha:]1-9]+" "" (string-limit text 10000)))))
    (cond ((string-blank-p stdout) value)
          ((or (string-blank-p value) (equal (funcall essence value) (funcall essence stdout))) stdout)
          (t (concat (string-trim-right stdout) "\nvalue: " value)))))

(defun gtools--insert-fault (marker info fault)
  "Put FAULT where the result of the block at MARKER, with INFO, would be."
  (let ((how (gtools--result-words info)))
    (when (and info (not (seq-intersection how '("silent" "none"))))
      (set-buffer (marker-buffer marker))
      (goto-char marker)
      (ignore-errors
        (org-babel-insert-result
         (string-trim (concat "FAILED: " fault "\n"
                              (and (memq (org-element-type (org-element-context)) '(src-block babel-call))
                                   (gtools--end-of-printed))))
         (or (seq-intersection how '("append" "prepend")) '("replace"))
         info)))))

(defun gtools--end-of-printed ()
  "Return the end of the block's output, and that of its errors."
  (mapconcat (lambda (text) (string-limit (string-trim-right text) 2000 t))
             (seq-remove #'string-blank-p (list (or (plist-get gtools--outcome :stdout) "")
                                                (or (plist-get gtools--outcome :stderr) "")))
             "\n"))

(provide 'gtools-babel-run)
;;; gtools-babel-run.el ends here
