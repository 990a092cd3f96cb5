;;; public-symbols.el --- Print the package's public symbols as JSON  -*- lexical-binding: t; -*-

;; A symbol is public when its name has no two hyphens in a row.

(require 'gtools)
(require 'json)

(defun compatibility-function (symbol)
  "Describe SYMBOL as a function or a macro."
  (autoload-do-load (symbol-function symbol) symbol)
  (let ((arity (func-arity (indirect-function symbol))))
    `((kind . ,(if (macrop symbol) "macro" "function"))
      (fewest . ,(car arity))
      ,@(and (numberp (cdr arity)) `((most . ,(cdr arity)))))))

(defun compatibility-keys (keymap)
  "Return the commands that KEYMAP itself binds, by key."
  (let (keys)
    (map-keymap-internal (lambda (event command)
                           (when (and command (symbolp command))
                             (push (cons (key-description (vector event)) command) keys)))
                         keymap)
    keys))

(defun compatibility-describe (symbol)
  "Return an alist of all that SYMBOL is."
  (let ((value (and (boundp symbol) (symbol-value symbol)))
        (name (symbol-name symbol)))
    (seq-filter
     #'cdr
     `((function . ,(and (fboundp symbol) (not (keymapp symbol)) (compatibility-function symbol)))
       (command . ,(commandp symbol))
       (variable . ,(boundp symbol))
       (option . ,(and (custom-variable-p symbol) t))
       ;; A list, such as that of the presets, may grow.
       (default . ,(and (custom-variable-p symbol) (atom value) (prin1-to-string value)))
       (presets . ,(and (eq symbol 'gtools-presets) (mapcar (lambda (preset) (cons (car preset) t)) value)))
       (face . ,(and (facep symbol) t))
       (group . ,(and (get symbol 'custom-group) t))
       (error . ,(and (get symbol 'error-conditions) t))
       (keymap . ,(keymapp value))
       (keys . ,(and (keymapp value) (compatibility-keys value)))
       (mode . ,(cond ((get symbol 'derived-mode-parent) "major") ((memq symbol minor-mode-list) "minor")))
       (arguments . ,(and value (string-prefix-p "gtools/" name)
                          (vconcat (mapcar (lambda (argument) (plist-get argument :name)) (plist-get value :args)))))))))

;; This defines the function and the variable of each tool.
(gtools-get-all)

(let (symbols)
  (dolist (symbol (apropos-internal "\\`gtools\\($\\|[-/]\\)"))
    (let ((description (and (not (string-search "--" (symbol-name symbol))) (compatibility-describe symbol))))
      (when description (push (cons symbol description) symbols))))
  (princ (json-encode (nreverse symbols))))
