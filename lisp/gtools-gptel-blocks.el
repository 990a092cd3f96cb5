;;; gtools-gptel-blocks.el --- Show how each call went in its folded block  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; gptel heads the block of a tool call with its arguments.  For the tools of
;; gtools, this heads it with a mark and the summary of the answer instead.

;;; Code:

(require 'gtools-gptel-request)

(declare-function gptel-tool-function "ext:gptel-request")
(declare-function gptel-tool-name "ext:gptel-request")

(defconst gtools--longest-heading 120
  "The most columns that the heading of a tool block may have.")

(defun gtools--display-results (display results info)
  "Have DISPLAY insert the blocks for RESULTS, in the model's order from INFO."
  (if (not (gtools--concerns-us-p info))
      (funcall display results info)
    (dolist (call (plist-get info :tool-use))
      (when-let* ((result (seq-find (lambda (result) (eq (nth 2 result) (plist-get call :result))) results))
                  ((car result)))
        (gtools--display-result display result call info)))))

(defun gtools--display-result (display result call info)
  "Have DISPLAY insert the block for RESULT, which is that of CALL in INFO."
  (pcase-let* ((`(,tool ,_ ,answer) result)
               ;; A tool without a function stands for a call that could not run.
               (is-ours (or (gtools--program-tool-p tool) (not (gptel-tool-function tool))))
               (former (mapcar (lambda (key) (cons key (plist-get info key))) '(:tool-use :tools :callback))))
    (unless (and is-ours (gtools--source-buffer-p (marker-buffer (plist-get info :position))))
      (unwind-protect
          (progn
            ;; gptel gives a block the id of the first call of that name, and has none for a tool that is off.
            (plist-put info :tool-use (list call))
            (plist-put info :tools (list tool))
            (when is-ours
              (plist-put info :callback (gtools--with-heading (plist-get info :callback) tool answer)))
            (funcall display (list result) info))
        (pcase-dolist (`(,key . ,value) former)
          (plist-put info key value))))))

(defun gtools--source-buffer-p (buffer)
  "Return non-nil if BUFFER is the user's own text, and no chat."
  (with-current-buffer buffer
    (and (not (bound-and-true-p gptel-mode))
         (or (buffer-file-name (buffer-base-buffer)) (derived-mode-p 'prog-mode 'conf-mode)))))

(defun gtools--with-heading (insert tool answer)
  "Return a function like gptel's INSERT, that heads a block for TOOL and ANSWER."
  (lambda (block &rest arguments)
    (when (string-match "^\\(?:#\\+begin_tool\\|``` tool\\) \\(.*\\)" block)
      (let ((start (match-beginning 1))
            (end (match-end 1)))
        (setq block (concat (substring block 0 start)
                            (apply #'propertize (gtools--block-heading (gptel-tool-name tool) answer)
                                   (text-properties-at start block))
                            (substring block end)))))
    (apply insert block arguments)))

(defun gtools--block-heading (name answer)
  "Return one line on how the call of NAME with ANSWER went."
  (let* ((envelope (and (string-prefix-p "{" answer) (gtools--parse-envelope answer)))
         (summary (or (alist-get 'summary envelope) (substring-no-properties answer 0 (string-search "\n" answer))))
         (code (and (string-match "\\`error \\([a-z_]+\\): " summary) (match-string 1 summary)))
         (outcome (or code (get-text-property 0 'gtools-outcome answer)))
         (mark (cond ((member outcome '("denied" "outside_roots" "cancelled" "refused")) "⊘")
                     (outcome "✗")
                     (t "✓")))
         (text (format "%s %s: %s" mark name (if code (substring summary (match-end 0)) summary))))
    ;; A backquote would end Markdown's fence.
    (truncate-string-to-width (replace-regexp-in-string "[[:cntrl:]]" " " (string-replace "`" "'" text))
                              gtools--longest-heading nil nil "…")))

(provide 'gtools-gptel-blocks)
;;; gtools-gptel-blocks.el ends here
