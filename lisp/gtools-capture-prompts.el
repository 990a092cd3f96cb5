;;; gtools-capture-prompts.el --- What a capture template asks for  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Finds the prompts and the dates of the template in the current buffer,
;; and settles them, so that Org has nothing left to ask.  A date is written
;; out.  Any other answer gets a stand-in, which gtools-capture-text.el
;; replaces once Org has expanded the rest.

;;; Code:

(require 'org-capture)
(require 'subr-x)
(eval-when-compile (require 'let-alist))

(defconst gtools--prompt-escape "%\\^\\(?:{\\([^}]*\\)}\\)?\\([CgGLptTuU]\\)?"
  "Matches a prompt, with its words in group 1 and its letter in group 2.")

(defun gtools--stand-in-word (name)
  "Return the word of the stand-in NAME.
It starts with no letter or digit, which an escape before it would take."
  (format "_gtoolsq%sq" name))

;;;; Escapes

(defun gtools--backslashes-before (position)
  "Return how many backslashes there are right before POSITION."
  (save-excursion
    (goto-char position)
    (- (skip-chars-backward "\\\\"))))

(defun gtools--find-escapes (regexp)
  "Return (START END GROUP...) for each escape that REGEXP matches, in order.
One that is quoted by a backslash is plain text, and is left out."
  (let ((case-fold-search nil))
    (goto-char (point-min))
    (cl-loop while (re-search-forward regexp nil t)
             when (cl-evenp (gtools--backslashes-before (match-beginning 0)))
             collect (list (match-beginning 0) (match-end 0) (match-string 1) (match-string 2)))))

(defun gtools--replace-escape (start end text)
  "Put TEXT in the place of the escape from START to END.
As in Org, each pair of backslashes before it becomes one."
  (let ((from (- start (/ (gtools--backslashes-before start) 2))))
    (delete-region from end)
    (goto-char from)
    (insert text)))

(defun gtools--replace-escapes (regexp replacement)
  "Replace each escape that REGEXP matches, unless REPLACEMENT gives nil for it.
That function gets the first group of the match."
  (pcase-dolist (`(,start ,end ,group . ,_) (reverse (gtools--find-escapes regexp)))
    (when-let* ((text (funcall replacement group)))
      (gtools--replace-escape start end text))))

(defun gtools--insert-template (template)
  "Insert TEMPLATE, with the files that it includes, as a prompt can be there."
  (insert template)
  (gtools--replace-escapes "%\\[\\(.+\\)\\]"
                           (lambda (name)
                             (let ((file (expand-file-name name)))
                               (and (file-regular-p file) (org-file-contents file))))))

;;;; Prompts

(defun gtools--find-prompts ()
  "Return a plist for each prompt of the template, each with a name of its own."
  (let (names)
    (mapcar (pcase-lambda (`(,start ,end ,words ,letter))
              (pcase-let* ((`(,label ,default . ,choices) (and words (split-string words "|")))
                           (lead (progn (goto-char start) (buffer-substring (line-beginning-position) start)))
                           (kind (gtools--prompt-kind letter label))
                           (name (or (org-string-nw-p label) (gtools--name-for-unlabelled kind lead)))
                           (has-default (memq kind '(text property))))
                (push (gtools--unused-name (string-trim name) names) names)
                (list :name (car names) :kind kind :letter letter :label label :start start :end end
                      :default (and has-default (org-string-nw-p default))
                      :choices (and has-default choices)
                      :is-in-heading (string-match-p "\\`\\*+ " lead))))
            (gtools--find-escapes gtools--prompt-escape))))

(defun gtools--prompt-kind (letter label)
  "Return what the prompt with LETTER and LABEL asks for."
  (pcase letter
    ('nil 'text)
    ("p" (if (member label '("SCHEDULED" "DEADLINE")) 'date 'property))
    ((or "g" "G") 'tags)
    ("C" 'clipboard)
    ("L" 'link)
    (_ 'date)))

(defun gtools--name-for-unlabelled (kind lead)
  "Return a name for a prompt of KIND that has no label, and follows LEAD."
  (if (string-match "\\(\\w+\\):[ \t]+\\'" (if (eq kind 'tags) "" lead))
      (match-string 1 lead)
    (capitalize (symbol-name kind))))

(defun gtools--unused-name (name used)
  "Return NAME, with a number if it is among the names that are USED."
  (cl-loop for number from 1
           for candidate = name then (format "%s %d" name number)
           unless (member-ignore-case candidate used) return candidate))

(defun gtools--answer-prompts (answers)
  "Replace each prompt by one of ANSWERS, or else by its default.
Return a plist for each stand-in that it has put in the template."
  (let ((prompts (gtools--find-prompts))
        stand-ins typed)
    (seq-doseq (answer answers)
      (unless (seq-find (lambda (prompt) (equal (plist-get prompt :name) (alist-get 'name answer))) prompts)
        (error "The template has changed meanwhile, and has no prompt %s" (alist-get 'name answer))))
    (dolist (prompt (reverse prompts))
      (let* ((answer (seq-find (lambda (each) (equal (alist-get 'name each) (plist-get prompt :name))) answers))
             (word (gtools--stand-in-word (plist-get prompt :start)))
             (text (gtools--prompt-replacement prompt answer word)))
        (when (string-search word text)
          (push (list :word word :name (plist-get prompt :name) :kind (plist-get prompt :kind)
                      :value (alist-get 'text answer))
                stand-ins))
        (when (eq (plist-get prompt :kind) 'text)
          (push text typed))
        (gtools--replace-escape (plist-get prompt :start) (plist-get prompt :end) text)))
    (gtools--replace-escapes "%\\\\\\([1-9][0-9]*\\)"
                             (lambda (number) (or (nth (1- (string-to-number number)) typed) "")))
    stand-ins))

(defun gtools--prompt-replacement (prompt answer stand-in)
  "Return what takes the place of PROMPT, which may have an ANSWER.
STAND-IN is the word for an answer that Org must not see.  A property
stays a prompt, whose default is the value that Org is to set."
  (let-alist answer
    (let* ((letter (plist-get prompt :letter))
           (label (plist-get prompt :label))
           (value (cond (.date (gtools--timestamp .date (member letter '("u" "U"))))
                        ;; Org checks the value of such a property, and a bare word can hold no escape.
                        ((and .text (member label '("TODO" "PRIORITY")) (equal letter "p")
                              (string-match-p "\\`[[:alnum:]_-]+\\'" .text))
                         .text)
                        (.text stand-in)
                        ((eq (plist-get prompt :kind) 'date) (concat "%" (if (equal letter "p") "t" letter)))
                        (t (plist-get prompt :default)))))
      (cond ((not (equal letter "p")) (or value ""))
            ((and label value) (format "%%^{%s|%s}p" label value))
            (t "")))))

;;;; Dates

(defconst gtools--plain-escape "%\\(<[^>\n]+>\\|[cxtTuU]\\)"
  "Matches the escapes for the date, the kill ring and the clipboard.
A format of time is matched whole, since it has letters of its own.")

(defun gtools--date-parts-shown ()
  "Return the parts of a date that the template has a place for.
Its prompts do not count.  The parts are `day', `time', and `rest' for
an end, a repeater and a warning."
  (let ((case-fold-search nil))
    (cl-loop for (_start _end escape) in (gtools--find-escapes (concat "%\\^{[^}]*}\\|" gtools--plain-escape))
             for format = (if (string-prefix-p "<" (or escape "")) escape "")
             when (member escape '("t" "T")) append '(day time rest)
             when (string-match-p "%[-_0^#]*[aAbBcdDeFjmsUVWxyY]" format) collect 'day
             when (string-match-p "%[-_0^#]*[cHIklrRsTX]" format) collect 'time)))

(defun gtools--settle-plain-escapes (date)
  "Write DATE, if there is one, for %t and %T, and leave out the clipboards.
Those are the user's, and the model is told what was filed.  A %u or
%U records when the note was made, whichever day it is filed for."
  (gtools--replace-escapes
   gtools--plain-escape
   (lambda (escape)
     (pcase escape
       ((or "c" "x") "")
       ((guard (not date)) nil)
       ((or "t" "T") (gtools--timestamp date nil))
       ((or "u" "U") (format-time-string (org-time-stamp-format (equal escape "U") :inactive) (org-current-time)))))))

(defun gtools--timestamp (date is-inactive)
  "Return DATE as a timestamp, in square brackets if it IS-INACTIVE."
  (let-alist date
    (let ((rest (mapconcat (lambda (part) (and part (concat " " part))) (list .time .repeater .warning) "")))
      ;; Org reads this as part of the template.
      (unless (string-match-p "\\`[-+./: 0-9hdwmy]*\\'" rest)
        (error "A timestamp cannot end in%s" rest))
      (format (if is-inactive "[%s%s]" "<%s%s>")
              (format-time-string "%Y-%m-%d %a" (org-time-string-to-time .day))
              rest))))

(defun gtools--start-of-date (date)
  "Return the first moment of DATE.  As in Org, that of today is now."
  (let-alist date
    (cond (.time (org-time-string-to-time (concat .day " " .time)))
          ((equal .day (format-time-string "%F")) (org-current-time))
          (t (org-time-string-to-time .day)))))

(provide 'gtools-capture-prompts)
;;; gtools-capture-prompts.el ends here
