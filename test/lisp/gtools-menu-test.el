;;; gtools-menu-test.el --- The menu and the prefix keymap  -*- lexical-binding: t; -*-

(require 'gtools-test-support)
(require 'gtools-menu)

(defun gtools-test-prefix-bindings ()
  (let (bindings)
    (map-keymap (lambda (key command) (push (cons (string key) command) bindings)) gtools-prefix-map)
    bindings))

(ert-deftest gtools-has-a-key-for-each-command ()
  (let (commands)
    (dolist (file (directory-files (file-name-directory (locate-library "gtools")) :full "\\.el\\'"))
      (with-temp-buffer
        (insert-file-contents file)
        (while (re-search-forward "^;;;###autoload.*\n(\\(?:defun\\|define-minor-mode\\|transient-define-prefix\\) \\([^ \n]+\\)" nil t)
          (push (intern (match-string 1)) commands))))
    (should-not (cl-set-exclusive-or (seq-filter #'commandp commands) (mapcar #'cdr (gtools-test-prefix-bindings))))))

(ert-deftest gtools-has-the-same-keys-in-its-menu ()
  (pcase-dolist (`(,key . ,command) (gtools-test-prefix-bindings))
    (unless (eq command 'gtools-menu)
      (should (memq command (flatten-tree (append (transient-get-suffix 'gtools-menu key) nil)))))))
