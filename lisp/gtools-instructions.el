;;; gtools-instructions.el --- What a project tells the model  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; A project's AGENTS.md joins the system prompt of each message.  That of
;; another host comes through the link, as TRAMP would hang on a lost one.

;;; Code:

(require 'gtools-process)
(eval-when-compile (require 'let-alist))

(autoload 'gtools--exchange "gtools-remote")
(autoload 'gtools--link-of "gtools-remote")

(defcustom gtools-instructions-file "AGENTS.md"
  "The file at the project's root whose text joins the system prompt, or nil."
  :type '(choice (const :tag "None" nil) string)
  :risky t
  :group 'gtools)

(defconst gtools--longest-instructions 32000
  "The most bytes of `gtools-instructions-file' that are sent.")

(defconst gtools--seconds-for-instructions 0.05
  "How long a message waits for a newer copy of a host's instructions.")

(defvar gtools--remote-instructions nil
  "An alist of remote files, and what `gtools--look-at-file' last gave for each.")

(defun gtools--instructions ()
  "Return the project's `gtools-instructions-file' under a heading, if it has one."
  (when-let* ((gtools-instructions-file)
              (file (if (and (file-remote-p default-directory) (not (file-name-absolute-p gtools-instructions-file)))
                        (gtools--look-at-remote-file gtools-instructions-file)
                      (gtools--look-at-file (expand-file-name gtools-instructions-file)))))
    (let-alist file
      (if (or (not .target) (gtools--plain-link-p .target .folder))
          (format "\n\nThe project's %s says:\n\n%s%s" gtools-instructions-file
                  (string-replace "\0" "" (gtools--unicode .text))
                  (if (> .size gtools--longest-instructions) "\n[It goes on.  Read the rest with read_file.]" ""))
        (format "\n\nThe project's %s is a link, which was not followed.  Try read_file." gtools-instructions-file)))))

(defun gtools--plain-link-p (target folder)
  "Return non-nil if TARGET, that of the instructions, is their like in FOLDER.
A repository could link them to a secret, which would go to the provider."
  (and (string-prefix-p (file-name-as-directory folder) target)
       (equal (file-name-extension target) (or (file-name-extension gtools-instructions-file) "md"))))

(defun gtools--look-at-file (file)
  "Return an alist with the first `text' of FILE and its `size', if it can be read.
For a link, it has the true names of its `target' and of this `folder'."
  (when (and (file-regular-p file) (file-readable-p file))
    `((text . ,(with-temp-buffer (insert-file-contents file nil 0 gtools--longest-instructions) (buffer-string)))
      (size . ,(file-attribute-size (file-attributes (file-truename file))))
      ,@(and (file-symlink-p file) `((target . ,(file-truename file)) (folder . ,(file-truename default-directory)))))))

(defun gtools--look-at-remote-file (name)
  "Like `gtools--look-at-file', for NAME in this remote directory.
Only the first look is worth a login, or a long wait.  After that, a host
that is slow or gone leaves the last copy in place."
  (let* ((host (file-remote-p default-directory))
         (file (concat default-directory name))
         (is-first (not (assoc file gtools--remote-instructions)))
         (until (+ (float-time) gtools--seconds-for-instructions))
         (is-done nil))
    (when is-first (push (list file) gtools--remote-instructions))
    (when (or is-first (gtools--link-of host))
      (gtools--exchange
       host "look" (mapcar (lambda (part) (encode-coding-string part 'utf-8-unix))
                           (list (file-name-unquote (file-local-name default-directory)) name
                                 (number-to-string gtools--longest-instructions)))
       (lambda (parts failure _may-have-run)
         (setq is-done t)
         (if failure
             (message "gtools could not read %s anew: %s" name (cadr failure))
           (setcdr (assoc file gtools--remote-instructions)
                   (and parts (cons (cons 'text (decode-coding-string (cadr parts) 'undecided))
                                    (gtools--read-json (gtools--decode-chunks (list (car parts))) 'list)))))))
      (while (and (not is-done) (or is-first (< (float-time) until)))
        (accept-process-output nil 0.005)))
    (cdr (assoc file gtools--remote-instructions))))

(provide 'gtools-instructions)
;;; gtools-instructions.el ends here
