;;; gtools-image.el --- Let a model see an image that a tool has made  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; A gptel tool can only return text.  So the image joins the chat's
;; context, and the answer says whether and when the model will see it.

;;; Code:

(require 'gtools-request)

(declare-function gptel-add-file "ext:gptel-context")
(defvar gptel-use-context)

(defun gtools--attach-image (request file answer)
  "Attach the image FILE to the chat of REQUEST; return ANSWER with the outcome."
  (gtools--add-note answer (gtools--request-format request)
                    (if (gtools--add-to-context file (gtools--request-buffer request))
                        "The image is attached. You will see it with the user's next message, not before: ask for one."
                      "The image is not attached, as this chat cannot take images. Ask the user what it shows.")))

(defun gtools--add-to-context (file buffer)
  "Add FILE to the gptel context of BUFFER.  Return nil if it will not be sent."
  (when (and (featurep 'gptel) (buffer-live-p buffer))
    (with-current-buffer buffer
      (with-demoted-errors "gtools could not attach the image: %S"
        (require 'gptel-context)
        ;; The context is global by default, but a screenshot is not for other chats and their providers.
        (make-local-variable 'gptel-context)
        (and gptel-use-context (gptel-add-file file))))))

(defun gtools--add-note (answer format note)
  "Return ANSWER, which is in FORMAT, with NOTE as a last line or warning."
  (if (eq format 'json)
      (let ((envelope (json-parse-string answer)))
        (puthash "warnings" (vconcat (gethash "warnings" envelope) (list note)) envelope)
        (gtools--write-json envelope))
    (concat answer note "\n")))

(provide 'gtools-image)
;;; gtools-image.el ends here
