;;; gtools-bridge.el --- Let gtools reach this Emacs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; A listener on a private Unix socket.  One connection is one request, with
;; a handshake between the messages of gtools-framing.el:
;;
;;   program: the request
;;   Emacs:   an empty line, for "ready"
;;   program: an empty line, for "go"
;;   Emacs:   the response
;;
;; A program that has given up on a busy Emacs never says "go", so its
;; request is not carried out when Emacs gets to it.

;;; Code:

(require 'gtools-framing)

(defvar gtools--bridge nil
  "The listening process, while `gtools-bridge-mode' is on.")

(defconst gtools--seconds-to-confirm 1
  "How long Emacs waits for a program to say \"go\".")

;;;###autoload
(define-minor-mode gtools-bridge-mode
  "Let the gtools program reach the buffers, help and Org of this Emacs.
It can ask only for what `gtools--operations' lists for the bridge, and
can have no Lisp evaluated."
  :global t
  :group 'gtools
  (gtools--close-bridge)
  (when gtools-bridge-mode
    (unwind-protect (gtools--open-bridge)
      (setq gtools-bridge-mode (and gtools--bridge t)))))

(defun gtools--socket ()
  "Return the file name of the socket of this Emacs, or nil if it has none."
  (and gtools--bridge (process-contact gtools--bridge :service)))

(defun gtools--socket-folder ()
  "Return the folder of gtools' sockets, made if need be."
  (let* ((absolute (lambda (variable)
                     (let ((value (getenv variable)))
                       (and value (string-prefix-p "/" value) (file-directory-p value) value))))
         (folder (if-let* ((runtime (funcall absolute "XDG_RUNTIME_DIR")))
                     (expand-file-name "gtools" runtime)
                   (expand-file-name (format "gtools-%d" (user-uid)) (or (funcall absolute "TMPDIR") "/tmp")))))
    (with-file-modes #o700 (make-directory folder t))
    (let ((attributes (file-attributes folder 'integer)))
      (unless (and (eq (file-attribute-type attributes) t)
                   (eql (file-attribute-user-id attributes) (user-uid))
                   (zerop (logand (file-modes folder) #o077)))
        (user-error "%s is not yours alone; remove it, or set XDG_RUNTIME_DIR" folder)))
    folder))

(defun gtools--open-bridge ()
  "Start to listen."
  (let ((socket (expand-file-name (format "emacs-%d" (emacs-pid)) (gtools--socket-folder))))
    (delete-file socket)
    (setq gtools--bridge
          (with-file-modes #o600
            (make-network-process :name "gtools bridge" :server 64 :family 'local :service socket
                                  :coding 'binary :noquery t :filter #'gtools--receive :sentinel #'ignore
                                  :log (lambda (_server client _message)
                                         (set-process-query-on-exit-flag client nil)))))
    (gtools--announce-socket socket)
    (add-hook 'kill-emacs-hook #'gtools--close-bridge)))

(defun gtools--close-bridge ()
  "Stop listening, if Emacs does."
  (when-let* ((socket (gtools--socket)))
    (delete-process gtools--bridge)
    (setq gtools--bridge nil)
    (ignore-errors (delete-file socket))
    (gtools--announce-socket nil)
    (remove-hook 'kill-emacs-hook #'gtools--close-bridge)))

(defun gtools--announce-socket (socket)
  "Point each later subprocess, such as a shell, to SOCKET."
  (with-temp-buffer (setenv "GTOOLS_EMACS" socket)))

(defun gtools--receive (client bytes)
  "Collect BYTES from CLIENT, and serve its request once that is whole."
  (process-put client 'chunks (cons bytes (process-get client 'chunks)))
  (when (string-suffix-p "\n" bytes)
    (let ((line (apply #'concat (nreverse (process-get client 'chunks)))))
      (if (gtools--client-confirms-p client)
          (gtools--serve line 'bridge
                         (lambda (message _is-response) (gtools--send-to-client client message))
                         (lambda (request) (cons (cons 'client client) request)))
        (delete-process client)))))

(defun gtools--client-confirms-p (client)
  "Return non-nil if CLIENT still wants its request carried out.
Nothing else runs in between, so an answer of yes is followed at once."
  (let ((until (+ (float-time) gtools--seconds-to-confirm))
        (confirmed nil))
    (set-process-filter client (lambda (&rest _) (setq confirmed t)))
    (gtools--send-to-client client "\n")
    (while (and (not confirmed) (process-live-p client) (< (float-time) until))
      (with-local-quit (accept-process-output client 0.05 nil 0)))
    confirmed))

(defun gtools--send-to-client (client bytes)
  "Send BYTES to CLIENT, unless it has gone."
  ;; A batch Emacs would die of SIGPIPE, so the end of the connection is looked for first.
  (with-local-quit (accept-process-output client 0 nil 0))
  (when (process-live-p client)
    (ignore-errors (process-send-string client bytes))))

(provide 'gtools-bridge)
;;; gtools-bridge.el ends here
