;;; gtools-tools-test.el --- Specs and functions  -*- lexical-binding: t; -*-

(require 'gtools-test-support)

(defun gtools-test-names (specs)
  (mapcar (lambda (spec) (plist-get spec :name)) specs))

(ert-deftest gtools-reads-the-catalogue-once-and-not-on-loading ()
  (should-not (fboundp 'gtools/git-diff))
  (let ((specs (gtools-get-all))
        (gtools-program "no-such-gtools"))
    (should (fboundp 'gtools/git-diff))
    (should (equal (gtools-get-all) specs))))

(ert-deftest gtools-specs-have-what-both-clients-need ()
  (let* ((spec (car (last (gtools-get-category "search"))))
         (arguments (plist-get spec :args)))
    (should (equal spec (symbol-value 'gtools/search-in-files)))
    (should (equal (seq-drop spec 8) '(:async t :category "search" :tags (read explore) :confirm nil :include t)))
    (should (equal (gtools-test-names (seq-take arguments 3)) '("pattern" "path" "glob")))
    (should-not (plist-get (nth 0 arguments) :optional))
    (should (plist-get (nth 1 arguments) :optional))
    (should (eq (plist-get (nth 3 arguments) :type) 'integer))
    (should (equal (plist-get (nth 4 arguments) :enum) ["lines" "paths" "count"]))))

(ert-deftest gtools-specs-are-fresh-copies ()
  (let ((first-argument (lambda () (car (plist-get (car (gtools-get-all)) :args)))))
    (plist-put (funcall first-argument) :type "rewritten")
    (should (eq (plist-get (funcall first-argument) :type) 'string))))

(ert-deftest gtools-selects-by-strings-or-symbols ()
  (should (equal (gtools-test-names (gtools-get-tag 'git))
                 '("git_blame" "git_diff" "git_log" "git_show" "git_status")))
  (should (equal (gtools-get-tag "git") (gtools-get-category 'git)))
  (should-not (gtools-get-tag 'nothing)))

(ert-deftest gtools-leaves-out-unavailable-tools ()
  (make-directory "~/bin")
  (make-symbolic-link (executable-find "node") "~/bin/node")
  (setenv "PATH" (expand-file-name "~/bin"))
  (should (gtools-get-category 'files))
  (should-not (gtools-get-category 'git)))

(ert-deftest gtools-lists-tools-from-any-buffer ()
  (let ((default-directory "/ssh:localhost:/")
        (gtools-roots '("/gone")))
    (should (gtools-get-all))))

(ert-deftest gtools-says-why-it-cannot-list-tools ()
  (dolist (case `(("no-such-gtools" . "was not found") (,(gtools-test-program "echo hello") . "is not the gtools")))
    (let ((gtools-program (car case)))
      (should (string-search (cdr case) (cadr (should-error (gtools-get-all) :type 'user-error)))))))

(ert-deftest gtools-functions-run-with-or-without-a-callback ()
  (gtools-get-all)
  (let ((expected "README.md: line 3 of 3 (utf-8, lf)\n3: Says hello.\n"))
    (should (equal (gtools/read-file "README.md" -1) expected))
    (should (equal (gtools-test-answer (lambda (callback) (gtools/read-file callback "README.md" "3" nil nil)))
                   expected))
    (should (string-search "(fn [CALLBACK] PATH START-LINE" (documentation 'gtools/read-file)))))

(ert-deftest gtools-functions-are-commands ()
  (gtools-get-all)
  (should (commandp 'gtools/git-status))
  (call-interactively 'gtools/git-status)
  (gtools-test-wait (lambda () (get-buffer "*gtools git_status*")))
  (with-current-buffer "*gtools git_status*"
    (should (looking-at-p "on main: 1 unstaged"))))

(ert-deftest gtools-register-gptel-says-when-gptel-is-missing ()
  (should (string-search "Install gptel" (cadr (should-error (gtools-register-gptel) :type 'user-error)))))
