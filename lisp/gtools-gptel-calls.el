;;; gtools-gptel-calls.el --- The calls of a turn, as the model made them  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: MIT

;;; Commentary:

;; gptel's streaming parsers hand over the calls of a turn last first.  A
;; call whose JSON was cut loses its arguments, or is dropped.  This puts
;; that right from the stream itself: in the calls that gptel will run, and
;; in the records of them that the model gets back with its next round.

;;; Code:

(require 'cl-lib)
(require 'gtools-json)
(require 'seq)
(eval-when-compile (require 'let-alist))

(cl-defstruct (gtools--model-call (:constructor gtools--make-model-call (call record json))
                                  (:copier nil))
  "One call that a model has made."
  (call nil :documentation "The plist by which gptel runs it.")
  (record nil :documentation "The plist that stands for it in the next request.")
  (json nil :documentation "Its arguments as the model wrote them, if that is known."))

(defun gtools--mend-calls (info stream)
  "Mend each call in gptel's INFO, and return those whose JSON was cut.
STREAM is the response as it came, or nil if it was not streamed."
  (let* ((streamed (and stream (gtools--streamed-calls stream)))
         (calls (gtools--known-calls info streamed)))
    (when stream
      (setq calls (gtools--sort-calls (append calls (gtools--dropped-calls calls streamed)) info stream))
      (plist-put info :tool-use (mapcar #'gtools--model-call-call calls))
      (gtools--record-calls info calls))
    (let* ((unfinished (and (gtools--ran-out-p info stream) (car (last calls))))
           (cut (seq-filter (lambda (call) (gtools--cut-p call (eq call unfinished))) calls)))
      (mapc #'gtools--empty-arguments cut)
      (mapcar #'gtools--model-call-call cut))))

;;;; What gptel has

(defun gtools--records-place (info)
  "Return the plist and the key under which INFO has the records of this turn."
  (let* ((data (plist-get info :data))
         (messages (plist-get data :messages))
         (last (and (length> messages 0) (seq-elt messages (1- (length messages))))))
    (cond ((plist-get data :input) (cons data :input))
          ((not (equal (plist-get last :role) "assistant")) nil)
          ((plist-get last :tool_calls) (cons last :tool_calls))
          ((vectorp (plist-get last :content)) (cons last :content)))))

(defun gtools--call-records (info)
  "Return the record of each call of this turn in INFO, in gptel's order."
  (pcase-let ((`(,holder . ,key) (gtools--records-place info)))
    (nreverse (seq-take-while (lambda (item)
                                (or (plist-get item :function)
                                    (member (plist-get item :type) '("function_call" "tool_use"))))
                              (reverse (append (plist-get holder key) nil))))))

(defun gtools--argument-holder (record)
  "Return the plist in RECORD that has its arguments as JSON text, if any."
  (let ((holder (or (plist-get record :function) record)))
    (and (stringp (plist-get holder :arguments)) holder)))

(defun gtools--known-calls (info streamed)
  "Return each call that INFO has, with its JSON from STREAMED if that has it."
  (let* ((calls (plist-get info :tool-use))
         (records (gtools--call-records info))
         (records (and (length= records (length calls)) records)))
    (mapcar (lambda (call)
              (let ((record (pop records)))
                (gtools--make-model-call call record
                                         (or (nth 2 (assoc (plist-get call :id) streamed))
                                             (plist-get (gtools--argument-holder record) :arguments)))))
            calls)))

;;;; What the stream has

(defun gtools--streamed-calls (stream)
  "Return the id, name and JSON of each call in the text STREAM.
Only Anthropic and OpenAI's Responses are read, as gptel keeps the JSON
of the others."
  (let (calls)
    (dolist (line (split-string stream "[\r\n]+"))
      (when (string-match-p "\\`data:.*\"\\(?:tool_use\\|input_json_delta\\|function_call\\)\"" line)
        (let-alist (ignore-errors (gtools--read-json (substring line 5) 'list))
          (cond ((equal .content_block.type "tool_use") (push (list .content_block.id .content_block.name) calls))
                ((and .delta.partial_json calls) (push .delta.partial_json (cddar calls)))
                ((and (equal .type "response.output_item.done") (equal .item.type "function_call"))
                 (push (list .item.call_id .item.name .item.arguments) calls))))))
    (mapcar (pcase-lambda (`(,id ,name . ,parts)) (list id name (apply #'concat (reverse parts))))
            (nreverse calls))))

(defun gtools--dropped-calls (known streamed)
  "Return each call of STREAMED that is not among the KNOWN ones."
  (let ((ids (mapcar #'gtools--call-id known)))
    (cl-loop for (id name json) in streamed
             unless (member id ids)
             collect (gtools--make-model-call (list :id id :name name :args (gtools--read-call-arguments json)) nil json))))

(defun gtools--read-call-arguments (json)
  "Return the text JSON in the form that gptel has, or nil if it is broken."
  (ignore-errors (json-parse-string json :object-type 'plist :null-object nil :false-object :json-false)))

(defun gtools--call-id (call)
  "Return the id of CALL, which some servers leave out."
  (plist-get (gtools--model-call-call call) :id))

(defun gtools--sort-calls (calls info stream)
  "Return the model's order for a turn.
That is CALLS, sorted as STREAM has them.  INFO is gptel's."
  (let* ((place (lambda (call)
                  (let ((id (gtools--call-id call)))
                    (and (stringp id) (string-search (format "\"%s\"" id) stream)))))
         (places (mapcar place calls)))
    (cond ((and (not (memq nil places)) (equal places (seq-uniq places))) (seq-sort-by place #'< calls))
          ;; Nothing tells them apart, so it takes knowing which parser turns them round.
          ((and (fboundp 'gptel-openai-p) (gptel-openai-p (plist-get info :backend))) (reverse calls))
          (t calls))))

(defun gtools--ran-out-p (info stream)
  "Return non-nil if the model ran out of tokens, by INFO or by STREAM."
  (or (member (plist-get info :stop-reason) '("length" "max_tokens" "incomplete"))
      (and stream (string-match-p "\"\\(?:finish_\\)?reason\": *\"\\(?:length\\|max_output_tokens\\)\"" stream))))

(defun gtools--broke-off-p (info stream)
  "Return non-nil if STREAM ends amid a call, with no word of why.
OpenAI's parser then leaves calls without a name in INFO."
  (or (seq-some (lambda (call) (not (plist-member call :name))) (plist-get info :tool-use))
      (and (gtools--streamed-calls stream)
           (not (string-match-p "\"stop_reason\": *\"\\|\"response\\.\\(?:completed\\|incomplete\\)\"" stream)))))

(defun gtools--cut-p (call is-unfinished)
  "Return non-nil if the arguments of CALL are not whole.
IS-UNFINISHED is non-nil if the model ran out of tokens during or after it."
  (let ((json (gtools--model-call-json call)))
    (if (and json (not (string-blank-p json)))
        (not (ignore-errors (listp (gtools--read-json json 'array))))
      is-unfinished)))

;;;; What the model gets back

(defun gtools--empty-arguments (call)
  "Leave CALL no arguments.  Some servers refuse a history with broken JSON."
  (plist-put (gtools--model-call-call call) :args nil)
  (when-let* ((holder (gtools--argument-holder (gtools--model-call-record call))))
    (plist-put holder :arguments "{}")))

(defun gtools--record-calls (info calls)
  "Have the next request of INFO tell of each call, in the right order.
That is the order of CALLS.  Back ends whose records are not known here are
left alone."
  (when (and calls (seq-every-p (lambda (call) (or (gtools--model-call-record call) (gtools--model-call-json call)))
                                calls))
    (unless (gtools--records-place info) (gtools--record-message info))
    (pcase-let ((`(,holder . ,key) (gtools--records-place info)))
      (dolist (call calls)
        (unless (gtools--model-call-record call)
          (setf (gtools--model-call-record call) (gtools--make-record call key))))
      (plist-put holder key (vconcat (butlast (append (plist-get holder key) nil) (length (gtools--call-records info)))
                                     (mapcar #'gtools--model-call-record calls))))))

(defun gtools--make-record (call key)
  "Return a record of CALL, to be kept under KEY."
  (let ((name (plist-get (gtools--model-call-call call) :name))
        (arguments (plist-get (gtools--model-call-call call) :args)))
    (if (eq key :input)
        (list :type "function_call" :call_id (gtools--call-id call) :name name :arguments (gtools--model-call-json call))
      (list :type "tool_use" :id (gtools--call-id call) :name name :input arguments))))

(defun gtools--record-message (info)
  "Add Anthropic's message of this turn to INFO, which gptel does only for a call."
  (let* ((data (plist-get info :data))
         (thinking (plist-get info :partial_reasoning))
         (text (apply #'concat (reverse (plist-get info :partial_text))))
         (content (vconcat (and thinking `((:type "thinking" :thinking ,thinking :signature ,(plist-get info :signature))))
                           (and (not (string-blank-p text)) `((:type "text" :text ,text))))))
    (plist-put info :partial_text nil)
    (plist-put data :messages (vconcat (plist-get data :messages) (list (list :role "assistant" :content content))))))

(provide 'gtools-gptel-calls)
;;; gtools-gptel-calls.el ends here
