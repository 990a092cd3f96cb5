;;; round-trip.el --- A chat through the real gptel or llm  -*- lexical-binding: t; -*-

;; MODEL_HOST names the scripted server, which checks what it is sent.

(require 'gtools-test-support)
(require 'package)

;; For compat, which gptel and llm need before Emacs 30.
(add-to-list 'package-directory-list "/usr/share/emacs/site-lisp/elpa")
(package-initialize)

(defvar round-trip-streams nil
  "Non-nil if the client asks for its answers as a stream.")

(defvar round-trip-model '(scripted :capabilities (tool-use))
  "The model that gptel is told of.")

(defconst round-trip-seeing-model '(scripted :capabilities (tool-use media cache) :mime-types ("image/png" "image/jpeg"))
  "A `round-trip-model' that takes images.")

(defun round-trip-chat ()
  "Make a chat buffer in the project current, while all others are elsewhere."
  (let ((project default-directory))
    (setq default-directory "/")
    (set-buffer (generate-new-buffer "chat"))
    (setq default-directory project)))

(defun round-trip-approve ()
  "Allow each question that comes, and print a line for it."
  (run-at-time 0 0.05 (lambda ()
                        (when (ignore-errors (gtools--asked-request))
                          (princ "[asked]\n")
                          (gtools-allow-once)))))

(defun round-trip-backend (&optional dialect)
  "Have gptel talk to the scripted server in DIALECT, which by default is OpenAI's."
  (require 'gptel)
  (require (intern (format "gptel-%s" (or dialect 'openai))))
  (when (eq dialect 'bedrock) (push '(scripted . "scripted") gptel-bedrock--model-ids))
  (setq gptel-backend (funcall (intern (format "gptel-make-%s" (or dialect 'openai))) "scripted"
                               :host (getenv "MODEL_HOST") :protocol "http" :stream round-trip-streams
                               (if (eq dialect 'bedrock) :aws-bearer-token :key) "none"
                               :models (list round-trip-model))
        gptel-model 'scripted
        gptel-stream round-trip-streams))

(defun round-trip-send (prompt &optional meanwhile)
  "Send PROMPT from the end of this buffer, call MEANWHILE, and wait for the end."
  (goto-char (point-max))
  (insert prompt)
  (let* (finished
         (note (lambda (&rest _) (setq finished t))))
    (add-hook 'gptel-post-response-functions note)
    (gptel-send)
    (when meanwhile (funcall meanwhile))
    (gtools-test-wait (lambda () finished))
    (remove-hook 'gptel-post-response-functions note)))

(defun round-trip-gptel ()
  (gtools-register-gptel)
  (round-trip-backend)
  (round-trip-chat)
  (text-mode)
  (gptel-mode)
  (round-trip-send (or (getenv "PROMPT") "@gtools What changed?"))
  (princ (buffer-string)))

(defun round-trip-settle ()
  "Wait until no call or request runs, and a moment longer for one that should not."
  (dotimes (_ 2)
    (gtools-test-wait (lambda () (not (or gtools--requests gptel--request-alist))))
    (sleep-for 0.2)))

(defun round-trip-confirmation ()
  "Return the overlay of gptel's own question about calls, if it has one."
  (seq-find (lambda (overlay) (overlay-get overlay 'gptel-tool)) (overlays-in (point-min) (point-max))))

(defun round-trip-header ()
  "Return our part of the header line, which a batch Emacs does not draw."
  (should (memq gtools--header-segment (car header-line-format)))
  (substring-no-properties (gtools--header-text)))

(defun round-trip-llm ()
  (require 'llm-openai)
  (round-trip-chat)
  (let* ((provider (make-llm-openai-compatible :url (format "http://%s/v1/" (getenv "MODEL_HOST"))
                                               :key "none" :chat-model "scripted"))
         (tools (mapcar (lambda (spec) (apply #'llm-make-tool spec)) (gtools-get-all)))
         (prompt (llm-make-chat-prompt "What changed?" :tools tools)))
    (dotimes (_ 2)
      (let* ((result nil)
             (on-answer (lambda (value) (setq result value)))
             (on-error (lambda (&rest problem) (setq result problem))))
        (if round-trip-streams
            (llm-chat-streaming provider prompt #'ignore on-answer on-error)
          (llm-chat-async provider prompt on-answer on-error))
        (gtools-test-wait (lambda () result))
        (princ result)))))

(defun round-trip-register-again ()
  (let ((old (car (gtools-register-gptel)))
        (own (gptel-make-tool :name "own" :category "git" :description "Mine" :function #'ignore)))
    (setq-local gptel-tools (list own old (gptel-get-tool "git_diff")))
    (make-directory "~/bin")
    (dolist (program '("node" "find"))
      (make-symbolic-link (executable-find program) "~/bin/"))
    (setenv "PATH" (expand-file-name "~/bin"))
    (gtools-register-gptel)
    (should (equal (gptel-get-tool "git") (list own)))
    (should (equal (mapcar #'gptel-tool-name gptel-tools) (list "own" (gptel-tool-name old))))
    (should (eq (cadr gptel-tools) (gptel-get-tool (gptel-tool-name old))))
    (should-not (memq old gptel-tools))
    (princ "replaced")))

(defun round-trip-screenshot (capabilities)
  "Print the answer to a screenshot for a model with CAPABILITIES, then the context."
  (gtools-register-gptel)
  (require 'gptel-context)
  (setplist 'scripted `(:capabilities ,capabilities :mime-types ("image/png")))
  (round-trip-chat)
  (setq-local gptel-model 'scripted
              gtools-permission-mode 'yolo)
  (princ (gtools/take-screenshot "screen"))
  (prin1 (list gptel-context (default-value 'gptel-context))))
