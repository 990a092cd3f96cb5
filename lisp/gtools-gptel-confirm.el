;;; gtools-gptel-confirm.el --- Calls that gptel asks about itself  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; gptel asks about a tool that has `:confirm', and about all of them if
;; `gptel-confirm-tool-calls' is t.  Left alone, it runs the other calls of
;; the turn first, then the confirmed ones last first, and goes on asking
;; when the chat has been stopped.

;;; Code:

(require 'gtools-request)

(declare-function gptel-tool-confirm "ext:gptel-request")
(declare-function gptel-tool-name "ext:gptel-request")
(declare-function gptel--map-tool-args "ext:gptel-request")
(declare-function gptel--reject-tool-calls "ext:gptel")
(defvar gptel-confirm-tool-calls)

(defun gtools--find-tool (call tools)
  "Return the one of TOOLS that gptel's CALL names."
  (seq-find (lambda (tool) (equal (gptel-tool-name tool) (plist-get call :name))) tools))

(defun gtools--confirm-later-calls (info)
  "Once a call in INFO is to be confirmed, have those after it wait with it."
  (with-current-buffer (plist-get info :buffer)
    (dolist (call (cdr (seq-drop-while (lambda (call) (not (gtools--confirmed-by-gptel-p call info)))
                                       (plist-get info :tool-use))))
      (plist-put call :confirm t))))

(defun gtools--confirmed-by-gptel-p (call info)
  "Return non-nil if gptel will ask about CALL in INFO for the sake of its tool."
  (when-let* ((gptel-confirm-tool-calls)
              (tool (gtools--find-tool call (plist-get info :tools)))
              (confirm (gptel-tool-confirm tool)))
    (or (not (functionp confirm))
        (apply confirm (gptel--map-tool-args tool (plist-get call :args))))))

(defun gtools--display-calls-in-order (display pending info &rest arguments)
  "Have DISPLAY ask about what is PENDING in the model's order, as INFO has it.
ARGUMENTS are passed on."
  (let ((place (pcase-lambda (`(,tool ,values))
                 (or (seq-position (plist-get info :tool-use) tool
                                   (lambda (call tool)
                                     (and (equal (plist-get call :name) (gptel-tool-name tool))
                                          (eq (plist-get call :args) values))))
                     0))))
    (apply display (seq-sort-by place #'< pending) info arguments)))

(defun gtools--withdraw-confirmations (info)
  "Remove gptel's question from the request with INFO, and cancel each call in it."
  (with-current-buffer (plist-get info :buffer)
    (dolist (overlay (save-restriction (widen) (overlays-in (point-min) (point-max))))
      (when-let* (((eq (overlay-get overlay 'info) info))
                  (pending (overlay-get overlay 'gptel-tool)))
        (gptel--reject-tool-calls pending overlay)
        (pcase-dolist (`(,tool ,_ ,callback) pending)
          (funcall callback (gtools--failure-text (gptel-tool-name tool) gtools--cancellation gtools-format)))))))

(provide 'gtools-gptel-confirm)
;;; gtools-gptel-confirm.el ends here
