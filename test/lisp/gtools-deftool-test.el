;;; gtools-deftool-test.el --- Tools that run inside Emacs  -*- lexical-binding: t; -*-

(require 'gtools-test-support)

(ert-deftest gtools-deftool-joins-the-getters ()
  (let* ((defined nil)
         (gtools-post-define-functions (list (lambda (spec) (push (plist-get spec :description) defined)))))
    (dolist (docstring '("Old." "Greet somebody."))
      (eval `(gtools-deftool say-hello (:category "mine" :tags (demo) :confirm t :include t)
               ((full-name "Who") &optional (loudly "Shout" :type boolean) (tone "How" :enum ("warm" "cold")))
               ,docstring
               (list full-name loudly tone))
            t))
    (should (equal defined '("Greet somebody." "Old.")))
    (should (equal (gtools-get-tag 'demo)
                   '(( :name "say_hello" :description "Greet somebody." :function gtools/say-hello
                       :args ((:name "full_name" :description "Who" :type string)
                              (:name "loudly" :description "Shout" :type boolean :optional t)
                              (:name "tone" :description "How" :type string :enum ["warm" "cold"] :optional t))
                       :async nil :category "mine" :tags (demo) :confirm t :include t))))
    (plist-put (car (plist-get (car (gtools-get-category "mine")) :args)) :type "spoilt")
    (should (eq (plist-get (car (plist-get (car (gtools-get-tag "demo")) :args)) :type) 'string))
    (should (equal (gtools/say-hello "Ada" :json-false :null) "(Ada nil nil)"))))

(ert-deftest gtools-deftool-always-answers-once-with-text ()
  (gtools-deftool fails () () "Fail." (error "No luck"))
  (gtools-deftool raw () () "Give a raw byte." "\351")
  (gtools-deftool twice (:async t) () "Answer twice." (funcall callback 1) (funcall callback 2) (error "Late"))
  (should (equal (gtools/fails) "error failed: No luck"))
  (should (equal (gtools/raw) "\ufffd"))
  (let (answers)
    (gtools/twice (lambda (answer) (push answer answers)))
    (should (equal answers '("1"))))
  (should-error (macroexpand '(gtools-deftool bad () (path) "No description." nil))))

(ert-deftest gtools-deftool-may-take-a-name-from-the-catalogue ()
  (gtools-deftool git-status (:category "git") () "Mine." "mine")
  (should (= 1 (seq-count (lambda (spec) (equal (plist-get spec :name) "git_status")) (gtools-get-all))))
  (should (equal (gtools/git-status) "mine")))

(ert-deftest gtools-offers-present-plan-only-in-plan-mode ()
  (should-not (gtools-get-category "plan"))
  (let ((gtools-permission-mode 'plan))
    (should (gtools-get-category "plan"))))
