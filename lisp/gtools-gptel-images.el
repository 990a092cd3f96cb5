;;; gtools-gptel-images.el --- Send a tool's images in the same turn  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; The images of a round of calls go into gptel's request right after that
;; round's results.  They stay for the later rounds of the turn, since a model
;; remembers only what it is sent, until newer ones need their room.  They are
;; never in the chat's buffer, from which gptel builds the next turn.

;;; Code:

(require 'gtools-gptel-body)
(require 'gtools-image)

(declare-function gptel-fsm-info "ext:gptel-request")
(declare-function gptel-fsm-table "ext:gptel-request")
(declare-function gptel--inject-media "ext:gptel-request")
(declare-function gptel--inject-prompt "ext:gptel-request")
(declare-function gptel--parse-list "ext:gptel-request")
(defvar gptel-cache)
(defvar gptel-context)
(defvar gptel-model)
(defvar gptel-track-media)

(cl-defstruct (gtools--round (:constructor gtools--make-round (images))
                             (:copier nil))
  "The images of one round of calls."
  images
  (message nil :documentation "The plist in gptel's request that shows them.")
  (results nil :documentation "The blocks with the round's results, if that message has them too."))

(defun gtools--advise-gptel-of-images ()
  "Have gptel send the images that come with the results of tools.
This waits for the first image, and not for `gtools-register-gptel',
so that it also serves tools that were made from their specs."
  (when (featurep 'gptel-request)
    (advice-add 'gptel--handle-tool-result :before #'gtools--choose-images)
    (advice-add 'gptel--handle-wait :around #'gtools--send-with-images)
    (advice-add 'gptel-curl--get-config :around #'gtools--configure-curl)))

(add-hook 'gtools--images-read-hook #'gtools--advise-gptel-of-images)

(defun gtools--rule-out-for-model (images model)
  "Rule out those of IMAGES that gptel's MODEL does not take."
  (unless (memq 'media (get model :capabilities))
    (gtools--rule-out-images images "this model takes no images"))
  (dolist (image images)
    (unless (member (gtools--image-type image) (get model :mime-types))
      (gtools--rule-out-images (list image) (format "this model does not take %s" (gtools--image-type image))))))

;;;; When all calls of a round have their results

(defun gtools--choose-images (machine)
  "Choose the images for the next request of MACHINE, and say so in each result."
  (let* ((info (gptel-fsm-info machine))
         (illustrated-of (lambda (call) (gtools--illustrated-of (plist-get call :result))))
         (calls (seq-filter illustrated-of (plist-get info :tool-use)))
         (images (seq-mapcat (lambda (call) (gtools--illustrated-images (funcall illustrated-of call))) calls)))
    (unless (gtools--sends-again-p machine)
      (gtools--rule-out-images images "the chat was stopped"))
    (gtools--rule-out-for-model images (plist-get info :model))
    (gtools--limit-images images (plist-get info :buffer))
    (dolist (call calls)
      (gtools--replace-result call info (gtools--note-images (funcall illustrated-of call)
                                                             "attached after the results, for this turn only")))
    (when-let* ((chosen (gtools--usable-images images)))
      (plist-put info :gtools-rounds (cons (gtools--make-round chosen) (plist-get info :gtools-rounds))))))

(defun gtools--sends-again-p (machine)
  "Return non-nil unless MACHINE has failed, or has lost its way to another round."
  (and (not (plist-get (gptel-fsm-info machine) :error))
       (seq-some (lambda (ways) (rassq 'WAIT (cdr ways))) (gptel-fsm-table machine))))

(defun gtools--replace-result (call info result)
  "Make RESULT that of CALL in INFO, both for the model and for the chat."
  (dolist (shown (plist-get info :tool-result))
    (when (eq (nth 2 shown) (plist-get call :result))
      (setf (nth 2 shown) result)))
  (plist-put call :result result))

;;;; When the next request goes out

(defun gtools--send-with-images (send machine)
  "Have SEND make the next request of MACHINE, with the images of its turn."
  (let* ((info (gptel-fsm-info machine))
         (has-images (plist-get info :gtools-rounds)))
    (when has-images (gtools--update-images info))
    (if (and has-images (eq (type-of (plist-get info :backend)) 'gptel--gh))
        ;; Copilot wants a header with images, which gptel sends only under this option.
        (cl-letf (((default-value 'gptel-track-media) t))
          (funcall send machine))
      (funcall send machine))))

(defun gtools--configure-curl (configure info &rest arguments)
  "Call CONFIGURE with INFO and ARGUMENTS, and keep images out of curl's pipe."
  (let ((config (apply configure info arguments)))
    (if (plist-get info :gtools-rounds) (gtools--move-body-to-file config info) config)))

(defun gtools--update-images (info)
  "Add the images of the latest round to the request in INFO, if that is new.
The oldest images give way to them."
  (let ((rounds (plist-get info :gtools-rounds))
        ;; Copilot's back end takes its dialect from this.
        (gptel-model (plist-get info :model)))
    (unless (gtools--round-message (car rounds))
      (gtools--place-round (car rounds) info)
      (let ((dropped (gtools--limit-images (seq-mapcat (lambda (round) (reverse (gtools--round-images round))) rounds)
                                           (plist-get info :buffer))))
        (dolist (image dropped)
          (setf (gtools--image-bytes image) nil))
        (dolist (round rounds)
          (when (or (eq round (car rounds)) (seq-intersection dropped (gtools--round-images round) #'eq))
            (gtools--fill-message round (plist-get info :backend))))))))

(defun gtools--place-round (round info)
  "Give ROUND its message in the request in INFO, which ends with its results.
Anthropic and Bedrock have those in a message of the user's, which the
images join, as roles must alternate.  The others get a further one."
  (let* ((data (plist-get info :data))
         (last (car (last (append (plist-get data :messages) nil)))))
    (if (equal (plist-get last :role) "user")
        (setf (gtools--round-message round) last
              (gtools--round-results round) (plist-get last :content))
      (setf (gtools--round-message round) (list :role "user"))
      (gptel--inject-prompt (plist-get info :backend) data (gtools--round-message round)))))

(defun gtools--fill-message (round backend)
  "Have the message of ROUND show what is left of its images, as BACKEND needs."
  (let* ((images (gtools--round-images round))
         (filled (gtools--image-message (gtools--usable-images images) (gtools--caption images) backend))
         (message (gtools--round-message round)))
    (when-let* ((results (gtools--round-results round)))
      (plist-put filled :content (vconcat results (plist-get filled :content))))
    (setcar message (car filled))
    (setcdr message (cdr filled))))

(defun gtools--caption (images)
  "Return a text for the model on what IMAGES are, and which are gone."
  (let ((shown (gtools--usable-images images))
        (dropped (seq-filter #'gtools--image-problem images)))
    (concat "From the tool calls above, not from the user."
            (and shown (format " The images, in order: %s." (gtools--name-images shown)))
            (and dropped (format " No longer attached, to make room for newer images: %s." (gtools--name-images dropped))))))

(defun gtools--image-message (images caption backend)
  "Return a message of the user's with IMAGES and CAPTION, as BACKEND needs it.
An error would leave the request hanging, so the model is told of it instead."
  ;; Anthropic takes four cache marks in a request, and each round would add one.
  (let ((gptel-cache nil))
    (car (condition-case problem
             (gtools--inject-images images (gptel--parse-list backend (list caption)) backend)
           (error (gptel--parse-list backend (list (format "The images of the tool calls above are not attached after all: %s"
                                                           (error-message-string problem)))))))))

(defun gtools--inject-images (images messages backend)
  "Add IMAGES to the first of MESSAGES for BACKEND, and return those."
  (require 'gptel-context)
  (let ((folder (make-temp-file "gtools-images" :folder)))
    (unwind-protect
        ;; gptel takes media only from files, and the images' own may have changed.
        (let ((gptel-context (mapcar (lambda (image)
                                       (list (gtools--copy-image image folder) :mime (gtools--image-type image)))
                                     images)))
          (gptel--inject-media backend messages))
      (delete-directory folder :recursive))
    messages))

(defun gtools--copy-image (image folder)
  "Write the bytes of IMAGE to a new file in FOLDER, and return its name."
  (let ((coding-system-for-write 'binary)
        (inhibit-message t)
        (message-log-max nil))
    (make-temp-file (expand-file-name "image" folder) nil nil (gtools--image-bytes image))))

(provide 'gtools-gptel-images)
;;; gtools-gptel-images.el ends here
