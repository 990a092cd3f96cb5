;;; gtools-response.el --- Pass a gptel response through the extensions' hooks  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Used only while some extension has an onResponse hook.

;;; Code:

(require 'gtools-call)
(eval-when-compile (require 'let-alist))

(defun gtools--pass-response (start end)
  "Have the last message between START and END replaced, as extensions see fit.
Tool calls and reasoning before it are left alone."
  (when-let* ((bounds (gtools--last-message start end)))
    (let ((from (copy-marker (car bounds) t))
          (to (copy-marker (cdr bounds)))
          (original (buffer-substring-no-properties (car bounds) (cdr bounds)))
          (gtools-format 'json))
      (gtools-call "on_response" `((message . ,original))
                   (lambda (answer)
                     (let-alist (gtools--parse-envelope answer)
                       (cond ((not .ok) (message "gtools: %s" .summary))
                             ((and .data.changed (marker-buffer from))
                              (gtools--replace-message from to original .data.message)))))))))

(defun gtools--last-message (start end)
  "Return the bounds of the last text of the model between START and END."
  (let ((to end))
    (while (and (> to start) (not (eq (get-text-property (1- to) 'gptel) 'response)))
      (setq to (previous-single-property-change to 'gptel nil start)))
    (when (> to start)
      (cons (previous-single-property-change to 'gptel nil start) to))))

(defun gtools--replace-message (from to original replacement)
  "Put REPLACEMENT between the markers FROM and TO, if ORIGINAL is still there."
  (with-current-buffer (marker-buffer from)
    (save-excursion
      (save-restriction
        (widen)
        (if (not (equal (buffer-substring-no-properties from to) original))
            (message "gtools: the response was edited meanwhile, and stays as it is")
          (let ((properties (text-properties-at from))
                (inhibit-read-only t))
            (goto-char from)
            (insert (apply #'propertize replacement properties))
            (delete-region (point) to)))))))

(provide 'gtools-response)
;;; gtools-response.el ends here
