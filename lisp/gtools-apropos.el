;;; gtools-apropos.el --- Search the names and documentation of symbols  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Reading every docstring takes a second or more, so it is done in short
;; slices, between which Emacs serves the user.

;;; Code:

(require 'gtools-help)
(eval-when-compile (require 'let-alist))

(defconst gtools--slice-seconds 0.015
  "How long Emacs searches at a stretch.")

(defun gtools--apropos (request finish guard)
  "Call FINISH with a page of the symbols that best fit REQUEST.
Each later slice runs through GUARD."
  (let-alist request
    (let ((words (mapcar (lambda (word) (cons (regexp-quote word) (format "\\b%s" (regexp-quote word)))) .words))
          symbols hits)
      (mapatoms (lambda (symbol)
                  (when (or (fboundp symbol) (get symbol 'variable-documentation))
                    (push symbol symbols))))
      (cl-labels
          ((pause () (run-at-time 0.001 nil guard #'work))
           (work ()
             (let ((until (+ (float-time) gtools--slice-seconds))
                   (case-fold-search t))
               (while (and symbols (< (float-time) until))
                 (setq hits (nconc (gtools--apropos-hits (pop symbols) .exactName words .fewest) hits))))
             (cond ((and .client (not (process-live-p .client))))
                   (symbols (pause))
                   (t (funcall finish (gtools--apropos-page hits .offset .limit))))))
        (pause)))))

(defun gtools--apropos-hits (symbol exact-name words fewest)
  "Return a list of (FOUND SCORE SYMBOL KIND) for each way that SYMBOL fits.
FOUND counts the WORDS that it has, and is at least FEWEST.  Each word
is a regexp for any place, and one for the start of a word.  The best
score is for EXACT-NAME."
  (let ((name (symbol-name symbol))
        hits)
    (dolist (kind '("function" "variable") hits)
      (when (if (equal kind "function") (fboundp symbol) (get symbol 'variable-documentation))
        (let ((text (gtools--documentation symbol kind t))
              (found 0)
              (score 0))
          (pcase-dolist (`(,anywhere . ,at-start) words)
            (when-let* ((points (cond ((string-match-p at-start name) 30)
                                      ((string-match-p anywhere name) 12)
                                      ((when-let* ((place (string-match-p at-start text)))
                                         (if (< place (or (string-search "\n" text) (length text))) 15 4))))))
              (cl-incf found)
              (cl-incf score points)))
          (when (>= found fewest)
            (push (list found (+ score (gtools--apropos-standing symbol kind exact-name)) symbol kind) hits)))))))

(defun gtools--apropos-standing (symbol kind exact-name)
  "Return what SYMBOL as KIND scores beside its words.  EXACT-NAME is the query."
  (let ((name (symbol-name symbol)))
    (+ (if (equal name exact-name) 1000 0)
       (if (equal kind "function") 3 0)
       (if (string-match-p "--\\|internal\\|\\`gtools" name) -25 0)
       (if (or (get symbol 'byte-obsolete-info) (get symbol 'byte-obsolete-variable)) -10 0)
       (* -0.5 (length name)))))

(defun gtools--apropos-page (hits offset limit)
  "Return LIMIT of HITS from OFFSET on, among those with the most words."
  (let* ((most (cl-loop for hit in hits maximize (car hit)))
         (best (sort (seq-filter (lambda (hit) (= (car hit) most)) hits)
                     (lambda (one other)
                       (if (= (nth 1 one) (nth 1 other))
                           (string< (nth 2 one) (nth 2 other))
                         (> (nth 1 one) (nth 1 other)))))))
    (list :total (length best)
          :wordsFound (or most 0)
          :hits (vconcat (mapcar (lambda (hit) (apply #'gtools--symbol-facts (cddr hit)))
                                 (seq-take (nthcdr offset best) limit))))))

(provide 'gtools-apropos)
;;; gtools-apropos.el ends here
