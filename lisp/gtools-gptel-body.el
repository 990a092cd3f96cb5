;;; gtools-gptel-body.el --- Hand curl a large request in a file  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; gptel writes a request to curl through a pipe, and Emacs sleeps for 20 ms
;; each time that is full.  With a few megabytes of images, it would stand
;; still for seconds in every round.

;;; Code:

(defconst gtools--body-follows "data-binary = @-\n\n"
  "What ends gptel's config for curl, and starts the body of the request.")

(defun gtools--move-body-to-file (config info)
  "Return gptel's CONFIG for curl, with the body at its end moved to a file.
INFO is that of the request.  A config of another form is left as it is."
  (let ((end (string-search gtools--body-follows config)))
    (or (and end
             (with-demoted-errors "gtools could not write the request to a file: %S"
               (let ((file (gtools--body-file info))
                     (coding-system-for-write 'binary))
                 (write-region (substring config (+ end (length gtools--body-follows))) nil file nil :silent)
                 (concat (substring config 0 end)
                         (encode-coding-string (format "data-binary = %S\n" (concat "@" file)) 'utf-8-unix)))))
        config)))

(defun gtools--body-file (info)
  "Return a file, for the owner only, that lasts until the request with INFO ends."
  (or (plist-get info :gtools-body-file)
      (let ((file (make-temp-file "gtools-request")))
        (plist-put info :gtools-body-file file)
        (plist-put info :post (cons (lambda (_info) (delete-file file)) (plist-get info :post)))
        file)))

(provide 'gtools-gptel-body)
;;; gtools-gptel-body.el ends here
