;;; gtools-org-diary.el --- Dates that are written as Lisp, in a batch Emacs  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; An anniversary or "the second Tuesday" is a form, %%(...), which Org
;; would evaluate whatever it is.  Here it is evaluated only if it calls
;; one date function with literal arguments.

;;; Code:

(require 'diary-lib)
(require 'org-agenda)

(defconst gtools--date-functions
  '( org-anniversary org-block org-calendar-holiday org-class org-cyclic org-date
     diary-anniversary diary-block diary-cyclic diary-date diary-float
     diary-chinese-anniversary diary-hebrew-birthday diary-hebrew-omer diary-hebrew-parasha diary-hebrew-rosh-hodesh
     diary-hebrew-sabbath-candles diary-hebrew-yahrzeit diary-lunar-phases diary-sunrise-sunset
     diary-astro-day-number diary-bahai-date diary-chinese-date diary-coptic-date diary-day-of-year
     diary-ethiopic-date diary-french-date diary-hebrew-date diary-islamic-date diary-iso-date diary-julian-date
     diary-mayan-date diary-persian-date)
  "The date functions of Org and the calendar that take their arguments as data.")

(defun gtools--plain-date-p (form)
  "Return non-nil if FORM is one date function with literal arguments."
  (and (proper-list-p form)
       (seq-every-p #'gtools--literal-p (cdr form))
       (pcase form
         ;; These two evaluate their first argument.
         (`(,(or 'diary-remind 'diary-offset) ',inner . ,_) (gtools--plain-date-p inner))
         (_ (memq (car form) gtools--date-functions)))))

(defun gtools--literal-p (form)
  "Return non-nil if FORM is a constant."
  (pcase form
    ((or (pred numberp) (pred stringp) (pred booleanp) `',_) t)))

(defun gtools--guard-diary-forms (report)
  "Have only plain dates evaluated.  Call REPORT with why any other is left out."
  ;; Otherwise Org hides an error, and waits two seconds.
  (setq calendar-debug-sexp t)
  (dolist (evaluate '(org-diary-sexp-entry diary-sexp-entry))
    (advice-add evaluate :around (apply-partially #'gtools--evaluate-plain-date report))))

(defun gtools--evaluate-plain-date (report evaluate text &rest arguments)
  "Call EVALUATE with TEXT and ARGUMENTS if TEXT is a plain date, or else REPORT."
  (condition-case problem
      (if (gtools--plain-date-p (let ((read-circle nil)) (car (read-from-string text))))
          (apply evaluate text arguments)
        (ignore (funcall report "its date is Lisp other than one date function with literal arguments")))
    (error (ignore (funcall report (format "its date fails with \"%s\"" (error-message-string problem)))))))

(provide 'gtools-org-diary)
;;; gtools-org-diary.el ends here
