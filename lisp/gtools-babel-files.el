;;; gtools-babel-files.el --- Check the file that a block claims to have made  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Org links to a block's :file whether it is missing, empty or holds the
;; word None.

;;; Code:

(require 'seq)
(require 'subr-x)

(defconst gtools--file-signatures
  '((("png") "\\`\211PNG\r\n" "IEND")
    (("jpg" "jpeg") "\\`\377\330\377" "\377\331")
    (("gif") "\\`GIF8")
    (("pdf") "\\`%PDF-" "%%EOF")
    (("svg") "<svg[ \t\r\n>]" "</svg>\\|/>")
    (("eps" "ps") "\\`\\(?:%!PS\\|\305\320\323\306\\)")
    (("tif" "tiff") "\\`\\(?:II\\*\0\\|MM\0\\*\\)")
    (("bmp") "\\`BM")
    (("webp") "\\`RIFF\\(?:.\\|\n\\)\\{4\\}WEBP")
    (("zip" "xlsx" "docx" "pptx" "odt" "ods") "\\`PK")
    (("gz") "\\`\037\213")
    (("parquet") "\\`PAR1")
    (("html" "htm" "xml") "<[[:alpha:]!?]")
    (("json") "\\`\\(?:\357\273\277\\)?[ \t\r\n]*\\(?:[-[{\"0-9]\\|true\\|false\\|null\\)"))
  "Extensions, a regexp for the start of such a file, and one for its end.")

(defconst gtools--svg-shapes '("path" "rect" "circle" "ellipse" "line" "polyline" "polygon" "text" "image" "use"))

(defun gtools--file-stamp (file)
  "Return what a write to FILE would alter, or nil if there is no FILE."
  (when-let* ((attributes (file-attributes (file-truename file))))
    (list (file-attribute-size attributes)
          (file-attribute-inode-number attributes)
          (file-attribute-status-change-time attributes))))

(defun gtools--file-bytes (file start end)
  "Return the bytes of FILE from START to END."
  (with-temp-buffer
    (set-buffer-multibyte nil)
    (insert-file-contents-literally file nil (max 0 start) end)
    (buffer-string)))

(defun gtools--file-fault (file former-stamp)
  "Return what is wrong with FILE, which had FORMER-STAMP before the block ran."
  (let* ((stamp (gtools--file-stamp file))
         (size (car stamp)))
    (cond ((not stamp) "was not written")
          ((file-directory-p file) "is a folder")
          ((equal stamp former-stamp) "is an old file, which this run did not write")
          ((zerop size) "is empty")
          (t (gtools--content-fault (downcase (or (file-name-extension file) ""))
                                    (gtools--file-bytes file 0 4096)
                                    (gtools--file-bytes file (- size 1024) size))))))

(defun gtools--content-fault (extension head tail)
  "Return what is wrong with a file that has EXTENSION, HEAD and TAIL."
  (pcase-let ((`(,_ ,start ,end) (seq-find (lambda (entry) (member extension (car entry))) gtools--file-signatures))
              (case-fold-search nil))
    (cond ((member (string-trim head) '("" "None" "NULL" "nil"))
           (format "holds only the text \"%s\"" (string-trim head)))
          ((and start (not (string-match-p start head)))
           (format "is no %s file, but starts with %S" (upcase extension)
                   (replace-regexp-in-string "[^ -~]" "?" (string-limit head 40))))
          ((and (equal extension "pdf") (string-match-p "/Kids *\\[ *\\] */Count 0" (concat head tail)))
           "is a PDF file without a page")
          ((and (equal extension "svg") (length< head 4096)
                (not (string-match-p (concat "<" (regexp-opt gtools--svg-shapes 'words)) head)))
           "is an SVG file with nothing drawn")
          ((and end (not (string-match-p end tail)))
           (format "is a %s file without its end" (upcase extension))))))

(provide 'gtools-babel-files)
;;; gtools-babel-files.el ends here
