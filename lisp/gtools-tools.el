;;; gtools-tools.el --- The gtools catalogue as specs and functions  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Asks the program for its catalogue, the first time that it is needed.
;; Each tool in it becomes a spec for `gptel-make-tool' or
;; `llm-make-tool', and a variable and a function named like
;; `gtools/git-diff'.

;;; Code:

(require 'gtools-call)
(require 'gtools-deftool)
(eval-when-compile (require 'let-alist))

(defvar gtools--catalogue nil
  "The available tools, as alists in the form that the program gives.")

(defvar gtools--has-response-hook nil
  "Non-nil if an extension wants to see the assistant's messages.")

;;;###autoload
(defun gtools-get-all ()
  "Return the specs of all tools that exist in this buffer's permission mode.
Apply `gptel-make-tool' or `llm-make-tool' to each.  They are fresh
copies: gptel rewrites a spec in place, after which llm cannot read it."
  (seq-filter (lambda (spec) (gtools--tool-exists-p (plist-get spec :name) gtools-permission-mode))
              (gtools--all-specs)))

(defun gtools--all-specs ()
  "Return the specs of all tools, whatever their modes."
  (append (mapcar #'gtools--tool-spec (seq-remove #'gtools--redefined-p (or gtools--catalogue (gtools--load-catalogue))))
          (mapcar #'gtools--own-spec gtools--own-tools)))

(defun gtools--redefined-p (tool)
  "Return non-nil if `gtools-deftool' has taken the name of TOOL."
  (memq (gtools--tool-symbol tool) gtools--own-tools))

(defun gtools--tool-exists-p (name mode)
  "Return non-nil unless the catalogue has the tool NAME, but not for MODE."
  (let ((tool (seq-find (lambda (tool) (equal (alist-get 'name tool) name)) gtools--catalogue)))
    (or (not tool) (seq-contains-p (alist-get 'modes tool) mode #'string=))))

;;;###autoload
(defun gtools-get-category (category)
  "Return the specs of the tools in CATEGORY, a string or a symbol.
See `gtools-get-all'."
  (seq-filter (lambda (spec) (string= (plist-get spec :category) category))
              (gtools-get-all)))

;;;###autoload
(defun gtools-get-tag (tag)
  "Return the specs of the tools that have TAG, a string or a symbol.
See `gtools-get-all'."
  (seq-filter (lambda (spec) (seq-contains-p (plist-get spec :tags) tag #'string=))
              (gtools-get-all)))

(defun gtools--load-catalogue ()
  "Read the catalogue anew, define its tools, and return it."
  (let ((tools (seq-filter (lambda (tool) (alist-get 'available tool)) (gtools--read-catalogue))))
    (dolist (stale (seq-remove #'gtools--redefined-p gtools--catalogue))
      (makunbound (gtools--tool-symbol stale))
      (fmakunbound (gtools--tool-symbol stale)))
    (mapc #'gtools--define-tool (seq-remove #'gtools--redefined-p tools))
    (setq gtools--changing-tools
          (mapcan (lambda (tool) (let-alist tool (and (member .effect '("write" "execute")) (list .name)))) tools))
    (setq gtools--catalogue tools)))

(defun gtools--read-catalogue ()
  "Return the tools that the program lists, or signal why it does not."
  ;; The catalogue is the same for every chat, so no chat's directory or roots may spoil it.
  (let* ((default-directory "/")
         (gtools-roots nil)
         (gtools-timeout 10)
         (gtools-format 'json)
         (gtools-permission-mode 'normal))
    (let-alist (gtools--parse-envelope (gtools--call-outside-chat "tools"))
      (seq-doseq (warning .warnings)
        (display-warning 'gtools warning))
      (setq gtools--has-response-hook .data.has_response_hook)
      (cond (.ok (gtools--check-version (or .data.version "0"))
                 .data.tools)
            (.error (user-error "Cannot list the tools of gtools: %s.  %s" .error.message .error.hint))
            (t (user-error "%s is not the gtools program; see `gtools-program'" gtools-program))))))

(defun gtools--call-outside-chat (name)
  "Return the answer of the command NAME, and do not make this buffer a chat."
  (let ((conversation gtools--conversation))
    (unwind-protect (gtools-call-and-wait name nil)
      (unless conversation (kill-local-variable 'gtools--conversation)))))

(defun gtools--check-version (version)
  "Say so unless the program's VERSION fits this package.
A later program still serves an earlier package, but not the other way round."
  (let ((versions (format "the program %s is version %s, and gtools.el is %s" (gtools--executable) version gtools-version)))
    (cond ((gtools--earlier-series-p version gtools-version)
           (user-error "Upgrade the gtools program: %s" versions))
          ((gtools--earlier-series-p gtools-version version)
           (display-warning 'gtools (format "Upgrade gtools.el, or newer tools will not reach Emacs: %s" versions))))))

;;;; Specs

(defun gtools--tool-symbol (tool)
  "Return the symbol that names the function and the variable of TOOL."
  (intern (concat "gtools/" (string-replace "_" "-" (alist-get 'name tool)))))

(defun gtools--tool-spec (tool)
  "Return a new spec of TOOL."
  (let-alist tool
    (list :name .name
          :description .description
          :function (gtools--tool-symbol tool)
          :args (mapcar (pcase-lambda (`(,name . ,schema))
                          `( :name ,(symbol-name name)
                             ,@(gtools--schema-spec schema)
                             ,@(unless (seq-contains-p .parameters.required name #'string=)
                                 (list :optional t))))
                        .parameters.properties)
          :async t
          :category .category
          :tags (mapcar #'intern .tags)
          :confirm nil
          :include t)))

(defun gtools--schema-spec (schema)
  "Return the JSON Schema SCHEMA as a new plist that gptel and llm both take.
Limits and defaults are left out, as the description states them."
  (let-alist schema
    (append (list :type (intern .type))
            (and .description (list :description .description))
            (and .enum (list :enum (copy-sequence .enum)))
            (and .items (list :items (gtools--schema-spec .items)))
            (and .properties
                 (list :properties (mapcan (pcase-lambda (`(,name . ,field))
                                             (list (intern (format ":%s" name)) (gtools--schema-spec field)))
                                           .properties)
                       :required (copy-sequence .required)))
            nil)))

;;;; Functions

(defun gtools--define-tool (tool)
  "Define the variable and the function of TOOL."
  (let* ((symbol (gtools--tool-symbol tool))
         (spec (gtools--tool-spec tool))
         (name (plist-get spec :name))
         (parameters (plist-get spec :args)))
    (set symbol (gtools--tool-spec tool))
    (put symbol 'variable-documentation
         (format "The spec of the tool %s.  See `gtools-get-all'." name))
    ;; Not a closure: in Emacs 28, a compiled `interactive' form cannot see lexical variables.
    (defalias symbol
      (eval `(lambda (&rest values)
               (interactive (cons (apply-partially #'gtools--show-answer ,name)
                                  (gtools--read-arguments ',parameters current-prefix-arg)))
               (let ((gtools--called-by-user (called-interactively-p 'any)))
                 (gtools--call-with-values ,name ',parameters values)))
            t)
      (gtools--tool-docstring spec))))

(defun gtools--call-with-values (name parameters values)
  "Call the tool NAME with VALUES: perhaps a callback, then those of PARAMETERS.
After any of these may come an alist of further arguments, by name."
  (let* ((callback (and (functionp (car values)) (pop values)))
         (count (gtools--count-positional parameters values))
         (named (nth count values))
         (arguments (append (seq-mapn #'gtools--name-argument
                                      parameters (seq-take values count))
                            (if (listp named) named `((surplus_argument . ,named))))))
    (cond ((not callback) (gtools-call-and-wait name arguments))
          ((gtools--llm-waits-p) (funcall callback (gtools-call-and-wait name arguments)))
          (t (gtools-call name arguments callback)))))

(defun gtools--name-argument (parameter value)
  "Return VALUE under the name of PARAMETER, and a list of strings as an array."
  (cons (plist-get parameter :name) (if (stringp (car-safe value)) (vconcat value) value)))

(defun gtools--llm-waits-p ()
  "Return non-nil if the caller is `llm-chat', which waits for its tools.
The user can run no command meanwhile, and so must be asked at once."
  ;; A timer or a process filter that runs during that wait is another caller.
  (and (not inhibit-quit) (backtrace-frame 0 'llm-chat)))

(defun gtools--count-positional (parameters values)
  "Return how many of VALUES stand for PARAMETERS, and come before an alist.
A later release may have appended a parameter where the caller has put
its alist.  No parameter takes an alist, so one in the place of an
optional parameter is known for what it is, if it comes last."
  (let ((last (1- (length values))))
    (if (and (consp (car-safe (nth last values))) (plist-get (nth last parameters) :optional))
        last
      (length parameters))))

(defun gtools--tool-docstring (spec)
  "Return the documentation of the function of the tool that has SPEC."
  (let ((parameters (plist-get spec :args))
        (upcased (lambda (parameter) (upcase (string-replace "_" "-" (plist-get parameter :name))))))
    (with-temp-buffer
      (insert (plist-get spec :description) "\n\n"
              "If the first argument is a function, it is a CALLBACK that gets the answer later, "
              "as with `gtools-call'.  Otherwise, wait for the answer and return it.  "
              "The last argument may be an alist of further ones, by name.  "
              "Interactively, ask for the required arguments, or with a prefix for all.\n\n")
      (dolist (parameter parameters)
        (insert (funcall upcased parameter) ": " (plist-get parameter :description) ".\n\n"))
      (fill-region (point-min) (point-max))
      (format "%s(fn [CALLBACK] %s)" (buffer-string) (mapconcat upcased parameters " ")))))

(defun gtools--read-arguments (parameters all)
  "Ask for the values of the required PARAMETERS and of a query, or of ALL of them."
  (mapcar (lambda (parameter)
            (let ((prompt (format "%s: " (plist-get parameter :description))))
              (cond ((and (plist-get parameter :optional) (not all) (not (equal (plist-get parameter :name) "query")))
                     nil)
                    ((eq (plist-get parameter :type) 'boolean) (y-or-n-p prompt))
                    ((plist-get parameter :enum)
                     (completing-read prompt (append (plist-get parameter :enum) nil) nil t))
                    ((member (plist-get parameter :name) '("path" "file" "files" "destination"))
                     (read-file-name prompt nil ""))
                    (t (read-string prompt)))))
          parameters))

(defun gtools--show-answer (name answer)
  "Show ANSWER of the tool NAME in a buffer."
  (let ((directory default-directory)
        (inhibit-read-only t))
    (with-current-buffer (get-buffer-create (format "*gtools %s*" name))
      (special-mode)
      (setq default-directory directory)
      (erase-buffer)
      (save-excursion (insert answer))
      (display-buffer (current-buffer)))))

(provide 'gtools-tools)
;;; gtools-tools.el ends here
