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
                 '("git_blame" "git_branch" "git_commit" "git_diff" "git_log" "git_merge" "git_restore" "git_show" "git_status")))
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

(defun gtools-test-define-greet (properties)
  "Have an extension define the tool greet with PROPERTIES, which echoes its arguments."
  (make-directory "~/.config/gtools/extensions" t)
  (write-region (format "export default (gtools) => gtools.tools.register({name: 'greet', effect: 'read',
                           parameters: {properties: {%s}, required: ['who']}, execute: (args) => JSON.stringify(args)})"
                        properties)
                nil "~/.config/gtools/extensions/greet.mjs")
  (gtools--load-catalogue))

(ert-deftest gtools-functions-take-named-arguments-after-parameters-are-appended ()
  (dolist (appended '("" ", encoding: {type: 'string'}" ", tags: {type: 'array', items: {type: 'string'}}, n: {type: 'integer'}"))
    (gtools-test-define-greet (concat "who: {type: 'string'}, say_twice: {type: 'boolean'}" appended))
    (dolist (named '(((say_twice . t)) (("say-twice" . t)) ((:say_twice . t))))
      (let ((expected "{\"who\":\"you\",\"say_twice\":true}"))
        (should (string-search expected (gtools/greet "you" nil named)))
        (should (string-search expected (gtools-test-answer (lambda (callback) (gtools/greet callback "you" nil named)))))))
    (should (string-search "{\"who\":\"you\",\"say_twice\":false}" (gtools/greet "you" nil nil)))
    (should (string-search "Did you mean say_twice?" (gtools/greet "you" nil '((saytwice . t)))))))

(ert-deftest gtools-functions-take-an-appended-parameter-in-its-place ()
  (gtools-test-define-greet "who: {type: 'string'}, how: {type: 'string'}, encoding: {type: 'string'}")
  (should (string-search "\"encoding\":\"koi8-r\"" (gtools/greet "you" nil "koi8-r")))
  (should (string-search "\"how\":\"so\",\"encoding\":\"koi8-r\"" (gtools/greet "you" nil "koi8-r" '((how . "so")))))
  ;; So llm delivers an object that a model has put in the place of a text.
  (should (string-search "how must be a string" (gtools/greet "you" '((who . "me")) nil)))
  (should (string-search "Unknown argument surplus" (gtools/greet "you" nil nil "more"))))

(ert-deftest gtools-gives-the-user-time-at-the-desktop ()
  (let ((seconds (lambda (name) (gtools--seconds-to-wait (gtools--make-request name nil nil)))))
    (should (> (funcall seconds "take_screenshot") 600))
    (should (< (funcall seconds "git_status") 600))
    (let ((gtools-timeout 1))
      (should (> (funcall seconds "take_screenshot") 600)))))

(ert-deftest gtools-functions-are-commands ()
  (gtools-get-all)
  (should (commandp 'gtools/git-status))
  (call-interactively 'gtools/git-status)
  (gtools-test-wait (lambda () (get-buffer "*gtools git_status*")))
  (with-current-buffer "*gtools git_status*"
    (should (looking-at-p "on main: 1 unstaged"))))

(ert-deftest gtools-register-gptel-says-when-gptel-is-missing ()
  (should (string-search "Install gptel" (cadr (should-error (gtools-register-gptel) :type 'user-error)))))

(ert-deftest gtools-says-when-the-versions-do-not-fit ()
  (let ((warnings nil))
    (cl-letf (((symbol-function 'display-warning) (lambda (_ text) (push text warnings))))
      (gtools--load-catalogue)
      (should-not warnings)
      (let ((gtools-version "0.0.9")) (gtools--load-catalogue))
      (should (string-prefix-p "Upgrade gtools.el" (car warnings)))
      (let ((gtools-version "99.0.0"))
        (should (string-prefix-p "Upgrade the gtools program" (cadr (should-error (gtools--load-catalogue)))))))))
